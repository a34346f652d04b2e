"""`day - INTERVAL '1' MONTH` in SQLite's own words."""

import re

from sqlglot import exp

from factwalk.graphs.view.errors import QueryError
from factwalk.graphs.view.functions import DATE_PARTS

_UNITS = {unit: (1, unit) for unit in DATE_PARTS} | {"week": (7, "day"), "quarter": (3, "month")}


def spell_out_intervals(tree: exp.Expr) -> None:
    """The parser would write them with a modifier that older versions of SQLite answer with NULL."""
    for interval in reversed(list(tree.find_all(exp.Interval))):
        shift, count = interval.parent, interval.text("this")
        unit = _UNITS.get(interval.text("unit").lower().removesuffix("s"))
        if not (
            isinstance(shift, exp.Add | exp.Sub | exp.DateAdd | exp.DateSub)
            and interval is shift.expression
            and unit
            and re.fullmatch(r"-?\d{1,9}", count)
        ):
            raise QueryError(
                "Write an interval after its date and with a whole number: day + INTERVAL '3' MONTH."
            )
        times = -unit[0] if isinstance(shift, exp.Sub | exp.DateSub) else unit[0]
        step = exp.Literal.string(f"{times * int(count):+} {unit[1]}")
        name = "date" if unit[1] in DATE_PARTS[:3] else "datetime"
        shift.replace(exp.Anonymous(this=name, expressions=[shift.this, step]))
