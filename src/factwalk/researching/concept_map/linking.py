"""Pools the documents' concepts, and links those that one sentence names together."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from factwalk.researching.concept_map.terms import LONGEST, TOKEN, Term, term_key, word_key
from factwalk.researching.concept_map.wording import BREAKS

MOST_CONCEPTS = 60
RELATED = "related to"

_LINKS_A_CONCEPT = 3
_MOST_QUOTES = 3
_IS = re.compile(r"(?:is|are|was|were|has|have|can|may|does|do)\b")
_DEFINING = re.compile(r" (?:\(\w+\) )?(?:is|are|refers to|means) (?:an?|the)\b")

# A passage's id, and a sentence of it.
Quote = tuple[str, str]


@dataclass
class Pooled:
    """A concept over all documents."""

    key: str
    name: str
    weight: float
    aliases: list[str]
    documents: dict[str, Quote] = field(default_factory=dict)
    definition: Quote | None = None


@dataclass(frozen=True)
class Tie:
    source: str
    target: str
    relation: str
    quotes: list[Quote]


def pooled(terms: Mapping[str, Sequence[Term]]) -> list[Pooled]:
    """The concepts of these documents, the weightiest first. Plurals, hyphens and acronyms merge."""
    spelled_out = {
        term_key(t.acronym): term_key(t.name) for found in terms.values() for t in found if t.acronym
    }
    weights: dict[str, float] = {}
    spellings: dict[str, Counter[str]] = {}
    for found in terms.values():
        for term in found:
            key = spelled_out.get(term_key(term.name), term_key(term.name))
            weights[key] = weights.get(key, 0) + term.score
            spellings.setdefault(key, Counter()).update(filter(None, (term.name, term.acronym)))
    top = max(weights.values(), default=1.0)
    concepts = []
    for key in sorted(weights, key=lambda key: (-weights[key], key))[:MOST_CONCEPTS]:
        written = spellings[key]
        name = max(sorted(written), key=lambda s: (term_key(s) == key, s.islower(), written[s]))
        aliases = sorted({s for s in written if s.lower() != name.lower()})
        concepts.append(Pooled(key, name, round(weights[key] / top, 3), aliases))
    return concepts


def link(concepts: Sequence[Pooled], prose: Mapping[str, Sequence[Quote]]) -> list[Tie]:
    """Notes where each concept is named, and returns the links, the best attested first."""
    by_key = {term_key(name): c for c in concepts for name in (c.name, *c.aliases)}
    said: dict[frozenset[str], list[tuple[str, str, str, Quote]]] = {}
    for document, quotes in prose.items():
        for quote in quotes:
            sentence = quote[1]
            named = list(_named(sentence, by_key))
            for concept, _, end in named:
                concept.documents.setdefault(document, quote)
                if not concept.definition and _DEFINING.match(sentence, end):
                    concept.definition = quote
            for (one, _, end), (other, start, _) in pairwise(named):
                if one is not other:
                    relation = _relation(sentence[end:start])
                    said.setdefault(frozenset((one.key, other.key)), []).append(
                        (one.key, other.key, relation, quote)
                    )
    ties = []
    for statements in sorted(
        said.values(), key=lambda found: -len(found) - any(s[2] != RELATED for s in found)
    ):
        votes = Counter(statement[:3] for statement in statements)
        best = max(votes, key=lambda way: (way[2] != RELATED, votes[way]))
        quotes = list(dict.fromkeys(statement[3] for statement in statements if statement[:3] == best))
        ties.append(Tie(*best, quotes[:_MOST_QUOTES]))
    return ties[: _LINKS_A_CONCEPT * len(concepts)]


def _named(sentence: str, by_key: Mapping[str, Pooled]) -> Iterator[tuple[Pooled, int, int]]:
    tokens = list(TOKEN.finditer(sentence.replace("-", " ")))
    keys, first = [word_key(token[0]) for token in tokens], 0
    while first < len(keys):
        lengths = range(min(LONGEST + 2, len(keys) - first), 0, -1)
        length = next((n for n in lengths if " ".join(keys[first : first + n]) in by_key), 0)
        if length:
            yield (
                by_key[" ".join(keys[first : first + length])],
                tokens[first].start(),
                tokens[first + length - 1].end(),
            )
        first += length or 1


def _relation(between: str) -> str:
    """The words between two concepts, if they are a short predicate."""
    text = re.sub(r"^ \(\w+\)| (?:an?|the) $", "", between).strip().lower()
    found = text.split()
    if not 0 < len(found) <= 6 or not re.fullmatch(r"[^\W\d_]+(?:[ -][^\W\d_]+)*", text):
        return RELATED
    verb = found[1] if found[0].endswith("ly") and len(found) > 1 else found[0]
    acts = _IS.match(verb) or (re.search("(?:[^su]s|ed)$", verb) and (verb in BREAKS or len(verb) > 4))
    joins = {
        "and",
        "or",
        "that",
        "which",
        "while",
        "but",
        "whereas",
        "towards",
        "across",
        "versus",
        "unless",
    } & set(found)
    return text if acts and not joins else RELATED
