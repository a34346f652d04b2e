"""Reads a table's cells from the graph, as the values that SQLite is to hold."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, cast

from factwalk.graphs.base import Graph
from factwalk.graphs.columns import Handle, Value
from factwalk.graphs.plans import OfType, SetPlan
from factwalk.graphs.terms import Kind, Relation, Term
from factwalk.graphs.view.schema import Column, Shown, Table

Cell = str | int | float | None
TRUTHS = {"true": 1, "false": 0, "yes": 1, "no": 0, "t": 1, "f": 0, "y": 1, "n": 0, "1": 1, "0": 0}
_DATE = re.compile(r"[+-]?\d{4}")
_LONGEST_CHAIN = 5


@dataclass
class Records:
    """A table's rows: nodes, or for a relation's table, facts."""

    nodes: Sequence[Handle]
    objects: Sequence[Value] = ()
    qualifiers: Sequence[Sequence[tuple[str, Term]]] = ()
    cut: bool = False


@dataclass
class Loaded:
    """A column's cells, in the order of its table's records."""

    cells: list[Any] = field(default_factory=list)
    affinity: str = "TEXT"
    cut: bool = False
    # How many values are not of the column's kind, and count as empty.
    unread: int = 0
    # Whether some cell joins several values.
    lists: bool = False


def read_records(graph: Graph, table: Table, limit: int, within: SetPlan | None = None) -> Records:
    """The first `limit` rows. `within` holds the nodes, or the subjects, to a plan's members."""
    if table.relation is None:
        nodes, cut = graph.handles(within or OfType(table.type), limit)
        return Records(nodes, cut=cut)
    plan = within or (OfType(table.type) if table.type else None)
    everything, cut = graph.handles(plan, limit) if plan else graph.subjects(table.relation, limit)
    subjects: list[Handle] = []
    objects: list[Value] = []
    qualifiers: list[Sequence[tuple[str, Term]]] = []
    qualified = any(column.qualifier is not None for column in table.columns)
    for run in graph.column(everything, table.relation, qualified):
        subjects += run.rows
        objects += run.values
        qualifiers += run.qualifiers or [()] * len(run.rows)
        cut |= run.cut
        if len(subjects) > limit:
            break
    if table.undirected:
        for subject, end, its in list(zip(subjects, objects, qualifiers, strict=True)):
            if end != subject and not isinstance(end, str):
                subjects.append(end)
                objects.append(subject)
                qualifiers.append(its)
    return Records(subjects[:limit], objects[:limit], qualifiers[:limit], cut or len(subjects) > limit)


def read_column(graph: Graph, records: Records, column: Column) -> Loaded:
    reader = _CellReader(graph)
    if column.qualifier is not None:
        texts: list[str | None] = [
            "; ".join(str(value) for key, value in pairs if key == column.qualifier) or None
            for pairs in records.qualifiers
        ]
    elif column.table.relation:
        texts = reader.spelled(records.nodes if column.own else records.objects, column)
    else:
        texts = reader.texts(records.nodes, column)
    loaded = _typed(texts, column.kind)
    loaded.cut, loaded.lists = reader.cut or records.cut, reader.lists
    return loaded


class _CellReader:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self.cut = self.lists = False

    def texts(self, rows: Sequence[Handle], column: Column, depth: int = 0) -> list[str | None]:
        if column.own:
            return self.spelled(rows, column, depth)
        subjects: list[Handle] = []
        values: list[Value] = []
        for run in self._graph.column(rows, cast(Relation, column.relation)):
            subjects += run.rows
            values += run.values
            self.cut |= run.cut
        texts = self.spelled(values, column.listed or column, depth)
        if subjects == rows:
            return texts
        by_row = dict(zip(subjects, texts, strict=True))
        if len(by_row) < len(subjects):
            self.lists = True
            lists = defaultdict[Handle, list[str]](list)
            for subject, text in zip(subjects, texts, strict=True):
                lists[subject].append(str(text))
            by_row = {row: "; ".join(dict.fromkeys(items)) for row, items in lists.items()}
        return list(map(by_row.get, rows))

    def spelled(self, values: Sequence[Value], column: Column, depth: int = 0) -> list[str | None]:
        """Each node as the column shows it."""
        if set(map(type, values)) <= {str}:
            return cast(list[str | None], values)
        nodes = [value for value in dict.fromkeys(values) if not isinstance(value, str)]
        shown: dict[Any, Any] = {}
        if column.shown is Shown.KEY and column.link and depth < _LONGEST_CHAIN:
            shown = dict(zip(nodes, self.texts(nodes, column.link, depth + 1), strict=True))
            nodes = [node for node in nodes if shown[node] is None]
        for handle, node in zip(nodes, self._graph.nodes_at(nodes), strict=True):
            shown[handle] = node.id if column.shown is Shown.ID else str(node)
        return list(map(shown.get, values, values))


def shown_as(graph: Graph, node: Handle, column: Column) -> Cell:
    """What a column holds where it refers to this node."""
    return typed(str(_CellReader(graph).spelled([node], column)[0]), column.kind)


def typed(text: str, kind: Kind) -> Cell:
    """A text as a column of this kind holds it, or None if it is not of the kind."""
    if kind is Kind.NUMBER:
        try:
            number = float(text)
        except ValueError:
            return None
        if not math.isfinite(number) or "_" in text:
            return None
        return int(text) if text.strip().lstrip("+-").isdigit() and abs(number) < 2**63 else number
    if kind is Kind.BOOLEAN:
        return TRUTHS.get(text.lower())
    if kind is Kind.DATE:
        # SQLite's own functions write a space, and dates are compared as text.
        return text.replace("T", " ", 1) if _DATE.match(text) else None
    return text


def _typed(texts: list[str | None], kind: Kind) -> Loaded:
    if kind is Kind.TEXT:
        return Loaded(texts)
    known = {text: typed(text, kind) for text in set(texts) if text is not None}
    cells = list(map(known.get, cast(list[str], texts)))
    affinity = "TEXT" if kind is Kind.DATE else "REAL" if float in map(type, known.values()) else "INTEGER"
    unread = cells.count(None) - texts.count(None) if None in known.values() else 0
    return Loaded(cells, affinity, unread=unread)
