"""Finds the columns whose values are a table's keys."""

import dataclasses
from collections.abc import Callable, Sequence
from functools import cache

from factwalk.errors import InputError
from factwalk.formats.options import Rule
from factwalk.formats.plain.fields import Field
from factwalk.formats.plain.keys import refers_to
from factwalk.formats.plain.sheet import Sheet
from factwalk.formats.plain.targets import KeySample, Target, targets
from factwalk.formats.tables.headers import comparable, is_column_word, is_name, singular, unused_name
from factwalk.formats.tables.rules import COLUMN_ROLES
from factwalk.graphs.terms import Kind
from factwalk.text import words

_OWN_KIND = words("parent predecessor successor")
_COLLEAGUES = words("manager boss supervisor mentor mother father spouse reportsto")
_PEOPLE = words(
    """person customer client user employee staff member contact author student teacher patient buyer seller
    owner assignee rep lead sender recipient agent by"""
)
_PLACES = words("origin destination from to")
_ENOUGH = 0.75  # of a column's different values, where its name gives no hint


@dataclasses.dataclass
class Links:
    """`joint` are foreign keys of several columns, each with the name of its edges."""

    columns: dict[Field, Target] = dataclasses.field(default_factory=dict)
    joint: list[tuple[str, list[Field], Target]] = dataclasses.field(default_factory=list)

    @property
    def targets(self) -> list[Target]:
        return [*self.columns.values(), *(target for _, _, target in self.joint)]


def find_links(sheets: Sequence[Sheet]) -> dict[Sheet, Links]:
    @cache
    def is_mentioned(sheet: Sheet) -> bool:
        return any(refers_to(c, sheet) for other in sheets if other is not sheet for c in other.fields)

    candidates = targets(sheets)
    found = {sheet: _declared(sheet, sheets, candidates) for sheet in sheets if not sheet.body.nodes}
    for sheet, links in found.items():
        spoken_for = {*links.columns, *(column for _, columns, _ in links.joint for column in columns)}
        for column in (*sheet.fields, *sheet.hidden):
            if rule := sheet.rules.link(column.name):
                target = _given(rule, column, sheets, candidates, required=not sheet.body.source)
            else:
                target = (
                    None
                    if column.declared or column in spoken_for
                    else _inferred(sheet, column, is_mentioned, candidates)
                )
            if target:
                links.columns[column] = target
    for sheet, links in found.items():
        _name_edges(sheet, links)
    return found


def _declared(sheet: Sheet, sheets: Sequence[Sheet], candidates: Sequence[Target]) -> Links:
    links = Links()
    others = {other.rules.table.casefold(): other for other in sheets if other.file.path == sheet.file.path}
    for link in sheet.body.schema.links if sheet.body.schema else ():
        if not ((other := others.get(link.table.casefold())) and other.body.schema):
            continue
        ours = list(filter(None, map(sheet.column, link.columns)))
        theirs = list(filter(None, map(other.column, link.targets or other.body.schema.key)))
        if len(ours) != len(link.columns) or len(theirs) != len(ours) or ours == theirs:
            continue
        target = next((t for t in candidates if list(t.fields) == theirs), None) or Target(other, theirs)
        if len(ours) > 1:
            links.joint.append((other.type or other.name, ours, target))
        elif not ours[0].declared:
            links.columns[ours[0]] = target
    return links


def _name_edges(sheet: Sheet, links: Links) -> None:
    taken = {column.name for column in (*sheet.columns, *sheet.hidden)} | {"name"}
    for column, target in links.columns.items():
        other = target.sheet
        if not other.topic and column.is_id:  # Sheet1 lists customers if "customer id" leads there
            other.type = other.type or column.subject
        name = (column.subject if column.is_id or refers_to(column, other) else column.name) or other.type
        if comparable(name) in (comparable(other.type) + "id", "sku", "isbn", "ean") or is_name(name):
            name = other.type
        column.relation = name if name and name not in taken else column.name
        taken.add(column.relation)
    links.joint = [(unused_name(name, taken), columns, target) for name, columns, target in links.joint]
    sheet.naming = [column for column in sheet.naming if column not in links.columns or column is sheet.key]


def _given(
    rule: Rule, field: Field, sheets: Sequence[Sheet], candidates: Sequence[Target], *, required: bool
) -> Target | None:
    """The rule of a stored table may name one that has gone since."""
    for sheet in sheets:
        if (column := sheet.rules.column_in(rule.role)) is None:
            continue
        if column:
            options = [Target(sheet, [other]) for other in sheet.fields if comparable(other.name) == column]
        else:
            options = [target for target in candidates if target.sheet is sheet]
        if not (options or required):
            return None
        if not options:
            names = ", ".join(other.name for other in sheet.fields)
            raise InputError(f"{rule}: write {sheet.name}.COLUMN with one of: {names}.")
        sample = KeySample(field.key_texts)
        return max(options, key=lambda target: target.share(sample))
    if not required:
        return None
    tables = ", ".join(sheet.name for sheet in sheets)
    raise InputError(f"{rule}: a column can be {', '.join(COLUMN_ROLES)}, or refer to one of: {tables}.")


def _inferred(
    sheet: Sheet, field: Field, is_mentioned: Callable[[Sheet], bool], candidates: Sequence[Target]
) -> Target | None:
    if not (field.kind is Kind.TEXT or field.is_digits):
        return None
    own = Target(sheet, [field])
    options = [
        target
        for target in candidates
        if (not target.is_spare or refers_to(field, target.sheet)) and _may_link(own, target)
    ]
    sample = KeySample(field.named_keys or field.key_texts if options else ())
    shares = {target: target.share(sample) for target in options}
    named = [target for target in options if _is_named(field, target)]
    best = max(named, key=shares.__getitem__, default=None)
    if best and shares[best] >= (0.01 if field.is_id else 0.3):
        return best
    fitting = [target for target in options if shares[target] >= _ENOUGH and field.named_keys]
    if field is sheet.key or field in sheet.naming:
        fitting = [target for target in fitting if not field.is_id and target.fields[0].name == field.name]
    if field.is_digits:
        fitting = (
            []
            if named
            else _fitting_numbers(sheet, field, is_mentioned, fitting)
            or _paired(sheet, field, fitting, shares)
        )
    if named and field.is_id and not fitting:
        problem = f"no value under {field.name!r} is found in {named[0]}, so they stay text."
        sheet.file.notice(f"{problem} Check that both spell them alike.")
    best = max(fitting, key=shares.__getitem__, default=None)
    rivals = {target.sheet.name for target in fitting if best and shares[target] == shares[best]}
    if len(rivals) > 1:
        problem = f"the values under {field.name!r} could be keys of {' or '.join(sorted(rivals))}."
        rule = f"--map '{sheet.name}.{field.name}={min(rivals)}'"
        sheet.file.notice(f"{problem} To make them edges, give {rule}.")
        return None
    return best


def _may_link(own: Target, target: Target) -> bool:
    sheet, field, other = own.sheet, own.fields[0], target.sheet
    if other is sheet:  # a manager is an employee, but a second spelling of each name is no edge
        copies = len(field.named_keys) == sheet.count
        return field not in target.fields and field is not sheet.key and not copies
    same_kind = bool(sheet.type) and sheet.type == other.type
    if field is not sheet.key and field not in sheet.naming:
        return not (same_kind and field.name == target.fields[0].name)
    if same_kind or refers_to(field, sheet):
        return False
    # Two tables with one key: the details point to the table that names the things.
    return refers_to(field, other) or own.rank < target.rank


def _is_named(field: Field, target: Target) -> bool:
    same = comparable(field.name) == comparable(target.fields[0].name)
    return refers_to(field, target.sheet) or (same and bool(field.subject) and (field.is_id or target.is_key))


def _fitting_numbers(
    sheet: Sheet, field: Field, is_mentioned: Callable[[Sheet], bool], fitting: list[Target]
) -> list[Target]:
    """Any quantity from 1 to 5 is among a table's ids, so numbers need a name that suggests a reference."""
    role = {*words(field.subject)[-1:], comparable(field.subject)}
    if not (field.is_id or role & {*_OWN_KIND, *_COLLEAGUES, *_PEOPLE, *_PLACES}):
        return []
    fitting = [target for target in fitting if target.is_key and target.fields[0].is_text]
    own = [target for target in fitting if target.sheet is sheet]
    others = [t for t in fitting if t not in own and not (sheet.type and t.sheet.type == sheet.type)]
    people = [target for target in others if _lists_people(target.sheet)]
    # A table that no other column is named after was probably brought along for this one.
    spare = [target for target in others if not is_mentioned(target.sheet)]
    if role & set(_OWN_KIND) or refers_to(field, sheet):
        return own
    if role & set(_COLLEAGUES):
        return own if _lists_people(sheet) or not people else people
    if role & set(_PEOPLE):
        return people or spare
    if comparable(field.subject) in _PLACES or (field.is_id and min(map(len, field.keys)) >= 4):
        return others
    return spare if field.is_id and field.subject and field.name.endswith("id") else []


def _paired(sheet: Sheet, field: Field, fitting: list[Target], shares: dict[Target, float]) -> list[Target]:
    """A table such as "race boats" pairs the two that it is named after, under whatever headers."""
    named = set() if is_column_word(field.name) else {singular(word) for word in sheet.topic.split()}
    return [
        target
        for target in fitting
        if target.is_key
        and shares[target] == 1
        and {target.sheet.type} < named
        and not any(refers_to(column, target.sheet) for column in sheet.fields)
        and any(column.is_id and column.subject in named - {target.sheet.type} for column in sheet.fields)
    ]


def _lists_people(sheet: Sheet) -> bool:
    return len(sheet.naming) > 1 or sheet.type.rpartition(" ")[2] in _PEOPLE
