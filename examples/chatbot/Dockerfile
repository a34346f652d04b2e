FROM python:3.12-slim AS build
COPY . /source
# This also builds the page, with a Node from PyPI.
RUN python -m venv /opt/factwalk && /opt/factwalk/bin/pip install --no-cache-dir /source

FROM python:3.12-slim
COPY --from=build /opt/factwalk /opt/factwalk
RUN useradd --create-home factwalk && install --directory --owner factwalk --mode 700 /data
USER factwalk
WORKDIR /data
ENV PATH=/opt/factwalk/bin:$PATH FACTWALK_HOME=/data/home
EXPOSE 8000
ENTRYPOINT ["factwalk"]
