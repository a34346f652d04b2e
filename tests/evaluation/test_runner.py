import json
import re
import sqlite3
from contextlib import closing
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path

import pytest

from factwalk.answering.tables import table_answer
from factwalk.errors import InputError, ServiceError
from factwalk.evaluation import methods, runner
from factwalk.evaluation.folder import Folder
from factwalk.evaluation.manifest import RunSettings, describe
from factwalk.events import Answer, Remark
from factwalk.graphs.view import TableView

QUESTIONS, OUT = Path("questions.jsonl"), Path("out")
SETTINGS = RunSettings(("recite",), ("scripted:Bern",))


def write(*questions):
    QUESTIONS.write_text("".join(json.dumps(question) + "\n" for question in questions), encoding="utf-8")


def evaluate(graph="tiny", progress=lambda progress: None, **changes):
    return runner.run_evaluation(QUESTIONS, graph, OUT, replace(SETTINGS, **changes), progress)


def results():
    return [json.loads(line) for line in (OUT / "results.jsonl").read_text().splitlines()]


@pytest.fixture(autouse=True)
def questions(plugin):
    write(
        {"id": "right", "question": "Where?", "answers": ["Bern"], "seeds": ["ada", "nobody"]},
        {"id": "wrong", "question": "And now?", "answers": ["Basel"]},
        {"id": "near", "question": "Why?", "answers": []},
        {"id": "open", "question": "How?"},
    )


@pytest.fixture
def method(monkeypatch):
    """Puts a function in the place of every method."""
    return lambda function: monkeypatch.setattr(methods, "open_method", lambda name: function)


def test_every_combination_is_recorded_and_summed_up():
    summary = evaluate(models=("scripted:Bern", "scripted:Chur"), repeats=2)
    assert len({(r["id"], r["model"], r["repeat"]) for r in results()}) == summary["results"] == 16
    assert [event["event"] for event in results()[0]["events"]][:3] == ["linked", "offered", "chosen"]
    bern, chur = summary["groups"]
    assert bern["scores"]["set_f1"]["n"] == 3
    assert bern["scores"]["set_f1"]["value"] == pytest.approx(1 / 3, abs=1e-5)
    assert (bern["answerable"]["set_f1"]["value"], chur["answerable"]["set_f1"]["value"]) == (0.5, 0)
    assert bern["near_misses_grounded"]["value"] == 1
    assert bern["cost"]["uncached_tokens"]["median"]["value"] == 10
    assert summary["differences"][0]["scores"]["set_f1"]["value"] == pytest.approx(1 / 3, abs=1e-5)
    assert json.loads((OUT / "summary.json").read_text()) == summary


def test_a_method_sees_no_gold_and_seeds_only_when_asked(method):
    seen = []
    method(lambda question, graph, model: seen.append(question) or iter([Answer(question.text, "")]))
    evaluate()
    assert not seen[0].seeds and "Basel" not in repr(seen)
    (OUT / "results.jsonl").unlink()
    summary = evaluate(use_seeds=True)
    assert [node.id for node in seen[4].seeds] == ["ada"]
    assert results()[0]["missing_seeds"] == ["nobody"] and summary["groups"][0]["missing_seeds"] == 1


def test_wikidata_seeds_are_found_by_their_iri():
    Path("g.nt").write_text(
        "<http://www.wikidata.org/entity/Q5> <http://example.org/p> <http://example.org/o> .\n",
        encoding="utf-8",
    )
    write({"question": "What?", "answer": "x", "qid_topic_entity": {"Q5": "five"}})
    evaluate("g.nt", use_seeds=True)
    assert "seeds=['http://www.wikidata.org/entity/Q5']" in results()[0]["notes"]


def test_failures_score_zero_and_are_tried_again_on_resume(method):
    texts = ("fail", "crash", "x" * 3000, "fine")
    write(*({"question": text, "answers": [] if text == "fail" else ["Bern"]} for text in texts))
    summary = evaluate()
    assert summary["failed"] == 3 and summary["groups"][0]["scores"]["set_f1"]["value"] == 0.25
    assert [r["error"] for r in results()[:2]] == ["The model is down.", "KeyError: 'oops'"]
    assert results()[0]["usage"]["model_calls"] == 1
    method(lambda question, graph, model: iter([Answer(question.text, "again")]))
    assert evaluate()["failed"] == 1
    assert [r["answer"] for r in results()] == ["She lives in Bern.", "again", "again", ""]


def test_a_plugins_bad_answer_fails_only_its_question(method):
    method(lambda question, graph, model: iter([Answer("", "", [3] if question.text == "Why?" else ["x"])]))
    assert evaluate()["failed"] == 1


def test_resume_after_a_torn_line_runs_only_what_is_missing(plugin):
    whole = evaluate()
    lines = (OUT / "results.jsonl").read_bytes().splitlines(keepends=True)
    (OUT / "results.jsonl").write_bytes(lines[0] + lines[1] + lines[2][:50])
    told = []
    resumed = evaluate(progress=told.append)
    assert [progress.done for progress in told if progress.unit] == [2, 3]
    assert told[-1].unit.endswith("left")
    assert [r["id"] for r in results()] == ["right", "wrong", "near", "open"]
    assert resumed["groups"][0]["scores"] == whole["groups"][0]["scores"]
    plugin.opened.clear()
    evaluate()
    assert not any(isinstance(part, plugin.ScriptedModel) for part in plugin.opened)


def test_an_interrupted_run_keeps_its_results_and_says_it_is_unfinished(method):
    def tiring(question, graph, model):
        if question.text == "Why?":
            assert len(results()) == 2
            raise KeyboardInterrupt
        yield Answer(question.text, "")

    method(tiring)
    told = []
    with pytest.raises(KeyboardInterrupt):
        evaluate(progress=told.append)
    assert told[-1].task == f"Stopped with 2 of 4 results in {OUT}. The same command resumes."
    assert "unfinished: 2 of 4" in (OUT / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"depth": 2}, "--depth was 3 and is now 2"),
        ({"use_seeds": True}, "--use-seeds was off and is now on"),
        ({"methods": ("recite", "io")}, "--method was recite and is now recite, io"),
        ({"models": ("scripted:Chur",)}, "--model was"),
        ({"limit": 1}, "--limit was not given"),
        ({"graph": "tiny:other"}, "the graph differs"),
    ],
)
def test_other_settings_are_refused_and_nothing_is_touched(change, message):
    evaluate()
    before = {file: file.read_bytes() for file in OUT.glob("[!.]*")}
    with pytest.raises(InputError, match=message):
        evaluate(**change)
    assert {file: file.read_bytes() for file in OUT.glob("[!.]*")} == before


def test_an_edited_graph_or_question_is_refused():
    Path("g.txt").write_text("a|likes|b\nb|likes|c\n", encoding="utf-8")
    evaluate("g.txt")
    Path("g.txt").write_text("a|likes|b\nb|likes|d\n", encoding="utf-8")
    write({"question": "Other?"})
    with pytest.raises(InputError, match=r"the graph differs.*the questions differ"):
        evaluate("g.txt")


def test_a_file_that_the_import_leaves_out_does_not_change_a_folder():
    Path("g").mkdir()
    Path("g/facts.txt").write_text("a|likes|b\nb|likes|c\n", encoding="utf-8")
    evaluate("g", limit=1)
    Path("g/README.txt").write_text("Who likes whom.", encoding="utf-8")
    assert evaluate("g")["results"] == 4


def test_a_new_overlay_is_refused():
    evaluate()
    Path("factwalk.toml").write_text("[overlay]\nhidden = ['pay']", encoding="utf-8")
    with pytest.raises(InputError, match="the overlay"):
        evaluate()


def test_a_stores_hash_follows_its_content_and_not_its_log():
    def digest():
        return describe(SETTINGS, QUESTIONS, [], "g.db")["graph"]["sha256"]

    with closing(sqlite3.connect("g.db")) as store:
        store.executescript("pragma journal_mode = wal; create table t (x); insert into t values (1)")
        first = digest()
        store.executescript("insert into t values (2)")
        second = digest()
    assert first != second == digest()


def test_a_store_that_cannot_be_copied_for_its_hash_says_what_to_check():
    Path("g.db").write_text("not a database " * 100, encoding="utf-8")
    with pytest.raises(ServiceError, match=r"Cannot hash g\.db.*room for a copy"):
        describe(SETTINGS, QUESTIONS, [], "g.db")


def test_a_servers_secrets_stay_out_of_the_manifest():
    evaluate("tiny://ada:hunter2@example.org/db?key=hunter2")
    assert not any(b"hunter2" in file.read_bytes() for file in OUT.iterdir())


def test_a_trial_run_can_be_extended_and_an_unused_model_corrected():
    with pytest.raises(ServiceError):
        evaluate(limit=2, models=("scripted:Bern", "broken:x"))
    assert evaluate(models=("scripted:Bern", "scripted:Chur"))["results"] == 8


def test_a_second_model_of_no_known_kind_is_refused_before_any_work():
    with pytest.raises(InputError, match="Unknown kind of model 'olama'"):
        evaluate(models=("scripted:Bern", "olama:x"))
    assert not OUT.exists()


def test_the_report_puts_the_answers_to_one_question_together():
    evaluate(models=("scripted:Bern", "scripted:Chur"), limit=3)
    page = (OUT / "report.html").read_text(encoding="utf-8")
    assert re.findall(r'class="id">(\w+)', page) == ["right", "right", "wrong", "wrong", "near", "near"]
    assert "counts as right, whatever it says" in page


def test_a_folder_in_use_or_with_other_files_is_refused():
    with Folder(OUT).locked(), pytest.raises(InputError, match="Another eval"):
        evaluate()
    (OUT / "results.jsonl").write_text("mine")
    with pytest.raises(InputError, match=r"no manifest\.json"):
        evaluate()


def test_the_report_needs_no_network_and_keeps_data_as_text(method):
    markup = "\"'><img src=x></script><script>alert(1)</script>{{ 7*7 }}\ud800"
    write({"id": markup, "question": markup, "answers": [markup + "x"], "kind": markup})
    method(lambda question, graph, model: iter([Remark(markup), Answer(markup, markup, [markup], True)]))
    evaluate(models=(f"scripted:{markup}", "scripted:b"))
    page, tags = (OUT / "report.html").read_text(encoding="utf-8"), []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed(page)
    names = [tag for tag, _ in tags]
    assert names.count("script") == 1 and "img" not in names and "svg" in names
    assert not any({"src", "href"} & set(attributes) for _, attributes in tags)
    assert not re.search(r"url\(|@import", page) and "{{ 7*7 }}" in page
    assert [a["data-tags"] for tag, a in tags if tag == "details"] == ["wrong failure misleading inexact"] * 2


@pytest.fixture
def docs():
    passages = [
        {"title": "Skerry Light", "text": "Skerry Light was designed by Ingrid Holm."},
        {"title": "Ingrid Holm", "text": "Ingrid Holm was born in Bern."},
    ]
    Path("docs.jsonl").write_text("".join(json.dumps(p) + "\n" for p in passages), encoding="utf-8")
    question = {"question": "Who designed Skerry Light?", "answers": ["Ingrid Holm"]}
    write(question | {"support": ["Skerry Light", "A page that is not there"]})
    return ("docs.jsonl",)


def test_methods_that_read_documents_report_the_gold_passages_they_read(docs):
    summary = evaluate(methods=("research", "rag", "recite"), docs=docs)
    assert [result["error"] for result in results()] == [None] * 3
    assert [result["support_recall"] for result in results()] == [0.5, 0.5, None]
    assert all(result["usage"]["model_calls"] for result in results())
    assert summary["groups"][0]["support_recall"]["value"] == 0.5
    assert "Gold passages read" in (OUT / "report.html").read_text(encoding="utf-8")


def test_a_run_is_not_resumed_on_changed_documents(docs):
    evaluate(methods=("rag",), docs=docs)
    Path(docs[0]).write_text(json.dumps({"title": "Other", "text": "Other words."}), encoding="utf-8")
    with pytest.raises(InputError, match="documents have changed"):
        evaluate(methods=("rag",), docs=docs)


def test_documents_and_the_methods_that_read_them_go_together(docs):
    with pytest.raises(InputError, match="Pass --docs"):
        evaluate(methods=("rag",))
    with pytest.raises(InputError, match="--method research"):
        evaluate(docs=docs)


def test_each_question_may_have_its_own_graph_and_expect_rows(method):
    def count(question, graph, model):
        view = TableView(graph)
        yield table_answer(view, view.run("SELECT size, count(*) FROM boats GROUP BY size"), question.text)

    method(count)
    for name, sizes in (("north", "3 3 5"), ("south", "8")):
        Path("set", name).mkdir(parents=True)
        rows = "".join(f"b{at},{size}\n" for at, size in enumerate(sizes.split()))
        Path("set", name, "boats.csv").write_text(f"name,size\n{rows}")
    questions = Path("set/q.jsonl")
    cases = [
        {"question": "a", "graph": "north", "rows": [[5, 1], ["3.0", 2]]},
        {"question": "b", "graph": "south", "rows": [[5, 1]]},
        {"question": "c", "graph": "north", "rows": []},
    ]
    questions.write_text("".join(json.dumps(case) + "\n" for case in cases))
    [group] = runner.run_evaluation(questions, "no such graph", OUT, SETTINGS)["groups"]
    assert [result["scores"]["exact_match"] for result in results()] == [1, 0, 0]
    assert [result["question"] for result in results()] == ["a", "c", "b"]
    assert (group["scores"]["grounded_right"]["value"], group["scores"]["grounded_right"]["n"]) == (0.5, 2)
    assert "SELECT size" in (OUT / "report.html").read_text(encoding="utf-8")
    Path("set/south/boats.csv").write_text("name,size\nb0,9\n")
    with pytest.raises(InputError, match=r"the graph differs from .*south"):
        runner.run_evaluation(questions, "no such graph", OUT, SETTINGS)


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ({"rows": [["a"], ["b", "c"]]}, "no table"),
        ({"rows": "a"}, "no table"),
        ({"rows": [["a"]], "answers": ["a"]}, "both"),
        ({"graph": ["a"]}, '"graph"'),
        ({"graph": "missing.ttl"}, "missing.ttl"),
    ],
)
def test_bad_rows_or_a_bad_graph_stop_the_run_before_it_starts(extra, message):
    write({"question": "Fine?"}, {"question": "What?", **extra})
    with pytest.raises(InputError, match=message):
        evaluate()
    assert not (OUT / "results.jsonl").exists()
