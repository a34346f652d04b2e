"""Gives the pages of one kind one type, though only some of them state it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from factwalk.researching.extraction.claims import PAGE_URL, Claim
from factwalk.researching.extraction.entities import Entities, Entity
from factwalk.researching.extraction.page import folder_of
from factwalk.text import spoken

# Where pages lie, and the relations that they state.
_Shape = tuple[tuple[str, ...], frozenset[str]]
_FEWEST_SHARED = 3


def spread_types(claims: Sequence[Claim], entities: Entities, pages: Mapping[Entity, str]) -> None:
    """`pages` are the things that have a page of their own, each with its address."""
    relations = defaultdict[Entity, set[str]](set)
    for claim in claims:
        if not claim.weak and claim.relation != PAGE_URL:
            relations[entities.of(claim.subject, claim.document)].add(claim.relation)
    shapes = {page: (folder_of(address), frozenset(relations[page])) for page, address in pages.items()}
    top = min((folder for folder, _ in shapes.values()), key=len, default=())
    stated = defaultdict[_Shape, set[str]](set)
    for page, shape in shapes.items():
        stated[shape].update(spoken(type) for type, _ in page.types.most_common(1))
    typed = {shape: types for shape, types in stated.items() if types}
    common = {}
    for shape in stated:
        beside = [other for other in typed if other[0] == shape[0] != top and _overlap(shape[1], other[1])]
        alike = beside or [other for other in typed if _are_alike(shape[1], other[1])]
        common[shape] = _common({type for other in alike for type in typed[other]})
    for page, shape in shapes.items():
        if common[shape] and common[shape] not in map(spoken, page.types):
            page.types[common[shape]] += 1


def without_twins(types: Mapping[Entity, list[str]], pages: Iterable[Entity], labels: set[str]) -> None:
    """Of the types that the very same pages have, one stays: that which the site's own labels call them."""
    members, paged = defaultdict[str, set[Entity]](set), set(pages)
    for entity, own in types.items():
        for type in own:
            members[type].add(entity)
    kept: dict[frozenset[Entity], str] = {}
    stated = Counter(spoken(type) for entity in types for type in entity.types)
    for type in sorted(members, key=lambda type: (type.lower() not in labels, -stated[type.lower()], type)):
        group = frozenset(members[type])
        if len(group) > 1 and group <= paged and kept.setdefault(group, type) != type:
            for entity in group:
                types[entity].remove(type)


def _overlap(own: frozenset[str], other: frozenset[str]) -> bool:
    """Enough for two pages of one folder."""
    return own == other or 2 * len(own & other) >= min(len(own), len(other)) > 0


def _are_alike(own: frozenset[str], other: frozenset[str]) -> bool:
    shared = len(own & other)
    return shared >= _FEWEST_SHARED and shared > len(own ^ other)


def _common(types: set[str]) -> str:
    """What a music event and a theater event both are."""
    heads = types if len(types) == 1 else {type.split()[-1] for type in types}
    return heads.pop() if len(heads) == 1 else ""
