from factwalk.researching.judging import Judge
from factwalk.researching.matrix.attribution import Claim
from factwalk.researching.matrix.rereading import Gap, reread
from factwalk.researching.matrix.table import tabulate


def claim(solution, label, value, page=None, **more):
    return Claim(solution, label, value, f"{label}: {value}", "passage", page or solution, **more)


def table(*claims, features=()):
    made = tabulate(claims, ["A", "B", "C"], [], {"A": "A", "B": "B", "C": "C"}, features, None)
    return {place: [entry.value for entry in entries] for place, entries in made.cells.items()}


def test_wordings_of_a_feature_merge_unless_a_page_has_a_value_for_each():
    assert table(
        claim("A", "Run time", "2 hours"),
        claim("A", "Charging time", "3 hours"),
        claim("B", "Run time", "4 hours"),
        claim("B", "Time to charge", "5 hours"),
        claim("C", "Charging time", "90 minutes"),
    ) == {
        ("A", "Run time"): ["2 hours"],
        ("B", "Run time"): ["4 hours"],
        ("A", "Charging time"): ["3 hours"],
        ("B", "Charging time"): ["5 hours"],
        ("C", "Charging time"): ["90 minutes"],
    }


def test_the_same_value_under_two_labels_shows_them_to_be_one():
    found = table(
        claim("A", "Mass", "1.2 kg"), claim("A", "Weight", "1,200 g", "A2"), claim("B", "Weight", "2 kg")
    )
    assert set(found) == {("A", "Weight"), ("B", "Weight")}


def test_where_pages_disagree_the_solutions_own_comes_first():
    assert table(claim("A", "Price", "$9", "round-up"), claim("A", "Price", "$5")) == {
        ("A", "Price"): ["$5", "$9"]
    }


def test_a_doubtful_pronoun_is_settled_by_the_rivals_own_value():
    rival = claim("B", "Price", "$9")
    assert ("A", "Price") not in table(rival, claim("A", "Price", "$9", unless="B"))
    assert ("A", "Price") in table(rival, claim("A", "Price", "$5", unless="B", likely=False))
    assert ("A", "Price") not in table(rival, claim("A", "Price", "$5", unless="C", likely=False))


def test_a_given_feature_takes_its_own_values_and_not_those_of_a_neighbour():
    claims = claim("A", "Battery type", "lithium"), claim("A", "Prices", "$5")
    assert table(*claims, features=["price", "battery life"]) == {("A", "price"): ["$5"]}


def test_rereading_offers_the_model_only_values_of_the_columns_kind(model):
    spare = [claim("A", "", "", clause="X has a range of 40 km in 2 hours.")]
    model.choices = ("2 hours", "40 km")
    assert reread(Gap("Range", "length", [], []), spare, model, Judge()).value == "40 km"
    assert reread(Gap("Range", "weight", [], []), spare, model, Judge()) is None
    model.choices = ()
    assert reread(Gap("Range", "length", [], []), spare, model, Judge()) is None
