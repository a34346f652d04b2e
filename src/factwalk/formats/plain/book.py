"""The plain tables and triples of one import, read together so that they can refer to one another."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from factwalk.formats.graph_file import GraphFile
from factwalk.formats.layouts import Layout, lists_records, plain_tables
from factwalk.formats.plain.edge_lists import EdgeList, direction_column, ends_in
from factwalk.formats.plain.fields import Field
from factwalk.formats.plain.keys import choose_keys, separate_names
from factwalk.formats.plain.links import find_links
from factwalk.formats.plain.parts import find_twins, with_parts_joined
from factwalk.formats.plain.reader import SheetReader
from factwalk.formats.plain.sheet import Part, Sheet
from factwalk.formats.plain.targets import Target, targets
from factwalk.formats.tables import headers
from factwalk.formats.tables.body import Body, body_of
from factwalk.formats.tables.headers import table_name
from factwalk.formats.tables.rows import DelimitedTable, Shape
from factwalk.formats.tables.rules import TableRules
from factwalk.formats.tables.table_mapping import TableMapping
from factwalk.formats.triples.reader import TripleReader
from factwalk.formats.triples.roles import roles
from factwalk.formats.triples.table_or_triples import is_hardly_edges, may_be_header, names_its_subjects
from factwalk.graphs.records import FactRecord, Record, Ref


def read_tables(
    layouts: Sequence[Layout], more: Sequence[Body] = (), stored: Sequence[Body] = ()
) -> list[GraphFile]:
    """`more` are the tables of databases, and `stored` those that the store holds already."""
    plain = [layout for layout in layouts if layout.shape is Shape.PLAIN]
    triples = [layout for layout in layouts if layout.shape is Shape.TRIPLES]
    bodies = [*more, *_bodies(layout.table for layout in plain)]
    if bodies or stored:
        doubtful = [layout for layout in triples if _is_one_more_table(layout, beside_others=bool(bodies))]
        triples = [layout for layout in triples if layout not in doubtful]
        bodies += _bodies(layout.plain for layout in doubtful if layout.plain)
    if len(bodies) == 1 and not (len(bodies[0].grid) or bodies[0].schema):
        raise bodies[0].file.error("the table has a header but no rows. Check the path, or export it again.")
    twins = find_twins([*stored, *bodies])
    sheets = with_parts_joined(_sheets([body for body in (*stored, *bodies) if body not in twins]))
    linked = find_links(sheets)
    separate_names(sheets)
    readers = {sheet: SheetReader(sheet, links) for sheet, links in linked.items()}
    graphs = []
    for sheet, reader in readers.items():
        sought = {f for links in linked.values() for t in links.targets if t.sheet is sheet for f in t.fields}
        for part in sheet.parts:
            graph = _source(sheet, part, reader, linked[sheet].targets, sought)
            graphs += [
                graph,
                *(replace(graph, file=twin.file, stored=0) for twin in twins if twins[twin] is part.body),
            ]
    candidates = [target for target in targets(sheets) if not target.is_spare] if triples else []
    return graphs + [_triples(layout, candidates) for layout in triples]


def _bodies(tables: Iterable[DelimitedTable]) -> list[Body]:
    return [body_of(held) for table in tables for held in plain_tables(table)]


def _sheets(bodies: Sequence[Body]) -> list[Sheet]:
    sheets = list(map(Sheet, bodies))
    for sheet in sheets:
        if sheet.hidden and not sheet.body.source:
            names = ", ".join(repr(field.header) for field in sheet.hidden)
            rule = f"--map '{sheet.rules.table}.{sheet.hidden[0].name}=show'"
            sheet.file.notice(f"hidden columns serve links only: {names}. To answer from one, give {rule}.")
    choose_keys(sheets)
    return sheets


def _source(
    sheet: Sheet, part: Part, reader: SheetReader, linked: Sequence[Target], sought: set[Field]
) -> GraphFile:
    entry, mapping, body = reader.entry(), reader.mapping(part), part.body
    context = [repr((sheet.scope, part.rows, entry, mapping.columns)), *(t.sheet.scope for t in linked)]
    return replace(
        GraphFile.of(body.file, partial(reader.blocks, part), context, mapping),
        refers_to=frozenset(other.body.file.path for t in linked for other in t.sheet.parts),
        table=entry,
        rows=partial(reader.node_keys, part),
        body=reader.used(body, sought),
        stored=body.source,
    )


def _is_one_more_table(layout: Layout, *, beside_others: bool) -> bool:
    """Among tables, a CSV file whose first row is unlike the rest has a header."""
    if layout.table.header:
        is_table = lists_records(layout) or (beside_others and layout.plain and is_hardly_edges(layout.table))
        return bool(is_table) and direction_column(layout.table) is None
    if not (beside_others and layout.plain) or TableRules(layout.file).shape:
        return False
    return (bool(layout.file.part) or ".csv" in layout.file.path.name.lower()) and may_be_header(layout.plain)


def _triples(layout: Layout, candidates: Sequence[Target]) -> GraphFile:
    table, file = layout.table, layout.table.file
    described = partial(TableMapping, table_name(file), file.label)
    ends = ends_in(table, candidates)
    scopes = [target.sheet.scope for target in candidates if any(ends)]
    subject, relation, target = roles(table.header)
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


def _has_values(table: DelimitedTable, ends: Sequence[Target | None]) -> bool:
    """Whether some relation never leads to a row, as "born" does not among triples about people."""
    _, relation, target = roles(table.header)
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


def _mention_first_row(table: DelimitedTable) -> None:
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
