import pytest

from factwalk.researching.matrix.selection import select
from factwalk.researching.matrix.survey import survey
from factwalk.sources import Passage

TOPIC = "electric kettles"


def surveyed(title, *sections):
    parts = [section if isinstance(section, tuple) else ("", section) for section in sections]
    return survey(title, [Passage(text, title, title, heading) for heading, text in parts], TOPIC)


def kettle(name, more=""):
    return surveyed(name, f"{name} is an electric kettle. {more}")


@pytest.mark.parametrize(
    ("title", "text", "subject"),
    [
        ("Hands-On With The Zorba K2: Worth It?", "The Zorba K2 boils fast.", "Zorba K2"),
        ("Zorba K2 Electric Kettle | Gear Notes", "Price: $49\nWeight: 2 kg", "Zorba K2"),
        ("page-3", "Zorba costs $49. It weighs 2 kg.", "Zorba"),
        ("page-3", "Product: Zorba\nPrice: $49", "Zorba"),
        ("zorb", "zorb is a kettle.", "zorb"),
        ("Descaling Your Kettle", "Use vinegar once a month.", None),
        ("Zorba vs Quill", "Zorba costs less. Quill weighs less.", None),
    ],
)
def test_the_subject_of_a_page(title, text, subject):
    assert surveyed(title, text).subject == subject


def test_one_section_of_a_round_up_is_not_its_subject():
    page = surveyed(
        "The best electric kettles", ("1. Zorba", "It costs $49."), ("2. Quill", "Quill is dear. It sings.")
    )
    assert (page.subject, page.peers) == (None, ["Zorba", "Quill"])


def test_a_catalogue_of_data_sheets_has_a_solution_to_each_section(model):
    sheets = [(name, "Price: $9\nWeight: 2 kg") for name in ("Zorba", "Quill")]
    page = surveyed("Spring Catalogue", "Our electric kettles.", *sheets)
    assert list(select(TOPIC, [page], (), model).solutions) == ["Zorba", "Quill"]


def test_spellings_merge_and_siblings_do_not(model):
    pages = [
        kettle("Zorba K2"),
        kettle("ZORBA K-2"),
        kettle("Acme Zorba K2"),
        kettle("Volt"),
        kettle("Volt Pro"),
        kettle("Veltrix One", "It is also known as Steamy."),
        kettle("Voltrix One"),
        kettle("Steamy"),
    ]
    chosen = select(TOPIC, pages, (), model)
    assert sorted(chosen.solutions) == ["Acme Zorba K2", "Veltrix One", "Volt", "Volt Pro", "Voltrix One"]
    assert chosen.pages["Steamy"] == "Veltrix One"


def test_what_a_solution_calls_its_rival_is_one_but_not_its_maker_or_a_page_that_names_it(model):
    pages = [
        kettle("Zorba", "It is made by Harbor Works. It competes with Quill and is cheaper than Norvik."),
        surveyed("Quill", "Quill costs $99."),
        surveyed("Harbor Works", "Harbor Works employs 40 people."),
        surveyed("Torqa", "Torqa is a cordless drill. Zorba costs $5."),
    ]
    chosen = select(TOPIC, pages, (), model)
    assert chosen.pages == {"Zorba": "Zorba", "Quill": "Quill"}
    assert chosen.leads == ["Norvik"]


def test_the_model_settles_a_description_in_other_words(model):
    pages = [surveyed("Zorba", "Zorba is a travel kettle.")]
    assert not select(TOPIC, pages, (), model).solutions
    model.choices = (TOPIC,)
    assert list(select(TOPIC, pages, (), model).solutions) == ["Zorba"]


def test_a_page_about_a_namesake_is_not_read(model):
    pages = [kettle("Mercury"), surveyed("Mercury (planet)", "Mercury is a planet. It weighs much.")]
    assert select(TOPIC, pages, (), model).pages == {"Mercury": "Mercury"}
