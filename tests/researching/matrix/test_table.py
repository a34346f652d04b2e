import pytest

from factwalk.researching.matrix.claims import FeatureClaim
from factwalk.researching.matrix.columns import FeatureColumn, with_labels
from factwalk.researching.matrix.table import tabulate
from factwalk.researching.reader import Reader


def claim(solution, label, value, page=None, **more):
    return FeatureClaim(solution, label, value, f"{label}: {value}", "passage", page or solution, **more)


@pytest.fixture
def table(model):
    def cells(*claims, features=()):
        columns = [FeatureColumn(name, given=True) for name in features]
        with_labels(columns, claims, Reader(model))
        made = tabulate(claims, ["A", "B", "C"], columns, {"A": "A", "B": "B", "C": "C"})
        return {place: [entry.value for entry in entries] for place, entries in made.cells.items()}

    return cells


def test_wordings_of_a_feature_merge_unless_a_page_has_a_value_for_each(table, model):
    model.same = [{"run time", "charging time"}, {"run time", "time of use"}]
    assert table(
        claim("A", "Run time", "2 hours"),
        claim("A", "Charging time", "3 hours"),
        claim("B", "Time of use", "4 hours"),
        claim("B", "Time to charge", "5 hours"),
        claim("C", "Boil time", "90 seconds"),
    ) == {
        ("A", "Run time"): ["2 hours"],
        ("B", "Run time"): ["4 hours"],
        ("A", "Charging time"): ["3 hours"],
        ("B", "Charging time"): ["5 hours"],
        ("C", "Boil time"): ["90 seconds"],
    }


def test_where_pages_disagree_the_solutions_own_comes_first(table):
    assert table(claim("A", "Price", "$9", "round-up"), claim("A", "Price", "$5")) == {
        ("A", "Price"): ["$5", "$9"]
    }


def test_one_amount_in_two_units_is_no_disagreement(table):
    assert table(claim("A", "Weight", "1.2 kg"), claim("A", "Weight", "1,200 g", "A2")) == {
        ("A", "Weight"): ["1,200 g"]
    }


def test_a_hint_fills_no_cell(table):
    assert table(claim("A", "Price", "$5", hint=True)) == {}


def test_a_given_feature_takes_its_own_values_and_not_those_of_a_neighbour(table):
    claims = claim("A", "Battery type", "lithium"), claim("A", "Prices", "$5")
    assert table(*claims, features=["price", "battery life"]) == {("A", "price"): ["$5"]}
