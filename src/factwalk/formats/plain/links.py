"""Finds the columns whose values are a table's keys."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

from factwalk.errors import InputError
from factwalk.formats.options import Rule
from factwalk.formats.plain.fields import Field, key_of, loosely
from factwalk.formats.plain.headers import comparable
from factwalk.formats.plain.keys import refers_to
from factwalk.formats.plain.rules import COLUMN_ROLES
from factwalk.formats.plain.sheet import Sheet
from factwalk.graphs.records import Ref
from factwalk.graphs.terms import Kind
from factwalk.text import words

_WITHIN = words("manager parent boss supervisor mentor mother father spouse predecessor successor reportsto")
_ROLES = words(
    "by buyer seller client owner author assignee rep lead sender recipient origin destination from to"
)
_LIST_MARKS = re.compile(r"\s*[;|,\n]\s*")
_ENOUGH = 0.75  # of a column's different values, where its name gives no hint
_SAMPLE = 2000


@dataclass(eq=False)
class Target:
    """The columns by which other tables may refer to a table's rows: one, or a first and a last name."""

    sheet: Sheet
    fields: Sequence[Field]

    def __str__(self) -> str:
        return f"{self.sheet.name}.{' + '.join(field.name for field in self.fields)}"

    @property
    def is_key(self) -> bool:
        return self.fields[0] is self.sheet.key

    def share(self, values: Collection[str]) -> float:
        """How many of these values find a row."""
        known = self.fields[0].loose_keys if len(self.fields) == 1 else self._index[1]
        sample = sorted(values)[:: len(values) // _SAMPLE + 1]
        found = sum(
            loosely(key_of(value)) in known
            or all(loosely(part) in known for part in _LIST_MARKS.split(value))
            for value in sample
        )
        return found / len(sample) if sample else 0.0

    def find(self, value: str) -> Ref | None:
        """The row with this value, or else the only one that differs just in case or accents."""
        exact, loose = self._index
        return exact.get(key := key_of(value)) or loose.get(loosely(key))

    def find_all(self, cell: str) -> list[Ref]:
        """The rows that a cell lists. What no row declares is still a node, which the import reports."""
        if found := self.find(cell):
            return [found]
        parts = [part for part in _LIST_MARKS.split(cell) if part]
        if not any(map(self.find, parts)):
            parts = [cell]
        return [self.find(part) or Ref(key_of(part), True, self.sheet.scope) for part in parts]

    @cached_property
    def _index(self) -> tuple[dict[str, Ref | None], dict[str, Ref | None]]:
        exact: dict[str, Ref | None] = {}
        loose: dict[str, Ref | None] = {}
        for node, _, cells in self.sheet.rows():
            key = " ".join(filter(None, (key_of(cells[field.at]) for field in self.fields)))
            if key and not (self.is_key and key in exact):
                exact[key] = None if key in exact else node  # namesakes
                loose[loosely(key)] = None if loosely(key) in loose else node
        return exact, loose


def targets(sheets: Sequence[Sheet]) -> list[Target]:
    found = []
    for sheet in sheets:
        found += [Target(sheet, [sheet.key])] if sheet.key else []
        found += [Target(sheet, sheet.naming)] if sheet.naming and sheet.naming != [sheet.key] else []
        for field in sheet.fields:
            is_handle = (field.is_id and not field.subject) or comparable(field.name) in ("email", "username")
            own = is_handle or (field.is_id and refers_to(field, sheet))
            if own and field.is_distinct() and field is not sheet.key and field not in sheet.naming:
                found.append(Target(sheet, [field]))
    return found


def find_links(sheet: Sheet, sheets: Sequence[Sheet], candidates: Sequence[Target]) -> dict[Field, Target]:
    links = {}
    for field in sheet.fields:
        if rule := sheet.rules.link(field.name):
            links[field] = _given(rule, field, sheets, candidates)
        elif not field.declared and (target := _inferred(sheet, field, candidates)):
            links[field] = target
    taken = {field.name for field in sheet.fields if field not in links}
    for field, target in links.items():
        name = field.subject or target.sheet.type
        if comparable(name) == comparable(target.sheet.type) + "id" or name in ("sku", "isbn", "ean"):
            name = target.sheet.type
        field.relation = name if name and name not in taken else field.name
    return links


def _given(rule: Rule, field: Field, sheets: Sequence[Sheet], candidates: Sequence[Target]) -> Target:
    for sheet in sheets:
        if (column := sheet.rules.column_in(rule.role)) is None:
            continue
        if column:
            options = [Target(sheet, [other]) for other in sheet.fields if comparable(other.name) == column]
        else:
            options = [target for target in candidates if target.sheet is sheet]
        if not options:
            names = ", ".join(other.name for other in sheet.fields)
            raise InputError(f"{rule}: write {sheet.name}.COLUMN with one of: {names}.")
        return max(options, key=lambda target: target.share(field.named_keys))
    tables = ", ".join(sheet.name for sheet in sheets)
    raise InputError(f"{rule}: a column can be {', '.join(COLUMN_ROLES)}, or refer to one of: {tables}.")


def _inferred(sheet: Sheet, field: Field, candidates: Sequence[Target]) -> Target | None:
    if not field.named_keys or not (field.kind is Kind.TEXT or field.is_digits):
        return None
    options = [target for target in candidates if _may_link(sheet, field, target)]
    named = [target for target in options if _is_named(field, target)]
    shares = {target: target.share(field.named_keys) for target in options}
    if (best := max(named, key=shares.__getitem__, default=None)) and shares[best] >= (
        0.01 if field.is_id else 0.3
    ):
        return best
    fitting = [target for target in options if shares[target] >= _ENOUGH]
    if field is sheet.key or field in sheet.naming:
        return None
    if field.is_digits:
        fitting = _fitting_numbers(sheet, field, fitting)
    if named and field.is_id and not fitting:
        problem = f"no value under {field.name!r} is found in {named[0]}, so they stay text."
        sheet.file.notice(f"{problem} Check that both spell them alike.")
    best = max(fitting, key=shares.__getitem__, default=None)
    rivals = {target.sheet.name for target in fitting if best and shares[target] == shares[best]}
    if len(rivals) > 1:
        problem = f"the values under {field.name!r} could be keys of {' or '.join(sorted(rivals))}."
        sheet.file.notice(
            f"{problem} To make them edges, give --map '{sheet.name}.{field.name}={min(rivals)}'."
        )
        return None
    return best


def _may_link(sheet: Sheet, field: Field, target: Target) -> bool:
    other = target.sheet
    if other is sheet:  # a manager is an employee, but a second spelling of each name is no edge
        copies = field.is_distinct() and field.filled == sheet.count
        return field not in target.fields and field is not sheet.key and not copies
    if field is not sheet.key and field not in sheet.naming:
        return not (sheet.type == other.type and field.name == target.fields[0].name)
    if sheet.type == other.type or refers_to(field, sheet):
        return False
    # Two tables with one key: the details point to the table that names the things.
    return refers_to(field, other) or _rank(sheet) < _rank(other)


def _rank(sheet: Sheet) -> tuple[bool, int, str]:
    return bool(sheet.naming), sheet.count, sheet.name


def _is_named(field: Field, target: Target) -> bool:
    same = comparable(field.name) == comparable(target.fields[0].name)
    return refers_to(field, target.sheet) or (same and bool(field.subject) and (field.is_id or target.is_key))


def _fitting_numbers(sheet: Sheet, field: Field, fitting: list[Target]) -> list[Target]:
    """Any quantity from 1 to 5 is among a table's ids, so numbers need a name that suggests a reference."""
    fitting = [target for target in fitting if target.is_key and target.fields[0].is_text]
    parts = [*words(field.subject)[-1:], comparable(field.subject)]
    if set(parts) & set(_WITHIN):
        return [target for target in fitting if target.sheet is sheet] or fitting
    distinctive = field.is_id and min(map(len, field.named_keys)) >= 4
    return [t for t in fitting if t.sheet is not sheet] if distinctive or set(parts) & set(_ROLES) else []
