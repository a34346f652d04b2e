"""Which rows two versions of a table have in common."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from factwalk.formats.plain.fields import Field
from factwalk.formats.plain.keys import choose_keys
from factwalk.formats.plain.sheet import Sheet
from factwalk.formats.tables.body import Body
from factwalk.formats.tables.grid import Mask, numbers
from factwalk.graphs.terms import Kind

_Hashes = NDArray[np.int64]
_COLUMNS_COMPARED = 100


def settled(body: Body) -> Sheet:
    """The table as it reads by itself. Nothing is reported."""
    sheet = Sheet(replace(body, file=replace(body.file, on_notice=lambda _: None, columns=[])))
    choose_keys([sheet])
    for field in sheet.columns:
        field.settle()
    return sheet


class HashedRows:
    """A table under some of its columns, which can be made once for all the tables that it is held to."""

    def __init__(self, sheet: Sheet, fields: Sequence[Field]) -> None:
        self.cells = _hashes(fields, sheet.count)
        self.marks = set(self.cells.sum(axis=1).tolist())
        self.keys = sheet.key.texts(sheet.count) if sheet.key else []
        self.by_key = {key: row for row, key in enumerate(self.keys) if key}


class Overlap:
    """Of each old row: whether it is `equal` to a new one, and the `partner` with its key, or -1."""

    def __init__(
        self, old: Sheet, new: Sheet, hashed: Callable[[Sheet, tuple[Field, ...]], HashedRows] = HashedRows
    ) -> None:
        self.pairs = _paired(old, new)[:_COLUMNS_COMPARED]
        ours, theirs = (
            hashed(sheet, tuple(pair[side] for pair in self.pairs)) for side, sheet in enumerate((old, new))
        )
        self._old, self._new = ours.cells, theirs.cells
        # Most pairs among a year of daily files share nothing, which sets tell fast.
        self.equal: Mask = np.zeros(old.count, bool)
        if not ours.marks.isdisjoint(theirs.marks):
            self.equal = _found(self._old.sum(axis=1), self._new.sum(axis=1))
        self.key = next(
            (a for a, b in self.pairs if (a, b) == (old.key, new.key) and not (a.repeated or b.repeated)),
            None,
        )
        self.partner = np.full(old.count, -1, np.int32)
        # For the rows that have a partner, the cells in which they differ from it.
        self.differing = np.zeros(self._old.shape, bool)
        if self.key and not ours.by_key.keys().isdisjoint(theirs.by_key.keys()):
            self.partner = numbers(theirs.by_key.get(key, -1) for key in ours.keys)
            shared = self.partner >= 0
            self.differing[shared] = self._old[shared] != self._new[self.partner[shared]]

    @property
    def corrected(self) -> Mask:
        """The old rows that a new row differs from in few cells."""
        # If no row is as it was, another date means another period, not a correction.
        fixed = [
            at for at, (field, _) in enumerate(self.pairs) if field.kind is Kind.DATE and not self.equal.any()
        ]
        if self.key:
            few: Mask = self.differing.sum(axis=1) <= max(1, (len(self.pairs) - 1) // 2)
            few &= (self.partner >= 0) & ~self.equal & ~self.differing[:, fixed].any(axis=1)
            return few
        near = np.zeros(len(self._old), bool)
        fresh = self._new[~_found(self._new.sum(axis=1), self._old.sum(axis=1))]
        for at in (at for at in range(len(self.pairs)) if at not in fixed and len(self.pairs) > 1):
            open_ = np.flatnonzero(~(near | self.equal))
            near[open_] = _found(*(rows.sum(axis=1) - rows[:, at] for rows in (self._old[open_], fresh)))
        return near


def _paired(old: Sheet, new: Sheet) -> list[tuple[Field, Field]]:
    """Columns with one name, and those that were renamed where they stand."""
    named, placed = {f.name: f for f in new.columns}, {f.at: f for f in new.columns}
    known = {field.name for field in old.columns}
    renamed = {at: field for at, field in placed.items() if field.name not in known}
    return [(f, other) for f in old.fields if (other := named.get(f.name) or renamed.get(f.at))]


def _hashes(fields: Sequence[Field], count: int) -> _Hashes:
    hashes = np.zeros((count, len(fields)), np.int64)
    for at, field in enumerate(fields):
        values = map(field.literal, field.cells.values)
        marks = [hash(f"{at} {v.magnitude if v.kind is Kind.NUMBER else v.text}") for v in values]
        np.add.at(hashes[:, at], field.cells.rows, np.array(marks, np.int64)[field.cells.codes])
    return hashes


def _found(wanted: _Hashes, among: _Hashes) -> Mask:
    """Each of `among` answers for one of `wanted`."""
    left, found = Counter(among.tolist()), np.zeros(len(wanted), bool)
    for at, mark in enumerate(wanted.tolist()):
        found[at] = left[mark] > 0
        left[mark] -= 1
    return found
