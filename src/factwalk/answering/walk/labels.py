"""What the name of a relation, and the look of a value, say about them."""

import re
from dataclasses import dataclass, field
from functools import lru_cache

from factwalk.answering.language.lexicon import concepts, languages
from factwalk.graphs.terms import Kind, Literal, Relation, Term
from factwalk.text import spoken, words

_TYPING = {"type", "typ", "tipo", "instance", "class", "klasse"}
_NAMING = {"label", "alt", "pref", "alias", "aliases", "alternate", "name"}
_PREPOSITIONS = {"of", "to", "in", "at", "on", "for", "with", "from", "into", "von", "zu", "an", "fuer"}
_TIME = re.compile(r"\b\d\d?:\d\d\b|\b\d\d?\.\s?\w+\.?\s?\d{4}\b|^\d{4}(-\d\d){0,2}$|\b\d\d?/\d\d?/\d{4}\b")
_MOST_ALIASES = 30
_TRUTHS = {
    **dict.fromkeys(("yes", "y", "true", "ja", "wahr", "sí", "oui", "vrai"), True),
    **dict.fromkeys(("no", "n", "false", "nein", "falsch", "non", "faux"), False),
}


@dataclass(frozen=True)
class Label:
    """A relation, qualifier key or type as words. `words` are those that carry its meaning."""

    text: str
    words: tuple[str, ...] = field(compare=False)
    concepts: frozenset[str] = field(compare=False)
    aliases: tuple[str, ...] = field(default=(), compare=False)

    @property
    def gives_type(self) -> bool:
        return self.text == "is a" or (bool(self.words) and set(self.words) <= _TYPING)

    @property
    def gives_name(self) -> bool:
        return set(self.text.split()) <= _NAMING

    @property
    def is_noun(self) -> bool:
        return not self.subject_acts and not self.text.endswith(" by")

    @property
    def subject_acts(self) -> bool:
        """True for "teaches" and "teacher of"; false for "teacher", "has teacher" and "taught by"."""
        first, *_, last = (self.text.split() or [""]) * 2
        if last == "by" or first in ("has", "hat"):
            return False
        return last in _PREPOSITIONS or (self.text == first and bool(re.search(r"([^s]s|ed)$", first)))


@lru_cache(maxsize=10_000)
def label_of(name: str, aliases: tuple[str, ...] = ()) -> Label:
    text = spoken(name)
    all_words = words(text) or [text]
    grammar = languages()[0].function_words | {
        "hat",
        "ist",
        "von",
        "bis",
        "zu",
        "um",
        "auf",
        "fuer",
        "sich",
        "am",
    }
    meaningful = tuple(word for word in all_words if word not in grammar) or tuple(all_words)
    ideas = frozenset(idea for word in meaningful for idea in concepts(word))
    return Label(text, meaningful, ideas, tuple(alias.lower() for alias in aliases[:_MOST_ALIASES]))


def relation_label(relation: Relation) -> Label:
    return label_of(relation.wording or str(relation), relation.aliases)


def is_number(term: Term) -> bool:
    return isinstance(term, Literal) and term.kind is Kind.NUMBER


def is_date(term: Term) -> bool:
    return isinstance(term, Literal) and term.kind is Kind.DATE


def is_text(term: Term) -> bool:
    return isinstance(term, Literal) and term.magnitude is None


def truth_of(term: Term) -> bool | None:
    """What a cell such as "Yes" or "FALSE" says, if it is one."""
    return _TRUTHS.get(term.text.lower()) if isinstance(term, Literal) else None


def is_time(term: Term) -> bool:
    """A date, a year, or a short text that spells a time."""
    if is_number(term):
        return bool(re.fullmatch(r"1[5-9]\d\d|20\d\d", str(term)))
    return is_date(term) or (len(str(term)) < 40 and bool(_TIME.search(str(term))))


def is_opaque(term: Term) -> bool:
    """A hash or a UUID, which nobody asks for without saying so."""
    return bool(re.search(r"[0-9a-f-]{32}", str(term)[:80]))


def is_prose(term: Term) -> bool:
    return str(term).count(" ") >= 4
