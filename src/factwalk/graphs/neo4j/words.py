"""Finds folded words on the server, whatever their case and accents there: in Cypher, and in Lucene.

The Cypher uses no regular expressions, which servers compile for each row or cut short. It may find too
much, since the ranking looks at each text again.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from factwalk.graphs.neo4j.cypher import Parameters
from factwalk.graphs.neo4j.lucene import FUZZY_CLAUSES
from factwalk.text import UNSPACED, fold

# Latin, Greek and Cyrillic.
_LETTERS = [*range(0xDF, 0x530), *range(0x1E00, 0x2000)]
# Letters that fold to others, although they do not decompose.
_UNDECOMPOSED = "ßæœþøłđðıς"
_SEPARATORS = "-,.:;!?()[]/_'\"&+\n\t’“”„«»–—"
# From this length on, a word may have two slips.
_LONG_WORD = 9
# Lucene's standard analyser keeps words together across these.
_JOINERS = "[._'’:,;·]"


class Word(NamedTuple):
    """A folded word, or with `near` its misspellings."""

    text: str
    near: bool = False

    @property
    def decomposed(self) -> str:
        return unicodedata.normalize("NFKD", self.text)

    @property
    def is_unspaced(self) -> bool:
        return re.search(f"[{UNSPACED}]", self.text) is not None

    def shapes(self) -> list[list[str]]:
        """A misspelling has the start, the inside and the end of one of these."""
        word = self.decomposed
        if len(word) < _LONG_WORD:
            # One slip touches two neighbouring letters at most.
            return [[word[:i], "", word[i + 2 :]] for i in range(len(word) - 1)]
        first, middle, last = self.pieces()
        return [[first, "", ""], ["", middle, ""], ["", "", last]]

    def pieces(self) -> list[str]:
        """Whatever is wanted has one of these in it."""
        word = self.decomposed
        if not self.near:
            return [word]
        if len(word) < _LONG_WORD:
            return [word[: len(word) // 2], word[len(word) // 2 + 1 :]]
        third = len(word) // 3
        return [word[:third], word[third:-third], word[-third:]]

    @property
    def clauses(self) -> int:
        return FUZZY_CLAUSES if self.near else 2

    def lucene(self) -> str | None:
        """Clauses for the word. It has no operator in it, and other text is in no index."""
        if not all(unicodedata.category(character)[0] in "LNM" for character in self.text):
            return None
        if self.near:
            return f"{self.text}~2"
        if self.is_unspaced:
            return f"/.*{self.text}.*/"
        spelled = "".join(map(_accented, re.findall("ss|ae|oe|th|.", self.text)))
        return f'"{self.text}" /(.*{_JOINERS})?{spelled}({_JOINERS}.*)?/'


def folded(text: str, words: Sequence[Word], parameters: Parameters) -> str:
    """An expression for the text as `fold` gives it but decomposed, as far as it matters to the words."""
    lower = f"toLower(normalize({text}, NFKD))"
    bare = f"reduce(bare = {lower}, mark IN {parameters.bind(_marks())} | replace(bare, mark, ''))"
    plain = f"""CASE WHEN size(normalize({text}, NFKD)) = size(normalize({text}, NFKC))
        THEN {lower} ELSE {bare} END"""
    for letter in _UNDECOMPOSED:
        if any(fold(letter) in word.text for word in words):
            plain = f"replace({plain}, '{letter}', '{fold(letter)}')"
    return plain


def present(plain: str, words: Sequence[Word], parameters: Parameters) -> str:
    """An expression for the list of the positions of those words that a folded text has."""
    exact = [
        {"at": at, "text": word.decomposed, "anywhere": word.is_unspaced}
        for at, word in enumerate(words)
        if not word.near
    ]
    alone = f"""any(parts IN [split(' ' + {plain} + ' ', word.text)] WHERE any(i IN range(1, size(parts) - 1)
        WHERE NOT {_is_letter("right(parts[i - 1], 1)")} AND NOT {_is_letter("left(parts[i], 1)")}))"""
    found = f"""[word IN {parameters.bind(exact)} WHERE
        CASE WHEN {plain} CONTAINS word.text THEN word.anywhere OR {alone} ELSE false END | word.at]"""
    near = [
        {
            "at": at,
            "length": len(word.decomposed),
            "slips": 1 if len(word.decomposed) < _LONG_WORD else 2,
            "shapes": word.shapes(),
        }
        for at, word in enumerate(words)
        if word.near
    ]
    if not near:
        return found
    separators = f"[gap IN {parameters.bind(list(_SEPARATORS))} WHERE {plain} CONTAINS gap]"
    tokens = f"split(reduce(spaced = {plain}, gap IN {separators} | replace(spaced, gap, ' ')), ' ')"
    return f"""{found} + head([tokens IN [{tokens}] | [word IN {parameters.bind(near)} WHERE
        any(token IN [other IN tokens WHERE abs(size(other) - word.length) <= word.slips] WHERE
            any(shape IN word.shapes WHERE
                token STARTS WITH shape[0] AND token ENDS WITH shape[2] AND token CONTAINS shape[1]))
        | word.at]])"""


def _is_letter(character: str) -> str:
    """The empty string counts too: it lies between two occurrences that touch."""
    return f"('0123456789' CONTAINS {character} OR toUpper({character}) <> {character})"


def _accented(unit: str) -> str:
    forms = _forms().get(unit, "")
    if len(unit) > 1:
        return f"({''.join(map(_accented, unit))}|[{forms}])"
    return f"[{unit}{forms}][\u0300-\u036f]*"


@cache
def _forms() -> dict[str, str]:
    """The lower-case letters that fold to each plain spelling."""
    forms: dict[str, str] = {}
    for letter in map(chr, _LETTERS):
        if letter.islower() and (plain := fold(letter)) != letter:
            forms[plain] = forms.get(plain, "") + letter
    return forms


@cache
def _marks() -> list[str]:
    decomposed = unicodedata.normalize("NFKD", "".join(map(chr, _LETTERS)))
    return sorted({mark for mark in decomposed if "\u0300" <= mark <= "\u036f"})
