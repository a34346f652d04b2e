"""A cell is text. This makes one of a value in a workbook, JSON or Parquet, and keeps what its type said."""

import json
import math
from collections.abc import Iterable, Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal

from factwalk.text import composed


class Number(str):
    """A cell that its file stores as a number, so that no decimal mark is in doubt."""

    __slots__ = ()


class Several(str):
    """A cell that holds a list, as JSON can."""

    items: tuple[str, ...]

    def __new__(cls, items: Iterable[str]) -> "Several":
        values = tuple(items)
        cell = super().__new__(cls, "; ".join(values))
        cell.items = values
        return cell


def items_of(cell: str) -> Sequence[str]:
    return cell.items if isinstance(cell, Several) else [cell] if cell else []


def tidy(text: str) -> str:
    """A cell's text as it would have been typed. A no-break space comes with pasting, and looks like any."""
    return text if text.isascii() else composed(text).replace("\xa0", " ")


def cell_text(value: object) -> str:
    if type(value) is str and value.isascii() and "\r" not in value:  # a short cut for most cells
        return value.strip()
    match value:
        case None:
            return ""
        case Number():
            return value
        case str():
            return tidy(value).replace("\r\n", "\n").strip()
        case bool():
            return str(value).lower()
        case float():
            # Spreadsheets show 15 digits, beyond which 0.1 + 0.2 has only noise.
            return (
                "" if math.isnan(value) else Number(f"{value:.0f}" if abs(value) >= 1e15 else f"{value:.15g}")
            )
        case Decimal():
            return Number(f"{value:f}")
        case datetime():
            whole_day = value.time() == time() and not value.utcoffset()
            return value.date().isoformat() if whole_day else value.isoformat(" ")
        case time():
            return value.isoformat("seconds" if value.second else "minutes")
        case date():
            return value.isoformat()
        case timedelta():
            return Number(f"{value.total_seconds() / 3600:.15g} h")
        case list() | tuple():
            return Several(text for item in value if (text := cell_text(item)))
        case dict():
            return composed(json.dumps(value, ensure_ascii=False, default=str)) if value else ""
    return str(value)
