import re

import pytest

from factwalk.researching.matrix.clauses import Paragraph
from factwalk.researching.matrix.names import Names
from factwalk.sources import split_sentences

NAMES = Names({"Zorba K2": [], "Quill": []})


def clauses(text, subject="Zorba K2", strangers=()):
    paragraph = Paragraph(NAMES, subject, strangers)
    return [clause for sentence in split_sentences(text) for clause in paragraph.clauses(sentence)]


def prices(found, solution):
    return re.findall(r"\$\d+", " ".join(c.text for c in found if c.solution == solution and c.likely))


@pytest.mark.parametrize(
    "text",
    [
        "Zorba K2 costs $49, compared with $99 for Quill.",
        "Zorba K2, unlike Quill, costs $49.",
        "Unlike Quill ($99), it costs $49.",
        "Unlike the Quill, which costs $99, the ZORBA K-2 costs $49.",
        "At $49, Zorba K2 is cheaper than Quill.",
        "While Quill costs $99, the K2 costs $49.",
        "Quill costs $99 and Zorba K2 costs $49.",
        "It costs $49, half of Quill's $99.",
        "Its rival Quill costs $99, but this one costs $49.",
        "Zorba K2 is an alternative to Quill and costs $49.",
        "Zorba K2 costs $49 (the competition charges $99).",
        "Compared to Quill's $99, the price is $49.",
        "Some prefer Quill. It costs $99. Zorba K2 costs $49.",
        "Zorba K2 is often compared with Quill. That product costs $99. Zorba K2 costs $49.",
        "It costs $49. For comparison, the Norvik 300 costs $99.",
        "It costs $49. The Zorba K2 Pro costs $99.",
        "It costs $49. Most kettles in this class cost $99.",
        "It costs $49. It replaces the older model, which cost $99.",
        "It costs $49. It was inspired by Quill, a kettle for $99.",
        "It costs $49. At $99, Quill is dearer than Zorba K2.",
        "It costs $49. Zorba K2 is cheaper than Quill, at $99.",
        "Harbor Labs sells the Zorba K2 for $49.",
        "Wi-Fi is included. It costs $49.",
        "Zorba K2 syncs with other devices for $49, compared with other models at $99.",
        "It costs $49. Norvik costs $99. It sold for $98 last week.",
    ],
)
def test_a_solution_gets_its_own_value_and_never_a_rivals(text):
    assert prices(clauses(text, strangers={"Norvik"}), "Zorba K2") == ["$49"]


def test_on_a_page_about_several_only_a_name_or_its_pronoun_tells_whose_a_value_is():
    found = clauses("Prices reach $500. Quill costs $99, while Zorba K2 costs $49. It was once $60.", None)
    assert (prices(found, "Quill"), prices(found, "Zorba K2")) == (["$99"], ["$49", "$60"])


def test_a_pronoun_after_a_rival_names_that_rival():
    assert clauses("Zorba K2 competes with Quill. It costs $49.")[-1].unless == "Quill"


def test_the_model_is_shown_no_name():
    assert [c.text for c in clauses("The Zorba K-2 costs $49. Its lid is steel.")] == [
        "X costs $49.",
        "X's lid is steel.",
    ]
