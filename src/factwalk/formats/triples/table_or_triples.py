"""The signs that rows which could pass for triples are a plain table."""

import re

from factwalk.formats.tables import headers
from factwalk.formats.tables.rows import DelimitedTable, trimmed
from factwalk.formats.triples.roles import roles
from factwalk.graphs.terms import Kind
from factwalk.text.spellings import kind_of

_TIME_OF_DAY = re.compile(r"\d\d?:\d\d.*")
_GRAPH_WORDS = ("source", "subject", "head", "src", "node", "entity")
_LOOSE_ENDS = {"start", "end", "s", "o", "h", "t"}


def cannot_be_triples(triples: DelimitedTable, plain: DelimitedTable | None) -> bool:
    """Any table of three columns could pass for triples, and would make nonsense."""
    rows = [cells for cells in (plain.sample if plain else triples.sample) if len(cells) > 2 and cells[1]]
    middles = [cells[1] for cells in rows]
    if middles and 2 * sum(kind_of(cell) is not Kind.TEXT for cell in middles) >= len(middles):
        return True
    if len(middles) >= 50 and len(set(middles)) > 0.9 * len(middles):
        return True
    if plain is None or any(
        set(plain.header) & set(cells) for cells in rows if trimmed(cells) != plain.header
    ):
        return False
    if not (triples.header or plain.sample):  # one row is a fact unless it is all column names
        return all(map(headers.is_column_word, plain.header))
    if len(rows) > 1 and {kind_of(cells[0]) for cells in rows} <= {Kind.NUMBER, Kind.DATE} - {
        kind_of(plain.header[0])
    }:
        return True
    first = headers.comparable(plain.header[0])
    hints = sum(map(headers.is_column_word, plain.header)) + (first in ("id", "name", "title", "key", "code"))
    hints += first == headers.comparable(headers.singular(headers.topic(headers.table_name(triples.file))))
    # Relations are lower-case, like_this or LIKE_THIS, while a column of names is capitalised.
    names = sum(not (cell[0].islower() or re.fullmatch(r"[A-Z_]{4,}", cell)) for cell in middles)
    if 2 * names > len(middles):
        lasts = {kind_of(cells[2]) for cells in rows if cells[2]}
        hints += 1 + (Kind.TEXT not in lasts or "".join(plain.header[1:2])[:1].islower())
    return hints >= 2 and not _reads_as_fact(plain.header)


def _reads_as_fact(cells: list[str]) -> bool:
    return [cell[:1].isupper() for cell in cells] == [True, False, True] and not headers.is_id(cells[0])


def may_be_header(plain: DelimitedTable) -> bool:
    """Whether no cell of the first row comes again, and that row does not read as a fact."""
    rows = [cells for cells in plain.sample if len(cells) > 2]
    if any(set(plain.header) & set(cells) for cells in rows):
        return False
    return not _reads_as_fact(plain.header)


def only_sounds_like_edges(table: DelimitedTable) -> bool:
    """Columns such as `start` and `end` may hold dates or positions, and `source` where a lead came from."""
    subject, relation, target = roles(table.header)
    starts = [cells[subject] for cells in table.sample if len(cells) > subject and cells[subject]]
    times = sum(kind_of(cell) is Kind.DATE or bool(_TIME_OF_DAY.fullmatch(cell)) for cell in starts)
    names = [headers.comparable(cell) for cell in table.header]
    if 2 * times > len(starts) and names[subject] in ("start", "from"):
        return True
    if names[subject] == "subject" and relation is None and not names[target].startswith("obj"):
        return True  # of an e-mail or a lesson
    if len(names) > 3 and names[0] in ("id", "name") and subject == 0 and headers.is_column_word(names[2]):
        return True  # contacts, each with a relationship
    if 0 in (subject, target, relation):
        return False
    is_measure = any("." in cell and kind_of(cell) is Kind.NUMBER for cell in starts)
    loose = {names[subject], names[target]} <= _LOOSE_ENDS and relation is None
    return is_measure or loose or any(headers.is_name(name) and name != "label" for name in names[:subject])


def is_hardly_edges(table: DelimitedTable) -> bool:
    """By itself such a file is read as edges. Among tables it is one of routes, say, or of measurements."""
    subject, relation, target = roles(table.header)
    names = [headers.comparable(cell) for cell in table.header]
    if not table.sample:
        return True
    if relation is None:
        return len(names) > 2 and names[target] in ("end", "destination")
    return names[subject] == "id" or (names[relation], names[target]) == ("type", "value")


def names_its_subjects(table: DelimitedTable) -> bool:
    """Whether a header leaves no doubt that its rows are edges."""
    subject, _, _ = roles(table.header)
    return headers.comparable(table.header[subject]).startswith(_GRAPH_WORDS)
