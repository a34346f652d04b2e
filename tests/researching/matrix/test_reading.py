import pytest

from factwalk.researching.matrix import cells
from factwalk.researching.matrix.columns import FeatureColumn
from factwalk.researching.matrix.selection import Solutions
from factwalk.researching.reader import Reader
from factwalk.sources import Passage
from scripted_reader import ScriptedReader

NAMES = Solutions({"Zorba": [], "Quill": []})


def stated(text, heading="", subject="Zorba", **more):
    reader = Reader(ScriptedReader(headers=["Feature | Value"]))
    passages = [Passage(text, "title", "source", heading, **more)]
    found = list(cells.stated("page", passages, subject, NAMES, reader))
    assert all(claim.quote in text for claim in found)
    return {(claim.solution, claim.label, claim.value) for claim in found if not claim.hint}


@pytest.fixture
def cell(model):
    """`cell(text, feature, value, cue)` is what Zorba's cell gets if the model replies with that value."""

    def read(text, feature, *reply, heading="", subject="Zorba", closed=False):
        model.facts, passage = [("Zorba", feature, *reply)], Passage(text, "title", "source", heading)
        column = FeatureColumn(feature, question=f"What of the {feature} of X?", closed=closed)
        quotes = NAMES.sentences("Zorba", [passage], subject)
        found = cells.cell("page", "Zorba", column, quotes, {passage.id: passage}, Reader(model))
        return [(claim.value, claim.quote) for claim in found]

    return read


@pytest.mark.parametrize(
    "text",
    [
        "Price: $49",
        "* Price: $49",
        "We like Zorba. Price: $49.",
        "Price: $49\nWeight: as light as Quill",
        "Price | $49\nWeight | n/a",
        "Feature | Value\nPrice | $49",
        "Feature | Zorba | Typical rival\nPrice | $49 | $99",
        "Model | Price\nZorba | $49\nNorvik | $99",
        "Price: $49\nBuild: https://badges.example/passing.svg",
    ],
)
def test_layout_is_read_as_it_stands(text):
    assert stated(text) == {("Zorba", "Price", "$49")}


def test_a_table_of_several_is_read_along_either_side():
    wanted = {("Zorba", "Weight", "2 kg"), ("Quill", "Weight", "3 kg"), ("Quill", "Timer", "yes")}
    assert stated("Kettle | Weight (kg) | Timer\nZorba | 2 | –\nQuill | 3 | ✓", subject=None) == wanted
    assert stated("Feature | Zorba | Quill\nWeight | 2 kg | 3 kg\nTimer | ? | ✓", subject=None) == wanted


def test_a_heading_says_whose_section_it_is_and_code_is_no_field():
    assert stated("Price: $99", "Quill") == {("Quill", "Price", "$99")}
    assert stated("Price: $49", "Moving from Quill") == {("Zorba", "Price", "$49")}
    assert stated("Port: 8080", code=(0,)) == set()


def test_a_cell_has_the_text_s_own_spelling_and_its_sentence(cell):
    text = "It shines. It comes under Apache 2.0."
    assert cell(text, "licence", "apache 2.0") == [("Apache 2.0", "It comes under Apache 2.0.")]
    assert cell(text, "material", "gold", "shines") == []


def test_a_figure_keeps_the_unit_that_is_joined_to_it(cell):
    assert cell("It has a five-metre cord.", "cord", "five metres", "cord")[0][0] == "five-metre"
    assert cell("It has a steel-lined jug.", "material", "steel")[0][0] == "steel"


def test_a_value_that_its_quote_does_not_state_fills_no_cell(cell, model):
    model.doubts = ["$99"]
    assert cell("It used to cost $99.", "price", "$99") == []


def test_another_s_sentences_are_not_read(cell):
    assert cell("It costs $99.", "price", "$99", heading="Quill") == []
    assert cell("Quill costs $99. Zorba is new.", "price", "$99", subject=None) == []


def test_a_column_holds_either_values_or_yes_and_no(cell):
    assert cell("It has no timer.", "timer", "No", "timer", closed=True) == [("no", "It has no timer.")]
    assert cell("It has no timer.", "timer", "no", "timer") == []
    assert cell("It has a dial timer.", "timer", "dial", closed=True) == []


def test_a_list_on_several_lines_cites_each(cell):
    found = cell("It comes in:\nred\nblue", "colours", "red, blue, green", "comes in")
    assert found == [("red, blue", "red"), ("red, blue", "blue")]


def test_items_are_found_in_a_sentence_of_the_model_s_own(cell):
    found = cell("Red is common.\nThe navy blue is rare.", "colours", "It has red and navy blue", "common")
    assert [value for value, _ in found] == ["Red, navy blue"] * 2
