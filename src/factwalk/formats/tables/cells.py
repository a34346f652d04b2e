"""The values of workbooks, JSON and Parquet, as the text that a table's cell would hold."""

import json
import math
from datetime import date, datetime, time, timedelta
from decimal import Decimal

from factwalk.formats.tables.grid import Several
from factwalk.formats.textfile import composed, tidy
from factwalk.formats.values import Number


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
