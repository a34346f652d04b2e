"""Chooses each table's key, the type of its rows, and the columns that name them."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from factwalk.formats.plain.fields import Field
from factwalk.formats.plain.sheet import Sheet
from factwalk.formats.tables.headers import (
    comparable,
    is_column_word,
    is_name,
    relation_name,
    singular,
    unused_name,
)
from factwalk.graphs.terms import Kind
from factwalk.text import words
from factwalk.text.spellings import WHOLE_NUMBER

_NO_TYPE = ("node", "vertex", "vertice")
_FIRST_NAMES = words("firstname givenname forename first fname vorname prenom")
_LAST_NAMES = words("lastname familyname surname last lname nachname nom name apellido apellidos")
_OWN_NAMES = words("full display common official short legal")
_NAMELIKE = words("company organisation organization firm firma societe entreprise empresa headline")
_PLACE_CODES = words("zip postal post postcode phone telephone country area currency status")


def choose_keys(sheets: Sequence[Sheet]) -> None:
    for sheet in sheets:
        others = [
            other for other in sheets if other.type and comparable(other.type) != comparable(sheet.type)
        ]
        own = [field for field in sheet.fields if not _belongs_elsewhere(field, sheet, others)]
        declared = sheet.body.schema.key if sheet.body.schema else []
        sheet.key = _given_key(sheet) or (sheet.column(declared[0]) if len(declared) == 1 else None)
        sheet.key = sheet.key or (
            None if declared else _id_column(sheet, own) or _shared_column(sheet, own, others)
        )
        sheet.type = sheet.rules.setting("type") or _type(sheet)
        sheet.naming = [f for f in sheet.fields if sheet.rules.has(f.name, "name")] or _naming(sheet, own)
        if sheet.key is None:
            sheet.key = None if declared else _natural_key(sheet, own)
            if sheet.key and not sheet.type and not is_name(sheet.key.name):
                sheet.type = sheet.key.subject
        elif sheet.key.declared is None and sheet.key.is_digits:
            sheet.key.is_text = True
        if sheet.key and not sheet.body.nodes and sheet.key.repeated:
            value, line = sheet.key.repeated
            problem = f"the key {value!r} under {sheet.key.name!r} is used again."
            sheet.file.notice(f"{problem} Each row stays a node, and other tables refer to the first.", line)


def separate_names(sheets: Sequence[Sheet]) -> None:
    """Gives each table a name and a type that no other has. Tables of one kind keep the shared type too."""
    names: set[str] = set()
    shared = Counter(sheet.type for sheet in sheets)
    taken = set(shared)
    for sheet in (sheet for sheet in sheets if not sheet.body.nodes):
        sheet.name = unused_name(sheet.name, names)
        if sheet.type and shared[sheet.type] == 1:
            sheet.types = (sheet.type,)
        elif sheet.type or singular(sheet.topic).rpartition(" ")[2] not in _NO_TYPE:
            own = unused_name(relation_name(sheet.name) or "row", taken)
            sheet.types = tuple(filter(None, (own, sheet.type)))


def refers_to(field: Field, sheet: Sheet) -> bool:
    """Whether a column's name speaks of a table's rows, as "customer", "CustID" and "billing customer" do."""
    subject, thing = comparable(field.subject), comparable(sheet.type)
    if not (subject and thing):
        return False
    endings, one = _forms(field.subject)
    if thing in endings or subject in (thing + "id", thing + "no"):
        return True
    if one == thing:  # a column "orders" may just count them
        return field.is_id or field.has_lists or not field.is_digits
    return field.is_id and len(subject) >= 3 and thing.startswith(subject) and " " not in sheet.type


@lru_cache(maxsize=2**14)
def _forms(subject: str) -> tuple[set[str], str]:
    """Its last words and its singular. Every column is held to every table."""
    parts = words(subject)
    return {"".join(parts[at:]) for at in range(len(parts))}, comparable(singular(subject))


def _belongs_elsewhere(field: Field, sheet: Sheet, others: Sequence[Sheet]) -> bool:
    if sheet.rules.link(field.name):
        return True
    return not refers_to(field, sheet) and any(refers_to(field, other) for other in others)


def _given_key(sheet: Sheet) -> Field | None:
    return next((field for field in sheet.fields if sheet.rules.has(field.name, "key")), None)


def _id_column(sheet: Sheet, fields: Sequence[Field]) -> Field | None:
    filled = [f for f in fields if f.filled >= 0.75 * sheet.count and not (f.has_lists or _is_count(f))]
    for field in sorted(filled, key=lambda field: (not field.is_distinct(), not field.name.endswith("id"))):
        glued = comparable(field.name) == comparable(sheet.type) + "id"
        glued = glued or (
            field.is_digits and field.at == 0 and comparable(field.name) == comparable(sheet.type)
        )
        is_own = glued or (field.is_id and (not field.subject or refers_to(field, sheet)))
        if is_own and (field.is_distinct(0.9) or field.filled - field.different == 1 < field.different):
            return field
    ids = (f for f in filled if f.is_id and f.is_distinct() and not set(words(f.name)) & set(_PLACE_CODES))
    return next(ids, None)


def _shared_column(sheet: Sheet, fields: Sequence[Field], others: Sequence[Sheet]) -> Field | None:
    """A first column of serial numbers under a header that another table uses too, such as "pid"."""
    first = next((f for f in fields[:1] if f.at == 0 and f.is_whole and f.different == sheet.count), None)
    if first is None or is_column_word(first.name):
        return None
    return first if any(field.name == first.name for other in others for field in other.fields) else None


def _is_count(field: Field) -> bool:
    """ "Visitor number" may count visitors. Numbers that identify come first, or are dealt out in turn."""
    if field.is_text or field.kind is not Kind.NUMBER or field.at == 0:
        return False
    if not (field.is_digits and field.is_whole):
        return True
    numbers = sorted(map(int, filter(WHOLE_NUMBER.fullmatch, field.named_keys))) or [0]
    is_long = len(str(numbers[0])) == len(str(numbers[-1])) > 5
    return not is_long and numbers[-1] - numbers[0] > 3 * len(numbers)


def _type(sheet: Sheet) -> str:
    """The table's name in the singular, unless the key says better what a row is."""
    subject = sheet.key.subject if sheet.key and sheet.key.subject != sheet.key.name else ""
    if sheet.type.rpartition(" ")[2] in _NO_TYPE:
        return ""
    if not (subject and sheet.key) or refers_to(sheet.key, sheet):
        return sheet.type
    is_plural = sheet.type != sheet.topic and subject not in sheet.topic
    return sheet.type if is_plural else subject


def _naming(sheet: Sheet, fields: Sequence[Field]) -> list[Field]:
    texts = [f for f in fields if f.kind is Kind.TEXT and not f.has_lists and f.filled >= sheet.count / 2]
    by_name = {comparable(field.name): field for field in texts}
    first = next((by_name[name] for name in _FIRST_NAMES if name in by_name), None)
    last = next((by_name[name] for name in _LAST_NAMES if name in by_name), None)
    if first and last and not (last.name == "name" and any(" " in key for key in last.keys)):
        return [first, last]
    telling = [field for field in texts if field.is_distinct(0.5) and not field.is_id]
    owners = [*_OWN_NAMES, comparable(sheet.key.subject) if sheet.key else ""]
    for fits in (
        lambda f: is_name(f.name) and not f.name.startswith(("tit", "label")),
        lambda f: (
            f.subject != f.name and (refers_to(f, sheet) or comparable(f.subject) in filter(None, owners))
        ),
        lambda f: comparable(f.name) in (comparable(sheet.type), comparable(sheet.type) + "name"),
        lambda f: is_name(f.name),
        lambda f: comparable(f.subject) in _NAMELIKE and f.is_distinct(0.9),
        # A list of codes has nothing but a short text for each.
        lambda f: (
            sheet.key is not None
            and len(sheet.fields) == 2
            and f.subject == f.name
            and f.is_distinct()
            and _is_short(f)
        ),
    ):
        if found := next(filter(fits, telling), None):
            return [found]
    return []


def _is_short(field: Field) -> bool:
    return max(map(len, field.cells.values), default=0) <= 80


def _natural_key(sheet: Sheet, fields: Sequence[Field]) -> Field | None:
    """Without an id, the name serves, or else the first column of text."""
    if len(sheet.naming) > 1:
        return None
    texts = sheet.naming or [field for field in sheet.fields if field.kind is Kind.TEXT][:1]
    for field in texts:
        if field in fields and _is_short(field) and field.is_distinct() and field.filled == sheet.count:
            return field
    return None
