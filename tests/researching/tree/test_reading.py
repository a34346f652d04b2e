"""How the encoders' and the model's answers are weighed. The reader here points where it is told to."""

from pathlib import Path

import pytest

import factwalk
from factwalk.models.readers import Span
from factwalk.researching.judging import Judge
from factwalk.researching.tree import retrieving, view
from factwalk.researching.tree.findings import pointed_at
from factwalk.sources import Passage, open_sources


class Pointer:
    def __init__(self, scores):
        self.scores = scores

    def spans(self, question, text):
        found = ((text.find(value), value, score) for value, score in self.scores.get(question, {}).items())
        return [Span(start, start + len(value), score) for start, value, score in found if start >= 0]


@pytest.fixture
def pointing(monkeypatch):
    def point(scores):
        judge = Judge(reader=Pointer(scores))
        for module in ("tree.work", "from_passages"):
            monkeypatch.setattr(f"factwalk.researching.{module}.judge_for", lambda *_: judge)

    return point


def test_a_sure_reader_needs_no_model(ask, model, pointing):
    pointing({"When was Paul Amsel born?": {"1866": 15, "1871": 15}})
    answer = ask("When was Paul Amsel born?")
    assert (answer.values, answer.notes, model.asked) == (["1866"], [], [])


def test_the_model_settles_a_doubt(ask, pointing):
    pointing({"When was Paul Amsel born?": {"1871": -4}})
    assert ask("When was Paul Amsel born?").values == ["1866"]


def test_an_answer_that_is_in_doubt_says_so(ask, model, pointing):
    pointing({"Who taught Paul Amsel?": {"Ines Kovar": 6}})
    answer = ask("Who taught Paul Amsel?")
    assert (answer.grounded, answer.notes[0][:28]) == (True, "No passage says this clearly")


@pytest.mark.parametrize(
    ("question", "value", "notes"),
    [
        (
            "Who demolished Brightwater Mill?",
            "Ines Kovar",
            ["The cited text does not say “demolished”. Check the answer against its quote."],
        ),
        ("Who was the husband of Ines Kovar?", "Paul Amsel", []),
        ("Which musician married Ines Kovar?", "Paul Amsel", []),
    ],
)
def test_a_sure_answer_names_the_words_that_its_passage_lacks(ask, pointing, question, value, notes):
    pointing({question: {value: 18}})
    answer = ask(question)
    assert (answer.values, answer.notes) == ([value], notes)


@pytest.mark.parametrize(
    ("question", "grounded"),
    [
        ("Who married Paul Amsel?", True),
        ("Who taught Paul Amsel?", False),
        ("Why was Paul Amsel a cellist?", True),
        ("Why did Paul Amsel emigrate?", False),
    ],
)
def test_a_run_s_passages_answer_only_what_they_surely_say(ask, model, pointing, run, question, grounded):
    scores = {"Who married Paul Amsel?": {"Ines Kovar": 15}, "Who taught Paul Amsel?": {"Ines Kovar": 6}}
    pointing({"When was Paul Amsel born?": {"1866": 15}, **scores})
    ask("When was Paul Amsel born?")
    model.answers[question] = "Ines Kovar"
    answer = factwalk.ask(question, graph=run, model=model, strict=True)
    assert (answer.grounded, bool(answer.citations)) == (grounded, grounded)
    assert grounded or "The nearest sentence is" in answer.notes[0]


@pytest.mark.parametrize(
    ("overlay", "grounded"), [('wording = {born = "birth"}', True), ('hidden = ["pay"]', False)]
)
def test_an_overlay_closes_the_passages_only_if_it_hides_something(ask, model, run, overlay, grounded):
    ask("When was Paul Amsel born?")
    Path("factwalk.toml").write_text(f"[overlay]\n{overlay}", encoding="utf-8")
    model.answers["Who was a cellist?"] = "Paul Amsel"
    assert factwalk.ask("Who was a cellist?", graph=run, model=model, strict=True).grounded == grounded


def test_the_thing_described_is_not_taken_for_the_answer_and_a_dead_end_is_left(ask, corpus, pointing, run):
    question = "Who is the spouse of the builder of Holt Hall?"
    pointing(
        {
            question: {"Ines Kovar": 18},
            "Who is the builder of Holt Hall?": {"Ruth Bell": 12, "Ines Kovar": 10},
            "Who is the spouse of Ines Kovar?": {"Paul Amsel": 15},
        }
    )
    answer = ask(
        question, docs=corpus(**{"Holt Hall": "The builder of Holt Hall was Ruth Bell or Ines Kovar."})
    )
    assert answer.values == ["Paul Amsel"]
    assert (
        answer.plan
        == "Who is the builder of Holt Hall? → Ines Kovar; Who is the spouse of Ines Kovar? → Paul Amsel"
    )
    assert [node["status"] for node in view(run)["nodes"]] == [
        "answered",
        "answered",
        "unanswered",
        "answered",
    ]


def test_sources_that_disagree_are_both_cited(ask, corpus, pointing):
    pointing({"When was Paul Amsel born?": {"1866": 15, "1867": 14}})
    answer = ask("When was Paul Amsel born?", docs=corpus(Register="Paul Amsel was born in 1867."))
    assert answer.notes == [
        "Sources disagree on “When was Paul Amsel born?” "
        "Paul Amsel says 1866 [1], and Register says 1867 [2]."
    ]
    assert answer.citations[1].quote == "Paul Amsel was born in 1867."


def test_a_passage_about_something_else_gives_only_a_guess(ask, corpus, pointing):
    pointing({"Which venue hosts Harbour Songs?": {"Holt Hall": 30}})
    docs = corpus(**{"Harbour Songs": "An evening of shanties.", "Harbour Walk": "Its venue is Holt Hall."})
    answer = ask("Which venue hosts Harbour Songs?", docs=docs)
    assert (answer.grounded, answer.citations) == (False, [])


def test_the_answer_to_why_has_the_sentences_that_follow_the_event(ask, corpus):
    mentions = " ".join(f"Holt Hall held a ball in {year}." for year in range(1900, 1906))
    docs = corpus(
        **{"Holt Hall": f"{mentions} Holt Hall was closed in 1950. Rot had eaten all of its beams."}
    )
    summary = ask("Why was Holt Hall closed?", docs=docs).answer.partition("\n")[0]
    assert "Rot had eaten" in summary


def test_a_value_stays_within_its_quote():
    passage = Passage("Holt Hall was built by Ruth Bell (of Kent. It burned.", "Holt Hall", "a.txt")
    judge = Judge(reader=Pointer({"Who built Holt Hall?": {"Ruth Bell (of Kent. It": 9}}))
    [finding] = pointed_at("Who built Holt Hall?", [(passage, 5.0)], judge)
    assert (finding.value, finding.quotes[0].text) == (
        "Ruth Bell",
        "Holt Hall was built by Ruth Bell (of Kent.",
    )


def test_a_name_in_a_passage_leads_to_one_that_shares_no_word_with_the_question(corpus):
    with open_sources(corpus(**{"Holt Hall": "Holt Hall was home to Paul Amsel."})) as source:
        question = "What instrument was played in Holt Hall?"
        [start] = found = source.search(question)
        assert retrieving.leads(question, start, source, found, found)[0].title == "Paul Amsel"
