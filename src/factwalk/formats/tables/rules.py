"""Matches the rules of `--map` with tables and columns."""

from collections.abc import Sequence

from factwalk.errors import InputError
from factwalk.formats.options import Rule
from factwalk.formats.tables.headers import comparable, file_name, table_name
from factwalk.formats.tables.rows import Shape
from factwalk.formats.textfile import TextFile
from factwalk.graphs.terms import Kind

TABLE_ROLES = ("table", "triples", "skip", "all-rows")
COLUMN_ROLES = ("key", "name", "skip", "show", *(kind.value for kind in Kind))


class TableRules:
    """The rules that name one table. A rule for the whole table has the column ""."""

    def __init__(self, file: TextFile) -> None:
        self.table = table_name(file)
        self._file = file
        stem = file_name(file.path)
        self._names = {
            comparable(name) for name in (self.table, file.part, stem + file.part, file.label) if name
        }
        self.rules: list[tuple[str, Rule]] = []
        for rule in file.options.rules:
            if (column := self.column_in(rule.place)) is not None:
                self.rules.append((column, rule))
                if not column and not self._is_table_role(rule.role.lower()):
                    roles = ", ".join(TABLE_ROLES)
                    raise InputError(f"{rule}: a table can be given as {roles}, type:NAME or arrays:MARK.")

    def column_in(self, place: str) -> str | None:
        """The column that TABLE.COLUMN names in this table, "" for the table itself, or None."""
        splits = [(place[:at], place[at + 1 :]) for at, symbol in enumerate(place) if symbol == "."]
        for table, column in [(place, ""), *reversed(splits)]:
            if comparable(table) in self._names:
                return comparable(column)
        return None

    def has(self, column: str, role: str) -> bool:
        return any(at == comparable(column) and rule.role.lower() == role for at, rule in self.rules)

    def names(self, column: str) -> bool:
        return any(at == comparable(column) for at, _ in self.rules)

    @property
    def shape(self) -> Shape | None:
        """A rule for a column presumes a plain table."""
        if self.has("", "triples"):
            return Shape.TRIPLES
        return Shape.PLAIN if self.has("", "table") or any(column for column, _ in self.rules) else None

    def kind(self, column: str) -> Kind | None:
        return next((kind for kind in Kind if self.has(column, kind.value)), None)

    def setting(self, name: str) -> str:
        """What follows `name:` in a rule for the whole table."""
        roles = (rule.role.partition(":") for at, rule in self.rules if not at)
        return next((value.strip() for word, _, value in roles if word.lower() == name), "")

    def link(self, column: str) -> Rule | None:
        rules = (rule for at, rule in self.rules if at == comparable(column))
        return next((rule for rule in rules if rule.role.lower() not in COLUMN_ROLES), None)

    def check_columns(self, names: Sequence[str]) -> None:
        for column, rule in self.rules:
            if column and column not in map(comparable, names):
                raise self._file.error(f"{rule} names no column here. There are: {', '.join(names)}.")

    @staticmethod
    def _is_table_role(role: str) -> bool:
        return role in TABLE_ROLES or role.startswith(("type:", "arrays:"))
