"""What the model may say around the graph's values, and in a conversation."""

from dataclasses import replace
from datetime import date

import pytest

from factwalk.answering.periods import period_in
from factwalk.answering.question import Assistant
from factwalk.events import Answer


@pytest.fixture
def vault(triples):
    return triples("Vault|keeper|Ines Roth", "Vault|fee|30", *(f"Vault|key|K{n}" for n in range(14)))


@pytest.mark.parametrize(
    ("relation", "frame", "text"),
    [
        ("keeper", "Vault is kept by [X].", "Vault is kept by Ines Roth."),
        ("keeper", "Vault is kept by Mallory.", "Ines Roth."),
        ("keeper", "[X] keeps Vault with Mallory.", "Ines Roth."),
        ("fee", "The fee of Vault is $[X].", "30."),
        ("fee", "The fee of Vault is [X] euros.", "30."),
    ],
)
def test_a_frame_adds_no_name_and_no_unit(walked, opinionated, vault, relation, frame, text):
    model = opinionated(relation, says={"placeholder": frame})
    assert walked(f"The {relation} of Vault?", model, vault)[-1].answer == text
    assert not any("Ines" in prompt.user for prompt in model.prompts if "placeholder" in prompt.system)


def test_a_value_that_is_a_sentence_is_not_framed(walked, opinionated, triples):
    model = opinionated("rule", says={"placeholder": "The rule of Vault is [X]."})
    graph = triples("Vault|rule|Keys stay in the building.")
    assert walked("The rule of Vault?", model, graph)[-1].answer == "Keys stay in the building."


def test_the_winner_of_two_names_is_not_framed(walked, opinionated):
    says = {"placeholder": "[X] is longer than the Ebro."}
    model = opinionated("Compared", "highest", "Answer: Ebro", picks=["ORDER BY"], says=says)
    assert walked("Which has the greater length, Ebro or Seine?", model)[-1].answer == "Ebro."


def test_a_long_result_is_a_count_and_a_list_in_the_questions_language(walked, opinionated, vault):
    answer = walked("Welche sind die key von Vault?", opinionated("key"), vault)[-1]
    assert answer.answer.startswith("Es sind 14: K0, K1")
    assert answer.answer.endswith("und 4 weitere.")


def test_an_overview_keeps_only_sentences_that_keep_to_the_facts(walked, opinionated):
    says = "Marie Curie has a date of birth in 1867. She lived in Berlin. She loved skiing."
    model = opinionated("All the facts", picks=["profile", "no"], says={"facts given": says})
    assert "date of birth: 1867-11-07; date of death" in walked("Tell me about Marie Curie", model)[-1].answer
    model.profile = replace(model.profile, fluent=True, reading_budget=3000)
    answer = walked("Tell me about Marie Curie", model)[-1]
    assert (answer.grounded, answer.values) == (True, ["Marie Curie"])
    assert answer.answer == "Marie Curie has a date of birth in 1867."
    assert {"date of birth", "spouse"} <= {str(fact.relation) for fact in answer.evidence}


def test_a_connection_is_a_chain_of_facts_and_no_shared_type(walked, opinionated, triples):
    model = opinionated("chain of facts", picks=["path"])
    assert walked("How are Craig Robinson and Barack Obama related?", model)[-1].values == ["Michelle Obama"]
    assert walked("How is Barack Obama related to Michelle Obama?", model)[-1].values == ["spouse"]
    assert not walked("How are Oak and Elm related?", model, triples("Oak|type|Tree", "Elm|type|Tree"))[
        -1
    ].grounded


@pytest.mark.parametrize(
    ("says", "text"), [("Hello, I am Pip.", "Hello, I am Pip."), ("Hi! We open at 9.", "Welcome!")]
)
def test_small_talk_states_no_fact(walked, opinionated, says, text):
    model = opinionated(picks=["chat"], says={"State no facts": says})
    answer = walked("hi there", model, assistant=Assistant("Pip", "Welcome!"))[-1]
    assert (answer.answer, answer.grounded, answer.values, answer.notes) == (text, False, [], [])


def test_a_casual_question_about_the_records_is_no_small_talk(walked, opinionated):
    model = opinionated(picks=["look-up", "chat"], says={"State no facts": "Hello."})
    assert walked("whats new", model)[-1].answer != "Hello."


def test_a_follow_up_is_answered_as_the_model_restates_it(walked, opinionated, vault):
    earlier = Answer("Which keys has Vault?", "", ["K1", "K2"], grounded=True)
    model = opinionated("keeper", says={"Rewrite": "Who is the keeper of Vault?"})
    events = walked("and its keeper?", model, vault, history=(earlier,))
    answer = events[-1]
    assert events[0].question == answer.restated == "Who is the keeper of Vault?"
    assert (answer.question, answer.values) == ("and its keeper?", ["Ines Roth"])
    # With some of a list in view, the model would restate "those" as just these.
    assert "K1" not in model.prompts[0].user


def test_a_follow_up_inherits_the_doubt_in_a_word_that_only_the_model_said(walked, opinionated, vault):
    model = opinionated("keeper", says={"Rewrite": "Who is the present keeper of Vault?"})
    guessed = Answer("and the keeper of Vault?", "", [], restated="Who was the present keeper of Vault?")
    guessed.notes.append("It is not clear.")
    answer = walked("I mean now", model, vault, history=(guessed,))[-1]
    assert not answer.grounded and answer.alternatives[0].values == ["Ines Roth"]
    said = replace(guessed, question="and the present keeper of Vault?")
    assert walked("I mean now", model, vault, history=(said,))[-1].values == ["Ines Roth"]


def test_a_restatement_with_a_name_of_its_own_is_not_used(walked, opinionated, vault):
    earlier = Answer("What is the fee?", "", ["30"], grounded=True)
    model = opinionated("keeper", says={"Rewrite": "Who is the keeper of Vault?"})
    answer = walked("and its keeper?", model, vault, history=(earlier,))[-1]
    assert (answer.restated, answer.grounded) == ("", False)


@pytest.mark.parametrize(
    ("name", "first", "last"),
    [
        ("tomorrow", "2032-01-01", "2032-01-01"),
        ("Monday", "2032-01-05", "2032-01-05"),
        ("this weekend", "2032-01-03", "2032-01-04"),
        ("last week", "2031-12-22", "2031-12-28"),
        ("next month", "2032-01-01", "2032-01-31"),
        ("last quarter", "2031-07-01", "2031-09-30"),
    ],
)
def test_the_days_of_a_period(opinionated, name, first, last):
    period = period_in("When?", date(2031, 12, 31), opinionated(picks=[name]))
    assert (str(period.first), str(period.last)) == (first, last)
