import json
from pathlib import Path


def test_correcting_listing_and_undoing(cli):
    Path("crew.csv").write_text("id,name,port\n1,Ada Berg,Riga\n2,Ada Berg,Turku\n3,Olle Vik,Riga\n")
    graph = ("--graph", "crew.csv")
    refused = cli("correct", "Ada Berg", "port", "Oulu", *graph)
    assert (refused.status, "id:2" in refused.err, "port Turku" in refused.err) == (2, True, True)
    assert "Ada Berg, port: Oulu in place of Turku" in cli("correct", "id:2", "port", "Oulu", *graph).out
    assert "1 correction in" in cli("corrections", *graph).out
    assert cli("cache", "--clear").status == 0
    assert "Oulu" in cli("query", "SELECT port FROM crew", *graph).out
    assert cli("corrections", "--undo", 1, *graph).status == 0
    assert json.loads(cli("corrections", "--json", *graph).out)["corrections"] == []
    assert cli("corrections", "--undo", 1, *graph).status == 2


def test_synonyms_and_lessons(cli):
    Path("crew.csv").write_text("name,port\nAda Berg,Riga\nOlle Vik,Turku\n")
    graph = ("--graph", "crew.csv")
    assert cli("synonyms", "port", "harbour", *graph).status == 0
    assert "harbour means the relation port" in cli("synonyms", *graph).out
    assert (
        cli("lessons", "Who is in Riga?", "SELECT name FROM crew WHERE harbour = 'Riga'", *graph).status == 0
    )
    assert cli("lessons", "--out", "set.jsonl", *graph).status == 0
    assert json.loads(Path("set.jsonl").read_text())["answers"] == ["Ada Berg"]
    assert "Who is in Riga?" in cli("lessons", "--remove", 1, *graph).out
