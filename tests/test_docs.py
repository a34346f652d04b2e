"""The docs' links lead somewhere, and their Python examples run."""

import re
from pathlib import Path

import pytest

from factwalk.server import create_app, serving

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    return re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", sorted({*PAGES, *ROOT.glob("*.md")}), ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []


@pytest.mark.parametrize(
    ("page", "printed"),
    [
        ("README.md", "Marie Curie"),
        ("docs/plugins.md", "Who is there?"),
        ("docs/sources.md", "Glaciers slide"),
    ],
)
def test_examples_run(plugin, monkeypatch, capsys, path_picker, page, printed):
    monkeypatch.setenv("FACTWALK_MODEL", "scripted:first")
    if page == "README.md":
        monkeypatch.setattr("factwalk.answering.inputs.open_model", lambda *_, **__: path_picker("birth"))
        monkeypatch.setenv("FACTWALK_MODEL", "scripted:picker")
    texts = {"papers/ice.md": "# Ice\n\nGlaciers slide on a film of water, and so they move.\n"}
    for name, text in texts.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text, encoding="utf-8")
    names = {}
    for example in examples(page):
        exec(example, names)
    assert printed in capsys.readouterr().out


def test_the_servers_examples_run(plugin, monkeypatch, capsys):
    monkeypatch.setenv("FACTWALK_MODEL", "scripted:first")
    with serving(create_app()) as url:
        for example in examples("docs/server.md"):
            exec(example.replace("http://127.0.0.1:8000", url.rstrip("/")), {})
    assert "Michelle Obama" in capsys.readouterr().out
