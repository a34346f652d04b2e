"""Settles what each name in a query stands for. SQLite would let many mistakes pass."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlglot import exp

from factwalk.graphs.terms import Kind
from factwalk.graphs.view.cells import typed
from factwalk.graphs.view.errors import AmbiguousColumn, QueryError, UnknownColumn, UnknownTable
from factwalk.graphs.view.intervals import spell_out_intervals
from factwalk.graphs.view.names import (
    ONLY_SELECT,
    TOO_DEEP,
    CheckedStatement,
    Output,
    RowSource,
    column_of,
    entries,
    identifier,
    is_query,
    output_of,
    outputs_of,
    own_nodes,
    parse,
    reference,
    sources_of,
    sql_of,
)
from factwalk.graphs.view.schema import Schema, Table
from factwalk.text import printable, shorten

_NAMES_LISTED = 40
# The reading and the evidence recurse through the tree, and each OR or WITH of a chain is a level.
_DEEPEST = 200


def resolve(query: str | exp.Expr, schema: Schema) -> CheckedStatement:
    """Checks a text, or a copy of a tree. Resolving a resolved tree changes nothing."""
    tree = (parse(query) if isinstance(query, str) else query.copy()).unnest()
    if not isinstance(tree, exp.Query) or tree.find(exp.Into, exp.DML, exp.Create, exp.Drop, exp.Command):
        raise QueryError(ONLY_SELECT)
    if tree.find(exp.Placeholder, exp.Parameter):
        raise QueryError("The query has a parameter. Write its value into the query.")
    spell_out_intervals(tree.pop())
    resolver = _Resolver(schema)
    try:
        if max(node.depth for node in tree.walk()) + len(list(tree.find_all(exp.CTE))) > _DEEPEST:
            raise QueryError(TOO_DEEP)
        outputs = resolver.query(tree, None, {})
        sql = query.strip() if isinstance(query, str) else sql_of(tree)
    except RecursionError:
        raise QueryError(TOO_DEEP) from None
    return CheckedStatement(tree, sql, outputs, resolver.notes)


@dataclass
class _Scope:
    sources: list[RowSource]
    outer: "_Scope | None"
    aliases: dict[str, exp.Expr] = field(default_factory=dict)


_Ctes = dict[str, tuple[exp.Expr, list[str]]]


class _Resolver:
    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._unnamed = 0
        self.notes: list[str] = []

    def query(self, node: exp.Expr, outer: _Scope | None, ctes: _Ctes) -> list[Output]:
        if not isinstance(node, exp.Query):
            raise QueryError(ONLY_SELECT)
        for cte in node.ctes:
            ctes = {**ctes, cte.alias.lower(): (cte.this, cte.alias_column_names)}
            self.query(cte.this, outer, ctes)
        if isinstance(node, exp.Select):
            outputs = self._select(node, outer, ctes)
        else:
            # A recursive part reads the outputs of the first.
            node.meta["outputs"] = outputs = self.query(node.this, outer, ctes)
            if isinstance(node, exp.SetOperation):
                self._order_by_place(node, outputs + self.query(node.expression, outer, ctes), len(outputs))
        node.meta["outputs"] = outputs
        return outputs

    def _select(self, select: exp.Select, outer: _Scope | None, ctes: _Ctes) -> list[Output]:
        if not select.expressions:
            raise QueryError("The query selects nothing. Name a column after SELECT.")
        _flatten_joins(select)
        scope = _Scope([], outer)
        for entry in entries(select):
            scope.sources.append(self._source(entry, outer, ctes))
            if isinstance(entry.parent, exp.Join):
                _spell_out_using(entry.parent, scope.sources)
        select.set("expressions", [part for given in select.expressions for part in _starred(given, scope)])
        for projection in list(select.expressions):
            self._names(projection, scope, ctes)
        outputs = _outputs(select)
        scope.aliases = {
            e.alias.lower(): e.this for e in reversed(select.expressions) if isinstance(e, exp.Alias)
        }
        group, order = select.args.get("group"), select.args.get("order")
        keys = [
            *(group.expressions if group else ()),
            *(o.this for o in (order.expressions if order else ())),
        ]
        for key in keys:
            _spell_out_key(key, select, scope)
        for join in select.args.get("joins") or ():
            if join.args.get("on"):
                self._names(join.args["on"], scope, ctes)
        for key, parts in list(select.args.items()):
            if key not in ("expressions", "from_", "joins", "with_"):
                for part in parts if isinstance(parts, list) else [parts]:
                    if isinstance(part, exp.Expr):
                        self._names(part, scope, ctes)
        return outputs

    def _source(self, entry: exp.Expr, outer: _Scope | None, ctes: _Ctes) -> RowSource:
        if isinstance(entry, exp.Table):
            source = self._table(entry, ctes)
        elif isinstance(entry, exp.Values | exp.Subquery):
            self._unnamed += 1
            source = RowSource(entry.alias or f"subquery_{self._unnamed}", [])
            if isinstance(entry, exp.Values):
                self._names(entry, _Scope([], outer), ctes)
                width = len(entry.expressions[0].expressions)
                source.outputs = [Output(f"column{at + 1}") for at in range(width)]
            else:
                source.query, source.outputs = entry.this, self.query(entry.this, outer, ctes)
            entry.set("alias", exp.TableAlias(this=identifier(source.alias)))
        else:
            raise QueryError(
                f"{shorten(sql_of(entry), 40)!r} cannot follow FROM. Name a table or a subquery."
            )
        entry.meta["source"] = source
        return source

    def _table(self, entry: exp.Table, ctes: _Ctes) -> RowSource:
        name = entry.name if isinstance(entry.this, exp.Identifier) else sql_of(entry.this)
        if not entry.db and name.lower() in ctes:
            query, names = ctes[name.lower()]
            if "outputs" in query.meta:
                outputs = outputs_of(query)
                renamed = [
                    Output(n, o.column, o.expression, True) for n, o in zip(names, outputs, strict=False)
                ]
                return RowSource(entry.alias or name, renamed or outputs, query=query)
        table = self._schema.table(name) if entry.db.lower() in ("", "main") else None
        if table is None:
            tables = f"It has: {_listed(self._schema.tables)}." if self._schema.tables else "It has none."
            raise UnknownTable(f"The view has no table {_quoted(name)}. {tables}", name)
        entry.set("this", identifier(table.name))
        entry.set("db", exp.to_identifier("main") if table.name.lower() in ctes else None)
        return RowSource(entry.alias or table.name, [Output(c.name, c) for c in table.columns], table)

    def _names(self, root: exp.Expr, scope: _Scope, ctes: _Ctes) -> None:
        if is_query(root):
            self.query(root, scope, ctes)
            return
        unknown = []
        for node in list(own_nodes(root)):
            if is_query(node):
                self.query(node, scope, ctes)
            elif isinstance(node, exp.Column) and (error := self._column(node, scope)):
                unknown.append((node, error))
        for node, error in unknown:
            if not _is_text(node):
                raise error
        for node, _ in unknown:
            node.replace(exp.Literal.string(node.name))

    def _column(self, node: exp.Column, scope: _Scope) -> UnknownColumn | None:
        name, qualifier = node.name, node.table
        if isinstance(node.this, exp.Star):
            if (select := node.parent_select) and _called(qualifier, _unmatchable(select)):
                raise QueryError(f"{qualifier}.* counts rows without a match. Name a column of {qualifier}.")
            node.replace(exp.Star())
            return None
        level: _Scope | None = scope
        while level:
            found = [
                (source, output)
                for source in _called(qualifier, level.sources)
                if (output := source.output(name)) and (qualifier or output not in source.merged)
            ]
            # An exact name outranks another table's header or alias.
            found = [pair for pair in found if pair[1].name.lower() == name.lower()] or found
            if len(found) > 1:
                choices = " or ".join(f"{source.alias}.{output.name}" for source, output in found)
                raise AmbiguousColumn(f"Several tables have a column {_quoted(name)}. Write {choices}.", name)
            if found:
                if (
                    level is not scope
                    and not qualifier
                    and node.arg_key == "expressions"
                    and is_query(node.parent)
                ):
                    self.notes.append(f"The subquery's tables have no {name}, so it is the outer table's.")
                node.replace(reference(*found[0]))
                return None
            if not qualifier and name.lower() in level.aliases:
                node.replace(_enclosed(level.aliases[name.lower()]))
                return None
            level = level.outer
        return _unknown_column(name, qualifier, scope.sources)

    def _order_by_place(self, node: exp.SetOperation, outputs: list[Output], width: int) -> None:
        for ordered in node.args["order"].expressions if node.args.get("order") else ():
            key = ordered.this.this if isinstance(ordered.this, exp.Collate) else ordered.this
            if isinstance(key, exp.Literal):
                continue
            named = RowSource("", outputs).output(key.name) if isinstance(key, exp.Column) else None
            if named is None:
                text = key.name or sql_of(key)
                raise UnknownColumn(f"The combined result has no column {_quoted(text)} to order by.", text)
            key.replace(exp.Literal.number(outputs.index(named) % width + 1))


def _flatten_joins(select: exp.Select) -> None:
    """`FROM (a JOIN b) JOIN c` needs no brackets."""
    for entry in entries(select):
        while isinstance(entry, exp.Subquery) and not is_query(entry.unnest()):
            inner, joins = entry.this, entry.this.args.get("joins") or []
            if joins and isinstance(entry.parent, exp.Join):
                raise QueryError("Joins in brackets can stand only right after FROM. Use a subquery.")
            inner.set("joins", None)
            inner.set("alias", entry.args.get("alias") or inner.args.get("alias"))
            select.set("joins", [*joins, *(entry.args.get("joins") or ()), *(select.args.get("joins") or ())])
            entry = entry.replace(inner)


def _unmatchable(select: exp.Select) -> list[RowSource]:
    """The sources whose columns an outer join may leave empty."""
    found, sources = [], sources_of(select)
    for at, join in enumerate(select.args.get("joins") or (), 1):
        found += sources[at : at + 1] if join.side in ("LEFT", "FULL") else []
        found += sources[:at] if join.side in ("RIGHT", "FULL") else []
    return found


def _called(qualifier: str, sources: Sequence[RowSource]) -> Sequence[RowSource]:
    if not qualifier:
        return sources
    return [source for source in sources if source.alias.lower() == qualifier.lower()] or [
        s for s in sources if s.table and s.alias == s.table.name and Schema((s.table,)).table(qualifier)
    ]


def _spell_out_using(join: exp.Join, sources: list[RowSource]) -> None:
    *earlier, right = sources
    names = [name.name for name in join.args.get("using") or ()]
    if join.method.upper() == "NATURAL":
        starred = [output.name for output in right.outputs if _in_star(output, right)]
        names = [name for name in starred if any(source.output(name) for source in earlier)]
    conditions = []
    for name in names:
        left = next((source for source in earlier if source.output(name)), earlier[-1])
        ours, theirs = left.output(name), right.output(name)
        if ours is None or theirs is None:
            raise _unknown_column(name, "", [right] if ours else earlier)
        if join.side == "FULL":
            raise QueryError("Write a FULL JOIN with ON, and say from which side each column comes.")
        (left if join.side == "RIGHT" else right).merged.add(ours if join.side == "RIGHT" else theirs)
        conditions.append(reference(left, ours).eq(reference(right, theirs)))
    join.set("using", None)
    join.set("method", None)
    if conditions:
        join.set("on", exp.and_(*conditions))


def _in_star(output: Output, source: RowSource) -> bool:
    return not (source.table and output.column and not output.column.starred)


def _starred(projection: exp.Expr, scope: _Scope) -> list[exp.Expr]:
    is_dotted = isinstance(projection, exp.Column) and isinstance(projection.this, exp.Star)
    if not is_dotted and not isinstance(projection, exp.Star):
        return [projection]
    qualifier = projection.text("table")
    if any((projection.this if is_dotted else projection).args.values()):
        raise QueryError("SQLite has no EXCEPT or REPLACE after *. Name the columns.")
    if not (sources := _called(qualifier, scope.sources)):
        raise UnknownTable(f"The query has no table for {qualifier + '.' if qualifier else ''}*.", qualifier)
    return [
        reference(source, output)
        for source in sources
        for output in source.outputs
        if _in_star(output, source) and (qualifier or output not in source.merged)
    ]


def _outputs(select: exp.Select) -> list[Output]:
    """A subquery's outputs get names of their own, by which the outer query reads them."""
    outputs: list[Output] = []
    holder: Any = select.parent
    while isinstance(holder, exp.SetOperation):
        holder = holder.parent
    is_read = isinstance(holder, exp.CTE) or (holder and isinstance(holder.parent, exp.From | exp.Join))
    for at, projection in enumerate(list(select.expressions), 1):
        inner = output_of(projection)
        name = projection.alias or (inner.name if inner else "")
        aliased = bool(projection.alias or (inner and inner.aliased))
        if is_read and (not name or any(name.lower() == other.name.lower() for other in outputs)):
            name = f"{name or 'column'}_{at}"
            alias = projection.replace(exp.Alias(alias=identifier(name)))
            alias.set("this", projection.unalias())
        outputs.append(Output(name, column_of(projection), projection.unalias(), aliased))
    return outputs


def _spell_out_key(key: exp.Expr, select: exp.Select, scope: _Scope) -> None:
    """Puts the expression in the place of `GROUP BY 1` or `ORDER BY total`."""
    is_order = isinstance(key.parent, exp.Ordered)
    key = key.this if isinstance(key, exp.Collate) else key
    if isinstance(key, exp.Literal) and key.is_int:
        if not 0 < int(key.name) <= len(select.expressions):
            raise QueryError(f"The query has no column number {key.name} to group or order by.")
        key.replace(_enclosed(select.expressions[int(key.name) - 1].unalias()))
    elif is_order and isinstance(key, exp.Column) and not key.table and key.name.lower() in scope.aliases:
        key.replace(_enclosed(scope.aliases[key.name.lower()]))


def _enclosed(expression: exp.Expr) -> exp.Expr:
    copy = expression.copy()
    if copy.unnest().is_int:  # which as a key would count columns
        return exp.Paren(this=exp.Add(this=copy, expression=exp.Literal.number(0)))
    return exp.Paren(this=copy) if isinstance(copy, exp.Binary | exp.Not | exp.Predicate) else copy


def _is_text(node: exp.Column) -> bool:
    """Whether an unknown name in double quotes stands beside a known column, as in `city = "Lyon"`."""
    parent: Any = node.parent
    if node.table or not node.this.args.get("quoted"):
        return False
    if isinstance(parent, exp.DPipe | exp.If | exp.Case):
        return node.arg_key != "this" or isinstance(parent, exp.DPipe)
    if isinstance(parent, exp.TimeToStr | exp.GroupConcat | exp.Escape):
        return node.arg_key != "this"
    if not isinstance(parent, exp.Predicate | exp.Func) or isinstance(parent, exp.Connector | exp.Is):
        return False
    beside = [other for other in parent.iter_expressions() if any(map(output_of, other.find_all(exp.Column)))]
    if isinstance(parent, exp.Predicate) and any(
        (c := column_of(o)) and c.kind is Kind.NUMBER for o in beside
    ):
        return typed(node.name, Kind.NUMBER) is not None
    return bool(beside)


def _unknown_column(name: str, qualifier: str, sources: Sequence[RowSource]) -> UnknownColumn:
    near = _called(qualifier, sources)
    if near:
        listed = " ".join(
            f"{source.table or source.alias} has: {_listed(source.outputs)}." for source in near
        )
    else:
        listed = (
            f"The query names no table {_quoted(qualifier)}." if qualifier else "Put text in single quotes."
        )
    full = f"{qualifier}.{name}" if qualifier else name
    return UnknownColumn(f"There is no column {_quoted(full)}. {listed}", name)


def _quoted(name: str) -> str:
    return repr(printable(shorten(name, 80)))


def _listed(parts: Iterable[Table | Output]) -> str:
    names = [part.name for part in parts]
    return ", ".join(names[:_NAMES_LISTED]) + (", …" if len(names) > _NAMES_LISTED else "")
