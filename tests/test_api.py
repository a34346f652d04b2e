import inspect
import re
from pathlib import Path

import pytest

import factwalk
from factwalk.addresses.models import MODEL_OPENERS
from factwalk.progress import Progress

PAGE = (Path(__file__).parents[1] / "docs" / "python.md").read_text(encoding="utf-8")


def test_ask_passes_everything_on(scripted):
    first = factwalk.ask("first")
    answer = factwalk.ask("next", depth=2, width=5, strict=True, seeds=["ada"], history=[first], name="n")
    assert answer.values == ["Zürich"]
    assert answer.notes == ["history=['first']", "depth=2 width=5 strict=True", "seeds=['ada']"]
    assert scripted.opened[-1].name_property == "n"


def test_one_seed_needs_no_list(scripted):
    assert "seeds=['ada']" in factwalk.ask("q", seeds="ada").notes


def test_ask_and_stream_take_the_same_arguments():
    assert inspect.signature(factwalk.ask).parameters == inspect.signature(factwalk.stream).parameters


def test_objects_are_used_and_left_open(plugin):
    graph, model = plugin.TinyGraph(), plugin.ScriptedModel("Bern")
    assert factwalk.ask("q", graph=graph, model=model, method=plugin.recite).values == ["Bern"]
    assert plugin.opened == [graph, model]
    assert not graph.closed


def test_model_is_loaded_once_and_graphs_are_closed(scripted):
    factwalk.ask("q")
    with pytest.raises(factwalk.ServiceError):
        factwalk.ask("fail")
    events = factwalk.stream("q")
    next(events)
    events.close()
    graphs = [part for part in scripted.opened if isinstance(part, factwalk.Graph)]
    assert [graph.closed for graph in graphs] == [True, True, True]
    assert len(scripted.opened) == len(graphs) + 1
    assert factwalk.ask("q", model="scripted:Bern").values == ["Bern"]


def test_stream_ends_in_the_answer(scripted):
    kinds = [event.event for event in factwalk.stream("q")]
    assert kinds == ["linked", "offered", "chosen", "remark", "wrote", "answer"]


@pytest.mark.parametrize(
    ("question", "arguments", "cause"),
    [
        (" ", {}, "empty"),
        ("why " * 1000, {}, "Shorten"),
        ("\udcff?", {}, "UTF-8"),
        ("q", {"depth": 0}, "depth"),
        ("q", {"width": 999}, "width"),
        ("q", {"graph": "none.db"}, "none.db"),
        ("q", {"graph": ""}, "empty"),
        ("q", {"method": "run"}, "Unknown method"),
        ("q", {"seeds": ["bo"]}, "seed"),
    ],
    ids=lambda value: ascii(value)[:20],
)
def test_bad_input_fails_before_the_model_loads(scripted, question, arguments, cause):
    with pytest.raises(factwalk.InputError, match=cause):
        factwalk.ask(question, **arguments)
    assert all(isinstance(part, factwalk.Graph) and part.closed for part in scripted.opened)


@pytest.mark.parametrize("setting", ["GRAPH", "MODEL", "METHOD", "DEPTH", "WIDTH"])
def test_unusable_setting_is_traced_to_its_variable(scripted, monkeypatch, setting):
    monkeypatch.setenv(f"FACTWALK_{setting}", "99")
    with pytest.raises(factwalk.InputError, match=f"set by FACTWALK_{setting}"):
        factwalk.ask("q")


def test_notices_go_to_standard_error_unless_someone_listens(scripted, monkeypatch, capsys):
    def opener(name, progress):
        progress(Progress("Fetching 3 GB"))
        progress(Progress("Fetching", 1, 3, "bytes"))
        return scripted.ScriptedModel()

    monkeypatch.setitem(MODEL_OPENERS, "big", opener)
    heard = []
    factwalk.ask("q", model="big:one")
    factwalk.ask("q", model="big:two", progress=heard.append)
    assert capsys.readouterr() == ("", "Fetching 3 GB\n")
    assert len(heard) == 2


def test_every_export_exists_and_is_documented():
    assert [name for name in factwalk.__all__ if not hasattr(factwalk, name) or f"`{name}" not in PAGE] == []
    assert not hasattr(factwalk, "nothing")


def test_documented_examples_run(scripted, monkeypatch, capsys):
    monkeypatch.setenv("FACTWALK_GRAPH", "demo")
    examples = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
    assert examples
    for example in examples:
        exec(example, {})
    assert "Tagus" in capsys.readouterr().out
