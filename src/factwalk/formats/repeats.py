"""Keeps equal edges with qualifiers apart: two payments of 50 are two payments."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from factwalk.graphs.blocks import FactBlock, Item, Qualifiers
from factwalk.graphs.records import FactRecord
from factwalk.graphs.terms import Kind, Literal

REPEAT = "repeat"


def with_repeats_numbered(items: Iterable[Item]) -> Iterator[Item]:
    """The second of two equal edges gets the qualifier `repeat: 2`. Bare triples are left to merge."""
    seen = Counter[int]()

    def numbered(subject: object, relation: str, end: object, qualifiers: Qualifiers) -> Qualifiers:
        if not qualifiers:
            return qualifiers
        seen[edge := hash((subject, relation, end, qualifiers))] += 1
        if seen[edge] == 1:
            return qualifiers
        return (*qualifiers, (REPEAT, Literal(str(seen[edge]), Kind.NUMBER)))

    for item in items:
        if isinstance(item, FactBlock) and any(item.qualifiers):
            rows = map(numbered, item.subjects, item.relations, item.objects, item.qualifiers)
            yield replace(item, qualifiers=list(rows))
        elif isinstance(item, FactRecord) and item.qualifiers:
            yield item._replace(qualifiers=numbered(*item[:4]))
        else:
            yield item
