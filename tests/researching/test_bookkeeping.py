"""What a job keeps for itself is in no table, answer or export."""

import json
from pathlib import Path

import pytest

import factwalk
from factwalk.cli import main
from factwalk.tasks import Changes, Nodes, Orchestrator, for_each
from scripted_reader import ScriptedReader

QUESTION = "What lifts the lid?"


def printed(capsys, *arguments):
    with pytest.raises(SystemExit) as exited:
        main(list(arguments))
    assert not exited.value.code
    return capsys.readouterr().out


@pytest.mark.parametrize(
    ("command", "types"),
    [
        (("research", QUESTION), {"Question"}),
        (("matrix", "kettles"), {"kettles"}),
        (("map", "kettles"), {"Concept", "Document"}),
        (("extract",), {"Thing"}),
    ],
)
def test_a_run_shows_only_what_it_found(use_model, capsys, command, types):
    use_model(
        ScriptedReader(("steam", "lifts", "lid"), products=["Alder"], concepts=["steam"], spots=["steam"])
    )
    Path("docs").mkdir()
    Path("docs/a.md").write_text("# Alder\n\nIn these kettles steam lifts the lid.\n\nPrice: $5", "utf-8")
    Path("docs/broken.pdf").write_bytes(b"%PDF-")
    printed(capsys, *command, "--docs", "docs", "--run", "run.db")
    with factwalk.open_graph("run.db") as graph:
        nodes = list(graph.all_nodes())
        assert graph.types().keys() == {type for node in nodes for type in node.types} == types
        assert {use.type for use in graph.uses()} == types
    written = json.loads(printed(capsys, "export", "--graph", "run.db", "--out", "run.graphml", "--json"))
    with factwalk.open_graph("run.graphml") as exported:
        stats = exported.stats()
    assert (written["nodes"], written["properties"]) == (stats.nodes, stats.properties)
    assert stats.nodes == len(nodes)


def test_anyone_else_s_run_shows_its_nodes_with_notes():
    @for_each(Nodes("Word"))
    def measure(word):
        return Changes().set(word, "_length", len(word.name))

    start = Changes()
    start.node("Word", "tide")
    Orchestrator([measure], "words.db", start=start).run()
    assert factwalk.query("SELECT name FROM word", graph="words.db").values == ["tide"]
