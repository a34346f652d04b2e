import pytest

from factwalk.answering import plan_answers
from factwalk.errors import InvalidReply

MOTHER = "The place of birth of Barack Obama's mother?"


@pytest.fixture
def opera(triples):
    return triples("Tosca|composer|Puccini", "Tosca|librettist|Giacosa", "Tosca|librettist|Illica")


def test_a_grounded_answer_has_its_plan_and_facts_after_the_steps(walked, opinionated):
    *steps, answer = walked(MOTHER, opinionated("mother", "place of birth"))
    assert [event.event for event in steps[:5]] == ["linked", "offered", "chosen", "offered", "chosen"]
    assert answer.plan == "Barack Obama → mother → place of birth"
    assert [str(fact.object) for fact in answer.evidence] == ["Ann Dunham", "Wichita"]
    assert answer.notes == []


def test_depth_bounds_the_plan(walked, opinionated):
    assert not walked(MOTHER, opinionated("mother", "B place of birth"), depth=1)[-1].grounded


def test_the_model_decides_and_the_graph_gives_the_whole_set(walked, opinionated, opera):
    assert set(walked("Who is behind Tosca?", opinionated("librettist"), opera)[-1].values) == {
        "Giacosa",
        "Illica",
    }
    assert walked("Who is behind Tosca?", opinionated("composer"), opera)[-1].values == ["Puccini"]


def test_a_model_without_likelihoods_picks_a_sample(walked, opinionated, opera):
    answers = [
        walked("Who is behind Tosca?", opinionated(picks=[pick], weighs=False), opera)[-1]
        for pick in ("1", "2", "none")
    ]
    assert [set(answer.values) for answer in answers] == [{"Puccini"}, {"Giacosa", "Illica"}, set()]


def test_what_the_graph_lacks_is_named(walked, opinionated, opera):
    answer = walked("Who conducted Tosca?", opinionated("conductor", says={"fields": "conductor"}), opera)[-1]
    assert (answer.grounded, answer.values, answer.alternatives) == (False, [], [])
    assert "“conductor”" in answer.notes[0]
    assert "composer, librettist" in answer.notes[0]


def test_a_code_one_digit_off_is_another_code(walked, opinionated, triples):
    graph = triples("INV-1043|customer|Brill & Sons", "INV-1044|customer|Okapi Ltd")
    assert walked("Who is the customer of INV-1043?", opinionated("customer"), graph)[-1].values == [
        "Brill & Sons"
    ]
    assert not walked("Who is the customer of INV-1048?", opinionated("customer"), graph)[-1].grounded


def test_memory_is_marked_and_never_asked_under_strict(walked, opinionated, opera):
    model = opinionated("conductor", says={"unknown": "Mugnone.\nHe also"})
    assert walked("Who conducted Tosca?", model, opera)[-1].values == []
    answer = walked("Who conducted Tosca?", model, opera, strict=False)[-1]
    assert (answer.values, answer.grounded, answer.evidence) == (["Mugnone"], False, [])
    assert answer.answer.startswith("Not from the graph")


def test_an_empty_result_is_none_recorded_and_not_a_guess(walked, opinionated):
    model = opinionated(
        "mountain", "elevation in metres: above", picks=["above"], says={"unknown": "Olympus Mons"}
    )
    answer = walked("Which mountains have an elevation above 20000?", model, strict=False)[-1]
    assert (answer.values, answer.grounded) == ([], False)
    assert answer.answer.startswith("None recorded")
    assert answer.evidence


def test_namesakes_are_readings_of_which_a_number_picks_one(walked, opinionated):
    model = opinionated("Córdoba (city) country")
    doubt = walked("The country of Córdoba?", model)[-1]
    assert (doubt.grounded, doubt.values) == (False, [])
    assert sorted(reading.values for reading in doubt.alternatives) == [["Argentina"], ["Spain"]]
    second = walked("2", model, history=(doubt,))[-1]
    assert (second.grounded, second.values) == (True, doubt.alternatives[1].values)
    assert (second.question, second.restated) == ("2", "The country of Córdoba?")
    assert second.evidence
    assert walked("1", model, history=(doubt, second))[-1].values == doubt.alternatives[0].values


def test_a_garbled_reply_on_namesakes_leaves_the_choice_to_the_user(walked, opinionated):
    model = opinionated("Córdoba (city) country")
    choose = model.choose

    def garbled(prompt, options):
        if "all" in options:
            raise InvalidReply("Blocked.")
        return choose(prompt, options)

    model.choose = garbled
    answer = walked("The country of Córdoba?", model)[-1]
    assert sorted(one.values for one in answer.alternatives) == [["Argentina"], ["Spain"]]


def test_a_question_may_mean_all_namesakes_and_a_seed_means_one(walked, opinionated, demo):
    means = "Córdoba (city) country"
    assert set(walked("The country of Córdoba?", opinionated(means, picks=["all"]))[-1].values) == {
        "Spain",
        "Argentina",
    }
    seeded = [
        walked("The country of Córdoba?", opinionated(means), seeds=(node,))[-1]
        for node in demo.lookup("Córdoba")
    ]
    assert sorted(answer.values for answer in seeded) == [["Argentina"], ["Spain"]]


def test_a_cut_result_and_a_corrected_name_are_noted(walked, opinionated, monkeypatch):
    monkeypatch.setattr(plan_answers, "MOST_VALUES", 1)
    answer = walked("Each child of Barak Obama?", opinionated("Obama (person) child"))[-1]
    assert (len(answer.values), answer.complete) == (1, False)
    assert answer.notes[0] == "Read “Barak Obama” as “Barack Obama”."
