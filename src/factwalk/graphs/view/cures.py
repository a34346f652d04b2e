"""Rewrites that make SQLite compute what a resolved query plainly says."""

import re
from collections import defaultdict

from sqlglot import exp

from factwalk.graphs.terms import Kind
from factwalk.graphs.view.cells import TRUTHS
from factwalk.graphs.view.errors import QueryError
from factwalk.graphs.view.functions import DATE_PARTS
from factwalk.graphs.view.names import column_of, output_of
from factwalk.graphs.view.schema import Column

COMPARISONS = (exp.EQ, exp.NEQ, exp.LT, exp.LTE, exp.GT, exp.GTE)
ARITHMETIC = (exp.Add, exp.Sub, exp.Mul, exp.Div)
_DATE = re.compile(r"\d{4}(-\d\d(-\d\d([T ]\d\d:\d\d(:\d\d)?)?)?)?")
_MONTHS = re.compile(r"\s*([+-]?\d+)\s*(month|year)s?\s*", re.IGNORECASE)
# Where each of SQLite's date functions has its date.
_DATE_AT = {"date": 0, "datetime": 0, "julianday": 0, "unixepoch": 0, "strftime": 1}


def cured(tree: exp.Expr) -> exp.Expr:
    """A copy to run. Inner nodes come first."""
    root = exp.Paren(this=tree.copy())
    for node in reversed(list(root.this.walk())):
        holder = node.replace(exp.Null())
        holder.replace(_cure(node, holder))
    return root.this.pop()  # type: ignore[no-any-return]


def is_date(node: exp.Expr) -> bool:
    node = node.unalias().unnest()
    if column := column_of(node):
        return column.kind is Kind.DATE
    if (output := output_of(node)) and output.expression:
        return is_date(output.expression)
    if isinstance(node, exp.Select):
        return is_date(node.expressions[0])
    return isinstance(node, exp.Min | exp.Max) and is_date(node.this)


def _mixed_amounts(node: exp.Expr) -> Column | None:
    columns = map(column_of, node.walk(prune=lambda inner: isinstance(inner, exp.Predicate)))
    return next((column for column in columns if column and column.mixes_units), None)


def _cure(node: exp.Expr, place: exp.Expr) -> exp.Expr:
    match node:
        case exp.Sum() | exp.Avg() if mixed := _mixed_amounts(node.this):
            raise QueryError(f"The amounts of {mixed} are in different units, so they cannot be added up.")
        case exp.Join() if node.kind == "CROSS":
            # The parser reads a comma so, and SQLite would take it as an order to join in.
            node.set("kind", None)
        case exp.Sum() if not isinstance(place.parent, exp.Window | exp.Filter):
            return _call("tidy", node)
        case exp.Like() if not (node.expression.is_string and node.expression.name.isascii()):
            for key in ("this", "expression"):
                node.set(key, _call("lower", node.args[key]))
        case exp.Extract():
            return _extracted(node.name.lower(), node.expression)
        case exp.TimeToStr():
            date = node.this.this if isinstance(node.this, exp.TsOrDsToTimestamp) else node.this
            return _date_function("strftime", [node.args["format"], date])
        case exp.Date():
            return _date_function("date", list(node.iter_expressions()) or [exp.Literal.string("now")])
        case exp.Anonymous() if (
            node.name.lower() in _DATE_AT and len(node.expressions) > _DATE_AT[node.name.lower()]
        ):
            return _date_function(node.name.lower(), node.expressions)
        case exp.Anonymous() if node.name.lower() == "now":
            return exp.CurrentTimestamp()
        case exp.Left():
            return _call("substr", node.this, exp.Literal.number(1), node.expression)
        case exp.Right():
            return _call("substr", node.this, exp.Neg(this=exp.paren(node.expression)), node.expression)
        case exp.Sub() if _is_day(node.this) and _is_day(node.expression):
            days = [_date_function("julianday", [side]) for side in (node.this, node.expression)]
            return exp.Paren(this=exp.Sub(this=days[0], expression=days[1]))
        case exp.Between() if not node.args.get("symmetric"):
            low = _compared(exp.GTE(this=node.this.copy(), expression=node.args["low"]))
            high = _compared(exp.LTE(this=node.this, expression=node.args["high"]))
            return exp.Paren(this=exp.And(this=low, expression=high))
        case exp.In() if node.expressions:
            return _among(node)
        case _ if isinstance(node, COMPARISONS):
            return _compared(node)
    return node


def _call(name: str, *arguments: exp.Expr) -> exp.Expr:
    return exp.Anonymous(this=name, expressions=list(arguments))


def _is_call(node: exp.Expr, *names: str) -> bool:
    return isinstance(node, exp.Anonymous) and node.name.lower() in names


def _is_day(node: exp.Expr) -> bool:
    return is_date(node) or _is_call(node, "date", "datetime") or isinstance(node, exp.CurrentDate)


def _extracted(part: str, date: exp.Expr) -> exp.Expr:
    if part in (*DATE_PARTS, "quarter"):
        return _call(part, date)
    codes = {"dow": "%w", "doy": "%j", "week": "%W", "epoch": "%s"}
    if part not in codes:
        return exp.Extract(this=exp.var(part), expression=date)
    return exp.cast(_date_function("strftime", [exp.Literal.string(codes[part]), date]), "INTEGER")


def _date_function(name: str, arguments: list[exp.Expr]) -> exp.Expr:
    at = _DATE_AT[name]
    before, date, modifiers = arguments[:at], arguments[at], arguments[at + 1 :]
    if column_of(date) or is_date(date):
        short = exp.LT(this=_call("length", date.copy()), expression=exp.Literal.number(8))
        date = _call("iif", short, _call("whole_date", date.copy()), date)
    kept: list[exp.Expr] = []
    for modifier in modifiers:
        if modifier.is_string and (step := _MONTHS.fullmatch(modifier.name)):
            months = int(step[1]) * (12 if step[2].lower() == "year" else 1)
            date, kept = _call("add_months", _call("datetime", date, *kept), exp.Literal.number(months)), []
        else:
            kept.append(modifier)
    return _call(name, *before, date, *kept)


def _compared(node: exp.Binary) -> exp.Expr:
    for key, other in (("this", "expression"), ("expression", "this")):
        _align(node, key, [node.args[other]])
    if any(isinstance(side.unnest(), (*ARITHMETIC, exp.Avg)) for side in (node.this, node.expression)):
        for key in ("this", "expression"):
            node.set(key, _call("tidy", node.args[key]))
    return node


def _among(node: exp.In) -> exp.Expr:
    """A list of dates may mix days, months and years, and each of those is compared in its own way."""
    alike = defaultdict[int, list[exp.Expr]](list)
    for value in node.expressions:
        alike[_precision(value) if is_date(node.this) else 0].append(value)
    tests = [exp.In(this=node.this.copy(), expressions=values) for values in alike.values()]
    for test in tests:
        _align(test, "this", test.expressions)
    return exp.paren(exp.or_(*tests, copy=False), copy=False)


def _align(node: exp.Expr, key: str, others: list[exp.Expr]) -> None:
    """Makes one side of a comparison and the values on its other side of one kind."""
    side = node.args[key]
    column = column_of(side)
    literals = all(isinstance(other, exp.Literal) for other in others)
    if _is_call(side.unnest(), "strftime") and all(map(_is_number, others)):
        node.set(key, exp.cast(side, "REAL"))
    elif literals and _is_date_part(side) and all(other.name.isdigit() for other in others):
        for other in others:
            other.replace(exp.Literal.number(int(other.name)))
    elif literals and column and column.kind is Kind.BOOLEAN:
        for other in others:
            if other.name.lower() in TRUTHS:
                other.replace(exp.Literal.number(TRUTHS[other.name.lower()]))
    elif is_date(side) and len(lengths := set(map(_precision, others))) == 1 and 0 not in lengths:
        # A day, a month or a year stands for all of its times.
        node.set(key, _call("substr", side, exp.Literal.number(1), exp.Literal.number(lengths.pop())))
        for other in others if literals else ():
            other.replace(exp.Literal.string(other.name.replace("T", " ")))


def _is_date_part(node: exp.Expr) -> bool:
    parts = (exp.Year, exp.Month, exp.Day, exp.Quarter, exp.Hour, exp.Minute, exp.Second)
    return isinstance(node, parts) or _is_call(node, *DATE_PARTS, "quarter")


def _is_number(node: exp.Expr) -> bool:
    column = column_of(node)
    if column:
        return column.kind is Kind.NUMBER
    return node.is_number or isinstance(node.unnest(), ARITHMETIC) or _is_date_part(node)


def _precision(node: exp.Expr) -> int:
    """How many characters of a date this value settles, or 0 if it is none."""
    if isinstance(node, exp.Literal):
        return len(node.name) if _DATE.fullmatch(node.name) else 0
    return 10 if _is_call(node, "date") or isinstance(node, exp.CurrentDate) else 0
