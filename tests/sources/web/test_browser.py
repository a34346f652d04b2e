import shutil
import socket
import sys

import pytest

from factwalk.sources import open_sources
from factwalk.testing.loopback_web import replying

SHELL = '<title>{}</title><div id="app">Loading…</div><script src="/app.js"></script>'
APP = """fetch('/tides.json').then(reply => reply.json()).then(tides => {
    app.innerHTML = `<h1>${document.title}</h1><p>High water is at ${tides.high}.</p><a href="/more">x</a>`;
});"""


def crawl(address, **how):
    with open_sources(address, **how) as source:
        texts = {info.title: source.read(info.id).passages[0].text for info in source.documents()}
        return texts, [str(entry) for entry in source.skipped()]


@pytest.fixture
def tides(serve):
    pages = {"/index.html": SHELL.format("Tides"), "/more": "<h1>More</h1><p>Charts.</p>"}
    return serve({**pages, "/app.js": APP, "/tides.json": '{"high": "06:10"}'})


@pytest.fixture
def _chromium(needs_server):
    found = any(map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    needs_server("Chromium", found, "install it and put it on PATH")


def test_without_the_extra_such_a_page_is_named_with_the_remedy(tides, monkeypatch):
    monkeypatch.setitem(sys.modules, "playwright.sync_api", None)
    [skipped] = crawl(tides.url)[1]
    assert skipped.startswith(tides.url) and "factwalk[browser]" in skipped


@pytest.mark.usefixtures("_chromium")
def test_a_page_is_rendered_anew_each_time_and_kept_while_its_data_is_down(tides):
    texts, skipped = crawl(tides.url)
    assert (list(texts), "06:10" in texts["Tides"], skipped) == (["Tides", "More"], True, [])
    tides.pages["/tides.json"] = '{"high": "07:02"}'
    assert "07:02" in crawl(tides.url)[0]["Tides"]
    tides.pages["/tides.json"] = replying(500)
    texts, skipped = crawl(tides.url)
    assert "07:02" in texts["Tides"] and "last copy" in skipped[0]


@pytest.mark.usefixtures("_chromium")
def test_a_page_reaches_nothing_that_the_fetcher_would_refuse(serve):
    with socket.create_server(("127.0.0.1", 0)) as other:
        host = f"127.0.0.1:{other.getsockname()[1]}"
        script = f"""
            const tries = [fetch('http://{host}/a'), fetch('/bounce'), fetch('/closed')];
            tries.push(fetch('/form', {{method: 'POST'}}));
            new WebSocket('ws://{host}/b');
            new Worker(URL.createObjectURL(new Blob(["fetch('http://{host}/c'); new WebSocket('ws://{host}/d')"])));
            navigator.sendBeacon('http://{host}/e');
            window.open('http://{host}/f');
            Promise.allSettled(tries).then(all => app.append(all.map(one => one.status).join(' ')));
        """
        markup = f'<link rel="preconnect" href="http://{host}"><iframe src="http://{host}/g"></iframe>'
        web = serve(
            {
                "/index.html": f'<title>Probe</title>{markup}<div id="app"></div><script>{script}</script>',
                "/robots.txt": "User-agent: *\nDisallow: /closed",
                "/bounce": replying(302, location=f"http://{host}/h"),
            }
        )
        texts, _ = crawl(web.url)
        assert texts == {"Probe": "rejected rejected rejected rejected"}
        assert not {"/closed", "/form"} & set(web.requests)
        other.setblocking(False)
        with pytest.raises(BlockingIOError):
            other.accept()
