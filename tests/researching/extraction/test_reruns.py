import json
import random
from pathlib import Path

import pytest

import factwalk
from factwalk.cli import main
from factwalk.errors import InputError
from factwalk.researching.extraction import extract
from factwalk.researching.extraction.work import NOTEBOOK
from factwalk.tasks import Budget, Nodes, open_run
from factwalk.testing.loopback_web import LoopbackWeb, replying
from scripted_reader import ScriptedReader

FACTS = [(name, "lives in", "Lyon", f"{name} lives") for name in ("Ann", "Bo", "Cy")]


def chapters(*names):
    return "\n".join(f"## Part {name}\n{name} lives in Lyon." for name in names)


def test_a_rerun_reads_only_new_prose_and_retires_what_is_gone(run, stored):
    model = ScriptedReader(*FACTS)
    run({"a.md": chapters("Ann", "Bo"), "b.md": "# Mill\nBuilt: 1820"}, model)
    assert (run(model=model).read, len(model.calls("facts"))) == (0, 2)
    Path("docs/b.md").unlink()
    result = run({"a.md": chapters("Cy", "Ann")}, model)
    assert (result.read, result.retired, len(model.calls("facts"))) == (1, 1, 3)
    assert stored(result) == ["Ann|lives in|Lyon", "Cy|lives in|Lyon"]
    with open_run(result.path) as graph:
        assert "Bo" not in str([(item.name, item.properties) for item in graph.find(Nodes())]).replace(
            "Book", ""
        )
    assert "Bo|lives in|Lyon" in stored(run({"a.md": chapters("Bo")}, model))


@pytest.mark.parametrize("seed", range(2))
def test_an_updated_graph_equals_a_new_one(run, stored, seed):
    rng = random.Random(seed)
    names = ["Ann Lee", "Dr. Ann Lee", "Bo Ek", "Old Mill", "the old mill"]
    model = ScriptedReader(*((a, "met", b, f"{a} met {b}") for a in names for b in names))
    for _ in range(4):
        for path in Path("docs").glob("*"):
            path.unlink()
        pages = {
            f"{n}.md": "# {}\nPartner: {}\n\n{} met {}.".format(*rng.choices(names, k=4))
            for n in rng.sample(range(4), 3)
        }
        updated = run(pages, model)
    new = run(model=model, run="new.db")
    assert stored(updated) == stored(new) != []
    with open_run(updated.path) as ours, open_run(new.path) as theirs:
        nodes = [
            {item.id: (item.name, set(item.types), item.properties) for item in g.find(Nodes())}
            for g in (ours, theirs)
        ]
    # The notebook also remembers in which order the wordings of relations came.
    assert nodes[0] | {NOTEBOOK: None} == nodes[1] | {NOTEBOOK: None}


@pytest.mark.parametrize(
    ("budget", "reason"), [(Budget(units=1), "units"), (Budget(model_calls=1), "model_calls")]
)
def test_what_a_stopped_run_has_read_is_in_the_graph(run, stored, budget, reason):
    model = ScriptedReader(*FACTS)
    for _ in range(2):
        result = run(
            {"a.md": chapters("Ann", "Bo", "Cy"), "b.md": "# Mill\nBuilt: 1820"}, model, budget=budget
        )
        assert (result.status.state, result.status.reason, len(model.calls("facts"))) == (
            "stopped",
            reason,
            1,
        )
        assert stored(result) == ["Ann|lives in|Lyon", "Mill|built|1820"]
    result = run(model=model)
    assert (result.status.complete, len(stored(result)), len(model.calls("facts"))) == (True, 4, 3)


def test_readings_of_two_models_or_wishes_are_not_mixed(run, stored):
    run({"a.md": chapters("Ann")})
    run(model=ScriptedReader(*FACTS))
    with pytest.raises(InputError, match=r"another model \(reader\)"):
        run(model=ScriptedReader(name="other"))
    with pytest.raises(InputError, match=r"other types \(any\)"):
        run(model=ScriptedReader(), types=["person"])
    assert stored(run()) == ["Ann|lives in|Lyon"]


def test_a_page_that_is_down_keeps_its_facts(stored):
    pages = {f"/{name}": f"<h1>{name}</h1><p>Size: {size}</p>" for size, name in enumerate(["Oak", "Elm"], 1)}
    with LoopbackWeb({"/index.html": '<a href="Oak">x</a><a href="Elm">y</a>', **pages}) as web:
        assert stored(extract(web.url, prose=False)) == ["Elm|size|2", "Oak|size|1"]
        web.pages |= {"/Oak": replying(500), "/Elm": replying(410)}
        result = extract(web.url, prose=False)
    assert (stored(result), result.retired, len(result.skipped)) == (["Oak|size|1"], 1, 2)


def test_an_answer_cites_the_quotes_of_its_facts(run, path_picker):
    run({"mill.md": "# Oak Mill\nBuilt: 1820\nOwner: Ann"})
    answer = factwalk.ask("Who is the owner of Oak Mill?", graph="run.db", model=path_picker("owner"))
    assert answer.values == ["Ann"]
    assert [(c.title, c.quote) for c in answer.citations] == [("mill.md", "Oak Mill … Owner: Ann")]


def command(capsys, *args):
    with pytest.raises(SystemExit) as exited:
        main(["extract", *args])
    return exited.value.code, *capsys.readouterr()


def write_pages(**pages):
    for name, text in pages.items():
        (path := Path(f"{name.replace('_', '/')}.md")).parent.mkdir(exist_ok=True)
        path.write_text(text, encoding="utf-8")


def test_a_source_that_is_not_named_stays_and_still_merges(stored, capsys):
    write_pages(
        hr_a="# Ann Lee\nDesk: 4",
        hr_b=chapters("Bo"),
        hr2_c="# Printer\nOwner: Dr. Ann Lee",
        hr2_d="# Fax\nAge: 9",
    )
    model = ScriptedReader(*FACTS)
    together = stored(extract(["hr", "hr2"], run="both.db", model=model))
    extract("hr", run="k.db", model=model)
    Path("hr").rename("moved")
    result = extract("hr2", run="k.db", model=model)
    assert (stored(result), result.retired, result.documents) == (together, 0, 4)
    assert {"Printer|owner|Ann Lee", "Bo|lives in|Lyon"} < set(together)

    Path("moved").rename("hr")
    Path("hr2/d.md").unlink()
    assert (extract("hr", run="k.db", model=model).read, stored(result)) == (0, together)
    assert extract("hr2", run="k.db", model=model).retired == 1

    with pytest.raises(SystemExit) as exited:
        main(["sources", "--graph", "k.db", "--remove", "hr", "--json"])
    assert (exited.value.code, len(json.loads(capsys.readouterr().out)["removed"]["sources"])) == (0, 2)
    assert stored(result) == ["Printer|owner|Ann Lee"]
    assert extract("hr2", run="k.db", model=model).documents == 1
    assert extract("hr", run="k.db", model=model).read == 1


def test_a_site_that_is_not_named_stays_and_is_not_fetched(stored):
    write_pages(hr_a="# Ann\nDesk: 4")
    with LoopbackWeb({"/index.html": "<h1>Oak</h1><p>Size: 1</p>"}) as web:
        extract(web.url, run="k.db", prose=False)
    result = extract("hr", run="k.db", prose=False)
    assert (stored(result), result.skipped) == (["Ann|desk|4", "Oak|size|1"], [])


def test_the_command(capsys):
    Path("mill.html").write_text("<h1>Mill &lt;script&gt;</h1><p>Built: 1820</p>", encoding="utf-8")
    Path("empty.txt").touch()
    for report in ("out.html", "out.html", "out.md"):
        status, out, err = command(
            capsys, "--docs", ".", "--run", "r.db", "--out", report, "--no-prose", "--json"
        )
        assert (status, json.loads(out)["documents"], json.loads(out)["relations"]) == (0, 1, {"built": 1})
        assert "empty.txt" in err
        assert "empty.txt" in Path(report).read_text(encoding="utf-8")
        assert "<script>" not in Path(report).read_text(encoding="utf-8")
    # No model loads, since there is no prose.
    status, out, _ = command(capsys, "--docs", "mill.html", "--model", "local:no-such-folder")
    assert (status, out.splitlines()[0]) == (0, "1 fact on 1 thing from 1 document.")


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ([], "Pass --docs"),
        (["--docs", "a.md", "--web"], "what to search"),
        (["a.md"], "--docs a.md"),
        (["--docs", "a.md", "--out", "a.md"], "a.md"),
        (["--docs", "a.md", "--graph", "x.db"], "--run"),
        (["--docs", "a.md", "--run", "a.md"], ".db"),
        (["--docs", "a.md", "--type", ","], "--type"),
    ],
)
def test_bad_input(capsys, args, message):
    Path("a.md").write_text("Size: 1", encoding="utf-8")
    status, _, err = command(capsys, *args)
    assert (status, Path("a.md").read_text(encoding="utf-8")) == (2, "Size: 1")
    assert message in err


def test_the_pages_that_a_search_finds_are_read_and_kept(stored, capsys):
    pages = {
        f"/{name}": f"<h1>{name} Mill</h1><p>Built: {year}</p>"
        for name, year in (("Oak", 1820), ("Elm", 1790))
    }
    with LoopbackWeb(pages | {"/tea": "<h1>Tea</h1><p>Colour: green</p>"}) as web:
        search = {"topic": "mill", "searxng": web.url, "prose": False}
        assert command(capsys, "mill", "--searxng", web.url, "--no-prose")[0] == 1  # a private address
        search["allow_hosts"] = [web.host]
        assert stored(extract(**search)) == ["Elm Mill|built|1790", "Oak Mill|built|1820"]
        web.pages |= {"/Oak": replying(500), "/Elm": replying(410)}
        assert stored(extract(**search)) == ["Oak Mill|built|1820"]


def test_a_graph_s_things_merge_with_those_of_the_documents(run, stored):
    Path("known.ttl").write_text(
        """@prefix : <http://example.org/> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
        :m rdfs:label "Oak Mill" ; :ownedBy :a . :b rdfs:label "Ann" ; :age 7 .
        :a rdfs:label "Ann" ; :note "Ann lives in Lyon, where she has kept a shop for many years." .""",
        encoding="utf-8",
    )
    result = run({"a.md": "# Oak Mill\nBuilt: 1820"}, ScriptedReader(*FACTS), graph="known.ttl")
    assert {"Oak Mill|built|1820", "Oak Mill|owned by|Ann", "Ann|lives in|Lyon"} < set(stored(result))
    assert result.nodes == 4  # one mill, two Anns and Lyon
