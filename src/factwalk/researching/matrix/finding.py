"""The tasks that find the solutions: search and survey pages, then select among what they are about."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict

from factwalk.researching.kept import keep
from factwalk.researching.matrix import board
from factwalk.researching.matrix.names import Names
from factwalk.researching.matrix.selection import select
from factwalk.researching.matrix.survey import Survey, survey
from factwalk.researching.outcome import note_skipped
from factwalk.sources import Passage, Source
from factwalk.sources.base import digest_of
from factwalk.tasks import Changes, Nodes, Task, Unit, View, current_model

_WIDE, _NARROW = 40, 4
# A folder this small is surveyed whole, since a solution's page need not use the topic's words.
_SURVEYED_WHOLE = 200
# A longer document is taken in parts, and only those that a search leads to.
_PASSAGES_A_PAGE = 40
_KINDS_OF_PAGE = ("comparison", "specifications")
_MOST_LEADS, _MOST_KINDS, _MOST_SOLUTIONS = 24, 3, 60


class Search(Task):
    name = "search"
    local = True

    def __init__(self, topic: str, source: Source) -> None:
        self._topic, self._source = topic, source

    def due(self, graph: View) -> Iterator[Unit]:
        for query in graph.find(Nodes(board.QUERY).unvisited()):
            yield Unit(query.id, query["_query"])

    def work(self, unit: Unit) -> Changes:
        query, changes = unit.input, Changes()
        wanted: dict[str, set[str]] = {}
        for hit in self._source.search(query["text"], _WIDE if query["wide"] else _NARROW):
            if hit.document:
                wanted.setdefault(hit.document, set()).add(hit.id)
            else:
                self._survey(changes, hit.id, [hit], {})
        if query["text"] == self._topic and len(listed := self._source.documents()) <= _SURVEYED_WHOLE:
            wanted = {info.id: set() for info in listed} | wanted
        if query.get("link") and (linked := self._source.find(query["link"])):
            wanted.setdefault(linked.id, set())
        for id, hits in wanted.items():
            if not (document := self._source.read(id)):
                continue
            links = {link.text: link.target for link in document.links}
            for first in range(0, len(document.passages), _PASSAGES_A_PAGE):
                part = document.passages[first : first + _PASSAGES_A_PAGE]
                if not first or any(passage.id in hits for passage in part):
                    self._survey(changes, digest_of(document.id, first), part, links)
        note_skipped(changes, self._source)
        return changes

    def _survey(
        self, changes: Changes, page: str, passages: Sequence[Passage], links: dict[str, str]
    ) -> None:
        found = survey(page, passages, self._topic)
        found.links = {name: links[name] for name in found.names if name in links}
        changes.node(board.PAGE, page, _survey=asdict(found), _passages=keep(changes, passages))


class Select(Task):
    """Runs once after each round of searches that found a new page."""

    name = "select"
    after = (Search.name,)
    despite_failures = True
    concurrency = 1

    def __init__(self, request: board.Request) -> None:
        self._request = request

    def due(self, graph: View) -> Iterator[Unit]:
        count = graph.count(Nodes(board.PAGE))
        if count and not graph.finished(self.name, str(count)):
            surveys = sorted(
                (page["_survey"] for page in graph.find(Nodes(board.PAGE))),
                key=lambda s: (s["title"], s["page"]),
            )
            searched = board.board(graph).get("_selection", {}).get("leads", [])
            yield Unit(str(count), {"surveys": surveys, "leads": searched})

    def work(self, unit: Unit) -> Changes:
        request, changes = self._request, Changes()
        surveys = [Survey(**note) for note in unit.input["surveys"]]
        chosen = select(request.topic, surveys, request.solutions, current_model())
        names, readings = Names(chosen.solutions), []
        rows = set(request.solutions or chosen.solutions)
        for page in surveys:
            subject = chosen.pages.get(page.page)
            named = {
                m.solution for text in (page.title, *page.names) for m in names.known(text) if m.solution
            }
            if page.page in chosen.pages and (subject in rows if subject else named & rows):
                # A page is read again only if a solution that it names has been found since.
                job = {"page": page.page, "subject": subject, "solutions": chosen.solutions}
                readings.append(
                    changes.node(board.READING, digest_of(page.page, subject, *sorted(named)), _job=job)
                )
        leads: list[str] = unit.input["leads"]
        if not request.solutions and len(chosen.solutions) < _MOST_SOLUTIONS:
            links = {name: target for page in surveys for name, target in page.links.items()}
            # Each solution earns a few more searches, so that a page full of names cannot use them all up.
            leads = list(dict.fromkeys(leads + chosen.leads))[: _MOST_LEADS + 2 * len(chosen.solutions)]
            for name in [*chosen.solutions, *leads]:
                board.add_query(changes, name, link=links.get(name))
            # A search engine shows only its first few pages, so the topic is put in other ways too.
            for text in [
                *chosen.kinds[:_MOST_KINDS],
                *(f"{request.topic} {page}" for page in _KINDS_OF_PAGE),
            ]:
                board.add_query(changes, text, wide=True)
        selection = asdict(chosen) | {"readings": readings, "leads": leads, "version": len(surveys)}
        return changes.set(board.BOARD_ID, "_selection", selection, rank=len(surveys))
