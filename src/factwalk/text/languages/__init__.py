"""Loads the word lists beside this file. A new language is one more TOML file."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from factwalk.text import words


@dataclass(frozen=True, eq=False)
class Language:
    name: str
    code: str
    stemmer: str
    capital_nouns: bool
    function_words: frozenset[str]
    question_words: frozenset[str]
    articles: frozenset[str]
    # What a word such as "million" multiplies by.
    factors: Mapping[str, int]
    numbers: Sequence[str]
    # How the words for the second place and those after it begin.
    ordinals: Sequence[str]
    months: Sequence[str]
    decimal_mark: str
    phrases: Mapping[str, str]

    @property
    def is_english(self) -> bool:
        return self is languages()[0]

    def asks_with(self, word: str) -> bool:
        return word in self.question_words


@cache
def languages() -> list[Language]:
    tables = [entry for entry in files(__package__).iterdir() if entry.name.endswith(".toml")]
    # English comes first, so that it wins ties.
    tables.sort(key=lambda entry: (entry.name != "en.toml", entry.name))
    return [_language(tomllib.loads(entry.read_text(encoding="utf-8"))) for entry in tables]


def _language(document: dict[str, Any]) -> Language:
    numbers = document["numbers"]
    return Language(
        name=document["name"],
        code=document["code"],
        stemmer=document["stemmer"],
        capital_nouns=document.get("capital_nouns", False),
        function_words=frozenset(words(document["function"])),
        question_words=frozenset(words(document["question"])),
        articles=frozenset(words(document["articles"])),
        factors={word: int(key) for key, text in numbers.items() if key.isdigit() for word in words(text)},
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


def singulars(word: str) -> list[str]:
    """What a folded word may be the plural of."""
    endings: tuple[tuple[str, str], ...] = (("people", "person"), ("ren", ""), ("men", "man"), ("ies", "y"))
    endings += (("es", ""), ("s", ""), ("en", ""), ("e", ""), ("n", ""))
    return [word.removesuffix(old) + new for old, new in endings if word.endswith(old) and len(word) > 3]


@lru_cache(maxsize=50_000)
def stem(word: str, language: Language) -> str:
    import snowballstemmer

    # A stemmer keeps state, so threads cannot share one.
    return str(snowballstemmer.stemmer(language.stemmer).stemWord(word))
