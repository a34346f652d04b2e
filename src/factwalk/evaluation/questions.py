"""Reads question sets: JSON Lines, CSV, and the JSON of QALD-10 and CWQ as Think-on-Graph publishes them."""

import csv
import io
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from factwalk.errors import InputError
from factwalk.formats.textfile import open_text

WIKIDATA_ITEM = re.compile(r"Q\d+")
_LISTS = ("answers", "aliases", "seeds")
_EXAMPLE = '{"id": "q1", "question": "Who wrote Emma?", "answers": ["Jane Austen"]}'

# Where a record is in its file, and the record.
_Records = Iterator[tuple[str, Any]]


@dataclass(frozen=True)
class Case:
    """A question and what is known of its answer.

    With `answers` None it is not scored. With none expected it is a near miss, which must not be grounded.
    """

    id: str
    question: str
    answers: tuple[str, ...] | None = None
    aliases: tuple[str, ...] = ()
    seeds: tuple[str, ...] = ()
    kind: str = ""


def read_cases(path: Path) -> list[Case]:
    """Every question of a file. Any fault in it is an `InputError`, so none is found hours into a run."""
    with open_text(path) as file:
        text = file.read()
    start = text.lstrip()[:1]
    if start == "[":
        records = _array_records(path, text)
    elif start == "{" or {".jsonl", ".json", ".ndjson"} & set(path.suffixes):
        records = _line_records(path, text)
    else:
        records = _table_records(path, text)
    cases: dict[str, Case] = {}
    for place, record in records:
        try:
            case = _case(record, str(len(cases) + 1))
            if case.id in cases:
                raise ValueError(f"the id {case.id!r} is used twice. Give each question its own.")
        except ValueError as error:
            raise InputError(f"{path}, {place}: {error}") from None
        cases[case.id] = case
    if not cases:
        raise InputError(f"{path} has no questions. Write one a line, such as {_EXAMPLE}")
    return list(cases.values())


def _parse(path: Path, text: str, lines_before: int = 0) -> Any:
    try:
        # Numbers keep their spelling.
        return json.loads(text, parse_float=str, parse_int=str)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{path}, line {lines_before + error.lineno}: this is not JSON ({error.msg}). "
            f"Write one question a line, such as {_EXAMPLE}"
        ) from None


def _array_records(path: Path, text: str) -> _Records:
    return ((f"question {number}", record) for number, record in enumerate(_parse(path, text), 1))


def _line_records(path: Path, text: str) -> _Records:
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            yield f"line {number}", _parse(path, line, number - 1)


def _table_records(path: Path, text: str) -> _Records:
    delimiter = max(",;\t", key=text.lstrip().partition("\n")[0].count)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    rows = (row for row in reader if any(cell.strip() for cell in row))
    try:
        header = [cell.strip().lower() for cell in next(rows, [])]
        if "question" not in header:
            raise InputError(
                f"{path} has no column named question. Begin with a row like id,question,answers"
            )
        for row in rows:
            if any(cell.strip() for cell in row[len(header) :]):
                raise csv.Error("more cells than columns")
            cells = {key: cell.strip() for key, cell in zip(header, row, strict=False) if cell.strip()}
            yield (
                f"line {reader.line_num}",
                {k: _cell_list(v) if k in _LISTS else v for k, v in cells.items()},
            )
    except csv.Error as error:
        raise InputError(
            f"{path}, line {reader.line_num}: {error}. Put cells that hold a {delimiter!r} in double quotes."
        ) from None


def _cell_list(cell: str) -> Any:
    if cell.startswith("["):
        try:
            return json.loads(cell, parse_float=str, parse_int=str)
        except ValueError:
            pass  # A title may begin with a bracket.
    return [part.strip() for part in cell.split("|" if "|" in cell else ";") if part.strip()]


def _case(record: Any, default_id: str) -> Case:
    if not isinstance(record, dict):
        raise ValueError(f"this is not a JSON object. Write it like {_EXAMPLE}")
    question, identifier = record.get("question"), record.get("id", record.get("ID", default_id))
    if not isinstance(question, str) or not question.strip():
        raise ValueError('"question" is missing or empty. Give it as text.')
    if not isinstance(identifier, str) or not identifier.strip():
        raise ValueError('"id" is neither text nor a number. Give one, or leave it out.')
    gold = record.get("answers", record.get("answer"))
    if isinstance(gold, dict):
        # QALD maps each item to its label, and any other value to itself. An empty map is a missing answer.
        gold = [
            name if WIKIDATA_ITEM.fullmatch(key) else {"true": True, "false": False}.get(key.lower(), key)
            for key, name in gold.items()
        ] or None
    answers = None if gold is None else _texts(gold, "answers")
    aliases = _texts(record.get("aliases"), "aliases")
    if aliases and len(answers or ()) != 1:
        raise ValueError('"aliases" are other spellings of the one answer. Give one answer, or no aliases.')
    seeds = record.get("seeds", record.get("qid_topic_entity"))
    kind = record.get("kind", record.get("compositionality_type"))
    return Case(
        identifier,
        question,
        answers,
        aliases,
        _texts(list(seeds) if isinstance(seeds, dict) else seeds, "seeds"),
        kind if isinstance(kind, str) else "",
    )


def _texts(value: Any, key: str) -> tuple[str, ...]:
    items = [] if value is None else value if isinstance(value, list) else [value]
    items = [("yes" if item else "no") if isinstance(item, bool) else item for item in items]
    if not all(isinstance(item, str) and item.strip() for item in items):
        raise ValueError(f'"{key}" has an item that is empty or not text. Give a list such as ["a", "b"].')
    return tuple(items)
