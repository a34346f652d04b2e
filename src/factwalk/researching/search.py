"""The task that puts a run's queries to its source."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from typing import Any

from factwalk.researching.outcome import note_skipped
from factwalk.sources import Source
from factwalk.tasks import Changes, Nodes, Task, Unit, View


class SourceSearch(Task):
    """Searches once for each node among `queries`. A job says what becomes of the hits."""

    name = "search"
    local = True
    queries: Nodes

    def __init__(self, topic: str, source: Source) -> None:
        self._topic, self._source = topic, source

    def due(self, graph: View) -> Iterator[Unit]:
        for query in graph.find(self.queries.unvisited()):
            yield Unit(query.id, query["_query"])

    def work(self, unit: Unit) -> Changes:
        changes = Changes()
        self.search(unit.input, changes)
        note_skipped(changes, self._source)
        return changes

    @abstractmethod
    def search(self, query: Mapping[str, Any], changes: Changes) -> None: ...
