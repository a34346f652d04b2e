"""The plain tables and triples of one import, read together so that they can refer to one another."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from factwalk.formats.graph_file import GraphFile
from factwalk.formats.layouts import Layout, lists_records
from factwalk.formats.plain import headers
from factwalk.formats.plain.edge_lists import EdgeList, direction_column, ends_in
from factwalk.formats.plain.headers import table_name
from factwalk.formats.plain.keys import choose_keys, separate_types
from factwalk.formats.plain.links import find_links
from factwalk.formats.plain.mapping import TableMapping
from factwalk.formats.plain.reader import SheetReader
from factwalk.formats.plain.rules import TableRules
from factwalk.formats.plain.sheet import Sheet
from factwalk.formats.plain.targets import Target, targets
from factwalk.formats.table_or_triples import names_its_subjects
from factwalk.formats.tables import Shape, Table
from factwalk.formats.triples import TripleReader, positions
from factwalk.graphs.records import FactRecord, Record, Ref


def read_tables(layouts: Sequence[Layout]) -> list[GraphFile]:
    sheets = _surveyed([layout.table for layout in layouts if layout.shape is Shape.PLAIN])
    choose_keys(sheets)
    triples = [layout for layout in layouts if layout.shape is Shape.TRIPLES]
    if records := [layout for layout in triples if sheets and _is_one_more_table(layout)]:
        triples = [layout for layout in triples if layout not in records]
        more = _surveyed([layout.table for layout in records])
        sheets += more
        choose_keys(more)
    graphs = []
    linked = find_links(sheets)
    separate_types(sheets)
    for sheet, reader in [(sheet, SheetReader(sheet, links)) for sheet, links in linked.items()]:
        links = linked[sheet]
        context = [
            repr((sheet.types, reader.mapping().columns, sheet.headers)),
            *(t.sheet.scope for t in links.values()),
        ]
        graph = GraphFile.of(sheet.file, reader.records, context, reader.mapping())
        graphs.append(
            replace(
                graph, table=reader.entry(), refers_to=frozenset(t.sheet.file.path for t in links.values())
            )
        )
    candidates = [target for target in targets(sheets) if not target.is_spare]
    return graphs + [_triples(layout, candidates) for layout in triples]


def _surveyed(tables: list[Table]) -> list[Sheet]:
    sheets = [Sheet(table, TableRules(table.file)) for table in tables]
    for sheet in sheets:
        if not sheet.topic and sum(other.file.path == sheet.file.path for other in sheets) == 1:
            sheet.name_after(headers.file_name(sheet.file.path))
        sheet.survey()
        if not sheet.count and len(sheets) == 1:
            raise sheet.file.error("the table has a header but no rows. Check the path, or export it again.")
    return sheets


def _is_one_more_table(layout: Layout) -> bool:
    return lists_records(layout) and direction_column(layout.table) is None


def _triples(layout: Layout, candidates: Sequence[Target]) -> GraphFile:
    table, file = layout.table, layout.table.file
    described = partial(TableMapping, table_name(file), file.label)
    ends = ends_in(table, candidates)
    scopes = [target.sheet.scope for target in candidates]
    subject, relation, target = positions(table.header) or (0, 1, 2)
    has_direction = direction_column(table) is not None
    if table.header and (has_direction or (all(ends) and (relation is None or not _has_values(table, ends)))):
        start, end = (
            f"{table.header[at]}{f' in {e}' if e else ''}"
            for at, e in zip((subject, target), ends, strict=True)
        )
        edges = EdgeList(table, ends, candidates)
        return GraphFile.of(file, edges.records, scopes, described("edges", f"from {start} to {end}"))

    reader = TripleReader(table)
    mapping = None
    if table.header and layout.plain and not names_its_subjects(table):
        mapping = described("triples", f"from {table.header[subject]} to {table.header[target]}")
    elif not table.header and (layout.plain or file.part or ".csv" in file.path.name.lower()):
        _mention_first_row(table)
        mapping = described("triples", "with no header: each row is a subject, a relation and an object")
    if named := [target for target in candidates if ends[0] and target.sheet is ends[0].sheet]:
        return GraphFile.of(file, partial(_joined, reader.records, named), scopes, mapping)
    return GraphFile.of(file, reader.blocks, [], mapping)


def _has_values(table: Table, ends: Sequence[Target | None]) -> bool:
    """Whether some relation never leads to a row, as "born" does not among triples about people."""
    _, relation, target = positions(table.header) or (0, 1, 2)
    if not (end := ends[1]) or relation is None or "object" not in headers.comparable(table.header[target]):
        return False
    rows = [cells for cells in table.sample if len(cells) > max(relation, target)]
    return bool({cells[relation] for cells in rows} - {c[relation] for c in rows if end.find(c[target])})


def _joined(read: Callable[[], Iterator[Record]], named: Sequence[Target]) -> Iterator[Record]:
    """Triples that speak of a table's rows, by their keys or names."""

    def row(node: Ref) -> Ref:
        return next(filter(None, (target.find(node.id) for target in named)), node)

    for record in read():
        if isinstance(record, FactRecord):
            end = row(record.object) if isinstance(record.object, Ref) else record.object
            record = record._replace(subject=row(record.subject), object=end)
        yield record


def _mention_first_row(table: Table) -> None:
    relations = [cells[1] for cells in table.sample if len(cells) > 1]
    if (
        len(relations) > 5
        and relations.count(relations[0]) == 1
        and len(set(relations)) * 5 <= len(relations) + 4
    ):
        advice = (
            "If it is a header, name the columns subject, relation and object, "
            f"or give --map '{table_name(table.file)}=table' for a plain table."
        )
        table.file.notice(f"the first row was read as a fact. {advice}")
