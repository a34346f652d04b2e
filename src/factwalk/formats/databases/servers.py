"""Any database that SQLAlchemy reaches."""

import warnings
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote, unquote

from factwalk.errors import InputError, ServiceError
from factwalk.formats.databases.tables import ROWS_AT_ONCE, Declared, table_body
from factwalk.formats.tables.body import Body, ForeignKey
from factwalk.formats.tables.rules import TableRules
from factwalk.formats.textfile import TextFile
from factwalk.graphs.terms import Kind
from factwalk.text import shorten

# One snapshot, in a transaction that cannot write. Other dialects are only ever sent a SELECT.
_READING: dict[str, dict[str, Any]] = {
    "postgresql": {"isolation_level": "REPEATABLE READ", "postgresql_readonly": True}
}


def read_server(file: TextFile) -> list[Body]:
    """Errors are raised without their cause, whose text may hold the password."""
    try:
        import sqlalchemy
    except ImportError:
        raise file.error("reading a database needs SQLAlchemy. Run: pip install 'factwalk[sql]'") from None
    try:
        url = sqlalchemy.make_url(file.url.replace("postgres://", "postgresql://", 1))
        if "@" in (url.host or ""):
            raise ValueError
        engine = sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool)
    except ImportError as error:
        raise file.error(f"its driver is not installed. Run: pip install {error.name}") from None
    except (sqlalchemy.exc.ArgumentError, ValueError):
        advice = "Write it like postgresql://USER:PASSWORD@HOST/DATABASE, with %40 for an @ in the password."
        raise InputError(f"{file.path} is no address of a database that SQLAlchemy knows. {advice}") from None
    try:
        with engine.connect() as db, warnings.catch_warnings():
            warnings.simplefilter("ignore", sqlalchemy.exc.SAWarning)  # about types that it does not know
            return list(_tables(db.execution_options(**_READING.get(engine.dialect.name, {})), file))
    except sqlalchemy.exc.SQLAlchemyError as error:
        reason = str(getattr(error, "orig", error))
        for secret in filter(None, [url.password, *map(str, url.query.values())]):
            for spelling in (secret, quote(secret), unquote(secret)):
                reason = reason.replace(spelling, "…")
        advice = "Check the address, the password and that the server is running."
        raise ServiceError(f"Cannot read {file.path}: {shorten(reason, 300)}. {advice}") from None


def _tables(db: Any, file: TextFile) -> Iterator[Body]:
    import sqlalchemy

    schema = sqlalchemy.MetaData()
    schema.reflect(db, views=True, resolve_fks=False)
    references = sqlalchemy.inspect(db).get_multi_foreign_keys()
    for name, table in schema.tables.items():
        links = [
            ForeignKey(link["constrained_columns"], link["referred_table"], link["referred_columns"])
            for link in references.get((None, name), ())
            if not link["referred_schema"]
        ]
        key = [str(column.name) for column in table.primary_key]
        declared = Declared(str(name), [str(c.name) for c in table.c], list(map(_kind, table.c)), key, links)
        select = table.select().order_by(*table.primary_key).execution_options(yield_per=ROWS_AT_ONCE)
        skipped = TableRules(file.piece(name, "row", "")).has("", "skip")
        try:
            yield table_body(file, declared, () if skipped else db.execute(select).partitions())
        except sqlalchemy.exc.ProgrammingError as error:
            problem = f"{name!r} cannot be read ({shorten(str(error.orig), 120)})"
            raise file.error(f"{problem}. To leave it out, give --map '{name}=skip'.") from None


def _kind(column: Any) -> Kind | None:
    from sqlalchemy import types

    kinds = {
        types.Boolean: Kind.BOOLEAN,
        (types.Integer, types.Numeric, types.Float): Kind.NUMBER,
        (types.Date, types.DateTime): Kind.DATE,
    }
    return next((kind for classes, kind in kinds.items() if isinstance(column.type, classes)), None)  # type: ignore[arg-type]
