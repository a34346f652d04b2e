"""The tasks that fill the table: read the pages, settle the columns, and read for each empty cell."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from factwalk.researching.kept import kept
from factwalk.researching.matrix import board, cells, facts
from factwalk.researching.matrix.claims import FeatureClaim, claims_from
from factwalk.researching.matrix.columns import FeatureColumn, settle, with_labels
from factwalk.researching.matrix.search import Look, Select
from factwalk.researching.matrix.selection import Solutions
from factwalk.researching.matrix.table import FeatureTable
from factwalk.researching.reader import Reader
from factwalk.researching.search import SourceSearch
from factwalk.sources import Passage
from factwalk.sources.base import digest_of
from factwalk.tasks import Changes, Nodes, Task, Unit, View, current_model

# How many discovered features are asked of every solution, and how many at least where few are shared.
_MOST_FILLED, _FEWEST_FILLED = 16, 8


def _passages(graph: View, page: str) -> list[dict[str, Any]]:
    item = graph.get(f"{board.PAGE}/{page}")
    return [passage.to_json() for passage in kept(graph, item["_passages"] if item else ())]


def _noted(node: str, topic: str, claims: Sequence[FeatureClaim], passages: Mapping[str, Passage]) -> Changes:
    changes = Changes()
    facts.state_claims(changes, topic, claims, passages)
    return changes.set(node, "_claims", [asdict(claim) for claim in claims])


class ReadPage(Task):
    """Takes a page's tables and fields as they stand. Its prose proposes columns, unless those are given."""

    name = "read"
    after = (SourceSearch.name, Look.name, Select.name)
    despite_failures = True

    def __init__(self, request: board.MatrixRequest) -> None:
        self._request = request

    def due(self, graph: View) -> Iterator[Unit]:
        current = set(board.selection(graph).get("readings", ()))
        for reading in graph.find(Nodes(board.READING).unvisited()):
            if reading.id in current:
                yield Unit(
                    reading.id, reading["_job"] | {"passages": _passages(graph, reading["_job"]["page"])}
                )

    def work(self, unit: Unit) -> Changes:
        job, topic = unit.input, self._request.topic
        page, subject, names = job["page"], job["subject"], Solutions(job["solutions"])
        passages = [Passage.from_json(note) for note in job["passages"]]
        by_id = {passage.id: passage for passage in passages}
        claims = list(cells.stated(page, passages, subject, names, Reader(current_model())))
        for solution in () if self._request.features else names.spellings:
            if quotes := names.sentences(solution, passages, subject):
                claims += cells.hints(page, solution, topic, quotes, by_id, Reader.of(current_model(), topic))
        return _noted(unit.key, topic, claims, by_id)


class Reread(Task):
    """Reads one page for one cell."""

    name = "reread"

    def __init__(self, topic: str) -> None:
        self._topic = topic

    def due(self, graph: View) -> Iterator[Unit]:
        for gap in graph.find(Nodes(board.GAP).having("_cell").unvisited()):
            context = {
                "solutions": board.selection(graph)["solutions"],
                "passages": _passages(graph, gap["_cell"]["page"]),
            }
            yield Unit(gap.id, gap["_cell"] | context)

    def work(self, unit: Unit) -> Changes:
        job, passages = unit.input, [Passage.from_json(note) for note in unit.input["passages"]]
        by_id = {passage.id: passage for passage in passages}
        quotes = Solutions(job["solutions"]).sentences(job["solution"], passages, job["subject"])
        reader = Reader.of(current_model(), self._topic)
        claims = cells.cell(
            job["page"], job["solution"], FeatureColumn(**job["column"]), quotes, by_id, reader
        )
        return _noted(unit.key, self._topic, claims, by_id)


class Tabulate(Task):
    """Runs when all else is done and something is new. Each empty cell becomes a reading or a search."""

    name = "tabulate"
    after = (SourceSearch.name, Look.name, Select.name, ReadPage.name, Reread.name)
    despite_failures = True
    concurrency = 1

    def due(self, graph: View) -> Iterator[Unit]:
        version = board.version(graph)
        # A released run planned its cells in another form. Those that it had not read are planned again.
        unread = any(
            not graph.finished(Reread.name, gap.id) for gap in graph.find(Nodes(board.GAP).having("_job"))
        )
        key = f"{version} again" if unread else str(version)
        if version and not graph.finished(self.name, key):
            found = board.findings(graph)
            passages = kept(graph, {claim["passage"] for claim in found["claims"]})
            context = {
                "version": version,
                "sources": {passage.id: passage.source for passage in passages},
                "stated": facts.stated(graph, found["selection"]["solutions"]),
                "general_type": facts.has_general_type(graph),
                "planned": sorted(gap.name for gap in graph.find(Nodes(board.GAP))),
            }
            yield Unit(key, found | context)

    def work(self, unit: Unit) -> Changes:
        found, version, changes = unit.input, unit.input["version"], Changes()
        claims, columns = claims_from(found["claims"]), board.columns_of(found)
        reader = Reader(current_model())
        with_labels(columns, claims, reader)
        wanted = _worth_filling(columns, claims)
        for column in wanted:
            if not column.question:
                settle(column, found["request"]["topic"], claims, reader)
        table = board.table_of(found, columns)
        facts.state_table(changes, table, found, version)
        _plan_cells(changes, table, wanted, found)
        changes.set(board.BOARD_ID, "_columns", [asdict(column) for column in columns], rank=version)
        return changes.set(
            board.BOARD_ID, "_table", board.table_json(table) | {"version": version}, rank=version
        )


def _worth_filling(columns: Sequence[FeatureColumn], claims: Sequence[FeatureClaim]) -> list[FeatureColumn]:
    """The user's, or else those that most solutions' pages name."""
    if given := [column for column in columns if column.given]:
        return given
    counts = {column.name: len({claim.solution for claim in column.claims(claims)}) for column in columns}
    ranked = sorted(columns, key=lambda column: (not column.question, -counts[column.name]))[:_MOST_FILLED]
    return [c for at, c in enumerate(ranked) if c.question or counts[c.name] > 1 or at < _FEWEST_FILLED]


def _plan_cells(
    changes: Changes, table: FeatureTable, columns: Sequence[FeatureColumn], found: Mapping[str, Any]
) -> None:
    """An empty cell gets its solution's own pages first, then those that it shares, and then a search."""
    subjects, planned = found["selection"]["pages"], set(found["planned"])
    for column in columns:
        for solution in table.solutions:
            if (solution, column.name) in table.cells:
                continue
            pages = {digest_of(solution, column.name, page): page for page in subjects}
            own, shared = (
                [key for key, page in pages.items() if subjects[page] == about and key not in planned]
                for about in (solution, None)
            )
            for key in own or shared:
                job = {
                    "solution": solution,
                    "column": asdict(column),
                    "page": pages[key],
                    "subject": subjects[pages[key]],
                }
                changes.node(board.GAP, key, _cell=job)
            if not (own or shared):
                board.add_query(changes, f"{solution} {column.name}")
