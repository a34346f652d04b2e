import pytest

from factwalk.evaluation import intervals
from factwalk.evaluation.metrics import score, token_f1
from factwalk.evaluation.questions import Case


def scored(gold, values, grounded=True, aliases=()):
    return score(Case("1", "?", tuple(gold), tuple(aliases)), values, grounded)


@pytest.mark.parametrize(
    ("given", "gold", "f1"),
    [
        ("the Red Sea!", "red sea", 1),
        ("das rote Meer", "Rotes Meer", 0.5),
        ("x x y", "x z", 0.4),
        ("", "A", 0),
        ("A", "A", 1),
        ("The", "A", 0),
    ],
)
def test_token_f1(given, gold, f1):
    assert token_f1(given, gold) == pytest.approx(f1)


def test_a_partly_right_set():
    assert scored(["Oslo", "Bergen", "Bodø"], ["New York", "oslo"]) == pytest.approx(
        {
            "token_f1": 1 / 3,
            "exact_match": 0,
            "set_f1": 0.4,
            "first_right": 0,
            "grounded_wrong": 0,
            "grounded_inexact": 1,
        }
    )


@pytest.mark.parametrize(
    ("gold", "value", "same"),
    [
        ("132.00", "132", True),
        ("+45000", "45,000", True),
        ("1997-04-05T00:00:00Z", "1997-04-05", True),
        ("-5", "5", False),
        ("1.5", "15", False),
        ("1.5 km", "15 km", False),
        ("-5 °C", "5 °C", False),
        ("1.5 km", "1,5 km", True),
        ("1,500 km", "1500 km", True),
        ("007", "7", False),
        ("C++", "C", False),
        ("12345678901234567890", "12345678901234567891", False),
    ],
)
def test_values_are_compared_by_what_they_mean(gold, value, same):
    assert scored([gold], [value])["exact_match"] == same


def test_many_like_columns_beside_a_wrong_one_are_scored_at_once():
    case = Case("1", "?", ("",), rows=((*["yes"] * 14, "Lyon"),))
    assert score(case, [], True, [[*["yes"] * 14, "Nice"]])["exact_match"] == 0
    assert score(case, [], True, [["Lyon", *["yes"] * 14]])["exact_match"] == 1


def test_order_does_not_matter_and_an_alias_counts_in_full():
    for scores in (scored(["x y", "z"], ["z", "x y"]), scored(["Norway"], ["Norge"], aliases=["Norge"])):
        assert scores["token_f1"] == scores["set_f1"] == scores["exact_match"] == scores["first_right"] == 1


def test_only_a_grounded_answer_can_be_grounded_but_wrong():
    assert [scored(["x"], ["y"], grounded)["grounded_wrong"] for grounded in (True, False)] == [1, 0]


def test_a_near_miss_is_right_only_when_not_grounded():
    assert scored([], ["a guess"], grounded=False)["set_f1"] == 1
    assert scored([], [], grounded=True)["set_f1"] == 0
    assert scored([], ["x"], grounded=True)["grounded_wrong"] == 1


def test_no_answers_no_scores():
    assert score(Case("1", "?"), ["x"], True) is None


def test_the_interval_agrees_with_theory_and_repeats():
    coins = [0, 1] * 500
    estimate = intervals.mean(coins)
    margin = 1.96 * 0.5 / 1000**0.5
    assert (estimate["low"], estimate["high"]) == pytest.approx((0.5 - margin, 0.5 + margin), abs=0.004)
    assert estimate == intervals.mean(coins)
    assert intervals.mean([]) is None


def test_a_ratio_draws_its_pairs_together():
    assert intervals.ratio_of_medians([5, 50, 500], [1, 10, 100]) == {"value": 5, "low": 5, "high": 5, "n": 3}


@pytest.mark.parametrize(
    ("rows", "exact", "set_f1"),
    [
        ([["Nice", "1"], ["Lyon", "20"], ["Lyon", "20"]], 1, 1),
        ([["x", "20", "lyon"], ["y", "1", "Nice"], ["z", "20.00", "Lyon"]], 1, 1),
        ([["Nice", "1"], ["Lyon", "20"]], 0, 0.8),
        ([["Nice", "20"], ["Lyon", "1"], ["Lyon", "20"]], 0, 1 / 3),
        ([["Lyon"], ["Lyon"], ["Nice"]], 0, 0),
        ([], 0, 0),
    ],
)
def test_rows_are_right_in_any_order_and_beside_further_columns(rows, exact, set_f1):
    case = Case("1", "?", ("",), rows=(("Lyon", "20.0"), ("Lyon", "20.0"), ("Nice", "1")))
    scores = score(case, [], True, rows)
    assert (scores["exact_match"], scores["set_f1"]) == (exact, pytest.approx(set_f1))
    assert scores["grounded_wrong"] == (set_f1 == 0)


def test_one_given_column_cannot_stand_for_two_expected_ones():
    case = Case("1", "?", ("",), rows=(("5", "5", None),))
    assert not score(case, [], True, [["5", "6", None]])["exact_match"]
    assert score(case, [], True, [[None, "5", "5"]])["exact_match"]


@pytest.mark.parametrize(
    ("gold", "given", "right"),
    [
        ("583.9", "583.895416667", True),
        ("583.9", "583.94", False),
        ("6.333333333333333", "6.33333333333", True),
        ("6.333333333333333", "6.33", False),
        ("20", "20.001", False),
        ("October 21, 2011", "2011-10-21", True),
        ("03/04/2011", "2011-03-04", False),
        ("2025-03-01T09:30:00", "2025-03-01 09:30:00", True),
    ],
)
def test_a_figure_is_right_if_it_rounds_to_the_expected_one(gold, given, right):
    for case in (Case("1", "?", (gold,)), Case("1", "?", (gold,), rows=((gold,),))):
        assert score(case, [given], True)["exact_match"] == right
