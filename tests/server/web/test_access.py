import re

import pytest

from factwalk import InputError
from factwalk.server import create_app
from factwalk.server.failures import without_folders
from factwalk.server.routes import pages
from factwalk.server.schemas import MAX_BODY_BYTES

TOKEN = "correct-horse"
BEARER = {"Authorization": f"Bearer {TOKEN}"}


def test_only_its_own_host_and_origin_are_answered(client):
    own, port = str(client.base_url).rstrip("/"), client.base_url.port
    for headers, status in [
        ({"Host": f"localhost:{port}"}, 200),
        ({"Host": f"[::1]:{port}"}, 200),
        ({"Origin": own}, 200),
        ({"Host": "other.example"}, 403),
        ({"Host": "localhost.other.example"}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": f"http://127.0.0.1:{port + 1}"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
    ]:
        reply = client.get("/api/config", headers=headers)
        assert reply.status_code == status, headers
        assert "access-control-allow-origin" not in reply.headers
    assert client.get("/", headers={"Sec-Fetch-Site": "cross-site"}).status_code == 200
    # What a form on another site could send.
    form = client.post("/api/ask", content='{"question": "hi"}', headers={"Content-Type": "text/plain"})
    assert form.status_code == 400


def test_every_route_but_health_needs_the_token(start):
    client = start(token=TOKEN, hosts=["graph.example"])
    paths = client.get("/openapi.json", headers=BEARER).json()["paths"]
    routes = [(method, re.sub(r"\{.*?\}", "1", path)) for path in paths for method in paths[path]]
    routes += [("get", path) for path in ("/", "/docs", "/openapi.json", "/docs/start.js", "/assets/a.js")]
    assert len(routes) > 20
    for method, path in routes:
        for headers in ({}, {"Authorization": "Bearer wrong"}):
            assert client.request(method, path, headers=headers).status_code == (
                200 if path == "/api/health" else 401
            )
    proxied = {"Host": "graph.example", "Origin": "https://graph.example"}
    assert client.get("/api/config", headers=BEARER | proxied).status_code == 200
    assert client.get("/api/config", headers=BEARER | {"Host": "other.example"}).status_code == 403


def test_a_browser_trades_the_token_for_a_cookie(start):
    client = start(token=TOKEN, hosts=["*"])
    assert "<form" in client.get("/").text
    assert client.get("/", params={"token": "wröng"}).status_code == 401
    assert client.get("/api/config", params={"token": TOKEN}).status_code == 401

    signed_in = client.get("/", params={"token": TOKEN})
    assert (signed_in.status_code, signed_in.headers["Location"]) == (303, "./")
    assert "HttpOnly" in signed_in.headers["Set-Cookie"]
    assert TOKEN not in signed_in.headers["Set-Cookie"]
    assert client.get("/api/config").status_code == 200
    assert client.get("/api/config", headers={"Origin": "http://other.example"}).status_code == 403


@pytest.mark.parametrize("options", [{"hosts": ["*"]}, {"token": ""}, {"token": "two words"}])
def test_no_server_opens_to_others_without_a_usable_token(options):
    with pytest.raises(InputError, match="token"):
        create_app(**options)


def test_a_large_body_is_refused_with_or_without_a_length(client):
    body, headers = b'{"question": "%s"}' % (b"x" * MAX_BODY_BYTES), {"Content-Type": "application/json"}
    for content in (body, iter([body])):
        reply = client.post("/api/ask", content=content, headers=headers)
        assert (reply.status_code, "1,000,000 bytes" in reply.text) == (413, True)


def test_the_page_is_served_once_it_is_built(start, tmp_path, monkeypatch):
    monkeypatch.setattr(pages, "STATIC", tmp_path / "static")
    client = start()
    assert "npm run build" in client.get("/").text

    (tmp_path / "static/assets").mkdir(parents=True)
    (tmp_path / "static/index.html").write_text("<p>the page")
    (tmp_path / "static/assets/a-1.js").write_text("let a;" * 1000)
    (tmp_path / "outside.txt").write_text("private")
    page, script = client.get("/"), client.get("/assets/a-1.js")
    assert (page.text, page.headers["Cache-Control"]) == ("<p>the page", "no-store")
    assert "default-src 'self'" in page.headers["Content-Security-Policy"]
    assert (script.headers["Content-Encoding"], "immutable" in script.headers["Cache-Control"]) == (
        "gzip",
        True,
    )
    assert client.get("/%2e%2e/outside.txt").status_code == 404


def test_the_api_docs_load_only_from_the_server(client):
    files = re.findall(r'(?:src|href)="((?!data:)[^"]+)"', client.get("/docs").text)
    assert len(files) == 3
    assert all("//" not in file and client.get(f"/{file}").status_code == 200 for file in files)
    assert (
        "text/event-stream"
        in client.json("/openapi.json")["paths"]["/api/ask"]["post"]["responses"]["200"]["content"]
    )


def test_an_error_names_no_folder_of_the_server(start, tmp_path):
    (folder := tmp_path / "Pay rolls, 2024").mkdir()
    (graph := folder / "staff.csv").write_text("id,team\na1,Yard\na2,Dock\n", "utf-8")
    client = start(graphs=[graph], token="key")
    client.headers["Authorization"] = "Bearer key"
    graph.unlink()
    message = client.post("/api/ask", json={"question": "Who?"}).json()["error"]["message"]
    assert "file staff.csv does not exist" in message
    [saved] = client.json("/api/conversations")
    assert "Pay rolls" not in client.get(f"/api/conversations/{saved['id']}").text


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("Cannot move /srv/a b/x.db to /srv/c/y.db: 1/2 done.", "Cannot move x.db to y.db: 1/2 done."),
        (r"C:\Users\Jo Ek\x.csv, line 3: bad", "x.csv, line 3: bad"),
        ("No model at local:/opt/models/tiny.", "No model at local:tiny."),
        (
            "http://host:1/a/b gave a / b / c. See /api/runs.",
            "http://host:1/a/b gave a / b / c. See /api/runs.",
        ),
    ],
)
def test_only_folders_are_cut_from_a_message(message, shown):
    assert without_folders(message) == shown
