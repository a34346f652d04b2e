import random

import pytest

from factwalk.sources import Passage, split_sentences
from factwalk.sources.content import Block, Content
from factwalk.sources.passages import LONGEST, cut


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Okafor met J. R. R. Tolkien in St. Albans.", "It rained."],
        ["It costs 3.50 (approx. 4 dollars), e.g. at No. 5.", "Really?", "Yes!"],
        ["She joined Acme Inc. Europe in the U.S. Army's year.", "He left the U.S.", "The rest stayed."],
        ['"Stop!" Mara shouted.', '"Why?" he asked.', "It was late.[3]", "Nobody came."],
        ["1. Boil water.", "Am 3. Mai regnet es."],
        ["It writes 869 MB/s.", "Quill weighs 900 g.", "Riskela draws 5 W.", "In 1990 J. Smith agreed."],
        ["It opened in 1990.", "iPhones came later."],
    ],
)
def test_splits_where_a_reader_would(sentences):
    assert split_sentences(" ".join(sentences)) == sentences


def test_lines_and_unspaced_scripts():
    assert split_sentences("a | b\n東京は首都です。大きいです。") == [
        "a | b",
        "東京は首都です。",
        "大きいです。",
    ]


@pytest.mark.parametrize("seed", range(20))
def test_sentences_and_passages_keep_every_character_in_order(seed):
    rng = random.Random(seed)
    pieces = [
        "Mr.",
        "word",
        "Word",
        ".",
        "?",
        '"',
        " ",
        " ",
        "  ",
        "\xa0",
        "é",
        "。",
        "3.",
        "x" * rng.randrange(2000),
    ]
    text = "".join(rng.choices(pieces, [30] * 13 + [1], k=2000)).strip()
    passages = [passage for _, _, passage in cut(Content("", [Block("text", text)]))]
    sentences = [sentence for passage in passages for sentence in split_sentences(passage)]
    assert all(len(passage) <= LONGEST for passage in passages)
    assert all(sentence in text for sentence in sentences)
    assert "".join("".join(sentences).split()) == "".join(text.split())


def test_a_citation_cannot_be_made_up():
    passage = Passage("Tea grows on hills. It likes rain.", "Tea", "tea.md", page=2)
    assert passage.cite("It likes rain.").source == "tea.md"
    assert Passage.from_json(passage.to_json()).id == passage.id
    with pytest.raises(ValueError, match="not in the passage"):
        passage.cite("It likes snow.")
