"""A question to an extraction is answered from its passages where no fact fits, wherever it is asked."""

import io
import json
from pathlib import Path

import httpx2
import pytest

import factwalk
from factwalk.cli import main
from factwalk.researching.extraction import extract
from factwalk.server import Public, create_app, serving
from scripted_reader import ScriptedReader

GRINDS, QUOTE = "What does Oak Mill grind?", "It grinds spelt on Mondays."
FOLLOW_UP = "What does it grind?"


@pytest.fixture
def reader():
    """Its reply to any other prompt is the follow-up as a whole question."""
    return ScriptedReader(("Oak Mill", "owner", "Ann"), answers={GRINDS: "spelt"}, otherwise=GRINDS)


@pytest.fixture
def model(use_model, path_picker, reader):
    """It finds no path in the graph."""
    return use_model(path_picker("nothing", other=reader))


@pytest.fixture(autouse=True)
def run(reader):
    return extracted({"board/mill.md": f"# Oak Mill\n\nAnn owns Oak Mill. {QUOTE}"}, reader)


def extracted(files, model=None):
    for name, text in files.items():
        Path("docs", name).parent.mkdir(parents=True, exist_ok=True)
        Path("docs", name).write_text(text, "utf-8")
    return extract("docs", run="run.db", model=model, prose=model is not None).path


def printed(capsys, *arguments):
    with pytest.raises(SystemExit) as exited:
        main([*arguments, "--graph", "run.db", "--json"])
    assert not exited.value.code
    return json.loads(capsys.readouterr().out)


def assert_from_the_passage(answer):
    assert (answer["values"], answer["grounded"]) == (["spelt"], True)
    assert [citation["quote"] for citation in answer["citations"]] == [QUOTE]


def test_in_python(run, model):
    first = factwalk.ask(GRINDS, graph=run)
    assert_from_the_passage(first.to_json())
    assert_from_the_passage(factwalk.ask(FOLLOW_UP, graph=run, history=[first]).to_json())


def test_a_fact_comes_first(run, reader, path_picker):
    answer = factwalk.ask("Who owns Oak Mill?", graph=run, model=path_picker("owner", other=reader))
    assert (answer.values, answer.citations[0].quote) == (["Ann"], "Ann owns Oak Mill.")
    assert answer.evidence and not reader.calls("answer")


def test_a_question_of_the_faq_is_found_in_other_words(model, reader):
    answer = "Carts can wait in the yard."
    run = extracted({"faq.md": f"## Is there parking?\n\n{answer}\n\n## Do you deliver?\n\nOnly in town."})
    reader.same = [{"Is there parking?", "Where do I leave my cart?"}]
    found = factwalk.ask("Where do I leave my cart?", graph=run, strict=True)
    assert (found.answer, found.grounded, len(found.evidence)) == (answer, True, 1)
    assert not factwalk.ask("Where do I leave my coat?", graph=run, strict=True).grounded


def test_what_no_passage_says_is_declined(run, model):
    answer = factwalk.ask("Who built Oak Mill?", graph=run, strict=True)
    assert (answer.grounded, answer.values, answer.citations) == (False, [], [])


def test_prose_that_no_model_has_read_answers_too(model):
    Path("run.db").unlink()
    assert_from_the_passage(factwalk.ask(GRINDS, graph=extracted({})).to_json())


@pytest.mark.parametrize("removed", [False, True])
def test_a_document_s_earlier_text_no_longer_answers(model, reader, removed):
    if removed:
        Path("docs/board/mill.md").unlink()
    run = extracted({"other.md" if removed else "board/mill.md": "# Oak Mill\n\nAnn owns Oak Mill."}, reader)
    reader.asked.clear()
    assert not factwalk.ask(GRINDS, graph=run, strict=True).grounded
    assert QUOTE not in str(reader.asked)


@pytest.mark.parametrize(
    ("folder", "table"), [("questions", "question"), ("passages", "passages"), ("notebooks", "notebooks")]
)
def test_a_page_s_type_is_not_taken_for_a_run_s_own(model, reader, path_picker, folder, table):
    pages = {f"{folder}/{name}.md": f"# {name}\n\n- Points: 2\n- Level: easy" for name in ("Aster", "Tulip")}
    faq = "# Visits\n\n## Is there parking?\n\nPark at Dock Road.\n\n## Are dogs allowed?\n\nOnly on a lead."
    run = extracted({**pages, "faq.md": faq}, reader)
    assert factwalk.query(f"SELECT name FROM {table} ORDER BY name", graph=run).values == ["Aster", "Tulip"]
    answer = factwalk.ask("Is there parking?", graph=run, model=path_picker("Dock Road"))
    assert answer.values == ["Park at Dock Road."] and answer.evidence
    assert_from_the_passage(factwalk.ask(GRINDS, graph=run).to_json())


def test_on_the_command_line(model, capsys, monkeypatch):
    assert_from_the_passage(printed(capsys, "ask", GRINDS))
    monkeypatch.setattr("sys.stdin", io.StringIO(f"{GRINDS}\n{FOLLOW_UP}\n"))
    first, second = printed(capsys, "chat")
    assert_from_the_passage(first)
    assert_from_the_passage(second)


def test_in_an_evaluation(model, capsys):
    Path("q.csv").write_text(f"question,answers\n{GRINDS},spelt\n", "utf-8")
    [group] = printed(capsys, "eval", "q.csv", "--out", "scores")["groups"]
    assert (group["scores"]["set_f1"]["value"], group["grounded"]["value"]) == (1, 1)


@pytest.mark.parametrize("public", [None, Public()], ids=["operator", "visitor"])
def test_on_the_server(run, model, public):
    app = create_app(graphs=[run], models=[model], public=public, token=public and "key")
    with serving(app) as url, httpx2.Client(base_url=url, timeout=60, trust_env=False) as client:
        first = client.post("/api/ask", json={"question": GRINDS}).json()
        conversation = first["conversation"]
        second = client.post("/api/ask", json={"question": FOLLOW_UP, "conversation": conversation}).json()
        kept = [client.get(f"/api/conversations/{conversation}{route}").text for route in ("", "/export")]
    assert_from_the_passage(first)
    assert_from_the_passage(second)
    for shown in (json.dumps(first), *kept):
        assert QUOTE in shown and str(Path.cwd()) not in shown
        assert not (public and "board" in shown)
