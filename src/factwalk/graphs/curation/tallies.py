"""A graph's counts and catalogue, brought in line with its corrections."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from factwalk.graphs.base import Graph, Stats
from factwalk.graphs.catalogue import ColumnEntry, TableEntry
from factwalk.graphs.columns import Use, is_numeral
from factwalk.graphs.curation.patch import Patch
from factwalk.graphs.plans import Direction, OfType
from factwalk.graphs.terms import Fact, Kind, Literal, Node, Relation

_Key = TypeVar("_Key")


def stats(stored: Stats, patch: Patch) -> Stats:
    relations = _recounted(stored.relations, patch.facts, patch, lambda fact: [str(fact.relation)])
    edges = stored.edges + patch.gain(patch.edges)
    properties = stored.properties + patch.gain(patch.properties)
    return Stats(stored.nodes + len(patch.new), edges, properties, relations)


def table(stored: TableEntry, patch: Patch) -> TableEntry:
    def mended(column: ColumnEntry) -> ColumnEntry:
        """Without the cells that could not be read, and have been corrected."""
        odd = [
            fact
            for fact in patch.removed
            if fact.relation.id == column.relation and stored.type in fact.subject.types
            if isinstance(fact.object, Literal) and fact.object.kind is Kind.TEXT
        ]
        if not (odd and column.unread):
            return column
        left = max(column.unread - len(odd), 0)
        note = f"Under {column.name!r}, {left:,} of the cells could not be read." if left else ""
        return replace(column, unread=left, note=note)

    added = sum(stored.type in node.types for node in patch.new.values())
    return replace(stored, columns=tuple(map(mended, stored.columns)), rows=stored.rows + added)


def uses(stored: Sequence[Use], patch: Patch, graph: Graph) -> list[Use]:
    """`graph` is the corrected one."""
    found = {(use.type, use.relation): use for use in stored}
    changed = defaultdict[tuple[str, Relation], list[Fact]](list)
    for fact in patch.facts:
        for type in fact.subject.types or ("",):
            changed[type, fact.relation].append(fact)
    for (type, relation), facts in changed.items():
        use = found.get((type, relation)) or Use(type, relation, 0, False)
        held = list(graph.follow(list({fact.subject for fact in facts}), relation, Direction.OUT))
        count = max(use.facts + patch.gain(facts), 0)
        several = use.several or len({fact.subject for fact in held}) < len(held)
        if type and several and not use.several:
            # A graph need not count the columns of its imported tables.
            offers = graph.offers(OfType(type), 0)
            count = sum(o.count for o in offers if (o.relation, o.direction) == (relation, Direction.OUT))
        kinds = _recounted(
            use.kinds, facts, patch, lambda f: [f.object.kind] if isinstance(f.object, Literal) else []
        )
        texts = [f.object for f in held if isinstance(f.object, Literal) and f.object.kind is Kind.TEXT]
        all_numerals = use.numerals == use.kinds.get(Kind.TEXT) and all(map(is_numeral, texts))
        found[type, relation] = replace(
            use,
            facts=count,
            several=several,
            kinds=kinds,
            edges=max(use.edges + patch.gain(f for f in facts if isinstance(f.object, Node)), 0),
            targets=_recounted(use.targets, facts, patch, lambda f: getattr(f.object, "types", ())),
            numerals=kinds.get(Kind.TEXT, 0) if all_numerals else 0,
        )
    return [use for use in found.values() if use.facts]


def _recounted(
    counts: Mapping[_Key, int], facts: Iterable[Fact], patch: Patch, keys: Callable[[Fact], Iterable[_Key]]
) -> dict[_Key, int]:
    total = Counter(counts)
    for fact in facts:
        for key in keys(fact):
            total[key] += patch.gain([fact])
    return dict(+total)
