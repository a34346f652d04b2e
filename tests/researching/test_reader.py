"""Numbered sentences in, records out, and the figures in a value."""

import pytest

from factwalk.errors import InvalidReply
from factwalk.models.base import Reply
from factwalk.researching.reader import Excerpt, Form, Reader, prose_of
from factwalk.sources import Passage
from factwalk.testing import ScriptedModel
from factwalk.text.amounts import in_one_unit, order_of

FORM = Form("List the parts.", ("part", "material"), ())
PAGE = Passage(
    "The hull is oak. The mast is steel.\nskua --launch\nIt carries:\noars\nflares", "Skua", "a.md", code=(1,)
)
PASSAGES = {PAGE.id: PAGE}
EXCERPT = Excerpt(prose_of([PAGE]), PASSAGES)


def test_sentences_are_numbered_under_their_title_and_code_is_left_out():
    assert EXCERPT.text().splitlines()[:4] == [
        "# Skua",
        "[1] The hull is oak.",
        "[2] The mast is steel.",
        "[3] It carries:",
    ]


def test_an_item_brings_the_line_that_opens_its_list():
    excerpt = Excerpt.within(1, EXCERPT.quotes[-1:], PASSAGES)
    assert [quote.text for quote in excerpt.quotes] == ["It carries:", "flares"]


@pytest.mark.parametrize(
    ("reply", "records"),
    [
        (Reply("hull | oak | 1\nhull | oak | 1"), [("hull", "oak", "The hull is oak.")]),
        (Reply("- **mast** | steel | [2]."), [("mast", "steel", "The mast is steel.")]),
        (Reply("hull | oak | 99\nmast | steel"), [("hull", "oak", None), ("mast", "steel", None)]),
        (Reply("hull | oak | 1\nmast | ste", cut=True), [("hull", "oak", "The hull is oak.")]),
        (Reply("none\nkeel | none | 1\nSure, here you are!\n | | 2"), []),
    ],
)
def test_a_record_s_quote_is_cut_by_code(reply, records):
    assert [(*one.fields, one.quote and one.quote.text) for one in FORM.records(reply, EXCERPT)] == records


def test_a_blocked_reply_says_nothing():
    reader = Reader(ScriptedModel(InvalidReply("Blocked."), InvalidReply("Blocked.")))
    assert reader.records(FORM, EXCERPT) == []
    assert reader.belief("The hull is oak.", EXCERPT, EXCERPT.quotes[:1]) == 0


@pytest.mark.parametrize(
    ("values", "scale"),
    [
        (["1.2 kg", "900 g"], ("kg", [1.2, 0.9])),
        (["$49", "$1,299.50"], ("$", [49, 1299.5])),
        (["$5", "€5"], None),
        (["$5 per month", "$5 per year"], None),
        (["2 kg", "3 hours"], None),
        (["Apache 2.0", "GPL 3"], None),
    ],
)
def test_amounts_are_put_in_one_unit_if_they_can_be(values, scale):
    assert in_one_unit(values) == scale


@pytest.mark.parametrize(
    ("first", "second", "order"),
    [
        ("3 May 1871", "2 April 1871", 1),
        ("1871", "2 April 1871", None),
        ("twelve", "1,200", -1),
        ("90 feet", "40 metres", -1),
        ("Kent", "Sussex", None),
    ],
)
def test_dates_and_amounts_are_ordered(first, second, order):
    assert order_of(first, second) == order
