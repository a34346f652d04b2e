import shutil
from contextlib import ExitStack
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

import factwalk.server
from factwalk import open_graph
from factwalk.server import create_app, serving

from .scripts import EDGES, NODES, ScriptedModel
from .visitor import PATIENCE_SECONDS, Visitor

_NO_WEBGL = """
const { getContext } = HTMLCanvasElement.prototype;
HTMLCanvasElement.prototype.getContext = function (kind, ...rest) {
    return kind.includes("webgl") ? null : getContext.call(this, kind, ...rest);
};
"""


@pytest.fixture(scope="package")
def browser(needs_server):
    """It closes after this folder, since Playwright's event loop would be in the way of other tests."""
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    needs_server("Chromium", path, "install it and put it on PATH")
    built = Path(factwalk.server.__file__).with_name("static").joinpath("index.html").exists()
    needs_server("The built page", built, "run `npm ci` and `npm run build` in ui/")
    expect.set_options(timeout=PATIENCE_SECONDS * 1000)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=path) as chromium:
        yield chromium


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
        url = self._running.enter_context(serving(create_app(**self._options), self._port))
        self._port = int(url.rpartition(":")[2])
        return url

    def stop(self):
        self._running.close()


@pytest.fixture
def visit(browser, graph, model):
    """`visit(**options of the server)` opens the page. Any problem that the browser saw fails the test.

    WebGL is drawn by the CPU here, so tests that are not about the canvas get the list in its place.
    """
    visitors = []
    with ExitStack() as stack:

        def open_page(*, webgl=False, motion=False, width=1200, **options):
            site = Site(**{"graphs": [graph], "models": [model], **options})
            stack.callback(site.stop)
            context = browser.new_context(
                viewport={"width": width, "height": 700},
                reduced_motion="no-preference" if motion else "reduce",
                permissions=["clipboard-read", "clipboard-write"],
            )
            stack.enter_context(context)
            if not webgl:
                context.add_init_script(_NO_WEBGL)
            visitors.append(visitor := Visitor(context, site.start()))
            visitor.site = site
            return visitor

        yield open_page
        model.free.set()
    assert [problem for visitor in visitors for problem in visitor.problems] == []
