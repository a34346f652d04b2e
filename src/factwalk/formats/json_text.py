"""Parses JSON and JSON Lines. Numbers keep their spelling."""

import json
import re
from typing import Any

from factwalk.formats.cells import Number
from factwalk.formats.textfile import TextFile

MAX_JSON = 500_000_000  # characters, since the whole of it is held in memory
MAX_DEPTH = 200
_ALWAYS_PARSED, _VALUES_PER_BYTE = 1_000_000, 10
_SPACE = re.compile(r"\s*")
# Text that was cut in the middle of an emoji ends in half of one, which cannot be stored.
_HALF_CHARACTER = re.compile(r"\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f]\w\w)", re.I)
_DECODER = json.JSONDecoder(parse_float=Number, parse_int=Number, parse_constant=lambda _: None, strict=False)


def read_json(file: TextFile) -> list[tuple[int, Any]]:
    """Each value in the file, with the line on which it starts."""
    with file.open(0.0, 0.2) as stream:
        text = stream.read(MAX_JSON + 1) if file.size <= 2 * MAX_JSON else None
    if text is None or len(text) > MAX_JSON:
        raise file.error(
            f"the JSON is longer than the limit of {MAX_JSON:,} characters. Split it, or use CSV."
        )
    require_modest_json(file, text)
    if "\\ud" in text or "\\uD" in text:
        text = _HALF_CHARACTER.sub(lambda found: "\ufffd" if found[1] else found[0], text)
    values, position, line = [], 0, 1
    while (start := _SPACE.match(text, position).end()) < len(text):  # type: ignore[union-attr]
        line += text.count("\n", position, start)
        try:
            value, position = _DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            problem = f"this is not JSON ({error.msg}). Correct it, or copy the file again if it is cut off."
            raise file.error(problem, error.lineno) from error
        except RecursionError as error:
            raise _too_deep(file, line) from error
        if text.count("{", start, position) + text.count("[", start, position) > MAX_DEPTH:
            _require_shallow(file, value, line)
        values.append((line, value))
        line += text.count("\n", start, position)
    return values


def require_modest_json(file: TextFile, text: str) -> None:
    """A value takes far more memory than text, and gzip packs millions of empty ones into nothing."""
    if text.count(",") + text.count("[") + text.count("{") > max(
        _ALWAYS_PARSED, _VALUES_PER_BYTE * file.size
    ):
        raise file.error(
            "it unpacks to far more values than its size suggests. If that is right, unpack it first."
        )


def _require_shallow(file: TextFile, value: Any, line: int) -> None:
    level = [value]
    for _ in range(MAX_DEPTH):
        inside = (item for outer in level for item in (outer.values() if isinstance(outer, dict) else outer))
        if not (level := [item for item in inside if isinstance(item, dict | list)]):
            return
    raise _too_deep(file, line)


def _too_deep(file: TextFile, line: int) -> Exception:
    return file.error(f"the JSON is nested beyond the limit of {MAX_DEPTH} levels. Flatten it.", line)


def flattened(record: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """{"address": {"city": …}} becomes {"address city": …}."""
    flat = {}
    for key, value in record.items():
        if isinstance(value, dict):
            flat.update(flattened(value, f"{prefix}{key.strip()} "))
        else:
            flat[prefix + key.strip()] = value
    return flat
