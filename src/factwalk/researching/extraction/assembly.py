"""Turns the claims of all documents into one graph, and gives each document its share of it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from factwalk.formats.options import ReadOptions
from factwalk.formats.tables.headers import singular
from factwalk.researching.extraction.claims import IS_A, PAGE_URL, Claim, NameMention
from factwalk.researching.extraction.entities import Entities, Entity
from factwalk.researching.extraction.kinds import spread_types, without_twins
from factwalk.researching.extraction.pieces import Wanted
from factwalk.researching.extraction.questions import FAQ
from factwalk.researching.extraction.relations import common_names, shown_names
from factwalk.researching.extraction.structure import LISTED_UNDER
from factwalk.researching.extraction.values import Literals, in_parts, with_names, without_needless_ends
from factwalk.researching.names import TITLES, initials, name_key, name_words
from factwalk.tasks import node_id
from factwalk.text import search_key, spoken

_THING, _PAGE = "Thing", "Page"
# A label such as "where" or "organised by" does not say what its values are.
_NO_TYPES = ("where", "who", "what", "when", "from", "to", "by", "with", "about")
# The run keeps its state in nodes of these types, which stay hidden only while no thing shares them.
_INSTEAD_OF_OWN = {"Passage": "Passages", "Notebook": "Notebooks"}


@dataclass
class Share:
    """What one document adds. A fact is [subject, relation, object, kind, quote]. An edge has no kind."""

    nodes: dict[str, dict[str, Any]] = field(default_factory=dict)
    facts: list[list[str]] = field(default_factory=list)


@dataclass
class Assembly:
    shares: dict[str, Share]
    dropped: int
    notes: list[str]


def assemble(
    claims: Sequence[Claim],
    pages: Sequence[tuple[NameMention, str]],
    wanted: Wanted,
    options: ReadOptions,
    wordings: Mapping[str, str],
) -> Assembly:
    """`wordings` gives the usual name of each relation from prose."""
    supported = _renamed([claim for claim in claims if claim.is_supported], wordings)
    parts = without_needless_ends([part for claim in supported for part in in_parts(claim)])
    uses = (
        (c.subject.identity or c.subject.place or c.subject.name, c.relation, name_key(c.value))
        for c in parts
    )
    names = {old: new for old, new in common_names(uses).items() if old not in wanted.relations}
    parts = _renamed(parts, names)
    parts = _renamed(parts, shown_names(parts))
    known = {
        name_key(mention.name) for mention in (*(claim.subject for claim in parts), *(m for m, _ in pages))
    }
    parts = with_names(parts, known)
    notes: list[str] = []
    entities, literals = Entities(parts, pages), Literals(parts, options, notes.append)
    paged = {entities.of(page, document): document for page, document in pages}
    spread_types(parts, entities, paged)
    things = [
        entities.of(m, c.document) for c in parts for m in (c.subject, c.object) if isinstance(m, NameMention)
    ]
    types = {thing: _types(thing) for thing in things}
    without_twins(
        types, paged, {singular(c.relation) for c in parts if not (c.from_data or c.from_prose or c.weak)}
    )
    told = {entities.of(c.subject, c.document) for c in parts if c.relation != PAGE_URL and not c.weak}
    nodes = _Nodes(
        {
            e: own or [_PAGE if e in paged and e not in told and "://" in paged[e] else _THING]
            for e, own in types.items()
        }
    )
    shares: dict[str, Share] = defaultdict(Share)
    for claim in _without_needless(parts, entities):
        share, subject = shares[claim.document], entities.of(claim.subject, claim.document)
        if isinstance(claim.object, str):
            relation, value = literals.of(claim)
            share.facts.append(
                [nodes.put(subject, share), relation, value.text, value.kind.value, claim.quote]
            )
        elif (other := entities.of(claim.object, claim.document)) is not subject:
            share.facts.append(
                [nodes.put(subject, share), claim.relation, nodes.put(other, share), "", claim.quote]
            )
    for share in shares.values():
        share.facts = [list(fact) for fact in dict.fromkeys(map(tuple, share.facts))]
    return Assembly(dict(shares), len(claims) - len(supported), notes)


def _renamed(claims: Sequence[Claim], names: Mapping[str, str]) -> list[Claim]:
    def renamed(claim: Claim) -> Claim:
        end, relation = claim.object, names[claim.relation]
        if claim.from_data and isinstance(end, NameMention):
            end = replace(end, hint=singular(relation))
        return replace(claim, relation=relation, object=end)

    return [renamed(claim) if claim.relation in names else claim for claim in claims]


def _without_needless(claims: Sequence[Claim], entities: Entities) -> Iterator[Claim]:
    """Leaves out weak claims where a better one says the same, and the lists of pages that list most."""

    def ends(claim: Claim) -> tuple[Entity, Entity | None]:
        other = entities.of(claim.object, claim.document) if isinstance(claim.object, NameMention) else None
        return entities.of(claim.subject, claim.document), other

    joined = {frozenset(ends(claim)) for claim in claims if not claim.weak}
    relations = Counter(
        (ends(c)[1], c.relation) for c in claims if not c.weak and isinstance(c.object, NameMention)
    )
    usual = {entity: relation for (entity, relation), _ in relations.most_common()[::-1]}
    listed = {ends(claim)[0] for claim in claims if claim.relation == LISTED_UNDER}
    members = Counter(claim.document for claim in claims if claim.relation == LISTED_UNDER)
    filled = {(ends(claim)[0], claim.relation) for claim in claims if not claim.weak}
    for claim in claims:
        member, page = ends(claim)
        if not claim.weak or (claim.from_prose and (member, claim.relation) not in filled):
            yield claim
        elif claim.from_prose or frozenset((member, page)) in joined:
            continue
        elif page in usual:
            yield replace(claim, relation=usual[page])
        elif claim.relation != LISTED_UNDER or (
            members[claim.document] <= len(listed) / 2 and member not in usual
        ):
            yield claim


class _Nodes:
    """Each thing's id, name, types and other spellings. An id is the name's, unless that has namesakes."""

    def __init__(self, types: Mapping[Entity, list[str]]) -> None:
        self._ids: dict[Entity, str] = {}
        self._described: dict[Entity, dict[str, Any]] = {}
        distinct = list(types)
        sharing, taken = Counter(entity.key for entity in distinct), Counter[str]()
        for entity in distinct:
            id = node_id(_THING, entity.key)
            if sharing[entity.key] > 1:
                anchor = min(entity.identities or entity.places or entity.documents)
                taken[id + anchor] += 1
                id = node_id(_THING, entity.key, anchor, taken[id + anchor])
            self._ids[entity], self._described[entity] = id, _described(entity) | {"types": types[entity]}

    def put(self, entity: Entity, share: Share) -> str:
        share.nodes[self._ids[entity]] = self._described[entity]
        return self._ids[entity]


def _described(entity: Entity) -> dict[str, Any]:
    def merit(spelling: str) -> tuple[int, bool, bool, int, str]:
        bare = search_key(spelling).partition(" ")[0] not in TITLES
        return (
            len("".join(name_words(spelling))),
            bare,
            not spelling.islower(),
            entity.spellings[spelling],
            spelling,
        )

    # A page's own title is the first spelling that was noted. Otherwise the fullest form of the usual one.
    usual = max(sorted(entity.spellings), key=entity.spellings.__getitem__)
    forms = [s for s in entity.spellings if {*name_words(s)} & {*name_words(usual)} or initials(s) == usual]
    name = next(iter(entity.spellings)) if entity.identities else max([usual, *forms], key=merit)
    others = {search_key(spelling): spelling for spelling in sorted(entity.spellings)}
    others.pop(search_key(name), None)
    return {"name": name, "aliases": sorted(others.values())}


def _types(entity: Entity) -> list[str]:
    hints = [
        hint for hint, _ in entity.hints.most_common() if hint.split()[-1] not in _NO_TYPES and hint != IS_A
    ]
    kinds = (*entity.types, *hints[:3])
    names = (kind if kind == FAQ else spoken(kind).capitalize() for kind in kinds)
    return list(dict.fromkeys(_INSTEAD_OF_OWN.get(name, name) for name in names))
