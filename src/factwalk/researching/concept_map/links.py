"""Pools the documents' concepts, and proposes links between those that one sentence names together."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations, zip_longest

from factwalk.researching.concept_map.terms import LONGEST, TOKEN, ConceptTerm, term_key, word_key
from factwalk.sources.base import digest_of

RELATED = "related to"

_MOST_LINKS = 80
# The map grows with the documents, within what a picture can show.
_CONCEPTS_A_DOCUMENT, _FEWEST_CONCEPTS, _MOST_CONCEPTS = 6, 40, 90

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


@dataclass(frozen=True)
class Tie:
    """`id` names the note in which the model says what the relation is."""

    id: str
    source: str
    target: str
    relation: str
    quotes: list[Quote]


def pooled(terms: Mapping[str, Sequence[ConceptTerm]]) -> list[Pooled]:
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
    concepts, most = [], min(max(_CONCEPTS_A_DOCUMENT * len(terms), _FEWEST_CONCEPTS), _MOST_CONCEPTS)
    for key in sorted(weights, key=lambda key: (-weights[key], key))[:most]:
        written = spellings[key]
        name = max(sorted(written), key=lambda s: (term_key(s) == key, s.islower(), written[s]))
        aliases = sorted({s for s in written if s.lower() != name.lower()})
        concepts.append(Pooled(key, name, round(weights[key] / top, 3), aliases))
    return concepts


def link(concepts: Sequence[Pooled], prose: Mapping[str, Sequence[Quote]]) -> list[Tie]:
    """Notes where each concept is named, and returns the likeliest links. Each concept's best comes first."""
    by_key = {term_key(name): c for c in concepts for name in (c.name, *c.aliases)}
    said: dict[tuple[str, str], list[tuple[int, Quote]]] = {}
    for document, quotes in prose.items():
        for quote in quotes:
            named = list(_named(quote[1], by_key))
            for concept, _, _ in named:
                concept.documents.setdefault(document, quote)
            for (one, _, end), (other, start, _) in combinations(named, 2):
                # Two that touch are one longer name.
                if one is not other and start - end > len(", "):
                    pair = min(one.key, other.key), max(one.key, other.key)
                    said.setdefault(pair, []).append((start - end + len(quote[1]) // 2, quote))
    ranked = sorted(said, key=lambda pair: (-len(said[pair]), min(said[pair])[0]))
    turns = zip_longest(*([pair for pair in ranked if concept.key in pair] for concept in concepts))
    pairs = list(dict.fromkeys(pair for turn in turns for pair in turn if pair))[:_MOST_LINKS]
    plainest = {pair: min(said[pair], key=lambda found: found[0])[1] for pair in pairs}
    return [Tie(digest_of(a, b, *quote), a, b, RELATED, [quote]) for (a, b), quote in plainest.items()]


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
