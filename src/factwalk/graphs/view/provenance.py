"""The rows of the tables that reach a query's result, and their facts."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, cast

from sqlglot import exp

from factwalk.graphs.base import Graph
from factwalk.graphs.evidence import CHECKED_SHOWN, RIVALS_SHOWN
from factwalk.graphs.plans import Direction, Follow, Start
from factwalk.graphs.terms import Fact, Literal, Node, Relation
from factwalk.graphs.view.cells import Cell, Records
from factwalk.graphs.view.errors import QueryError
from factwalk.graphs.view.names import RowSource, column_of, is_query, own_nodes, source_of, sources_of
from factwalk.graphs.view.row_keys import is_aggregate, is_grouped, row_keys, trace_keys, with_keys
from factwalk.graphs.view.schema import Column, Table
from factwalk.graphs.view.view import Rows, TableView

ROWS_SHOWN = 200
_SECONDS = 10.0
_MOST_PARAMETERS = 20_000
_Values = Sequence[tuple[Cell, ...]]


@dataclass
class Support:
    """`partial` says that more rows count than are shown. `nodes` has the rows shown of the outer FROM."""

    facts: list[Fact] = field(default_factory=list)
    partial: bool = False
    nodes: dict[RowSource, list[Node]] = field(default_factory=dict)


def support(view: TableView, result: Rows) -> Support:
    """The named cells of the rows that the result rests on. Where no row passes, those that were checked."""
    statement, graph = result.statement, view.graph
    tracer = _Tracer(view)
    with view.loaded(statement.columns) as held:
        try:
            tracer.query(statement.tree, result.rows, result.keys if trace_keys(statement.tree) else None)
        except QueryError:
            tracer.partial = True
    found = Support(partial=tracer.partial)
    named = defaultdict[RowSource | None, list[Column]](list)
    for node in statement.tree.find_all(exp.Column, bfs=False):
        if (column := column_of(node)) and not _is_joined_to(node):
            named[source_of(node)].append(column)
    for source in dict.fromkeys([*tracer.rows, *tracer.checked]):
        table = cast(Table, source.table)
        records, passed = held[table].records, list(tracer.rows.get(source, ()))
        places = list(dict.fromkeys([*passed, *tracer.checked.get(source, ())]))
        nodes = list(graph.nodes_at([records.nodes[place - 1] for place in places]))
        found.nodes[source] = nodes[: len(passed)]
        if table.relation:
            found.facts += _row_facts(graph, table, records, places, nodes)
        else:
            found.facts += _cell_facts(graph, table, named[source], nodes)
    naming = {column.relation for table in held for column in (*table.naming, *table.key)}
    found.facts = _without_bare_names(list(dict.fromkeys(found.facts)), naming)
    return found


def _is_joined_to(node: exp.Column) -> bool:
    """Whether a column is the far end of a link that the query follows, which the link's edge shows."""
    sides = node.parent.iter_expressions() if isinstance(node.parent, exp.EQ) else ()
    return any((other := column_of(side)) and other.link is column_of(node) for side in sides)


def _without_bare_names(facts: list[Fact], naming: set[Relation | None]) -> list[Fact]:
    """That Ann is called Ann is worth stating only where no other fact shows her."""
    bare = {fact for fact in facts if fact.relation in naming and fact.object == Literal(str(fact.subject))}
    shown = {end for fact in facts if fact not in bare for end in (fact.subject, fact.object)}
    return [fact for fact in facts if fact not in bare or fact.subject not in shown]


class _Tracer:
    """Runs each FROM and WHERE again, for the numbers of the rows."""

    def __init__(self, view: TableView) -> None:
        self._view = view
        self._parameters: dict[str, Any] = {}
        self._open: list[exp.Expr] = []
        self.rows = defaultdict[RowSource, dict[int, None]](dict)
        self.checked = defaultdict[RowSource, dict[int, None]](dict)
        self.partial = False

    def query(self, query: exp.Expr, wanted: _Values | None, keys: _Values | None = None) -> None:
        """`wanted` are the query's own rows that reach the result, or None for all of them."""
        query = query.unnest()
        if any(query is other for other in self._open):
            return
        self._open.append(query)
        if isinstance(query, exp.SetOperation):
            self.query(query.this, wanted)
            self.query(query.expression, None if isinstance(query, exp.Except) else wanted)
        else:
            self._select(query, wanted, keys)
        self._open.pop()

    def _select(self, select: exp.Expr, wanted: _Values | None, keys: _Values | None) -> None:
        sources = sources_of(select)
        outer = _outer_sources(select)
        if outer:
            found = self._correlated(select, outer)
        elif not is_grouped(select):
            found = keys if keys is not None else self._keys(select, wanted)
        elif group := select.args.get("group"):
            groups = keys if keys is not None else self._keys(select, wanted)
            # A filter that every group passes would only slow the scan.
            every = keys is not None and not any(map(select.args.get, ("having", "limit")))
            found = self._passing(select, *([] if every else [self._among(group.expressions, groups)]))
        else:
            found = self._passing(select, order=_extreme_first(select))
        self.partial |= len(found) > ROWS_SHOWN
        at = 0
        for source in sources:
            width = len(row_keys(source))
            own = [row[at : at + width] for row in found[:ROWS_SHOWN]]
            at += width
            if source.table:
                self.rows[source] |= dict.fromkeys(cast(int, row) for (row,) in own if row is not None)
                if not self.rows[source]:
                    self._check(source)
            elif source.query:
                self.query(source.query, own or None)
        if found and not outer and select.args.get("order") and select.args.get("limit"):
            self._rivals(select)
        for node in own_nodes(select):
            if node is not select and is_query(node) and not _is_source(node):
                self.query(node, None)

    def _keys(self, select: exp.Expr, wanted: _Values | None) -> _Values:
        """The trace keys of the rows that a SELECT gives."""
        plain = select.copy()
        if plain.args.get("distinct"):
            if wanted is None and plain.args.get("limit"):
                wanted = self._fetch(select.copy(), select, ROWS_SHOWN)
            for key in ("distinct", "limit", "offset"):
                plain.set(key, None)
        keys, width = trace_keys(plain), len(select.expressions)
        if not keys:
            return []
        wide = with_keys(plain, keys)
        names = [exp.column(f"c{at}") for at in range(width + len(keys))]
        wide.set(
            "expressions", [e.unalias().as_(n.name) for e, n in zip(wide.expressions, names, strict=True)]
        )
        outer = exp.select(*names[width:]).from_(
            cast(exp.Select, wide).subquery("traced", copy=False), copy=False
        )
        if wanted is not None:
            outer.where(self._among(names[:width], wanted), copy=False)
        return self._fetch(outer, select, ROWS_SHOWN + 1)

    def _passing(
        self,
        select: exp.Expr,
        *conditions: exp.Expr,
        order: exp.Order | None = None,
        tables: Sequence[exp.Expr] = (),
        limit: int = ROWS_SHOWN + 1,
    ) -> _Values:
        """The keys of the joined rows that pass the WHERE."""
        if not (keys := [key for source in sources_of(select) for key in row_keys(source)]):
            return []
        kept = {key: select.args.get(key) for key in ("with_", "from_", "joins", "where")}
        rows = exp.Select(**{key: _copied(part) for key, part in kept.items()}, expressions=keys, order=order)
        for table in tables:
            rows.append("joins", exp.Join(this=table))
        rows.where(*conditions, copy=False).limit(limit, copy=False)
        return self._fetch(rows, select, limit)

    def _correlated(self, select: exp.Expr, outer: list[RowSource]) -> _Values:
        """A subquery's rows for the outer rows that passed, by joining the two."""
        aliases = {source.alias.lower() for source in sources_of(select)}
        if not all(
            source.table and self.rows[source] and source.alias.lower() not in aliases for source in outer
        ):
            return []
        passed = [self._among(row_keys(source), [(row,) for row in self.rows[source]]) for source in outer]
        return self._passing(select, *passed, tables=[_entry(source) for source in outer])

    def _rivals(self, select: exp.Expr) -> None:
        """What the winners were compared with."""
        sources = sources_of(select)
        if all(source.table for source in sources):
            for row in self._passing(select, limit=RIVALS_SHOWN):
                for source, place in zip(sources, row, strict=True):
                    self.checked[source] |= {cast(int, place): None} if place else {}

    def _check(self, source: RowSource) -> None:
        first = exp.select(*row_keys(source)).from_(_entry(source))
        rows = self._view.fetch(first, {}, CHECKED_SHOWN, _SECONDS)
        self.checked[source] |= dict.fromkeys(row for (row,) in rows)

    def _among(self, keys: Sequence[exp.Expr], values: _Values) -> exp.Expr:
        """NULL is among NULLs here."""
        most = min(ROWS_SHOWN, max(_MOST_PARAMETERS // len(keys), 1))
        self.partial |= len(values := list(dict.fromkeys(values))) > most
        if not values:
            return exp.false()
        gaps = any(None in row for row in values[:most])
        left = [
            exp.func("ifnull", key.copy(), self._parameter(None)) if gaps else exp.paren(key) for key in keys
        ]
        rows = [exp.Tuple(expressions=[self._parameter(cell) for cell in row]) for row in values[:most]]
        return exp.In(this=exp.Tuple(expressions=left), expressions=[exp.Values(expressions=rows)])

    def _parameter(self, value: Cell) -> exp.Expr:
        self._parameters[name := f"p{len(self._parameters)}"] = b"" if value is None else value
        return exp.Placeholder(this=name)

    def _fetch(self, tree: exp.Expr, place: exp.Expr, limit: int) -> _Values:
        """Runs a part of the query, with the WITH clauses that are in force at its place."""
        holder, ctes = place.parent, list[exp.Expr]()
        while holder:
            ctes = [cte.copy() for cte in getattr(holder, "ctes", ())] + ctes
            holder = holder.parent
        if ctes:
            tree = exp.select("*").from_(cast(exp.Select, tree).subquery(copy=False), copy=False)
            tree.set("with_", exp.With(expressions=ctes))
        return self._view.fetch(tree, self._parameters, limit, _SECONDS)


def _copied(part: Any) -> Any:
    return [item.copy() for item in part] if isinstance(part, list) else part and part.copy()


def _entry(source: RowSource) -> exp.Table:
    return exp.table_(
        cast(Table, source.table).name, db="main", alias=exp.to_identifier(source.alias, True), quoted=True
    )


def _is_source(query: exp.Expr) -> bool:
    holder = query.parent
    while isinstance(holder, exp.Subquery):
        holder = holder.parent
    return isinstance(holder, exp.From | exp.Join | exp.CTE)


def _outer_sources(select: exp.Expr) -> list[RowSource]:
    inner = {source for part in select.find_all(exp.Select) for source in sources_of(part)}
    named = dict.fromkeys(map(source_of, select.find_all(exp.Column)))
    return [source for source in named if source and source not in inner]


def _extreme_first(select: exp.Expr) -> exp.Order | None:
    """The row that has the least or the greatest value must be among those shown."""
    for node in own_nodes(select):
        if (
            isinstance(node, exp.Min | exp.Max)
            and is_aggregate(node)
            and not isinstance(node.this, exp.Distinct)
        ):
            key = exp.Ordered(this=exp.paren(node.this), desc=isinstance(node, exp.Max), nulls_first=False)
            return exp.Order(expressions=[key]) if node.this.find(exp.Column) else None
    return None


def _cell_facts(graph: Graph, table: Table, named: Sequence[Column], nodes: Sequence[Node]) -> list[Fact]:
    """A row none of whose named cells has a value is shown by its name, or by any other cell."""
    facts: list[Fact] = []
    for relation in dict.fromkeys(column.relation for column in named if column.relation):
        facts += _facts(graph, nodes, relation)
    spare = (*table.naming, *table.key, *table.columns)
    for relation in dict.fromkeys(column.relation for column in spare if column.relation):
        shown = {fact.subject for fact in facts}
        if not (bare := [node for node in nodes if node not in shown]):
            break
        facts += _facts(graph, bare, relation)
    order = {node: at for at, node in enumerate(nodes)}
    return sorted(facts, key=lambda fact: order.get(fact.subject, 0))


def _facts(graph: Graph, nodes: Sequence[Node], relation: Relation) -> list[Fact]:
    return graph.facts(Follow(Start(tuple(nodes)), relation), 10 * ROWS_SHOWN) if nodes else []


def _row_facts(
    graph: Graph, table: Table, records: Records, places: list[int], subjects: Sequence[Node]
) -> list[Fact]:
    """Each row of a relation's table is a fact."""
    values = [records.objects[place - 1] for place in places]
    handles = [value for value in values if not isinstance(value, str)]
    nodes = dict(zip(handles, graph.nodes_at(handles), strict=True))
    ends = [value if isinstance(value, str) else nodes[value] for value in values]
    rows = {
        (s, end, tuple(records.qualifiers[at - 1])): n
        for n, (s, end, at) in enumerate(zip(subjects, ends, places, strict=True))
    }
    way = Direction.BOTH if table.undirected else Direction.OUT
    target = Start(tuple(dict.fromkeys(nodes.values()))) if len(handles) == len(values) else None
    step = Follow(Start(tuple(dict.fromkeys(subjects))), cast(Relation, table.relation), way, target)
    found = {}
    for fact in graph.facts(step, 100_000) if places else ():
        end = fact.object if isinstance(fact.object, Node) else fact.object.text
        for row in ((fact.subject, end, fact.qualifiers), (end, fact.subject, fact.qualifiers))[
            : 1 + table.undirected
        ]:
            if row in rows:
                found[fact] = rows[row]
    return sorted(found, key=found.__getitem__)
