"""The page, and the API's documentation. Both load nothing from another host."""

import json
import os
from importlib.resources import files
from pathlib import Path

from fastapi import FastAPI, Response
from fastapi.responses import FileResponse, HTMLResponse
from fastapi.staticfiles import StaticFiles
from starlette.types import Scope

from factwalk.server.web.access import POLICY
from factwalk.server.web.responses import notice_page
from factwalk.server.web.visitors import Public

STATIC = Path(__file__).parent.with_name("static")

_NOT_BUILT = """<p>The API is running, but this copy of factwalk has no page. In the repository, run
<code>npm ci && npm run build</code> in <code>ui/</code> and reload. Installing with pip builds it too.</p>
<p><a href="docs">The API</a></p>"""
_DOCS = """<!doctype html><html lang="en"><meta charset="utf-8"><title>factwalk API</title>
<meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="data:,">
<link rel="stylesheet" href="docs/files/swagger-ui.css"><div id="docs"></div>
<script src="docs/files/swagger-ui-bundle.js"></script><script src="docs/start.js"></script></html>"""
_START_DOCS = 'SwaggerUIBundle({url: "openapi.json", dom_id: "#docs", validatorUrl: null});'
# Windows may map these to something else, and then a browser refuses them.
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}


class _Files(StaticFiles):
    async def check_config(self) -> None:
        """The page may be built while the server runs."""

    def file_response(
        self,
        full_path: "str | os.PathLike[str]",
        stat_result: os.stat_result,
        scope: Scope,
        status_code: int = 200,
    ) -> Response:
        response, path = super().file_response(full_path, stat_result, scope, status_code), Path(full_path)
        # These have their content's hash in their names.
        lasting = path.parent.name == "assets"
        response.headers["Cache-Control"] = "private, max-age=31536000, immutable" if lasting else "no-cache"
        if path.suffix in _MEDIA_TYPES:
            response.headers["Content-Type"] = f"{_MEDIA_TYPES[path.suffix]}; charset=utf-8"
        return response


def add_pages(app: FastAPI, public: Public | None, name: str) -> None:
    @app.api_route("/", methods=["GET", "HEAD"], include_in_schema=False)
    async def page() -> Response:
        if (STATIC / "index.html").is_file():
            return FileResponse(STATIC / "index.html", media_type="text/html")
        return HTMLResponse(notice_page(_NOT_BUILT))

    if public:
        settings = json.dumps({"sites": public.sites, "name": name or "Chat"})
        script = f"({(files('factwalk.server') / 'embed.js').read_text('utf-8')})({settings});"

        @app.get("/window", include_in_schema=False)
        async def window() -> Response:
            """The page again, and the only one that a site may put in a frame."""
            response = await page()
            response.headers["Content-Security-Policy"] = POLICY.format(" ".join(public.sites) or "'none'")
            response.headers["Cross-Origin-Resource-Policy"] = "cross-origin"
            return response

        @app.get("/embed.js", include_in_schema=False)
        async def embed() -> Response:
            headers = {"Cross-Origin-Resource-Policy": "cross-origin", "Cache-Control": "max-age=300"}
            return Response(script, headers=headers, media_type="text/javascript")

    @app.get("/docs", include_in_schema=False)
    async def docs() -> Response:
        return HTMLResponse(_DOCS)

    @app.get("/docs/start.js", include_in_schema=False)
    async def start_docs() -> Response:
        return Response(_START_DOCS, media_type="text/javascript")

    app.mount("/docs/files", _Files(directory=str(files("fastapi_offline") / "static")))
    # Not a mount, which would turn a wrong method on any route into a missing file.
    app.router.default = _Files(directory=STATIC, check_dir=False)
