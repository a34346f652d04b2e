import pytest

from factwalk.answering.language.tokens import tokenize
from factwalk.answering.reading import read


def reading(question):
    return read(tokenize(question), [])


@pytest.mark.parametrize(
    ("question", "language", "wish"),
    [
        ("Where is the key?", "English", "where"),
        ("Was Ada in town?", "English", "whether"),
        ("Can you tell me who won?", "English", "who"),
        ("Is it red or green?", "English", "either"),
        ("How many are left?", "English", "count"),
        ("What is the book about?", "English", "topic"),
        ("Was ist der Preis von 'Who Knows When'?", "German", "what"),
        ("Wann beginnt die Messe?", "German", "when"),
        ("¿Cuántos libros hay?", "Spanish", "count"),
        ("Où est la gare ?", "French", "where"),
    ],
)
def test_language_and_wish(question, language, wish):
    assert (reading(question).sentence.language.name, reading(question).wish) == (language, wish)


@pytest.mark.parametrize(
    ("question", "conditions"),
    [
        ("Which cost more than 1,500?", ["> 1500"]),
        ("Welche kosten mehr als 1.500,5?", ["> 1500.5"]),
        ("Which have at least three doors?", [">= 3"]),
        ("Which have over 2.5 million readers?", ["> 2500000"]),
        ("Which are below -5?", ["< -5"]),
        ("Which are between 3 and 7?", [">= 3", "<= 7"]),
        ("Which opened in 1961?", [">= 1961", "< 1962"]),
        ("Which opened after 1961?", [">= 1962"]),
        ("Which opened in the 1990s?", [">= 1990", "< 2000"]),
        ("Which opened before 4 August 1961?", ["< 1961-08-04"]),
        ("Which opened on 1961-08-04?", [">= 1961-08-04", "< 1961-08-05"]),
    ],
)
def test_bounds(question, conditions):
    (bound,) = reading(question).bounds
    assert [
        f"{test.comparison} {test.value}" for test in bound.conditions(bound.comparison, True)
    ] == conditions
