import shutil
from contextlib import ExitStack
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

import factwalk.server
from factwalk import open_graph
from factwalk.server import create_app, serving

from .scripts import EDGES, NODES, ScriptedModel, walk
from .visitor import PATIENCE_SECONDS, Visitor

_FORGET_ONCE = """
if (location.protocol === "http:" && !sessionStorage.visited) {
    localStorage.clear();
    sessionStorage.visited = true;
}
"""
_NO_WEBGL = """
const { getContext } = HTMLCanvasElement.prototype;
HTMLCanvasElement.prototype.getContext = function (kind, ...rest) {
    return kind.includes("webgl") ? null : getContext.call(this, kind, ...rest);
};
"""


@pytest.fixture(scope="package")
def window(needs_server):
    """It closes after this folder, since Playwright's event loop would be in the way of other tests."""
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    needs_server("Chromium", path, "install it and put it on PATH")
    built = Path(factwalk.server.__file__).with_name("static").joinpath("index.html").exists()
    needs_server("The built page", built, "run `npm ci` and `npm run build` in ui/")
    expect.set_options(timeout=PATIENCE_SECONDS * 1000)
    launch = {"executable_path": path, "args": ["--test-third-party-cookie-phaseout"]}
    with sync_playwright() as playwright, playwright.chromium.launch(**launch) as chromium:
        context = chromium.new_context(permissions=["clipboard-read", "clipboard-write"])
        context.new_page()  # It keeps the window open between tests, since a new one costs more than a test.
        yield context


@pytest.fixture(scope="package")
def graph(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page") / "people"
    folder.mkdir()
    (folder / "nodes.csv").write_text(NODES, "utf-8")
    (folder / "edges.csv").write_text(EDGES, "utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FACTWALK_HOME", str(folder.with_name("home")))
        opened = open_graph(folder)
    with opened:
        yield opened


@pytest.fixture
def model():
    return ScriptedModel()


class Site:
    """The real server, which can be stopped and started again at the same address."""

    def __init__(self, **options):
        self._options, self._running, self._port = options, ExitStack(), 0

    def start(self):
        self.url = self._running.enter_context(serving(create_app(**self._options), self._port))
        self._port = int(self.url.rpartition(":")[2])

    def stop(self):
        self._running.close()


@pytest.fixture
def visit(window, graph, model):
    """`visit(**options of the server)` opens the page. Any problem that the browser saw fails the test.

    `visit(site)` is another tab on a server that runs, and with `stranger` another browser. `at` is the
    address of another site to open in its place.

    WebGL is drawn by the CPU here, so tests that are not about the canvas get the list in its place.
    """
    visitors = []
    with ExitStack() as stack:

        def open_page(
            site=None, *, stranger=False, at=None, webgl=False, motion=False, width=1200, **options
        ):
            if site is None:
                methods = {"walk": walk} | options.pop("methods", {})
                site = Site(**{"graphs": [graph], "models": [model], "methods": methods, **options})
                stack.callback(site.stop)
                site.start()
            browser = stack.enter_context(window.browser.new_context()) if stranger else window
            page = stack.enter_context(browser.new_page())
            page.set_viewport_size({"width": width, "height": 700})
            page.emulate_media(reduced_motion="no-preference" if motion else "reduce")
            # Another test's server may have had the same port.
            page.add_init_script(("" if stranger else _FORGET_ONCE) + ("" if webgl else _NO_WEBGL))
            visitors.append(visitor := Visitor(page, site.url, at))
            visitor.site = site
            return visitor

        yield open_page
        model.free.set()
    assert [problem for visitor in visitors for problem in visitor.problems] == []
