"""A query in plain words, made from its tree, so that someone who knows no SQL can check it."""

from collections import Counter
from collections.abc import Sequence
from functools import cache

from sqlglot import exp

from factwalk.graphs.terms import Kind
from factwalk.graphs.view.cures import is_date
from factwalk.graphs.view.names import (
    CheckedStatement,
    RowSource,
    column_of,
    conditions_of,
    output_of,
    source_of,
    sources_of,
    sql_of,
)
from factwalk.graphs.view.schema import Column
from factwalk.text import shorten, spoken

_ITEMS_NAMED = 8
_ORDINALS = ("first", "second", "third", "fourth", "fifth")
_OPERATORS: dict[type, str] = {
    exp.Add: "plus",
    exp.Sub: "minus",
    exp.Mul: "times",
    exp.Div: "divided by",
    exp.Mod: "modulo",
    exp.DPipe: "followed by",
    exp.And: "and",
    exp.Or: "or",
}
# For numbers, and for dates.
_COMPARED: dict[type, tuple[str, str]] = {
    exp.EQ: ("is", "is"),
    exp.NEQ: ("is not", "is not"),
    exp.NullSafeEQ: ("is", "is"),
    exp.NullSafeNEQ: ("is not", "is not"),
    exp.GT: ("is more than", "is after"),
    exp.GTE: ("is at least", "is on or after"),
    exp.LT: ("is less than", "is before"),
    exp.LTE: ("is at most", "is on or before"),
}
_FOLDS: dict[type, str] = {
    exp.Sum: "total",
    exp.Avg: "average",
    exp.Median: "median",
    exp.Stddev: "standard deviation of",
    exp.Variance: "variance of",
    exp.GroupConcat: "list of",
}
_DATE_FORMATS = {"%Y": "year", "%m": "month", "%d": "day", "%Y-%m": "year and month", "%w": "weekday"}
_DATE_FORMATS |= {"%H": "hour", "%W": "week", "%Y-%m-%d": "date"}
# They change how a value is held or compared, which a reader need not check.
_SILENT = (
    exp.Alias,
    exp.Cast,
    exp.TsOrDsToTimestamp,
    exp.AtTimeZone,
    exp.Collate,
    exp.Escape,
    exp.Lower,
    exp.Upper,
    exp.Trim,
)


def reading(statement: CheckedStatement) -> str:
    """One sentence that says what the query looks up or computes."""
    text = _Words().query(statement.tree)
    return f"{text[0].upper()}{text[1:]}."


def headings(statement: CheckedStatement) -> list[str]:
    """A heading for each result column: its alias, its header, or what it computes."""
    words, found = _Words(), []
    for output in statement.outputs:
        if output.aliased or output.expression is None:
            found.append(output.name)
        elif output.column and output.column.table.relation and output.column.relation:
            found.append(output.column.wording)
        else:
            found.append(
                output.column.header if output.column else shorten(words.value(output.expression), 80)
            )
    tables = [output.column.table.header if output.column else "" for output in statement.outputs]
    return [
        f"{table} {heading}".strip()
        if found.count(heading) > 1 and tables.count(table) < len(tables)
        else heading
        for table, heading in zip(tables, found, strict=True)
    ]


def _listed(items: Sequence[str], word: str = "and") -> str:
    if len(items) > _ITEMS_NAMED + 1:
        items = [*items[:_ITEMS_NAMED], f"{len(items) - _ITEMS_NAMED} more"]
    return f" {word} ".join(filter(None, (", ".join(items[:-1]), items[-1])))


class _Words:
    def __init__(self) -> None:
        # The queries being put in words, since one may read itself.
        self._open: list[exp.Expr] = []
        self._wordings = cache(lambda source: Counter(_wording(o.column) for o in source.outputs if o.column))

    def query(self, node: exp.Expr) -> str:
        node = node.unnest()
        if any(node is other for other in self._open):
            return "the rows found so far"
        self._open.append(node)
        if isinstance(node, exp.SetOperation):
            both = {exp.Intersect: "that also occurs as", exp.Except: "leaving out"}.get(
                type(node), "together with"
            )
            parts = [self.query(node.this), f"{both} {self.query(node.expression)}"]
        else:
            parts = self._select(node)
        text = ", ".join([*parts, *self._ranking(node)])
        self._open.pop()
        return text

    def _select(self, select: exp.Expr) -> list[str]:
        keys = select.args["group"].expressions if select.args.get("group") else []
        shown = [e for e in select.expressions if e.unalias() not in keys] or select.expressions
        what = _listed([self.value(projection) for projection in shown])
        sources, conditions = self._sources(select)
        lead = "whether" if isinstance(shown[0].unalias(), exp.Exists) else "the"
        parts = [f"{lead} {'different values of ' if select.args.get('distinct') else ''}{what}{sources}"]
        conditions += [test for test in conditions_of(select) if not _is_link(test)]
        if conditions:
            parts[0] += (
                f" where {' and '.join(self._operand(test, len(conditions) > 1) for test in conditions)}"
            )
        if keys:
            parts.append(f"for each {_listed([self.value(key) for key in keys])}")
        if having := select.args.get("having"):
            parts.append(f"keeping those where {self.value(having.this)}")
        return parts

    def _sources(self, select: exp.Expr) -> tuple[str, list[exp.Expr]]:
        """The tables, and the join conditions that say more than that a link is followed."""
        sources = sources_of(select)
        joins = select.args.get("joins") or []
        where = conditions_of(select)
        text, conditions = f" in {self._source(sources[0], select)}" if sources else "", []
        for join, source in zip(joins, sources[1:], strict=True):
            tests = conditions_of(join)
            own = [test for test in tests if not _is_link(test) and test != exp.true()]
            name = self._source(source, select)
            tied = [t for t in [*tests, *where] if len({source_of(c) for c in t.find_all(exp.Column)}) > 1]
            text += f" with {name}" if tied else f" paired with every row of {name}"
            if join.side:
                narrowed = f" where {' and '.join(map(self.value, own))}" if own else ""
                text += (
                    f" (if any{narrowed})" if join.side == "LEFT" else f" (also without a match{narrowed})"
                )
            else:
                conditions += own
        return text, conditions

    def _source(self, source: RowSource, select: exp.Expr | None) -> str:
        if source.table is None:
            return f"({self.query(source.query)})" if source.query else "the values given"
        same = [other for other in (sources_of(select) if select else ()) if other.table is source.table]
        if len(same) > 1 and source in same[: len(_ORDINALS)]:
            return f"the {_ORDINALS[same.index(source)]} {source.table.wording}"
        return source.table.wording

    def _ranking(self, query: exp.Expr) -> list[str]:
        parts = [self._order(query.args["order"], query)] if query.args.get("order") else []
        if offset := query.args.get("offset"):
            parts.append(f"skipping {self.value(offset.expression)}")
        if limit := query.args.get("limit"):
            count = self.value(limit.args.get("expression") or limit.args["count"])
            parts.append("only the first" if count == "1" else f"only the first {count}")
        return parts

    def _order(self, order: exp.Order, query: exp.Expr | None = None) -> str:
        keys = []
        for ordered in order.expressions:
            key, falling = ordered.this, ordered.args.get("desc")
            if isinstance(query, exp.SetOperation) and key.is_int and 0 < int(key.name) <= len(query.selects):
                key = query.selects[int(key.name) - 1]
            if (column := column_of(key)) and column.kind is Kind.TEXT:
                keys.append(f"by {self.value(key)} from {'Z to A' if falling else 'A to Z'}")
            else:
                keys.append(f"{_extreme(key, bool(falling))} {self.value(key)} first")
        return ", then ".join(keys)

    def value(self, node: exp.Expr) -> str:
        match node:
            case exp.Column():
                return self._column(node)
            case exp.Literal():
                return f"“{shorten(node.name, 80)}”" if node.is_string else node.name
            case exp.Null():
                return "empty"
            case exp.Boolean():
                return "true" if node.this else "false"
            case exp.Neg():
                return f"-{self._operand(node.this)}"
            case exp.Paren():
                return self.value(node.this)
            case exp.Query():
                return f"({self.query(node)})"
            case exp.Tuple():
                return _listed([self.value(part) for part in node.expressions])
            case exp.Not():
                return self._test(node.this.unnest(), negated=True) or f"not ({self.value(node.this)})"
            case _ if isinstance(node, _SILENT):
                return self.value(node.this)
            case exp.Mul() if node.expression.is_number and node.expression.to_py() == 1:
                return self.value(node.this)
            case _ if word := _OPERATORS.get(type(node)):
                left = self._operand(node.this, type(node.this) is not type(node))
                right = self._operand(
                    node.expression,
                    not (isinstance(node, exp.Connector) and type(node.expression) is type(node)),
                )
                return f"{left} {word} {right}"
        return self._test(node) or self._function(node)

    def _operand(self, node: exp.Expr, enclose: bool = True) -> str:
        inner = node.unnest()
        while isinstance(inner, _SILENT):
            inner = inner.this.unnest()
        return f"({self.value(node)})" if enclose and type(inner) in _OPERATORS else self.value(node)

    def _column(self, node: exp.Column) -> str:
        source, output, select = source_of(node), output_of(node), node.parent_select
        if source is None or output is None:
            return node.name
        if source.table is None or output.column is None:
            # An alias is what the writer claims, so it stands only where nothing else can.
            if output.expression is None or isinstance(source.query, exp.SetOperation):
                return spoken(output.name)
            return self._operand(output.expression)
        sources = sources_of(select) if select else [source]
        wording = _wording(output.column)
        if source not in sources:
            return f"that {source.table.wording} row's {wording}"
        shared = sum(self._wordings(other)[wording] for other in sources) > 1
        return f"{wording} of {self._source(source, select)}" if shared else wording

    def _test(self, node: exp.Expr, negated: bool = False) -> str:
        """A condition, or "" if the node is none."""
        node = node.this if isinstance(node, exp.Escape) else node
        negated ^= bool(node.args.get("negate"))
        verb = "is not" if negated else "is"
        match node:
            case exp.Exists():
                rows = (
                    self._select(node.this)[0].partition(" in ")[2]
                    if isinstance(node.this, exp.Select)
                    else ""
                )
                return f"there is {'no' if negated else 'a'} row in ({rows or self.query(node.this)})"
            case exp.In():
                if query := node.args.get("query"):
                    return f"{self.value(node.this)} {verb} among {self.value(query)}"
                values = [self.value(value) for value in node.expressions] or ["nothing"]
                return f"{self.value(node.this)} {verb} {_listed(values, 'or')}"
            case exp.Between():
                low, high = (self.value(node.args[end]) for end in ("low", "high"))
                return f"{self.value(node.this)} {verb} from {low} to {high}"
            case exp.Glob():
                return f"{self.value(node.this)} {verb} of the pattern {self.value(node.expression)}"
            case exp.Is():
                return f"{self.value(node.this)} {verb} {self.value(node.expression)}"
            case exp.Like() | exp.ILike():
                return f"{self.value(node.this)} {self._pattern(node.expression, negated)}"
        if negated or not (verbs := _COMPARED.get(type(node))):
            return ""
        dated = is_date(node.this) or is_date(node.expression)
        return f"{self.value(node.this)} {verbs[dated]} {self.value(node.expression)}"

    def _pattern(self, pattern: exp.Expr, negated: bool) -> str:
        core = pattern.name.strip("%")
        verb, text = "match the pattern", self.value(pattern)
        if pattern.is_string and core and "%" not in core:
            verbs = {(True, True): "contain", (True, False): "end with", (False, True): "start with"}
            verb = verbs.get((pattern.name.startswith("%"), pattern.name.endswith("%")), "read")
            text = self.value(exp.Literal.string(core))
        first, space, rest = verb.partition(" ")
        return (
            f"does not {verb} {text}"
            if negated
            else f"{first}{'es' if first == 'match' else 's'}{space}{rest} {text}"
        )

    def _function(self, node: exp.Expr) -> str:
        match node:
            case exp.Count():
                if isinstance(node.this, exp.Distinct):
                    return f"number of different {self.value(node.this.expressions[0])} values"
                counted = node.this is not None and not isinstance(node.this, exp.Star | exp.Literal)
                return f"number of {self._operand(node.this)} values" if counted else "number of rows"
            case exp.Distinct():
                return f"different {self.value(node.expressions[0])} values"
            case exp.Min() | exp.Max() if not node.expressions:
                return f"{_extreme(node.this, isinstance(node, exp.Max))} {self._operand(node.this)}"
            case _ if word := _FOLDS.get(type(node)):
                folded = self._operand(node.this)
                return f"{'sum of' if word == 'total' and word in folded else word} {folded}"
            case exp.Round():
                return f"{self.value(node.this)} (rounded)"
            case exp.Coalesce():
                others = _listed([self.value(other) for other in node.expressions], "or")
                return f"{self.value(node.this)} (or else {others})"
            case exp.Nullif():
                return f"{self.value(node.this)} (unless it is {self.value(node.expression)})"
            case exp.TimeToStr() if node.text("format") in _DATE_FORMATS:
                return f"{_DATE_FORMATS[node.text('format')]} of {self.value(node.this)}"
            case exp.Extract():
                return f"{node.name.lower()} of {self.value(node.expression)}"
            case exp.CurrentDate() | exp.CurrentTimestamp():
                return "today"
            case exp.Case() | exp.If():
                return self._choice(node)
            case exp.Filter():
                return f"{self.value(node.this)} (where {self.value(node.expression.this)})"
            case exp.Window():
                return self._window(node)
            case exp.Func():
                return self._call(node)
        return shorten(sql_of(node), 80)

    def _call(self, node: exp.Func) -> str:
        name = node.name.lower() if isinstance(node, exp.Anonymous) else node.sql_name().lower()
        given = list(node.iter_expressions())
        if name in ("date", "datetime", "julianday") and given:
            day = "today" if given[0].is_string and given[0].name == "now" else self.value(given[0])
            return day + (
                f" ({', '.join(step.name or self.value(step) for step in given[1:])})" if given[1:] else ""
            )
        return spoken(name) + (f" of {_listed([self._operand(part) for part in given])}" if given else "")

    def _choice(self, node: exp.Expr) -> str:
        is_case = isinstance(node, exp.Case)
        subject = f"{self.value(node.this)} is " if is_case and node.this else ""
        branches = [
            f"{self.value(branch.args['true'])} if {subject}{self.value(branch.this)}"
            for branch in (node.args["ifs"] if is_case else [node])
        ]
        otherwise = node.args.get("default" if is_case else "false")
        return f"({', '.join(branches)}{f', else {self.value(otherwise)}' if otherwise else ''})"

    def _window(self, node: exp.Window) -> str:
        within = [self.value(key) for key in node.args.get("partition_by") or ()]
        parts = [f"within each {_listed(within)}"] if within else []
        parts += [self._order(node.args["order"])] if node.args.get("order") else []
        running = (
            "running "
            if node.args.get("order") and isinstance(node.this, exp.Sum | exp.Avg | exp.Count)
            else ""
        )
        return f"{running}{self.value(node.this)} ({', '.join(parts) or 'over all rows'})"


def _wording(column: Column) -> str:
    return spoken(column.role) if column.role not in ("", column.table.name) else column.wording


def _extreme(node: exp.Expr, high: bool) -> str:
    return (("lowest", "highest"), ("earliest", "latest"))[is_date(node)][high]


def _is_link(test: exp.Expr) -> bool:
    """Whether a condition follows the only link between two different tables, which "with" says."""
    if not isinstance(test, exp.EQ) or not (select := test.parent_select):
        return False
    left, right = column_of(test.this), column_of(test.expression)
    inside = sources_of(select)
    if not (left and right) or any(source_of(side) not in inside for side in (test.this, test.expression)):
        return False
    tables = {left.table, right.table}
    links = [c for table in tables for c in table.columns if c.link and {table, c.link.table} == tables]
    once = sum(source.table in tables for source in inside) == len(tables) == 2
    return once and len(links) == 1 and {links[0], links[0].link} == {left, right}
