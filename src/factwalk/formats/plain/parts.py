"""Joins files that are parts or versions of one table, so that a row which two of them have counts once."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import accumulate, pairwise

import numpy as np

from factwalk.formats.cells import Number
from factwalk.formats.plain.fields import Field
from factwalk.formats.plain.keys import choose_keys
from factwalk.formats.plain.overlap import HashedRows, Overlap, settled
from factwalk.formats.plain.sheet import Part, Sheet
from factwalk.formats.tables import headers
from factwalk.formats.tables.body import Body
from factwalk.formats.tables.grid import Grid, GridColumn, Mask
from factwalk.formats.tables.rules import TableRules
from factwalk.graphs.store.locations import located
from factwalk.graphs.terms import Kind
from factwalk.text import shorten


def find_twins(bodies: Sequence[Body]) -> dict[Body, Body]:
    """The new tables that are mere copies, each with its original."""
    first: dict[object, Body] = {}
    twins = {}
    for body in (body for body in bodies if len(body.grid) and not body.nodes):
        file, rules = body.file, TableRules(body.file)
        how = (file.options.dates, file.options.decimal, *((at, rule.role) for at, rule in rules.rules))
        original = first.setdefault((file.digest, headers.topic(rules.table), file.part, how), body)
        if original is not body and not body.source:
            twins[body] = original
    return twins


def with_parts_joined(sheets: Sequence[Sheet]) -> list[Sheet]:
    """The oldest come first."""
    read, hashed = cache(settled), cache(HashedRows)

    def overlap(old: Sheet, new: Sheet) -> Overlap:
        return Overlap(read(old.body), read(new.body), hashed)

    groups: list[list[Sheet]] = []
    for sheet in sheets:
        continued = (
            g for g in groups if any(_alike(s, sheet) and _continues(s, sheet, overlap(s, sheet)) for s in g)
        )
        if group := next(continued, None):
            group.append(sheet)
        else:
            groups.append([sheet])
    tables = []
    for group in groups:
        kept = [np.ones(sheet.count, bool) for sheet in group]
        for at, old in enumerate(group):
            for new in group[at + 1 :]:
                if kept[at].any():
                    kept[at] &= ~_superseded(old, new, overlap(old, new), kept[at])
        tables.append(_joined(group, [read(sheet.body) for sheet in group], kept) if group[1:] else group[0])
    if len(tables) < len(sheets):
        choose_keys(tables)
    return tables


def _alike(old: Sheet, new: Sheet) -> bool:
    # Equal paths spare the disk, since a database has many pairs of tables.
    same_file = old.file.part != new.file.part and (
        old.file.path == new.file.path or located(old.file.path) == located(new.file.path)
    )
    if same_file or old.body.nodes or new.body.nodes or bool(old.body.schema) != bool(new.body.schema):
        return False
    ours, theirs = ({field.name for field in sheet.columns} for sheet in (old, new))
    if headers.original_name(old.name) == headers.original_name(new.name):
        return 3 * len(ours & theirs) >= 2 * len(ours | theirs)
    topics = [set(sheet.topic.split()) for sheet in (old, new)]
    return ours == theirs and (topics[0] <= topics[1] or topics[1] <= topics[0])


def _continues(old: Sheet, new: Sheet, overlap: Overlap) -> bool:
    """Under another name, that takes rows in common. Two branches may each number their orders from 1."""
    if headers.original_name(old.name) != headers.original_name(new.name):
        return bool(overlap.equal.any()) and (_same_keys(overlap) or _mostly_equal(overlap, new))
    same_place = located(old.file.path).parent == located(new.file.path).parent
    return same_place or _same_keys(overlap) or not (overlap.partner >= 0).any()


def _same_keys(overlap: Overlap) -> bool:
    """Whether a key means the same row in both. A name that is unique by chance does not."""
    shared = int((overlap.partner >= 0).sum())
    if not (overlap.key and shared):
        return False
    if not (overlap.key.is_id or overlap.key.is_digits or overlap.key.exact):
        return 2 * int(overlap.equal.sum()) > shared
    return shared == 1 or 2 * int((overlap.equal | overlap.corrected).sum()) >= shared


def _mostly_equal(overlap: Overlap, new: Sheet) -> bool:
    return 2 * int(overlap.equal.sum()) > min(len(overlap.equal), new.count)


def _superseded(old: Sheet, new: Sheet, overlap: Overlap, standing: Mask) -> Mask:
    """The old rows that the new file has too. Equal rows without a key or a date may be equal by chance."""
    if not (overlap.key and _same_keys(overlap)):
        is_dated = any(field.kind is Kind.DATE for field, _ in overlap.pairs)
        return overlap.equal & (is_dated or _mostly_equal(overlap, new))
    conflicts = np.flatnonzero(overlap.differing.any(axis=1) & standing).tolist()
    for row in conflicts[:1]:
        was, now = overlap.pairs[int(overlap.differing[row].argmax())]
        partner = int(overlap.partner[row])
        values = [shorten(text, 40) for text in (now.cells[partner], was.cells[row])]
        others = f" {len(conflicts) - 1:,} more rows conflict too." if conflicts[1:] else ""
        new.file.notice(
            f"the key {overlap.key.cells[row]!r} conflicts with {old.file.label}: {now.header!r} is "
            f"{values[0]!r} here and {values[1]!r} there. The row of this later file counts.{others}",
            int(new.body.grid.lines[partner]),
        )
    return overlap.partner >= 0


def _joined(group: Sequence[Sheet], read: Sequence[Sheet], kept: Sequence[Mask]) -> Sheet:
    every = [{field.name: field for field in (*sheet.columns, *sheet.hidden)} for sheet in read]
    header = {name: field.header for fields in every for name, field in fields.items()}
    starts = [0, *accumulate(int(rows.sum()) for rows in kept)]
    places = [np.where(rows, rows.cumsum() - 1, -1).astype(np.int32) for rows in kept]
    columns = []
    for name in header:
        parts = [(at, fields[name]) for at, fields in enumerate(every) if name in fields]
        alike = len({field.stored_kind for _, field in parts if field.filled}) == 1
        cells = [(starts[at], _in_one_spelling(read[at], f, alike).moved(places[at])) for at, f in parts]
        columns.append(GridColumn.joined(cells))
    lines = np.concatenate([sheet.body.grid.lines[rows] for sheet, rows in zip(read, kept, strict=True)])
    last = group[-1].body
    schema = last.schema and last.schema._replace(
        kinds=[next(fields[name].kind for fields in reversed(every) if name in fields) for name in header]
    )
    rules = tuple(rule for rule in last.file.options.rules if rule.role.lower() != "skip")
    file = replace(last.file, columns=[], options=replace(last.file.options, rules=rules))
    sheet = Sheet(
        replace(last, file=file, header=list(header.values()), grid=Grid(columns, lines), schema=schema)
    )
    sheet.name = min((part.name for part in group), key=len)
    sheet.name_after(sheet.name)
    sheet.parts = [Part(part.body, range(*span)) for part, span in zip(group, pairwise(starts), strict=True)]
    return sheet


def _in_one_spelling(sheet: Sheet, field: Field, alike: bool) -> GridColumn:
    """One file may have decimal commas and the next points."""
    cells = sheet.body.grid.columns[field.at]
    if field.exact or not alike or field.stored_kind is Kind.TEXT:
        return cells
    unit = f" {field.column.unit}".rstrip()
    readings = ((text, field.column.reading(text)) for text in cells.values)
    is_number = field.stored_kind is Kind.NUMBER
    return cells.rewritten([Number(r + unit) if r and is_number else r or text for text, r in readings])
