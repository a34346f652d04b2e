import pytest

from factwalk.researching.matrix.names import Names
from factwalk.researching.matrix.quantities import quantities, value_key
from factwalk.researching.matrix.reading import read_page
from factwalk.sources import Passage

NAMES = Names({"Zorba": [], "Quill": []})


@pytest.fixture
def read(model):
    def claims(text, heading="", subject="Zorba"):
        found = read_page("page", [Passage(text, "title", "source", heading)], subject, NAMES, model)
        assert all(claim.quote in text for claim in found)
        return {(claim.solution, claim.label, claim.value) for claim in found if claim.label}

    return claims


@pytest.mark.parametrize(
    "text",
    [
        "Price: $49",
        "* Price: $49 (Quill: $99)",
        "Price – $49",
        "We like Zorba. Price: $49.",
        "Price: $49\nPrice of Quill: $99",
        "Price: $49; Competitor price: $99",
        "Feature | Value\nPrice | $49\nWeight | n/a",
        "| Price | $49 |\n|---|---|\n| Weight | not disclosed |",
        "Feature | Zorba | Typical rival\nPrice | $49 | $99",
        "Model | Price\nZorba | $49\nNorvik | $99",
        "Price: $49\nAlternatives:\nPrice: $99",
    ],
)
def test_layout_is_read_without_the_model(read, model, text):
    assert read(text) == {("Zorba", "Price", "$49")}
    assert not model.asked


def test_a_table_of_several_is_read_along_either_side(read):
    wanted = {("Zorba", "Weight", "2 kg"), ("Quill", "Weight", "3 kg"), ("Quill", "Timer", "yes")}
    assert read("Kettle | Weight (kg) | Timer\nZorba | 2 | –\nQuill | 3 | ✓", subject=None) == wanted
    assert read("| Zorba | Quill\nWeight | 2 kg | 3 kg\nTimer | ? | ✓", subject=None) == wanted


def test_a_heading_is_a_label_or_says_whose_section_it_is(read):
    assert read("2 kg", "Details › Weight") == {("Zorba", "Weight", "2 kg")}
    assert read("It costs $99.", "Quill") == {("Quill", "price", "$99")}
    assert read("It costs $99.", "Alternatives") == set()
    assert read("Norvik 300 is steel. It costs $99.", "Norvik 300") == set()


def test_what_a_page_says_of_a_rival_in_passing_fills_no_cell(read):
    assert read("Quill costs $99, while Zorba costs $49.") == {("Zorba", "price", "$49")}


@pytest.mark.parametrize(
    "text", ["It does not cost $99.", "It used to cost $99.", "Does it cost $99?", "Its cost is undisclosed."]
)
def test_what_is_denied_past_or_asked_is_no_value(read, text):
    assert read(text) == set()


def test_the_words_say_no_even_if_the_model_says_yes(read):
    assert read("It has no timer.") == {("Zorba", "timer", "no")}
    assert read("No.", "Does it have a timer?") == {("Zorba", "timer", "no")}


def test_a_value_that_the_sentence_lacks_is_dropped_and_a_partial_one_made_whole(read, model):
    model.replies = {"lid": "material: gold; wifi: yes", "under": "licence: apache"}
    assert read("Its lid shines. It comes under Apache 2.0.") == {("Zorba", "licence", "Apache 2.0")}


def test_a_first_word_that_the_model_calls_a_name_is_another_product(read, model):
    assert read("Delivery costs $5.") == {("Zorba", "price", "$5")}
    model.choices = ("name",)
    assert read("Norvik costs $5.") == set()


def test_a_larger_model_reads_more_of_a_long_page(read, model):
    text = " ".join(f"It holds {number} cups." for number in range(2, 62))
    assert len(read(text)) == 35
    model.reading_budget = 1500
    assert len(read(text)) == 60


@pytest.mark.parametrize(
    ("text", "amounts"),
    [
        ("It is €1,299.50 per month or 12 USD.", [("€1,299.50 per month", "price"), ("12 USD", "price")]),
        ("A two-year warranty since 2019.", [("two-year", "time"), ("2019", "year")]),
        ("It uses AES-256 under Apache 2.0.", []),
        ("It moves 10–12 MB/s for 5 users.", [("10–12 MB/s", "data rate"), ("5 users", "user")]),
    ],
)
def test_amounts_are_found_whole(text, amounts):
    assert [(text[q.start : q.end], q.kind) for q in quantities(text)] == amounts


def test_spellings_of_a_value_are_one_and_different_values_are_not():
    assert value_key("1,200 g") == value_key("1.2 kg") != value_key("1.2 g")
    assert value_key("a gyroscope") == value_key("Gyroscope")
    assert value_key("C++") != value_key("C")
    assert value_key("$5") != value_key("€5")
    assert value_key("$5 per month") != value_key("$5 per year")
