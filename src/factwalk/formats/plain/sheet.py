"""One plain table: its columns, and which of its rows are data."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from factwalk.formats.plain import headers, totals
from factwalk.formats.plain.fields import Field, key_of
from factwalk.formats.plain.rules import TableRules
from factwalk.formats.tables import Row, Table
from factwalk.graphs.records import Ref
from factwalk.graphs.terms import Kind
from factwalk.metering import current_meter
from factwalk.text import shorten

_MOST_NOTES = 10


class Sheet:
    """`survey` reads it once. `keys` and `links` then fill in the type, the key and the names."""

    def __init__(self, table: Table, rules: TableRules) -> None:
        self.file = table.file
        self.name = rules.table
        self.rules = rules
        self.fields: list[Field] = []
        self.columns: list[Field] = []  # with those that hold nothing
        self.headers: list[str] = []
        self.types: tuple[str, ...] = ()
        self.count = 0
        self.left_out: dict[int, str] = {}  # by line, what stands there
        self.name_after(self.name)
        self.key: Field | None = None
        self.naming: list[Field] = []
        self._table = replace(table, ragged=True)

    def name_after(self, name: str) -> None:
        self.topic = headers.topic(name)
        self.type = headers.singular(self.topic)

    @property
    def scope(self) -> str:
        """Two tables with the same rows, such as buyers and sellers, still list different things."""
        return hashlib.sha256(f"{self.file.digest} {self.name}".encode(errors="replace")).hexdigest()[:12]

    def survey(self) -> None:
        suspects: list[Row] = []
        self._table.survey(lambda rows: self._look(rows, suspects))
        if suspects:
            self._judge(suspects)
        written, taken = self._padded(self._table.header), set[str]()
        self.headers = [
            headers.unused_name(cell or f"column {at + 1}", taken) for at, cell in enumerate(written)
        ]
        self.columns = [f for f in self.fields if (f.filled or written[f.at]) and not self._is_row_number(f)]
        self.fields = [field for field in self.columns if field.filled]

    def rows(self) -> Iterator[tuple[Ref, int, list[str]]]:
        """Each row's node, line and cells. A row without a key of its own is numbered."""
        scope, key, number = self.scope, self.key, 0
        used: Counter[str] = Counter()
        for line, cells in self._table.rows():
            if line in self.left_out:
                continue
            number += 1
            node = key_of(cells[key.at]) if key else ""
            if node and key and key.repeated:
                used[node] += 1
                node = f"{node} ({used[node]})" if used[node] > 1 else node
            node = node or f"{self.type or 'row'} {number}"
            yield Ref(node, True, scope), line, cells

    def _look(self, rows: Iterator[Row], suspects: list[Row]) -> None:
        names = self._column_names()
        self.rules.check_columns(names)
        self.fields = [
            Field(self._table, at, name, self.rules.kind(name))
            for at, name in enumerate(names)
            if not self.rules.has(name, "skip")
        ]
        self.count = 0
        suspects.clear()
        keep_all = self.rules.has("", "all-rows")
        tail: list[Row] = []  # rows that are no data if no data follows
        previous = self._table.skip
        for line, cells in rows:
            if line > previous + 1 and self.count and sum(map(headers.is_column_word, cells)) > 1:
                self._refuse_second_table(line, cells)
            follows_gap, previous = line > previous + 1, line
            if keep_all:
                self._see(line, cells)
            elif totals.label(cells):
                suspects.append((line, cells))
            else:
                tail.append((line, cells))
                apart = follows_gap or len(tail) > 1 or len(cells) < self._table.width
                may_end = self._is_note(cells, apart) or totals.is_only_numbers(cells)
                if not may_end or len(tail) > _MOST_NOTES:
                    for row in tail:
                        self._see(*row)
                    tail.clear()
        suspects += tail

    def _refuse_second_table(self, line: int, cells: list[str]) -> None:
        texts = [cell for cell in cells if cell]
        if 2 * sum(map(headers.is_column_word, texts)) > len(texts) and not self.rules.has("", "all-rows"):
            advice = f"Give it a file or sheet of its own, or give --map '{self.name}=all-rows'."
            raise self.file.error(f"a second table seems to begin here. {advice}", line)

    def _is_note(self, cells: list[str], apart: bool = True) -> bool:
        return self._table.width > 1 and totals.is_note(cells, apart)

    def _see(self, line: int, cells: list[str]) -> None:
        if len(cells) < self._table.width:
            raise self._table.short_row(cells, line)
        self.count += 1
        if not self.count % 10_000:
            current_meter().check()
        for field in self.fields:
            if cell := cells[field.at]:
                field.see(cell, line)

    def _judge(self, suspects: list[Row]) -> None:
        """Leaves out the totals and notes, and takes in the suspects that are data after all."""
        full = [field for field in self.fields if field.filled >= 0.9 * self.count > 0]
        described = [field.at for field in full if field.kind is not Kind.NUMBER or field.is_id]
        numeric = {f.at: f.column for f in self.fields if f.kind is Kind.NUMBER and not f.is_id}
        rows = ((line, self._padded(cells)) for line, cells in self._table.rows())
        sums = totals.adding_up(rows, {line for line, _ in suspects}, numeric) if numeric else set()
        for line, cells in suspects:
            padded, label = self._padded(cells), totals.label(cells)
            gaps = any(not padded[field.at] for field in full)
            if label:
                is_sum = line in sums and (gaps or len(described) < 2 or totals.is_bare_label(cells))
                # No row has words where all others have a number or a date.
                is_sum |= gaps and any(
                    padded[f.at] == label and (f.is_digits or f.kind is Kind.DATE) for f in full
                )
            else:
                is_sum = line in sums and bool(full) and not padded[full[0].at]
            is_note = self._is_note(cells) and len(full) > 1
            if is_sum or is_note or totals.is_plainly_total(padded, described or [f.at for f in full]):
                self.left_out[line] = shorten(label or (" ".join(cells) if is_note else "sums"), 30)
                continue
            if totals.is_bare_label(cells) and len(described) < 2:
                problem = f"the row {label!r} is kept, since its numbers are not the sums of the others."
                self.file.notice(f"{problem} If it is a total, remove it.", line)
            self._see(line, cells)

    def _padded(self, cells: list[str]) -> list[str]:
        return cells + [""] * (self._table.width - len(cells))

    def _column_names(self) -> list[str]:
        names: list[str] = []
        for at, cell in enumerate(self._padded(self._table.header)):
            name = base = headers.relation_name(cell) or f"column {at + 1}"
            copies = 1
            while name in names:
                name = f"{base} {(copies := copies + 1)}"
            names.append(name)
        return names

    def _is_row_number(self, field: Field) -> bool:
        """pandas and R write one before the named columns."""
        if field.at or field.name not in ("column 1", "unnamed: 0"):
            return False
        return any(field.keys == set(map(str, range(first, first + self.count))) for first in (0, 1))
