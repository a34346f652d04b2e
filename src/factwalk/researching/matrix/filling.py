"""The tasks that fill the table: read pages, merge what they say, and look again for each empty cell."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from factwalk.researching.judging import judge_for
from factwalk.researching.kept import kept
from factwalk.researching.matrix import board
from factwalk.researching.matrix.attribution import Claim
from factwalk.researching.matrix.columns import RESERVED, Column, wordings_of
from factwalk.researching.matrix.finding import Search, Select
from factwalk.researching.matrix.names import Names
from factwalk.researching.matrix.quantities import in_one_unit
from factwalk.researching.matrix.reading import read_page
from factwalk.researching.matrix.rereading import Gap, reread
from factwalk.researching.matrix.table import Table
from factwalk.sources import Passage
from factwalk.sources.base import digest_of
from factwalk.tasks import Changes, Nodes, Task, Unit, View, current_model

SOLUTION = "Solution"

_MOST_SPARE = 200


class Read(Task):
    """Writes each claim as a fact at once, so that a run that stops early can be asked, too."""

    name = "read"
    after = (Search.name, Select.name)
    despite_failures = True

    def due(self, graph: View) -> Iterator[Unit]:
        current = set(board.board(graph).get("_selection", {}).get("readings", ()))
        for reading in graph.find(Nodes(board.READING).unvisited()):
            if reading.id in current and (page := graph.get(f"{board.PAGE}/{reading['_job']['page']}")):
                passages = [passage.to_json() for passage in kept(graph, page["_passages"])]
                yield Unit(reading.id, reading["_job"] | {"passages": passages})

    def work(self, unit: Unit) -> Changes:
        job, changes = unit.input, Changes()
        passages = [Passage.from_json(note) for note in job["passages"]]
        claims = read_page(job["page"], passages, job["subject"], Names(job["solutions"]), current_model())
        for claim in claims:
            if _is_fact(claim.label) and not claim.unless:
                solution = changes.node(SOLUTION, claim.solution)
                changes.add(solution, claim.label, claim.value, source=passages[0].source, quote=claim.quote)
        return changes.set(unit.key, "_claims", [asdict(claim) for claim in claims])


class Reread(Task):
    name = "reread"

    def __init__(self, topic: str) -> None:
        self._topic = topic

    def due(self, graph: View) -> Iterator[Unit]:
        for gap in graph.find(Nodes(board.GAP).unvisited()):
            yield Unit(gap.id, gap["_job"])

    def work(self, unit: Unit) -> Changes | None:
        model, spare = current_model(), board.claims_from(unit.input["spare"])
        claim = reread(Gap(**unit.input["gap"]), spare, model, judge_for(model, self._topic))
        return Changes().set(unit.key, "_claims", [asdict(claim)]) if claim else None


class Tabulate(Task):
    """Runs when all else is done and something is new. Each empty cell becomes a search and a rereading."""

    name = "tabulate"
    after = (Search.name, Select.name, Read.name, Reread.name)
    despite_failures = True
    concurrency = 1

    def due(self, graph: View) -> Iterator[Unit]:
        version = board.version(graph)
        if version and not graph.finished(self.name, str(version)):
            found = board.findings(graph)
            passages = kept(graph, {claim["passage"] for claim in found["claims"]})
            stated = sorted(
                (item.id, key)
                for item in graph.find(Nodes(SOLUTION))
                for key in item.properties
                if _is_fact(key)
            )
            yield Unit(
                str(version), found | {"sources": {p.id: p.source for p in passages}, "stated": stated}
            )

    def work(self, unit: Unit) -> Changes:
        found, version, changes = unit.input, int(unit.key), Changes()
        table = board.table_of(found, current_model().embedder)
        _state_facts(changes, table, found, version)
        _plan_gaps(changes, table, board.claims_from(found["claims"]))
        return changes.set(
            board.BOARD_ID, "_table", board.table_json(table) | {"version": version}, rank=version
        )


def _is_fact(label: str) -> bool:
    return bool(label) and not label.startswith("_") and label.lower() not in RESERVED


def _state_facts(changes: Changes, table: Table, found: Mapping[str, Any], rank: int) -> None:
    """The table's cells take the place of the facts as each page worded them."""
    for id, key in found["stated"]:
        changes.set(id, key, None, rank=rank)
    topic = found["request"]["topic"]
    ids = {solution: changes.node(SOLUTION, solution) for solution in table.solutions}
    for solution, id in ids.items():
        spellings = found["selection"]["solutions"].get(solution, [])
        # So that a question can ask for "camping stoves".
        for kind in [topic] if len(topic.split()) <= 4 else found["selection"]["kinds"][:1]:
            changes.node(kind, solution, id=id)
        changes.set(id, "alias", [spelling for spelling in spellings if spelling != solution], rank=rank)
    for (solution, feature), (entry, *_) in table.cells.items():
        if _is_fact(feature):
            claim = entry.claims[0]
            source = found["sources"][claim.passage]
            changes.set(ids[solution], feature, entry.value, rank=rank, source=source, quote=claim.quote)
    for column in table.columns:
        values = {s: table.cells[s, column.name][0].value for s in sorted(column.solutions)}
        # A question such as "which is the lightest?" needs numbers in one unit.
        if _is_fact(column.name) and (scale := in_one_unit(list(values.values()))):
            for solution, number in zip(values, scale[1], strict=True):
                claim = table.cells[solution, column.name][0].claims[0]
                where = {"source": found["sources"][claim.passage], "quote": claim.quote}
                changes.set(ids[solution], f"{column.name} in {scale[0]}", number, rank=rank, **where)


def _plan_gaps(changes: Changes, table: Table, claims: Sequence[Claim]) -> None:
    # A feature that few solutions have is not asked of all the others.
    common = [c for c in table.columns if c.given or len(c.solutions) >= max(2, len(table.solutions) // 4)]
    placed = [claim for column in common for claim in column.claims]
    for solution in table.solutions:
        own = [claim for claim in claims if claim.solution == solution and claim.likely]
        used = {(claim.quote, claim.value) for claim in placed if claim.solution == solution}
        quotes = {quote for quote, _ in used}
        spare = [c for c in own if (c.quote, c.value) not in used and (c.label or c.quote not in quotes)]
        known = sorted({claim.quote for claim in own})
        for column in common:
            if (solution, column.name) in table.cells:
                continue
            board.add_query(changes, f"{solution} {column.name}")
            if spare:
                job = {"gap": asdict(_gap(column)), "spare": [asdict(claim) for claim in spare[:_MOST_SPARE]]}
                changes.node(board.GAP, digest_of(solution, column.name, *known), _job=job)


def _gap(column: Column) -> Gap:
    return Gap(column.name, column.kind, wordings_of(column)[:12], sorted({c.value for c in column.claims}))
