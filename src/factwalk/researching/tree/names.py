"""The names in a text, told by their capitals."""

import re

from factwalk.answering.language.lexicon import languages
from factwalk.text import fold, search_key

# An initial keeps its full stop, and a word its inner hyphen or apostrophe, but not a final 's.
TOKEN = re.compile(r"(?:[^\W\d_]\.)+(?=\s|$)|\d+(?:[.,]\d+)+|\w+(?:(?:-|['’](?!s\b))\w+)*|['’]s\b|\S")
_JOINERS = frozenset(
    [
        "of",
        "the",
        "de",
        "del",
        "der",
        "den",
        "di",
        "du",
        "la",
        "le",
        "van",
        "von",
        "und",
        "bin",
        "ap",
        "al",
        "&",
        "for",
    ]
)
_OPENERS = frozenset(("between", "after", "before", "according", "besides", "although", "however"))
_QUALIFIER = re.compile(r"\s*\([^()]*\)$")


def name_spans(text: str) -> list[tuple[int, int]]:
    """Where each run of capitalised words starts and ends, with the small words that join them."""
    tokens = list(TOKEN.finditer(text))
    grammar = languages()[0]
    spans: list[tuple[int, int]] = []
    last = None
    for index, token in enumerate(tokens):
        word = token[0]
        opens = (
            index == 0
            or tokens[index - 1][0] in ".?!:"
            or "\n" in text[tokens[index - 1].end() : token.start()]
        )
        common = fold(word) in grammar.function_words or grammar.asks_with(fold(word))
        if not word[0].isupper() or ((common or fold(word) in _OPENERS) and (opens or word == "I")):
            continue
        between = [t[0] for t in tokens[last + 1 : index]] if last is not None else None
        if between is not None and len(between) <= 2 and all(w in _JOINERS for w in between) and not opens:
            spans[-1] = (spans[-1][0], token.end())
        else:
            spans.append(token.span())
        last = index
    return spans


def names_in(text: str) -> list[str]:
    return list(dict.fromkeys(text[start:end] for start, end in name_spans(text)))


def subject_of(title: str) -> str:
    """What a document is about: its title without a qualifier in brackets."""
    return _QUALIFIER.sub("", title) or title


def mentions(text: str, name: str) -> bool:
    """Whether `text` has the words of `name` in a row, whatever their case and accents."""
    key = search_key(name)
    return bool(key) and f" {key} " in f" {search_key(text)} "
