"""Loads the word lists beside this file. A new language is one more TOML file."""

import tomllib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from itertools import chain
from typing import Any

from factwalk.text import words

Phrase = tuple[str, ...]

QUESTION_WORDS = ("who", "where", "when", "what", "how", "count", "amount", "topic")


@dataclass(frozen=True, eq=False)
class Language:
    """`cues` maps a phrase to its roles: "who", "x1000" and so on."""

    name: str
    code: str
    stemmer: str
    capital_nouns: bool
    function_words: frozenset[str]
    cues: Mapping[Phrase, frozenset[str]]
    # Cues whose last word takes any ending.
    open_cues: Mapping[Phrase, frozenset[str]]
    numbers: Sequence[str]
    # How the words for the second place and those after it begin.
    ordinals: Sequence[str]
    months: Sequence[str]
    decimal_mark: str
    phrases: Mapping[str, str]

    @property
    def is_english(self) -> bool:
        return self is languages()[0]

    def roles(self, phrase: Phrase) -> frozenset[str]:
        found = self.cues.get(phrase, frozenset())
        for stem, roles in self.open_cues.items():
            if stem[:-1] == phrase[:-1] and phrase[-1].startswith(stem[-1]):
                found |= roles
        return found

    def asks_with(self, word: str) -> bool:
        return not self.cues.get((word,), frozenset()).isdisjoint(QUESTION_WORDS)


@cache
def _documents() -> list[dict[str, Any]]:
    tables = [entry for entry in files(__package__).iterdir() if entry.name.endswith(".toml")]
    # English comes first, so that it wins ties.
    tables.sort(key=lambda entry: (entry.name != "en.toml", entry.name))
    return [tomllib.loads(entry.read_text(encoding="utf-8")) for entry in tables]


@cache
def languages() -> list[Language]:
    return [_language(document) for document in _documents()]


def _language(document: dict[str, Any]) -> Language:
    numbers = document["numbers"]
    lists = dict(document["cues"])
    lists |= {f"x{factor}": text for factor, text in numbers.items() if factor.isdigit()}
    closed: dict[Phrase, frozenset[str]] = {}
    open_ended: dict[Phrase, frozenset[str]] = {}
    for role, text in lists.items():
        for entry in text.split(","):
            table, phrase = open_ended if entry.endswith("*") else closed, tuple(words(entry))
            table[phrase] = table.get(phrase, frozenset()) | {role}
    return Language(
        name=document["name"],
        code=document["code"],
        stemmer=document["stemmer"],
        capital_nouns=document.get("capital_nouns", False),
        function_words=frozenset(words(document["function"])),
        cues=closed,
        open_cues=open_ended,
        numbers=words(numbers["values"]),
        ordinals=words(numbers["ordinals"]),
        months=words(numbers["months"]),
        decimal_mark=numbers["decimal"],
        phrases=document["phrases"],
    )


def detect(keys: Sequence[str]) -> Language:
    """The language that most of these folded words are grammar in. Question words count double."""
    english = languages()[0].function_words

    def evidence(language: Language) -> int:
        return sum(
            1 + (k not in english) if language.asks_with(k) else k in language.function_words for k in keys
        )

    return max(languages(), key=evidence)


@cache
def _concept_table() -> Mapping[str, frozenset[str]]:
    table = defaultdict(set)
    for document in _documents():
        for concept, text in document["concepts"].items():
            for word in words(text):
                table[word].add(concept)
    return {word: frozenset(concepts) for word, concepts in table.items()}


@lru_cache(maxsize=20_000)
def concepts(word: str) -> frozenset[str]:
    """The everyday ideas that a folded word stands for in any language: "wife" and "esposa" give "spouse"."""
    table = _concept_table()
    # A compound means what its last part does: a "songwriter" is a writer.
    forms = (form[i:] for form in (word, word.removesuffix("s")) for i in (0, *range(4, len(form) - 3)))
    # An abbreviation means what the full word does: "popul" stands for a population.
    longer = (
        full for full in table if len(word) >= 4 and len(full) - len(word) >= 4 and full.startswith(word)
    )
    return next((table[form] for form in chain(forms, longer) if form in table), frozenset())


def singulars(word: str) -> list[str]:
    """What a folded word may be the plural of."""
    endings: tuple[tuple[str, str], ...] = (("people", "person"), ("ren", ""), ("men", "man"), ("ies", "y"))
    endings += (("es", ""), ("s", ""), ("en", ""), ("e", ""), ("n", ""))
    return [word.removesuffix(old) + new for old, new in endings if word.endswith(old) and len(word) > 3]


@lru_cache(maxsize=20_000)
def stem(word: str, language: Language) -> str:
    import snowballstemmer

    # A stemmer keeps state, so threads cannot share one.
    return str(snowballstemmer.stemmer(language.stemmer).stemWord(word))
