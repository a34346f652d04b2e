import pytest


@pytest.mark.parametrize(
    ("question", "cause"),
    [
        ("Where was Zebulon Quirk born?", "Nothing that the question mentions"),
        ("Where was Gerald Obama born?", "Gerald"),
        ("Where was Mrs. Quirk Obama born?", "Quirk"),
        ("Who painted Guernica II?", "Guernica II"),
        ("Which of Barack Obama's children play chess?", "play chess"),
        ("Which of Barack Obama's children studied in Atlantis?", "Atlantis"),
        ("Is Barack Obama left-handed?", ""),
    ],
)
def test_a_fact_near_the_question_is_no_answer(ask, question, cause):
    answer = ask(question, strict=True)
    assert (answer.grounded, answer.values, answer.evidence) == (False, [], [])
    assert cause in answer.notes[0]


def test_a_code_one_digit_off_is_another_code(ask, triples):
    graph = triples("INV-1043|customer|Brill & Sons", "INV-1044|customer|Okapi Ltd")
    assert ask("Who is the customer of INV-1043?", graph).values == ["Brill & Sons"]
    assert not ask("Who is the customer of INV-1048?", graph, strict=True).grounded


def test_a_relative_does_not_stand_in_for_the_subject(ask, triples):
    graph = triples("Ida Lund|spouse|Olav Berg", "Olav Berg|place of birth|Bergen")
    assert not ask("Where was Ida Lund born?", graph, strict=True).grounded


def test_the_model_can_reject_every_plan(ask, model):
    model.prefer = ["unknown"]
    assert not ask("What is Barack Obama's blood type?", strict=True).grounded
    assert model.asked


def test_an_answer_from_memory_is_marked(ask, model):
    model.says = "Mozart.\nHe also wrote"
    answer = ask("Who composed Idomeneo?")
    assert (answer.values, answer.grounded, answer.evidence) == (["Mozart"], False, [])
    assert answer.answer.startswith("Not from the graph")


def test_strict_never_asks_the_memory(ask, model):
    model.says = "Mozart"
    answer = ask("Who composed Idomeneo?", strict=True)
    assert (answer.values, answer.usage.model_calls) == ([], 0)


def test_an_empty_result_is_none_recorded_and_not_a_guess(ask, model):
    model.says = "Olympus Mons"
    answer = ask("Which mountains are higher than 20000 metres?")
    assert answer.values == []
    assert answer.answer.startswith("None recorded")
    assert answer.evidence


def test_a_missing_step_is_not_skipped(ask, triples):
    graph = triples("Ada Byrne|spouse|Ben Osei", "Ada Byrne|born in|Cork")
    assert not ask("Who is Ada Byrne's tutor married to?", graph, strict=True).values
    assert ask("Who is Ada Byrne married to?", graph, strict=True).values == ["Ben Osei"]
