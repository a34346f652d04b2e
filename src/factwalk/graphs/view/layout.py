"""Which tables a graph has: those that it was made from, one for each other type, and one for each
relation that does not fit a column.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from factwalk.graphs.base import Graph
from factwalk.graphs.catalogue import TableEntry
from factwalk.graphs.columns import Use
from factwalk.graphs.plans import OfType
from factwalk.graphs.terms import Kind, Relation
from factwalk.graphs.view.figures import currency_in
from factwalk.graphs.view.schema import Column, Schema, Shown, Table, sql_name
from factwalk.graphs.vocabulary import INSTANCE_OF, last_part
from factwalk.text import spoken

_SAMPLED = 100
_COUNTED = 100_000
# A column is of a kind if this share of its values are. The others, such as "n/a", count as empty.
_MOSTLY = 0.7


def schema_of(graph: Graph) -> Schema:
    return _Layout(graph).schema()


class _Layout:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._tables: dict[str, Table] = {}  # by their names in lower case
        self._of_type: dict[str, Table] = {}
        self._with_ids: dict[Relation, bool] = {}
        # Links to a type's key, which is known only when every table has its columns.
        self._pending: list[tuple[Column, Table]] = []

    def schema(self) -> Schema:
        graph = self._graph
        entries, sizes = graph.tables(), graph.types()
        uses = [use for use in graph.uses() if use.relation.id not in INSTANCE_OF]
        for entry in entries:
            self._import(entry, sizes.get(entry.type, entry.rows))
        for type, size in sizes.items():
            if type not in self._of_type:
                self._of_type[type] = self._table(_words(type), last_part(type), size, type=type)
        by_relation = defaultdict[Relation, list[Use]](list)
        by_type = defaultdict[str, list[Use]](list)
        lists = [(use, column) for use in uses if (column := self._imported_column(use))]
        for use in (use for use in uses if not self._imported_column(use)):
            by_relation[use.relation].append(use)
            by_type[use.type] += [use] if _fits_column(use) else []
        for type, table in self._of_type.items():
            self._fill(table, by_type[type])
        for relation, its_uses in by_relation.items():
            if not all(map(_fits_column, its_uses)):
                self._relation_table(relation, its_uses)
        for entry in entries:
            self._link_imported(entry, entries)
        for use, column in lists:
            self._list_table(column, use)
        for column, table in self._pending:
            self._link_to_key(column, table)
        for table in self._tables.values():
            if table.relation and not table.type:
                _name_ends(table)
        return Schema(tuple(self._tables.values()))

    def _table(self, name: str, header: str, rows: int, **more: Any) -> Table:
        table = Table(sql_name(name, self._tables), header, rows, **more)
        self._tables[table.name.lower()] = table
        return table

    def _import(self, entry: TableEntry, rows: int) -> None:
        table = self._table(entry.name, entry.name, rows, type=entry.type, imported=True)
        self._of_type[entry.type] = table
        for c in entry.columns:
            aliases = tuple(c.aliases)
            relation = Relation(c.relation, c.relation, aliases, aliases[0] if aliases else "")
            _add(
                table,
                c.name,
                c.name,
                kind=c.kind,
                unit=c.unit,
                relation=relation,
                aliases=aliases,
                note=c.note,
                has_unread=bool(c.unread),
                mixes_units=c.mixes_units,
            )
        by_header = {column.header: column for column in table.columns}
        table.key = tuple(by_header[name] for name in entry.key if name in by_header)
        naming = tuple(by_header[name] for name in entry.naming if name in by_header)
        table.naming = naming or (table.key if len(table.key) == 1 else ())

    def _link_imported(self, entry: TableEntry, entries: Sequence[TableEntry]) -> None:
        for given, column in zip(entry.columns, self._of_type[entry.type].columns, strict=False):
            target = next((self._of_type[e.type] for e in entries if e.name == given.target), None)
            if target is None:
                continue
            column.shown = Shown.KEY
            column.link = next((c for c in target.columns if c.header == given.target_column), None)
            if column.link is None:
                # The cells held a full name, or the values of a column that is hidden.
                column.kind, column.shown = Kind.TEXT, Shown.ID if given.target_column else Shown.NAME
                column.link = _own(target, column.shown)

    def _imported_column(self, use: Use) -> Column | None:
        table = self._of_type.get(use.type)
        return next((c for c in table.columns if c.relation == use.relation), None) if table else None

    def _list_table(self, column: Column, use: Use) -> None:
        """A cell that lists several values can be neither joined nor summed, so they also get a row each."""
        if not use.several:
            return
        owner, name = column.table, f"{column.table.name}_{column.name}"
        table = self._table(name, name, use.facts, type=owner.type, relation=use.relation)
        key = owner.key[0].name if len(owner.key) == 1 else "row_id"
        self._link_to_key(_add(table, key, key, own=True, shown=Shown.ID), owner)
        name = _free(table, column.name)
        column.listed = replace(column, table=table, name=name)
        table.columns.append(column.listed)
        column.kind, column.unit, column.link = Kind.TEXT, "", None
        column.note = f"Cells of {column} list several values, and {table} has a row for each."

    def _fill(self, table: Table, uses: Sequence[Use]) -> None:
        """Gives a type's table its id, its name and a column for each relation with one value."""
        for use in uses:
            self._relation_columns(table, use)
        if table.imported:
            return
        same = self._spelling_names(table)
        others = [column for column in table.columns if column not in same]
        taken = {column.name for column in others}
        id_name, name_name = ("node_id" if "id" in taken else "id"), ("label" if "name" in taken else "name")
        table.columns = list(others)
        id = _add(table, id_name, id_name, own=True, shown=Shown.ID)
        name = _add(table, name_name, name_name, own=True)
        if same:
            spelled = max(same, key=lambda column: column.name == "name")
            name.relation, name.aliases = spelled.relation, (spelled.name, *spelled.aliases)
            # A property that every row has speaks for itself.
            name.own = not any(use.relation == name.relation and use.facts == table.rows for use in uses)
        table.columns, table.key, table.naming = [id, name, *others], (id,), (name,)

    def _spelling_names(self, table: Table) -> list[Column]:
        """The columns `name` and `label`, where their first cells only repeat their rows' names."""
        rows = self._graph.handles(OfType(table.type), _SAMPLED).rows
        names = dict(zip(rows, map(str, self._graph.nodes_at(rows)), strict=True))
        found = []
        for column in table.columns:
            if column.relation and column.name in ("name", "label"):
                runs = self._graph.column(rows, column.relation)
                cells = {cell for run in runs for cell in zip(run.rows, run.values, strict=True)}
                found += [column] if cells and cells <= names.items() else []
        return found

    def _relation_columns(self, table: Table, use: Use) -> None:
        header = last_part(str(use.relation))
        for column in self._end(table, _words(header), header, use.relation, [use]):
            column.aliases, column.starred = use.relation.aliases, not table.imported
            if column.kind is Kind.NUMBER:
                column.unit = currency_in(header)

    def _relation_table(self, relation: Relation, uses: Sequence[Use]) -> None:
        header, undirected = last_part(str(relation)), all(use.undirected for use in uses)
        name = _words(header)
        if name in self._tables:
            name = f"has_{name}"
        subjects = Counter[str]()
        for use in uses:
            subjects[use.type] += use.facts
        rows = self._count(relation, subjects) * (2 if undirected else 1)
        table = self._table(name, header, rows, relation=relation, aliases=relation.aliases)
        table.undirected = undirected
        subject = _add(table, "subject", "subject", own=True)
        if self._has_ids(relation):
            subject.twin = _add(table, "subject_id", "subject id", own=True, shown=Shown.ID)
            self._link(subject.twin, subjects)
        self._end(table, "object", "object", relation, uses)
        kinds = defaultdict[str, Counter[Kind]](Counter)
        for use in uses:
            for key, counts in use.qualifiers.items():
                kinds[key].update(counts)
        for key, counts in kinds.items():
            _add(table, _words(key), last_part(key), kind=_kind(counts), qualifier=key)

    def _count(self, relation: Relation, subjects: Counter[str]) -> int:
        """A node of several types is counted under each, so the sum may be too large."""
        if len(subjects.keys() - {""}) < 2 or subjects.total() > _COUNTED:
            return subjects.total()
        rows = self._graph.subjects(relation, _COUNTED).rows
        return sum(len(run.rows) for run in self._graph.column(rows, relation))

    def _end(
        self, table: Table, name: str, header: str, relation: Relation, uses: Sequence[Use]
    ) -> list[Column]:
        """The far ends of a relation's facts. A node has two columns: its name, and its id to join on."""
        kinds, targets = Counter[Kind](), Counter[str]()
        for use in uses:
            kinds.update(use.kinds)
            kinds[Kind.TEXT] += use.edges
            targets.update(use.targets)
        numerals = sum(use.numerals for use in uses)
        kind = Kind.NUMBER if kinds[Kind.NUMBER] + numerals == kinds.total() else _kind(kinds)
        column = _add(table, name, header, kind=kind, relation=relation)
        if not (any(use.edges for use in uses) and self._has_ids(relation)):
            return [column]
        column.twin = _add(table, f"{name}_id", f"{header} id", relation=relation, shown=Shown.ID)
        self._link(column.twin, targets)
        return [column, column.twin]

    def _has_ids(self, relation: Relation) -> bool:
        """False for bare triples, whose nodes are their names."""
        if not self._of_type and relation not in self._with_ids:
            nodes = self._graph.nodes_at(self._graph.subjects(relation, _SAMPLED).rows)
            self._with_ids[relation] = any(node.id != str(node) for node in nodes)
        return self._with_ids.get(relation, True)

    def _link(self, column: Column, types: Counter[str]) -> None:
        tables = sorted(
            (self._of_type[type] for type in types if type in self._of_type),
            key=lambda table: (-types[table.type], table.rows),
        )
        if tables:
            self._pending.append((column, tables[0]))
        if len(tables) > 1:
            column.note = f"Some are ids in {', '.join(table.name for table in tables[1:6])}."

    def _link_to_key(self, column: Column, table: Table) -> None:
        if table.imported and len(table.key) == 1:
            column.link, column.kind, column.shown = table.key[0], table.key[0].kind, Shown.KEY
        else:
            column.link = _own(table, Shown.ID)


def _name_ends(table: Table) -> None:
    """Each end is called after the one type that stands there, or else `name` and the relation's own name."""
    for end, fallback in (("subject", "name"), ("object", table.name)):
        column = next(column for column in table.columns if column.name == end)
        link = column.twin.link if column.twin and not column.twin.note else None
        roles = [link.table.name, fallback] if link else [fallback]
        if role := next((role for role in roles if not table.column(role)), None):
            column.role, column.aliases = role, (*column.aliases, role)


def _fits_column(use: Use) -> bool:
    return bool(use.type) and not (use.several or use.qualifiers or use.undirected)


def _free(table: Table, name: str) -> str:
    return sql_name(name, {column.name.lower() for column in table.columns})


def _add(table: Table, name: str, header: str, **more: Any) -> Column:
    table.columns.append(column := Column(table, _free(table, name), header, **more))
    return column


def _own(table: Table, shown: Shown) -> Column:
    """The column that has each row's id or name, which an imported table gets only when a link needs it."""
    found = next((column for column in table.columns if column.own and column.shown is shown), None)
    return found or _add(table, f"row_{shown}", f"row {shown}", own=True, shown=shown, starred=False)


def _words(name: str) -> str:
    return spoken(last_part(name)).replace(" ", "_")


def _kind(counts: Mapping[Kind, int]) -> Kind:
    total = sum(counts.values())
    if counts.get(Kind.DATE) and counts[Kind.DATE] + counts.get(Kind.NUMBER, 0) == total:
        return Kind.DATE  # some are bare years
    return next((kind for kind, count in counts.items() if count >= _MOSTLY * total), Kind.TEXT)
