from pathlib import Path

import pytest

from factwalk import InputError, ServiceError, open_graph, open_model
from factwalk.addresses.models import MODEL_OPENERS
from factwalk.formats.imports.importer import import_files


def test_demo_is_the_default_and_is_cached_in_the_home(factwalk_home):
    with open_graph() as graph:
        assert graph.name == "demo"
        assert graph.lookup("Barack Obama")
    assert list(factwalk_home.rglob("*.db"))


@pytest.mark.parametrize("address", [str, Path])
def test_file_is_imported_again_when_it_changes(address):
    file = Path("pets.txt")
    for rows, edges in (("Ada|owns|Rex\n", 1), ("Ada|owns|Rex\nBo|owns|Tom\n", 2)):
        file.write_text(rows, encoding="utf-8")
        with open_graph(address(file)) as graph:
            assert (graph.name, graph.stats().edges) == ("pets.txt", edges)


def test_store():
    Path("pets.txt").write_text("Ada|owns|Rex\n", encoding="utf-8")
    import_files([Path("pets.txt")], Path("pets.DB"))
    with open_graph("pets.DB") as graph:
        assert graph.stats().relations == {"owns": 1}


def test_path_is_a_file_even_when_named_like_a_scheme():
    Path("demo").mkdir()
    Path("demo/pets.tsv").write_text("Ada\towns\tRex\n", encoding="utf-8")
    with open_graph(Path("demo")) as folder, open_graph("demo") as bundled:
        assert folder.stats().edges == 1 < bundled.stats().edges


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("none.db", "store none.db does not exist"),
        ("none.graphml", "file none.graphml does not exist"),
        (r"C:\graphs\none.ttl", "does not exist"),
        ("x" * 5000, "Unknown graph"),
        ("nowhere", "Unknown graph 'nowhere'.*demo"),
        ("gopher+s://localhost/x.db", r"Unknown kind of graph 'gopher\+s'.*demo"),
        ("https://127.0.0.1/query", r"SPARQL endpoint as sparql\+https://"),
        (" ", "empty"),
    ],
    ids=lambda value: value[:20],
)
def test_missing_graph_creates_nothing(address, cause):
    with pytest.raises(InputError, match=cause):
        open_graph(address)
    assert not list(Path().iterdir())


@pytest.mark.parametrize("opener", [open_graph, open_model])
@pytest.mark.parametrize(
    "address",
    ["gopher://ada:hunter2@localhost", "ada:hunter2@localhost", "//ada:hunter2@localhost", "a/b?key=hunter2"],
)
def test_password_is_not_echoed(opener, address):
    with pytest.raises(InputError) as caught:
        opener(address)
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("oracle:delphi", "Unknown kind of model 'oracle'.*local:REPO_OR_FOLDER.*scripted:NAME"),
        ("some/repo", "Unknown model 'some/repo'.*local:"),
        ("local:", "name is missing"),
        ("local", "name is missing"),
    ],
)
def test_unknown_model(plugin, address, cause):
    with pytest.raises(InputError, match=cause):
        open_model(address)


def test_opener_gets_the_keywords_that_it_declares(plugin, monkeypatch, factwalk_home):
    graph = open_graph("TINY://localhost/a", name="title")
    assert (graph.address, graph.name_property) == ("TINY://localhost/a", "title")
    assert open_model("scripted:name:with-tag").name == "name:with-tag"

    def opener(source, home, progress):
        return plugin.ScriptedModel((source, home, progress))

    monkeypatch.setitem(MODEL_OPENERS, "mine", opener)
    assert open_model("mine:x", progress=print).name == ("x", factwalk_home, print)


@pytest.mark.parametrize(
    ("address", "cause"), [("broken:x", "'broken'.*failed to load"), ("impostor:x", "not a factwalk.Model")]
)
def test_faulty_plugin(plugin, address, cause):
    with pytest.raises(ServiceError, match=cause):
        open_model(address)
