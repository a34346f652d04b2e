"""The tasks that find the solutions: search for pages, survey each, and select what they are about."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from factwalk.researching.kept import keep, kept
from factwalk.researching.matrix import board
from factwalk.researching.matrix.selection import Solutions
from factwalk.researching.matrix.survey import PageSurvey, survey
from factwalk.researching.reader import Reader
from factwalk.researching.search import SourceSearch
from factwalk.sources import Passage
from factwalk.sources.base import digest_of
from factwalk.tasks import Changes, Item, Nodes, Task, Unit, View, current_model

_WIDE, _NARROW = 40, 4
# A folder this small is surveyed whole, since a solution's page need not use the topic's words.
_SURVEYED_WHOLE = 200
# A longer document is taken in parts, and only those that a search leads to.
_PASSAGES_A_PAGE = 120
_KINDS_OF_PAGE = ("comparison", "specifications")
_MOST_SOLUTIONS = 60


class PageSearch(SourceSearch):
    queries = Nodes(board.QUERY)

    def search(self, query: Mapping[str, Any], changes: Changes) -> None:
        pages: dict[str, Sequence[Passage]] = {}
        wanted: dict[str, set[str]] = {}
        for hit in self._source.search(query["text"], _WIDE if query["wide"] else _NARROW):
            if hit.document:
                wanted.setdefault(hit.document, set()).add(hit.id)
            else:
                pages[hit.id] = [hit]
        if query["text"] == self._topic and len(listed := self._source.documents()) <= _SURVEYED_WHOLE:
            wanted |= {info.id: set() for info in listed if info.id not in wanted}
        for id, hits in wanted.items():
            passages = document.passages if (document := self._source.read(id)) else ()
            for first in range(0, len(passages), _PASSAGES_A_PAGE):
                part = passages[first : first + _PASSAGES_A_PAGE]
                if not first or any(passage.id in hits for passage in part):
                    pages[digest_of(id, first)] = part
        # The nodes are made in the order of the hits, so the most promising pages are read first.
        for page, own in pages.items():
            changes.node(board.PAGE, page, _passages=keep(changes, own))


class Look(Task):
    name = "survey"
    after = (SourceSearch.name,)
    despite_failures = True

    def __init__(self, request: board.MatrixRequest) -> None:
        self._request = request

    def due(self, graph: View) -> Iterator[Unit]:
        selection, count = board.selection(graph), graph.count(Nodes(board.PAGE))
        # A selection's version is the number of pages that it has taken in.
        if selection.get("version") != count:
            for page in graph.find(Nodes(board.PAGE).lacking("_about")):
                if page.name not in selection.get("pages", ()):
                    yield Unit(page.id, [passage.to_json() for passage in kept(graph, page["_passages"])])

    def work(self, unit: Unit) -> Changes:
        request, passages = self._request, [Passage.from_json(note) for note in unit.input]
        reader = Reader.of(current_model(), request.topic)
        found = survey(passages, request.topic, bool(request.solutions), reader)
        return Changes().set(unit.key, "_about", asdict(found))


class Select(Task):
    """Runs once after each round of searches that found a new page. What was selected before stays."""

    name = "select"
    after = (SourceSearch.name, Look.name)
    despite_failures = True
    concurrency = 1

    def __init__(self, request: board.MatrixRequest) -> None:
        self._request = request

    def due(self, graph: View) -> Iterator[Unit]:
        pages = sorted(graph.find(Nodes(board.PAGE)), key=lambda page: page.name)
        surveyed = [page for page in pages if "_about" in page]
        key = f"{len(surveyed)} of {len(pages)}"
        if surveyed and not graph.finished(self.name, key):
            earlier = board.selection(graph)
            found = [[page.name, page["_about"], _text(graph, page)] for page in surveyed]
            # A page whose survey failed is still to be taken in.
            taken = sum("_about" in page or page.name in earlier.get("pages", ()) for page in pages)
            yield Unit(key, {"pages": found, "earlier": earlier, "version": taken})

    def work(self, unit: Unit) -> Changes:
        request, earlier, changes = self._request, unit.input["earlier"], Changes()
        surveys = {page: PageSurvey(**about) for page, about, _ in unit.input["pages"]}
        names = Solutions(earlier.get("solutions") or {name: [name] for name in request.solutions})
        # The commonest spelling is the one shown, wherever the pages are kept.
        uses = Counter(sorted(name for one in surveys.values() for name in one.solutions))
        names = names.with_names([name for name, _ in uses.most_common()])
        pages, readings = dict(earlier.get("pages", {})), dict.fromkeys(earlier.get("readings", ()))
        for page, _, text in unit.input["pages"]:
            about = surveys[page]
            subject = about.subject and names.named(about.subject)
            # A page about something else, even of the same name, says nothing that counts.
            of_kind = about.solutions or request.solutions
            named = [subject] if subject and of_kind else [] if about.subject else names.mentioned(text)
            if named:
                pages[page] = subject
                job = {"page": page, "subject": subject, "solutions": names.spellings}
                readings[changes.node(board.READING, digest_of(page, subject, *sorted(named)), _job=job)] = (
                    None
                )
        if not request.solutions and len(names.spellings) < _MOST_SOLUTIONS:
            for name in sorted(names.spellings.keys() - set(pages.values())):
                board.add_query(changes, name)
            # A search engine shows only its first few pages, so the topic is put in other ways too.
            for kind in _KINDS_OF_PAGE:
                board.add_query(changes, f"{request.topic} {kind}", wide=True)
        version = unit.input["version"]
        selection = {
            "solutions": names.spellings,
            "pages": pages,
            "readings": [*readings],
            "version": version,
        }
        return changes.set(board.BOARD_ID, "_selection", selection, rank=version)


def _text(graph: View, page: Item) -> str:
    """Only a page without a subject is searched for names."""
    passages = [] if page["_about"]["subject"] else kept(graph, page["_passages"])
    return "\n".join(f"{passage.heading}\n{passage.text}" for passage in passages)
