"""An ordinary SQLite file."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from itertools import count, groupby

from factwalk.files.sqlite import beside, connect
from factwalk.formats.databases.tables import ROWS_AT_ONCE, Declared, table_body
from factwalk.formats.tables.body import Body, ForeignKey
from factwalk.formats.tables.rules import TableRules
from factwalk.formats.textfile import TextFile
from factwalk.graphs.terms import Kind

# By a part of the type's name, as SQLite itself goes.
_KINDS = {
    "BOOL": Kind.BOOLEAN,
    **dict.fromkeys(("DATE", "TIMESTAMP"), Kind.DATE),
    **dict.fromkeys(("CHAR", "CLOB", "TEXT"), Kind.TEXT),
    **dict.fromkeys(("INT", "REAL", "FLOA", "DOUB", "NUM", "DEC"), Kind.NUMBER),
}
_MILLION_STEPS_OF_A_VIEW = 20  # a view may never end
_WAL_FLAG = 18  # where the file's header has a 2 in WAL mode


def read_sqlite(file: TextFile) -> list[Body]:
    """One snapshot, with what its write-ahead log holds."""
    with file.path.open("rb") as stream:
        in_wal_mode = stream.read(_WAL_FLAG + 1)[_WAL_FLAG:] == b"\2"
    # With no log, nobody has it open, and opening it as usual would leave files beside it.
    at_rest = in_wal_mode and not beside(file.path.resolve(), "-wal").exists()
    try:
        with closing(connect(file.path, "immutable=1" if at_rest else "mode=ro")) as db:
            db.execute("PRAGMA trusted_schema = OFF")
            db.execute("BEGIN")
            return list(_tables(db, file))
    except sqlite3.Error as error:
        advice = "If it is damaged or cut off, copy it again. If it is locked, wait for its writer."
        raise file.error(f"the database cannot be read ({error}). {advice}") from error


def _tables(db: sqlite3.Connection, file: TextFile) -> Iterator[Body]:
    garbled: list[bytes] = []

    def decoded(data: bytes) -> str:
        try:
            return data.decode()
        except UnicodeDecodeError:
            garbled.append(data)
            return data.decode(file.options.encoding or "cp1252", "replace")

    db.text_factory = decoded
    listed = db.execute(
        r"""SELECT l.name, l.type FROM pragma_table_list l JOIN sqlite_master m ON m.name = l.name
        WHERE l.schema = 'main' AND l.type != 'shadow' AND m.type IN ('table', 'view')
        AND l.name NOT LIKE 'sqlite\_%' ESCAPE '\' ORDER BY m.rowid"""
    ).fetchall()
    for number, (name, kind) in enumerate(listed, 1):
        piece = file.piece(name, "row", "")
        steps = count() if kind == "view" else iter(int, 1)
        db.set_progress_handler(lambda steps=steps: next(steps) >= _MILLION_STEPS_OF_A_VIEW, 1_000_000)  # type: ignore[misc]
        try:
            table = _declared(db, name)
            wanted = ", ".join(map(_quoted, table.columns))
            only = "NOT INDEXED " * (kind == "table") + "LIMIT 0" * TableRules(piece).has("", "skip")
            rows = db.execute(f"SELECT {wanted} FROM {_quoted(name)} {only}")
            yield table_body(file, table, iter(lambda rows=rows: rows.fetchmany(ROWS_AT_ONCE), []))  # type: ignore[misc]
        except sqlite3.OperationalError as error:
            if kind == "table":
                raise
            file.notice(f"{name!r} cannot be read ({error}), so it is left out.")
        if garbled:
            example = f"{decoded(garbled[0])[:40]!r}"
            piece.notice(
                f"some text is not UTF-8, and is read as in {example}. If that is wrong, give --encoding."
            )
            garbled.clear()
        file.on_read(0.2 * number / len(listed))


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _declared(db: sqlite3.Connection, name: str) -> Declared:
    columns = db.execute(
        "SELECT name, type, pk FROM pragma_table_xinfo(?) WHERE hidden != 1", (name,)
    ).fetchall()
    kinds = [
        next((kind for part, kind in _KINDS.items() if part in type.upper()), None) for _, type, _ in columns
    ]
    key = [column for column, _, place in sorted(columns, key=lambda column: column[2]) if place]
    references = db.execute(
        'SELECT id, "table", "from", "to" FROM pragma_foreign_key_list(?) ORDER BY id, seq', (name,)
    )
    links = []
    for (_, table), group in groupby(references, lambda row: row[:2]):
        _, _, ours, theirs = zip(*group, strict=True)
        # A foreign key that names no columns means the other table's key.
        links.append(ForeignKey(list(ours), table, list(filter(None, theirs))))
    return Declared(name, [column for column, _, _ in columns], kinds, key, links)
