"""A table's facts. Its rows are things, or its columns are, or it lists the fields of its page's subject."""

from collections.abc import Iterator, Sequence

from factwalk.formats.tables import totals
from factwalk.formats.tables.headers import singular
from factwalk.researching.extraction.claims import GAP, Claim, NameMention
from factwalk.researching.extraction.page import Page, relation_name
from factwalk.sources.content import Block
from factwalk.text import word_set

NAMING = word_set("name title titel nom nombre") | {"full name"}
_FIELD_HEADERS = word_set("property field key attribute feature detail spec specification parameter")
_VALUE_HEADERS = word_set("value detail info information")
# Such a column may differ in every row and still not say what the row is.
_NOT_NAMING = word_set("time date day when where room venue location place category type price description")


def table_claims(page: Page, blocks: Sequence[Block], subject: NameMention) -> Iterator[Claim]:
    headers = [block for block in blocks if block.kind == "header"]
    rows = [block for block in blocks if block.kind == "row" and len(block.cells) > 1]
    width = max((len(row.cells) for row in rows), default=0)
    if not headers and width > 2 and not any(map(str.isdigit, rows[0].text)):
        headers, rows = rows[:1], rows[1:]
    labels = _labels(headers, width)
    first = singular(relation_name(labels[0])) if labels else ""
    lists_fields = (
        first in _FIELD_HEADERS or singular(relation_name(labels[-1] if labels else "")) in _VALUE_HEADERS
    )
    if width == 2 and (not headers or lists_fields or not labels[1]):
        for row in rows:
            yield from page.claims(subject, row.cells[0], row.cells[1], row.links, row.text)
    elif headers and rows and (first in _FIELD_HEADERS or (not first and _are_labels(rows, labels))):
        yield from _by_column(page, headers[-1], rows)
    elif headers:
        yield from _by_row(page, labels, [row for row in rows if not _is_total(row)], subject)


def _labels(headers: Sequence[Block], width: int) -> list[str]:
    """Two rows of headers give "Price" over "Adults" as "Price Adults"."""
    return [
        " ".join(dict.fromkeys(row.cells[at] for row in headers if at < len(row.cells) and row.cells[at]))
        for at in range(width)
    ]


def _is_total(row: Block) -> bool:
    label = totals.label(row.cells)
    alone = len(label.split()) == 1 and all(cell == label or not cell[:1].isalpha() for cell in row.cells)
    return alone or totals.is_plainly_total(row.cells, range(len(row.cells)))


def _shape(cell: str) -> str:
    return "".join(c for c in cell if not c.isdigit() and c not in ".,") if cell[:1].isdigit() else "text"


def _are_labels(rows: Sequence[Block], labels: Sequence[str]) -> bool:
    """Under an empty corner: whether values are more alike along the rows than down the columns."""
    across = sum(len(set(map(_shape, row.cells[1:]))) == 1 for row in rows) / len(rows)
    columns = [{_shape(row.cells[at]) for row in rows if at < len(row.cells)} for at in range(1, len(labels))]
    return across >= sum(len(shapes) == 1 for shapes in columns) / len(columns)


def _by_column(page: Page, header: Block, rows: Sequence[Block]) -> Iterator[Claim]:
    for at, name in enumerate(header.cells[1:], 1):
        links = [link for link in header.links if link.text == name]
        thing = page.mention(name, links, f"t{header.level}c{at}")
        for row in rows:
            if name and at < len(row.cells):
                yield from page.claims(
                    thing, row.cells[0], row.cells[at], row.links, header.text + GAP + row.text
                )


def _by_row(page: Page, labels: list[str], rows: Sequence[Block], subject: NameMention) -> Iterator[Claim]:
    at = _naming_column(labels, rows)
    if at is None:
        return
    kind = singular(relation_name(labels[at]))
    for number, row in enumerate(rows):
        if at >= len(row.cells) or not row.cells[at]:
            continue
        links = [link for link in row.links if link.text == row.cells[at] or link.text not in row.cells]
        thing = page.mention(row.cells[at], links, f"t{row.level}r{number}", "" if kind in NAMING else kind)
        for column, cell in enumerate(row.cells):
            if column != at and cell.lower() not in ("details", "more", "link"):
                yield from page.claims(thing, labels[column], cell, row.links, row.text)
        if page.kind and subject.identity and thing.identity != subject.identity:
            quote = subject.name + GAP + row.text
            yield Claim(thing, page.kind, subject, quote, page.info.id, weak=True)


def _naming_column(labels: Sequence[str], rows: Sequence[Block]) -> int | None:
    def merit(at: int) -> tuple[bool, bool, bool, bool, int]:
        cells = [row.cells[at] for row in rows if at < len(row.cells) and row.cells[at]]
        wordy = sum(sum(map(str.isalpha, cell)) > len(cell) / 2 and len(cell) < 120 for cell in cells)
        label = relation_name(labels[at])
        named = label in NAMING or label.endswith(" name")
        return named, wordy > len(rows) / 2, label not in _NOT_NAMING, len(set(cells)) > 0.8 * len(rows), -at

    return max(range(len(labels)), key=merit, default=None)
