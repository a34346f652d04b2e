"""How a short answer is found and checked. The span reader here points where it is told to."""

from pathlib import Path

import pytest

import factwalk
from factwalk.models.encoders.passage_scorers import Span
from factwalk.researching.methods import answer_of, read_at_once
from factwalk.researching.reader import Reader
from factwalk.researching.reader.judge import PassageJudge
from factwalk.sources import open_sources

BORN = "When was Paul Amsel born?"


class Pointer:
    def __init__(self, *values):
        self.values = values

    def spans(self, question, text):
        return [Span(text.find(one), text.find(one) + len(one), 9) for one in self.values if one in text]


@pytest.fixture
def pointing(monkeypatch):
    def point(*values):
        judge = PassageJudge(reader=Pointer(*values))
        monkeypatch.setattr("factwalk.researching.reader.reader.judge_for", lambda *_: judge)

    return point


def test_the_encoders_never_answer_alone(ask, model, pointing):
    pointing("1866")
    del model.answers[BORN]
    assert ask(BORN).values == []


def test_a_value_is_given_as_its_sentence_spells_it(ask, model):
    model.answers["Who wed Ines Kovar?"] = "paul amsel."
    assert ask("Who wed Ines Kovar?").values == ["Paul Amsel"]


def test_an_answer_that_its_quote_does_not_state_is_only_a_guess(ask, model):
    model.answers["Who taught Paul Amsel?"], model.doubts = "Ines Kovar", ["taught"]
    answer = ask("Who taught Paul Amsel?")
    assert (answer.values, answer.grounded, answer.citations) == (["Ines Kovar"], False, [])


def test_sources_that_disagree_are_both_cited(ask, corpus, pointing):
    pointing("1866", "1867")
    answer = ask(BORN, docs=corpus(Register="Paul Amsel was born in 1867."))
    assert answer.notes == [
        f"Sources disagree on “{BORN}” Paul Amsel says 1866 [1], and Register says 1867 [2]."
    ]
    assert answer.citations[1].quote == "Paul Amsel was born in 1867."


@pytest.mark.parametrize(("doubted", "values", "notes"), [("1867", ["1866"], 1), ("1866", [], 0)])
def test_a_wary_reading_hides_no_disagreement(model, corpus, pointing, monkeypatch, doubted, values, notes):
    pointing("1866", "1867")
    monkeypatch.setattr(Reader, "support", lambda _, question, answer, *rest: 0.6 if answer == doubted else 1)
    with open_sources(corpus(Register="Paul Amsel was born in 1867.")) as source:
        answer = answer_of(read_at_once(BORN, source, Reader.of(model, BORN), wary=True))
    assert answer.values == values
    assert sum(note.startswith("Sources disagree") for note in answer.notes) == notes


def test_a_passage_leads_to_the_document_that_it_names(ask, corpus, model):
    question = "Which cellist lived in Holt Hall?"
    others = {f"Hall {n}": f"No cellist lived in Holt Hall in {1900 + n}." for n in range(6)}
    docs = corpus(**others, **{"Holt Hall": "A cellist lived in Holt Hall: Paul Amsel."})
    assert "Paul Amsel" in {passage.title for passage in ask(question, docs=docs).read}


@pytest.mark.parametrize(
    ("question", "grounded"),
    [
        ("Who married Paul Amsel?", True),
        ("Who taught Paul Amsel?", False),
        ("What did Paul Amsel do?", True),
        ("Why did Paul Amsel emigrate?", False),
    ],
)
def test_a_run_s_passages_answer_only_what_they_state(ask, model, run, path_picker, question, grounded):
    ask(BORN)
    model.spots, model.doubts = ["Ines Kovar"], ["taught", "fled"]
    model.accounts = {
        "What did Paul Amsel do?": "He was a cellist.",
        "Why did Paul Amsel emigrate?": "He fled.",
    }
    answer = factwalk.ask(question, graph=run, model=path_picker("nothing", other=model), strict=True)
    assert (answer.grounded, bool(answer.citations)) == (grounded, grounded)


@pytest.mark.parametrize(
    ("overlay", "grounded"), [('wording = {born = "birth"}', True), ('hidden = ["pay"]', False)]
)
def test_an_overlay_closes_the_passages_only_if_it_hides_something(
    ask, model, run, path_picker, overlay, grounded
):
    ask(BORN)
    Path("factwalk.toml").write_text(f"[overlay]\n{overlay}", encoding="utf-8")
    model.answers["Who was a cellist?"] = "Paul Amsel"
    model = path_picker("nothing", other=model)
    assert factwalk.ask("Who was a cellist?", graph=run, model=model, strict=True).grounded == grounded


@pytest.mark.parametrize(("doubt", "guess"), [("she? Answer: Paul", "Ines Kovar"), ("she?", "Paul Amsel")])
def test_an_earlier_step_s_answer_is_the_guess_if_it_answers_the_whole(ask, model, doubt, guess):
    question = "A woman built Brightwater Mill. Who was she?"
    model.steps[question] = ["Who is the architect of Brightwater Mill?", "Who is the spouse of #1?"]
    model.doubts, model.likeliest = [doubt], "Ines Kovar"
    answer = ask(question)
    assert (answer.values, answer.grounded) == ([guess], False)
