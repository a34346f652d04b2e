"""Reads question sets: JSON Lines, tables, and the JSON of QALD-10 and CWQ as Think-on-Graph has them."""

import json
import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from factwalk.addresses.graph_backends import GRAPH_OPENERS
from factwalk.addresses.graph_paths import graph_path
from factwalk.errors import InputError
from factwalk.files.paths import extension
from factwalk.formats.imports.input_files import Listed, check_file
from factwalk.formats.json_text import read_json
from factwalk.formats.options import ReadOptions
from factwalk.formats.tables.header_row import TITLE_ROWS
from factwalk.formats.tables.rows import DELIMITERS, DelimitedTable, Row, first_rows, trimmed
from factwalk.formats.tables.workbook import is_workbook, read_sheets
from factwalk.formats.textfile import TextFile
from factwalk.text import composed

WIKIDATA_ITEM = re.compile(r"Q\d+")
_LISTS = ("answers", "aliases", "seeds", "support", "rows", "turns")
_JSON_START = re.compile(r'\s*(?:\{|\[\s*(?:[{\]"\d]|$))')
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
    support: tuple[str, ...] = ()  # the titles of the passages that hold the answer
    # The expected table. `answers` then has each row as one text, for reports.
    rows: tuple[tuple[str | None, ...], ...] = ()
    graph: str = ""  # in place of the run's
    # For a turn of a conversation: that conversation's id, and the turn's number from 1.
    conversation: str = ""
    turn: int = 0


# A question, or the turns of a conversation.
Entry = tuple[Case, ...]


def read_cases(path: Path) -> list[Case]:
    """Every question of a file, and every turn of its conversations."""
    return [case for entry in read_entries(path) for case in entry]


def read_entries(path: Path) -> list[Entry]:
    """Any fault in the file is an `InputError`, so none is found hours into a run."""
    file = check_file(Listed(path), ReadOptions())
    if not file.encoding:
        records = _sheet_records(file)
    elif _JSON_START.match(file.head) or extension(path) in (".jsonl", ".json", ".ndjson"):
        records = _json_records(file)
    else:
        records = _table_records(file)
    entries: list[Entry] = []
    ids: set[str] = set()
    for place, record in records:
        try:
            entries.append(_entry(record, str(len(entries) + 1), path.parent))
            own = {name for case in entries[-1] for name in (case.id, case.conversation) if name}
            if repeated := own & ids:
                raise ValueError(f"the id {min(repeated)!r} is used twice. Give each question its own.")
        except ValueError as error:
            raise InputError(f"{path}, {place}: {error}") from None
        ids |= own
    if not entries:
        raise InputError(f"{path} has no questions. Write one a line, such as {_EXAMPLE}")
    return entries


def _json_records(file: TextFile) -> _Records:
    values = read_json(file)
    if len(values) == 1 and isinstance(values[0][1], list):
        return ((f"question {number}", record) for number, record in enumerate(values[0][1], 1))
    return ((f"line {line}", record) for line, record in values)


def _table_records(file: TextFile) -> _Records:
    file.require_short_lines()
    headed = [(found, d) for d in reversed(DELIMITERS) if (found := _header(first_rows(file, d)))]
    if not headed:
        raise _no_header(file)
    (line, header), delimiter = max(headed, key=lambda candidate: len(candidate[0][1]))
    table = DelimitedTable(file, delimiter, header, len(header), skip=line, ragged=True)
    table.survey(lambda rows: deque(rows, maxlen=0).clear())
    return _row_records("line", header, table.rows())


def _sheet_records(file: TextFile) -> _Records:
    for _, grid in read_sheets(file) if is_workbook(file.path) else ():
        rows = [(number + 1, trimmed(cells)) for number, cells in grid.rows()]
        if found := _header(rows):
            return _row_records("row", found[1], (row for row in rows if row[0] > found[0]))
    raise _no_header(file)


def _header(rows: list[Row]) -> Row | None:
    found = (row for row in rows[:TITLE_ROWS] if "question" in map(str.lower, row[1]))
    return next(((line, trimmed(cells)) for line, cells in found), None)


def _no_header(file: TextFile) -> InputError:
    return file.error("there is no column named question. Begin with a row like id,question,answers")


def _row_records(counting: str, header: list[str], rows: Iterable[Row]) -> _Records:
    for line, row in rows:
        cells = {key.lower(): cell for key, cell in zip(header, row, strict=False) if cell}
        yield f"{counting} {line}", {k: _cell_list(v) if k in _LISTS else v for k, v in cells.items()}


def _cell_list(cell: str) -> Any:
    if cell.startswith("["):
        try:
            return json.loads(cell, parse_float=str, parse_int=str)
        except (ValueError, RecursionError):
            pass  # A title may begin with a bracket.
    return [part.strip() for part in cell.split("|" if "|" in cell else ";") if part.strip()]


def _entry(given: Any, default_id: str, folder: Path) -> Entry:
    record = _keys(given)
    identifier, turns = record.get("id", default_id), record.get("turns")
    if not isinstance(identifier, str) or not identifier.strip():
        raise ValueError('"id" is neither text nor a number. Give one, or leave it out.')
    identifier = composed(identifier.strip())
    if turns is None:
        return (_case(record, identifier, folder),)
    if not isinstance(turns, list) or not turns:
        raise ValueError(f'"turns" is empty or no list. Give a list of questions, each like {_EXAMPLE}')
    if misplaced := [key for key in ("question", *_LISTS) if key in record and key != "turns"]:
        raise ValueError(f'there are both "turns" and "{misplaced[0]}". Move the second into a turn.')
    cases = []
    for number, turn in enumerate(turns, 1):
        try:
            if _keys(turn).get("graph", record.get("graph")) != record.get("graph"):
                raise ValueError('a conversation has one graph. Give "graph" beside "turns".')
            case = _case(record | _keys(turn), identifier, folder)
        except ValueError as error:
            raise ValueError(f"in turn {number}, {error}") from None
        placed = replace(case, id=f"{identifier}.{number}", conversation=identifier, turn=number)
        cases.append(placed if len(turns) > 1 else case)
    return tuple(cases)


def _keys(record: Any) -> dict[str, Any]:
    if not isinstance(record, dict):
        raise ValueError(f"this is not a JSON object. Write it like {_EXAMPLE}")
    return {key.strip().lower(): value for key, value in record.items()}


def _case(record: dict[str, Any], identifier: str, folder: Path) -> Case:
    question = record.get("question")
    if not isinstance(question, str) or not question.strip():
        raise ValueError('"question" is missing or empty. Give it as text.')
    gold = record.get("answers", record.get("answer"))
    if isinstance(gold, dict):
        # QALD maps each item to its label, and any other value to itself. An empty map is a missing answer.
        gold = [
            name if WIKIDATA_ITEM.fullmatch(key) else {"true": True, "false": False}.get(key.lower(), key)
            for key, name in gold.items()
        ] or None
    answers = None if gold is None else _texts(gold, "answers")
    rows = _rows(record.get("rows"))
    if rows or (record.get("rows") is not None and answers is None):
        if answers is not None:
            raise ValueError('there are both "answers" and "rows". Give one of them.')
        answers = tuple(" | ".join(cell or "" for cell in row) for row in rows)
    aliases = _texts(record.get("aliases"), "aliases")
    if aliases and (rows or len(answers or ()) != 1):
        raise ValueError('"aliases" are other spellings of the one answer. Give one answer, or no aliases.')
    seeds = record.get("seeds", record.get("qid_topic_entity"))
    kind = record.get("kind", record.get("compositionality_type"))
    return Case(
        identifier,
        composed(question.strip()),
        answers,
        aliases,
        _texts(list(seeds) if isinstance(seeds, dict) else seeds, "seeds"),
        kind if isinstance(kind, str) else "",
        _texts(record.get("support"), "support"),
        rows,
        _graph(record.get("graph"), folder),
    )


def _rows(value: Any) -> tuple[tuple[str | None, ...], ...]:
    """A row of one cell may be given as that cell."""
    given = [] if value is None else value if isinstance(value, list) else [{}]
    rows = [row if isinstance(row, list) else [row] for row in given]
    cells = [[str(cell).lower() if isinstance(cell, bool) else cell for cell in row] for row in rows]
    if not all(
        row and len(row) == len(cells[0]) and all(isinstance(c, str | None) for c in row) for row in cells
    ):
        raise ValueError('"rows" is no table. Give rows of one length, such as [["Lyon", 3], ["Nice", 1]].')
    return tuple(tuple(cell and composed(cell) for cell in row) for row in cells)


def _graph(address: Any, folder: Path) -> str:
    """A relative path is looked for beside the questions first."""
    if address is None:
        return ""
    if not isinstance(address, str) or not address.strip():
        raise ValueError('"graph" is empty or not text. Give what --graph takes, or leave it out.')
    beside = str(folder / address)
    return beside if address.lower() not in GRAPH_OPENERS and graph_path(beside) else address


def _texts(value: Any, key: str) -> tuple[str, ...]:
    items = [] if value is None else value if isinstance(value, list) else [value]
    items = [("yes" if item else "no") if isinstance(item, bool) else item for item in items]
    if not all(isinstance(item, str) and item.strip() for item in items):
        raise ValueError(f'"{key}" has an item that is empty or not text. Give a list such as ["a", "b"].')
    return tuple(composed(item.strip()) for item in items)
