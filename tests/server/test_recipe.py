"""examples/chatbot without its containers: the compose file's command, behind a real nginx."""

import os
import re
import shutil
import socket
import ssl
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx2
import pytest

from factwalk.researching.extraction import extract

RECIPE = Path(__file__).parents[2] / "examples" / "chatbot"
NAME, SITE = "chat.example.org", "https://www.example.org"
NGINX = shutil.which("nginx", path=os.pathsep.join([os.environ["PATH"], "/usr/sbin"]))
TEMPORARY = "".join(f"{kind}_temp_path .;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))


def adapted(file, changes):
    text = (RECIPE / file).read_text("utf-8")
    for old, new in changes.items():
        assert old in text
        text = text.replace(old, new)
    return text


@contextmanager
def running(command, port):
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        try:
            while process.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.05)
            yield
        finally:
            process.terminate()


@pytest.mark.skipif(sys.platform != "linux", reason="gives each client a loopback address of its own")
def test_the_recipe_publishes_a_chatbot_behind_nginx(needs_server, free_port, scripted, monkeypatch):
    needs_server("nginx", NGINX and shutil.which("openssl"), "install nginx and openssl")
    here, inner, outer = Path.cwd(), free_port(), free_port()
    shutil.copy(RECIPE / "factwalk.toml", here)
    Path("race.md").write_text("# Dawn Sprint\n\n- Length: 500 m\n- Start: North Pier\n", "utf-8")
    extract("race.md", run="site.db", prose=False)
    monkeypatch.setenv("FACTWALK_TOKEN", "the-operators-token")
    # As in the containers, the proxy comes from an address that is believed only because it is named.
    compose = adapted(
        "compose.yaml", {"0.0.0.0 --port 8000": f"127.0.0.1 --port {inner}", "172.30.0.2": "127.0.0.9"}
    )
    flags = [*re.search(r"command: >-(.*?)environment:", compose, re.DOTALL)[1].split(), "--rate", "1"]
    changes = {
        "factwalk:8000": f"127.0.0.1:{inner}",
        "listen 443": f"proxy_bind 127.0.0.9; listen 127.0.0.1:{outer}",
        "/etc/nginx/certificates": str(here),
        "/var/log/nginx": str(here),
    }
    main = "daemon off; master_process off; pid nginx.pid; events {}"
    Path("nginx.conf").write_text(f"{main} http {{ {TEMPORARY}\n{adapted('nginx.conf', changes)} }}", "utf-8")
    make = "openssl req -x509 -newkey rsa:2048 -nodes -keyout privkey.pem -out fullchain.pem -subj /CN=chat"
    subprocess.run([*make.split(), "-addext", "subjectAltName=IP:127.0.0.1"], check=True, capture_output=True)

    with ExitStack() as stack:
        stack.enter_context(running([sys.executable, "-m", "factwalk", *flags], inner))
        stack.enter_context(running([NGINX, "-p", here, "-c", "nginx.conf", "-e", "stderr"], outer))

        def browser(address):
            trust = ssl.create_default_context(cafile="fullchain.pem")
            return stack.enter_context(
                httpx2.Client(
                    base_url=f"https://127.0.0.1:{outer}",
                    headers={"Host": NAME, "Origin": f"https://{NAME}"},
                    transport=httpx2.HTTPTransport(verify=trust, local_address=address),
                    timeout=60,
                    trust_env=False,
                )
            )

        def ask(client, **headers):
            return client.post("/api/ask", json={"question": "Where?"}, headers=headers)

        ann, ben, operator = map(browser, ("127.0.0.2", "127.0.0.3", "127.0.0.4"))
        config = ann.get("/api/config")
        assert (
            config.json()["assistant"]["name"] == "Regatta guide" and "Secure" in config.headers["Set-Cookie"]
        )
        assert ann.get("/window").headers["Content-Security-Policy"].endswith(f"frame-ancestors {SITE}")
        assert [ask(ann).status_code for _ in range(2)] == [200, 429]
        statuses = []
        for number in range(10):
            ann.cookies.clear()
            statuses.append(ask(ann, **{"X-Forwarded-For": f"192.0.2.{number}"}).status_code)
        assert statuses == [200] * 9 + [429]

        # The model hangs, so this step arrives only if nothing buffers the stream.
        with ben.stream(
            "POST", "/api/ask", json={"question": "hang"}, headers={"Accept": "text/event-stream"}
        ) as reply:
            assert any("thinking about" in line for line in reply.iter_lines())
        assert len(ben.get("/api/conversations").json()) == 1

        files = {"files": ("crews.csv", b"crew,boat\nAlma,Tern\nBrod,Gull\n" + b"\n" * 2_000_000)}
        assert ben.get("/api/questions").status_code == 401
        operator.get("/", params={"token": "the-operators-token"})
        assert operator.get("/api/questions").json()["questions"][0]["times"] == 10
        assert operator.post("/api/uploads", files=files).json()["label"] == "crews.csv"
    log = Path("access.log").read_text("utf-8")
    assert "/api/uploads" in log and "operators-token" not in log
