"""Questions with their queries, made from the tables that are shown, so that each is true of this graph."""

from collections.abc import Iterator

from factwalk.answering.query.outline import Shortlist, has_few_values, joined_to, labelled, literal
from factwalk.graphs.terms import Kind
from factwalk.graphs.view import Column, Table, TableView
from factwalk.text import spoken

_LONGEST_VALUE = 30

# A question, the conditions that its names stand for, and its query.
Example = tuple[str, list[str], str]


def examples(view: TableView, shown: Shortlist) -> list[Example]:
    """One of each kind that the tables allow."""
    maker = _Maker(view, shown)
    of_tables = [maker.whether, maker.without, maker.both, maker.runner_up, maker.ranking, maker.filtered]
    kinds = [*of_tables, maker.grouped, maker.chained, maker.of_subjects, maker.of_objects, maker.plain]
    return [example for kind in kinds if (example := next(kind(), None))]


class _Maker:
    def __init__(self, view: TableView, shown: Shortlist) -> None:
        self._view, self._shown = view, shown
        columns = [column for columns in shown.values() for column in columns if column.table.rows]
        plain = [c for c in columns if not (c.link or c.is_key or c.twin or c in c.table.naming)]
        self._figures = [column for column in plain if column.kind is Kind.NUMBER]
        self._kinds = [c for c in plain if has_few_values(view, c) and len(self._values(c)) > 1]
        self._relations = sorted((t for t in shown if t.relation and not t.type), key=lambda t: -t.rows)
        targets = ((column, joined_to(column, columns)) for column in columns)
        self._links = [
            (column, target)
            for column, target in sorted(targets, key=lambda pair: -pair[0].table.rows)
            if target and target in columns and target.table is not column.table
            if column.table.imported or column.twin
        ]

    def plain(self) -> Iterator[Example]:
        """It comes last, to show that a linked table is not joined without need."""
        for figure in self._figures:
            yield (
                f"What is the highest and the lowest {figure.wording} of any {_owner(figure)}?",
                [],
                f"SELECT MAX({figure.label}), MIN({figure.label}) FROM {figure.table}",
            )
        for table in self._shown:
            yield f"How many {_noun(table)} records are there?", [], f"SELECT COUNT(*) FROM {table}"

    def filtered(self) -> Iterator[Example]:
        for link, key in self._links:
            parent, child, (p, c) = key.table, link.table, _aliases(key.table, link.table)
            for name in parent.naming[:1]:
                for value in self._values(name)[:1]:
                    yield (
                        f"How many {_noun(child)} records does {value} have?",
                        [f"{name} = {literal(value)}"],
                        f"SELECT COUNT(*) FROM {child} {c} JOIN {parent} {p} "
                        f"ON {c}.{link.label} = {p}.{key.name} WHERE {p}.{name.name} = {literal(value)}",
                    )

    def ranking(self) -> Iterator[Example]:
        for link, key in self._links:
            parent, child, (p, c) = key.table, link.table, _aliases(key.table, link.table)
            yield (
                f"Which {_noun(parent)} has the most {_noun(child)} records?",
                [],
                f"SELECT {self._names(parent, p)} FROM {parent} {p} JOIN {child} {c} ON {c}.{link.label} = "
                f"{p}.{key.name} GROUP BY {p}.{key.name} ORDER BY COUNT(*) DESC LIMIT 1",
            )
        for figure in self._figures:
            yield (
                f"Which {_owner(figure)} has the lowest {figure.wording}?",
                [],
                f"SELECT {self._names(figure.table)} FROM {figure.table} ORDER BY {figure.label} ASC LIMIT 1",
            )

    def runner_up(self) -> Iterator[Example]:
        for figure in (figure for figure in reversed(self._figures) if figure.table.naming):
            yield (
                f"Which {_noun(figure.table)} has the second highest {figure.wording}?",
                [],
                f"SELECT {self._names(figure.table)} FROM {figure.table} "
                f"ORDER BY {figure.label} DESC LIMIT 1 OFFSET 1",
            )

    def grouped(self) -> Iterator[Example]:
        for table in self._relations:
            if (end := table.column("object")) and has_few_values(self._view, end):
                yield (
                    f"How many are there for each “{table.wording}”?",
                    [],
                    f"SELECT {end.label}, COUNT(*) FROM {table} GROUP BY {end.label}",
                )

    def chained(self) -> Iterator[Example]:
        """Without types, each figure has a table of its own, which joins the others by name."""
        for figure in (figure for figure in self._figures if figure.role and not self._links):
            name = figure.table.columns[0]
            for holder in (h for value in self._values(name)[:1] for h in self._view.holders(value)):
                table, known = holder.column.table, holder.column.table.column("object")
                if table in self._relations and known and known is not holder.column:
                    for value in self._values(known)[:1]:
                        f, r = _aliases(figure.table, table)
                        yield (
                            f"What is the average {figure.wording} of those with “{table.wording}: {value}”?",
                            [f"{labelled(known)} = {literal(value)}"],
                            f"SELECT AVG({f}.{figure.label}) FROM {figure.table} {f} JOIN {table} {r} "
                            f"ON {r}.{holder.column.label} = {f}.{name.label} "
                            f"WHERE {r}.{known.label} = {literal(value)}",
                        )

    def of_subjects(self) -> Iterator[Example]:
        return self._ranked_end("subject", "object", "with “{relation}: {value}”")

    def of_objects(self) -> Iterator[Example]:
        return self._ranked_end("object", "subject", "that {value} has as “{relation}”")

    def _ranked_end(self, wanted: str, given: str, clause: str) -> Iterator[Example]:
        """A relation's table narrows the rows of a type's table."""
        for table in self._relations:
            ends = [table.column(f"{wanted}_id"), table.column(wanted)]
            link, known = next((end for end in ends if end in self._shown[table]), None), table.column(given)
            key = link and joined_to(link, self._shown[table])
            figures = [figure for figure in self._figures if key and figure.table is key.table]
            if link and key and known and figures and (values := self._values(known)):
                (t, r), value = _aliases(key.table, table), values[0]
                narrowed = clause.format(relation=table.wording, value=value)
                yield (
                    f"Of each {_noun(key.table)} {narrowed}, which has the highest {figures[0].wording}?",
                    [f"{labelled(known)} = {literal(value)}"],
                    f"SELECT {self._names(key.table, t)} FROM {key.table} {t} JOIN {table} {r} "
                    f"ON {r}.{link.label} = {t}.{key.name} WHERE {r}.{known.label} = {literal(value)} "
                    f"ORDER BY {t}.{figures[0].name} DESC LIMIT 1",
                )

    def without(self) -> Iterator[Example]:
        for link, key in reversed(self._links):
            yield (
                f"Which {_noun(key.table)} has no {_noun(link.table)}?",
                [],
                f"SELECT {self._names(key.table)} FROM {key.table} "
                f"WHERE {key.name} NOT IN (SELECT {link.label} FROM {link.table})",
            )

    def both(self) -> Iterator[Example]:
        for kind in self._kinds:
            table, (first, second) = kind.table, self._values(kind)[:2]
            for other in self._kinds + [link for link, _ in self._links]:
                if other.table is table and other is not kind and table.imported:
                    select = f"SELECT {other.name} FROM {table} WHERE {kind.name} = "
                    yield (
                        f"Which {other.wording} has both one {_noun(table)} with {kind.wording} {first} "
                        f"and one with {second}?",
                        [f"{kind} = {literal(value)}" for value in (first, second)],
                        f"{select}{literal(first)} INTERSECT {select}{literal(second)}",
                    )

    def whether(self) -> Iterator[Example]:
        for column in self._kinds[::-1] + [name for table in self._shown for name in table.naming]:
            for value in self._values(column)[-1:]:
                yield (
                    f"Is there any {_owner(column)} with the {column.wording} {value}?",
                    [f"{labelled(column)} = {literal(value)}"],
                    f"SELECT EXISTS(SELECT 1 FROM {column.table} WHERE {column.label} = {literal(value)})",
                )

    def _values(self, column: Column) -> list[str]:
        values = [value for value in self._view.samples(column, 4) if isinstance(value, str)]
        return [value for value in values if len(value) <= _LONGEST_VALUE and value.isprintable()]

    def _names(self, table: Table, alias: str = "") -> str:
        columns = table.naming or table.key or self._shown[table][:1]
        return ", ".join(f"{alias}.{column.label}" if alias else column.label for column in columns)


def _aliases(first: Table, second: Table) -> tuple[str, str]:
    one, other = first.name[0].lower(), second.name[0].lower()
    return one, other + "2" * (one == other)


def _owner(column: Column) -> str:
    """What has the column's value. For a relation's far end, that is whatever stands at the near one."""
    return "one" if column.role else _noun(column.table)


def _noun(table: Table) -> str:
    """What one row is."""
    return spoken(table.type) if table.imported and table.type else table.wording
