"""The store as a `Graph`."""

import threading
from abc import abstractmethod
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import cast

from factwalk.graphs import plans
from factwalk.graphs.base import EVERYTHING, Graph, Match, Offer, Origin, Result, Stats
from factwalk.graphs.batches import batches
from factwalk.graphs.catalogue import TableEntry
from factwalk.graphs.columns import ColumnCells, Handle, Handles, Use, Version
from factwalk.graphs.plans import Direction, Follow, Plan, SetPlan, Start
from factwalk.graphs.store import columns
from factwalk.graphs.store.backlog import await_backlog
from factwalk.graphs.store.bulk import number
from factwalk.graphs.store.by_value import ByValueQuery, count_passing
from factwalk.graphs.store.catalogue import listed_tables
from factwalk.graphs.store.database import cancellable, explained, open_store
from factwalk.graphs.store.offers import offers, relation_runs
from factwalk.graphs.store.query import ENDS, PlanQuery
from factwalk.graphs.store.reader import StoreReader
from factwalk.graphs.store.schema import LITERAL, NODE, NUMBER
from factwalk.graphs.store.search import NameSearch, word_counts
from factwalk.graphs.store.search_index import index_key, key_hash
from factwalk.graphs.terms import Fact, Literal, Node, Relation, Term
from factwalk.metering import current_meter

_PAGE = 2000
_LOOKUP_LIMIT = 10_000
_IDLE_READERS = 4
_CACHE_KIB = 64 * 1024


class _SqlGraph(Graph):
    """Every query. A subclass says which transaction it runs in."""

    path: Path
    most_rows = 10_000_000

    @abstractmethod
    def _transaction(self) -> AbstractContextManager[StoreReader]: ...

    @contextmanager
    def _call(self) -> Iterator[StoreReader]:
        current_meter().count_graph_call()
        with self._transaction() as reader, explained(self.path), cancellable(reader.db):
            reader.trim()
            yield reader

    def search(self, text: str, limit: int = 20) -> list[Match]:
        with self._call() as reader:
            return NameSearch(reader, text).ranked(limit)

    def find(self, question: str, phrases: Sequence[str]) -> list[Match]:
        with self._call() as reader:
            return NameSearch(reader, question).mentions(phrases)

    def word_counts(self, words: Sequence[str]) -> Mapping[str, int]:
        with self._call() as reader:
            return word_counts(reader, words)

    def nodes(self, ids: Sequence[str]) -> list[Node]:
        with self._call() as reader:
            return reader.nodes([row for id in ids if (row := reader.row_of(Node(id))) is not None])

    def lookup(self, value: str) -> list[Node]:
        with self._call() as reader:
            if (row := reader.row_of(Node(value))) is not None:
                return reader.nodes([row])
            rows = reader.column(
                f"""SELECT term FROM texts WHERE key_hash = :hash AND role != {LITERAL} AND text = :value
                UNION ALL SELECT f.subject FROM terms v CROSS JOIN facts f ON f.object = v.id
                WHERE v.text = :value AND v.kind != {NODE} LIMIT {_LOOKUP_LIMIT}""",
                {"hash": key_hash(index_key(value)), "value": value},
            )
            return reader.nodes(list(dict.fromkeys(rows)))

    def relations(self, terms: Sequence[Term]) -> list[tuple[Relation, Direction]]:
        with self._call() as reader:
            query = ByValueQuery(reader)
            members = query.members(Start(tuple(terms)))
            steps = [
                (reader.relations[row], Direction.BOTH if row in reader.undirected else direction)
                for direction in (Direction.OUT, Direction.IN)
                for near, _ in ENDS[direction]
                for (row,) in query.run(
                    f"SELECT DISTINCT relation FROM {relation_runs(query, members, near)} ORDER BY relation"
                )
            ]
        return list(dict.fromkeys(steps))

    def follow(self, terms: Sequence[Term], relation: Relation, direction: Direction) -> list[Fact]:
        return self.facts(Follow(Start(tuple(terms)), relation, direction), EVERYTHING)

    def facts(self, step: Follow, limit: int = 10_000) -> list[Fact]:
        with self._call() as reader:
            query = ByValueQuery(reader)
            return reader.facts(query.first(f"SELECT DISTINCT fact FROM {query.followed(step)}", limit))

    def evaluate(self, plan: Plan, limit: int = 10_000) -> Result:
        with self._call() as reader:
            query = ByValueQuery(reader)
            if isinstance(plan, plans.Count | plans.Exists | plans.Total):
                if plan not in reader.known_values:
                    reader.known_values[plan] = _computed(query, plan)
                return Result(reader.known_values[plan])
            members = query.members(plan)
            rows = members.rows
            if rows is None:
                rows = query.first(f"SELECT id FROM {members.table}", limit + 1)
            return Result(tuple(reader.terms(rows[:limit])), complete=len(rows) <= limit)

    def offers(self, plan: SetPlan, samples: int = 3) -> list[Offer]:
        with self._call() as reader:
            if (plan, samples) not in reader.known_offers:
                reader.known_offers[plan, samples] = offers(ByValueQuery(reader), plan, samples)
            return list(reader.known_offers[plan, samples])

    def origins(self, facts: Sequence[Fact]) -> list[tuple[Origin, ...]]:
        """Where each of this store's facts was stated: the first few places."""
        with self._call() as reader:
            return [reader.origins(fact) for fact in facts]

    def types(self) -> Mapping[str, int]:
        with self._call() as reader:
            return {type: count for type, count in _types(reader).items() if type not in reader.hidden_types}

    def tables(self) -> list[TableEntry]:
        with self._call() as reader:
            return listed_tables(reader.db)

    def uses(self) -> list[Use]:
        tables = self.tables()
        with self._call() as reader:
            return columns.uses(reader, tables)

    def handles(self, plan: SetPlan, limit: int) -> Handles:
        with self._call() as reader:
            return columns.handles(reader, plan, limit)

    def subjects(self, relation: Relation, limit: int) -> Handles:
        with self._call() as reader:
            return columns.subjects(reader, relation, limit)

    def nodes_at(self, handles: Sequence[Handle]) -> list[Node]:
        nodes: list[Node] = []
        for some in batches(handles, columns.ROWS_AT_ONCE):
            with self._call() as reader:
                nodes += reader.nodes(cast(list[int], some))
        return nodes

    def column(
        self, rows: Sequence[Handle], relation: Relation, qualified: bool = False
    ) -> Iterator[ColumnCells]:
        for some in batches(rows, columns.ROWS_AT_ONCE):
            with self._call() as reader:
                cells = columns.cells(reader, some, relation, qualified)
            yield cells

    def members(self, type: str) -> Iterator[Node]:
        return self._pages("SELECT node FROM node_types WHERE type = ? AND node > ? ORDER BY node", type)

    def all_nodes(self) -> Iterator[Node]:
        with self._call() as reader:
            hidden = set(reader.hidden_types)
        nodes = self._pages("SELECT id FROM nodes WHERE id > ? ORDER BY id")
        return (node for node in nodes if hidden.isdisjoint(node.types))

    def _pages(self, select: str, *parameters: str) -> Iterator[Node]:
        last = 0
        while True:
            with self._call() as reader:
                rows = reader.column(f"{select} LIMIT {_PAGE}", (*parameters, last))
                page = reader.nodes(rows)
            yield from page
            if len(rows) < _PAGE:
                return
            last = rows[-1]

    def stats(self) -> Stats:
        with self._call() as reader:
            rows = reader.rows("SELECT name, edges, properties FROM relations ORDER BY id")
            relations = Counter[str]()
            for name, edges, properties in rows:
                relations[name] += edges + properties
            return Stats(
                nodes=number(reader.db, "SELECT count(*) FROM nodes"),
                edges=sum(row[1] for row in rows),
                properties=sum(row[2] for row in rows),
                relations=dict(relations.most_common()),
                types=_types(reader),
            )


def _types(reader: StoreReader) -> dict[str, int]:
    return dict(reader.rows("SELECT name, nodes FROM types ORDER BY nodes DESC, name"))


def _computed(query: PlanQuery, plan: plans.Count | plans.Exists | plans.Total) -> tuple[Literal, ...]:
    if isinstance(plan, plans.Total):
        [(total, count)] = query.run(
            f"""SELECT total(magnitude), count(magnitude) FROM {query.readings(plan.source, plan.measure)}
            WHERE kind = {NUMBER}"""
        )
        return (Literal.of_number(total / count if plan.average else total),) if count else ()
    members = query.members(plan.source)
    if isinstance(plan, plans.Exists):
        return (plans.NO if members.rows == [] else plans.YES,)
    if members.rows is not None:
        return (Literal.of_number(len(members.rows)),)
    passing = count_passing(query, plan.source) if isinstance(plan.source, plans.Filter) else None
    return (Literal.of_number(query.count(members.table) if passing is None else passing),)


class _Snapshot(_SqlGraph):
    def __init__(self, store: "Store", reader: StoreReader, version: Version) -> None:
        self.name, self.path = store.name, store.path
        self.reader: StoreReader | None = reader
        self._version = version

    def version(self) -> Version:
        return self._version

    def _transaction(self) -> AbstractContextManager[StoreReader]:
        if self.reader is None:
            raise RuntimeError("This snapshot has ended.")
        return nullcontext(self.reader)


class Store(_SqlGraph):
    """A store's file, for reading. Any number of threads may share it.

    with Store(Path("films.db")) as store, store.snapshot() as graph:
        print(graph.search("casablanca"))

    `name_property` names the nodes that have it, in place of the names chosen at import.
    """

    def __init__(self, path: Path, name_property: str | None = None) -> None:
        self.path = Path(path)
        self.name = self.path.stem
        self._name_property = name_property
        self._idle: list[StoreReader] = []
        self._lock = threading.Lock()
        self._closed = False
        self._versions = columns.Versions(self.path)
        # A bad file or property is reported now, not at the first question.
        with self._transaction():
            self.version()

    @contextmanager
    def snapshot(self) -> Iterator[Graph]:
        before = self.version()
        with self._transaction() as reader:
            # A write in between leaves it open which state the reader has.
            view = _Snapshot(self, reader, before if before is self.version() else Version())
            try:
                yield view
            finally:
                view.reader = None

    def version(self) -> Version:
        with explained(self.path):
            return Version() if self._closed else self._versions.current()

    def close(self) -> None:
        self._versions.close()
        with self._lock:
            idle, self._idle, self._closed = self._idle, [], True
        for reader in idle:
            reader.db.close()

    @contextmanager
    def _transaction(self) -> Iterator[StoreReader]:
        await_backlog(self.path)
        reader = self._borrow()
        try:
            with explained(self.path):
                reader.begin()
        except BaseException:
            reader.db.close()
            raise
        try:
            yield reader
        finally:
            self._give_back(reader)

    def _borrow(self) -> StoreReader:
        with self._lock:
            if self._idle:
                return self._idle.pop()
        db = open_store(self.path)
        db.execute(f"PRAGMA cache_size = -{_CACHE_KIB}")
        db.execute("PRAGMA temp_store = MEMORY")
        return StoreReader(db, self._name_property)

    def _give_back(self, reader: StoreReader) -> None:
        reader.db.rollback()
        with self._lock:
            if not self._closed and len(self._idle) < _IDLE_READERS:
                self._idle.append(reader)
                return
        reader.db.close()
