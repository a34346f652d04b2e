"""Decides which mentions stand for the same thing.

Spellings of a name merge unless something tells the things apart: pages of their own, types, or values.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from factwalk.researching.extraction.claims import ALSO_CALLED, IS_A, PAGE_URL, Claim, NameMention
from factwalk.researching.names import (
    initials,
    is_short_for,
    name_key,
    name_words,
)
from factwalk.text import mentions, search_key, without_qualifier

# Prose gives one thing many values for most relations, but not for these.
_ONE_IN_PROSE = ("birth date", "birthplace", "death date", "founded in")
# These say little about who a thing is, and differ from page to page.
_INCIDENTAL = ("description", "url", "same as", "summary", PAGE_URL)
_VAGUE_TYPES = ("thing", "entity")
_MOST_COMPARED = 50


@dataclass(eq=False)
class Entity:
    """One thing, or so far only what one page, row or document says of it."""

    key: str
    spellings: Counter[str] = field(default_factory=Counter)
    identities: set[str] = field(default_factory=set)
    places: set[str] = field(default_factory=set)
    documents: set[str] = field(default_factory=set)
    types: Counter[str] = field(default_factory=Counter)
    hints: Counter[str] = field(default_factory=Counter)
    qualifiers: set[str] = field(default_factory=set)
    descriptions: set[str] = field(default_factory=set)
    values: dict[str, set[str]] = field(default_factory=dict)
    neighbours: set[str] = field(default_factory=set)
    # It is the subject of a sentence somewhere.
    acts: bool = False
    is_node: bool = False
    merged_into: "Entity | None" = None

    def whole(self) -> "Entity":
        entity = self
        while entity.merged_into:
            entity = entity.merged_into
        return entity

    def absorb(self, other: "Entity") -> None:
        for part in ("spellings", "identities", "places", "documents", "types", "hints", "qualifiers"):
            getattr(self, part).update(getattr(other, part))
        self.acts |= other.acts
        self.is_node |= other.is_node
        self.descriptions |= other.descriptions
        self.neighbours |= other.neighbours
        for relation, values in other.values.items():
            self.values.setdefault(relation, set()).update(values)
        other.merged_into = self


class Entities:
    """`pages` are the mentions of what each document is about. `of` gives the thing that a mention means."""

    def __init__(self, claims: Sequence[Claim], pages: Iterable[tuple[NameMention, str]]) -> None:
        self._parts: dict[tuple[str, ...], Entity] = {}
        for mention, document in pages:
            self._note(mention, document)
        for claim in claims:
            self._learn(claim)
        by_key: dict[str, list[Entity]] = defaultdict(list)
        for part in self._parts.values():
            by_key[part.key].append(part)
        for parts in by_key.values():
            _merge_namesakes(parts)
        self._merge_short_forms()
        for claim in claims:
            if claim.relation == ALSO_CALLED and isinstance(claim.object, NameMention):
                one, other = self.of(claim.subject, claim.document), self.of(claim.object, claim.document)
                if one is not other and not other.identities and not _differ(one, other):
                    one.absorb(other)

    def of(self, mention: NameMention, document: str) -> Entity:
        return self._parts[_part_key(mention, document)].whole()

    def _note(self, mention: NameMention, document: str) -> Entity:
        part = self._parts.setdefault(_part_key(mention, document), Entity(name_key(mention.name)))
        part.spellings[mention.name] += 1
        part.documents.add(document)
        part.is_node |= mention.is_node
        part.identities.update(filter(None, [mention.identity]))
        part.places.update(filter(None, [mention.place]))
        part.types.update([mention.type] if mention.type.lower() not in ("", *_VAGUE_TYPES) else [])
        part.hints.update(filter(None, [mention.hint]))
        part.qualifiers.update(filter(None, [search_key(without_qualifier(mention.name)[1])]))
        return part

    def _learn(self, claim: Claim) -> None:
        subject = self._note(claim.subject, claim.document)
        subject.acts |= claim.from_prose
        if isinstance(claim.object, NameMention):
            other = self._note(claim.object, claim.document)
            subject.neighbours.add(other.key)
            other.neighbours.add(subject.key)
        if claim.relation == IS_A:
            subject.descriptions.update(search_key(claim.value).split())
        elif claim.relation in _ONE_IN_PROSE or not (
            claim.from_prose or claim.weak or claim.relation in _INCIDENTAL
        ):
            subject.values.setdefault(claim.relation, set()).add(" ".join(name_words(claim.value)))

    def _merge_short_forms(self) -> None:
        """Takes "Curie" for the one Curie of its document, and "M. Curie" for the one anywhere."""
        things = [part for part in self._parts.values() if not part.merged_into]
        by_word: dict[str, list[Entity]] = defaultdict(list)
        for thing in things:
            name = next(iter(thing.spellings))
            for word in {*name_words(name)[:1], *name_words(name)[-1:], initials(name)}:
                by_word[word].append(thing)
        for thing in things:
            name = next(iter(thing.spellings))
            parts = name_words(name)
            if thing.identities or thing.places or not parts:
                continue
            fitting = {
                other.whole()
                for other in (*by_word[parts[-1]][:_MOST_COMPARED], *by_word.get(name, ())[:_MOST_COMPARED])
                if other.whole() is not thing and _stands_for(thing, other.whole())
            }
            if len(fitting) == 1 and not _differ(whole := fitting.pop(), thing):
                whole.absorb(thing)


def _part_key(mention: NameMention, document: str) -> tuple[str, ...]:
    if mention.identity or mention.place:
        return (mention.identity or mention.place,)
    qualifier = without_qualifier(mention.name)[1]
    return document, name_key(mention.name), qualifier, mention.type.lower(), mention.hint


def _merge_namesakes(parts: list[Entity]) -> None:
    """The best-known parts come first. A part that fits several equally joins none of them."""
    things: list[Entity] = []
    undecided: Entity | None = None
    for part in sorted(
        parts, key=lambda p: (not p.identities, -len(p.values), not p.descriptions, not p.types)
    ):
        fits = [
            (_agreement(thing, part), thing) for thing in things[-_MOST_COMPARED:] if not _differ(thing, part)
        ]
        best = [thing for agreement, thing in fits if agreement == max(fit[0] for fit in fits)]
        if len(best) == 1:
            best[0].absorb(part)
        elif best and undecided and not _differ(undecided, part):
            undecided.absorb(part)
        elif best:
            undecided = part
        else:
            things.append(part)


def _differ(one: Entity, other: Entity) -> bool:
    if (one.is_node and other.is_node) or any(
        not _overlap(values, other.values[key]) for key, values in one.values.items() if key in other.values
    ):
        return True
    for ours, theirs in ((one.qualifiers, other.qualifiers), (_type_words(one), _type_words(other))):
        if ours and theirs and not ours & theirs:
            return True
    agree = one.values.keys() & other.values.keys() or one.neighbours & other.neighbours
    if one.identities and other.identities:
        return not agree or bool(one.documents & other.documents)
    described = one.descriptions and other.descriptions and not one.descriptions & other.descriptions
    return bool(described and not agree and not one.documents & other.documents)


def _type_words(entity: Entity) -> set[str]:
    """By their last letters, so that a MusicEvent is an Event. All places and bodies are alike."""
    names = {name.lower() for name in entity.types}
    kinds = ("person", "event", "product", "book", "movie", "film")
    return {next((kind for kind in kinds if name.endswith(kind)), "other") for name in names}


def _overlap(ours: set[str], theirs: set[str]) -> bool:
    return bool(ours & theirs) or any(
        mentions(b, a) or mentions(a, b) for a in [*ours][:20] for b in [*theirs][:20]
    )


def _agreement(thing: Entity, part: Entity) -> tuple[int, ...]:
    kinds = [
        {word.lower() for word in (*e.hints, *e.types, *e.qualifiers, *e.descriptions)} for e in (thing, part)
    ]
    return (
        len(thing.values.keys() & part.values.keys()),
        len(thing.neighbours & part.neighbours),
        bool(kinds[0] & kinds[1]),
        bool(thing.documents & part.documents),
    )


def _stands_for(short: Entity, full: Entity) -> bool:
    name, near = next(iter(short.spellings)), short.documents <= full.documents
    if full.key in short.neighbours:
        return False
    if len(name) > 1 and any(initials(spelling) == name for spelling in full.spellings):
        return bool(short.documents & full.documents) or len(name) > 2
    # A single word, such as "Lyon" beside "Lyon University", is a short form only where it acts.
    several = len(name_words(name)) > 1
    return (several or (near and short.acts)) and any(
        is_short_for(name, spelling) for spelling in full.spellings
    )
