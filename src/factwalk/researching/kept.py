"""The passages that a run has read. They are notes, so the walk never takes one for a fact."""

from collections.abc import Iterable, Sequence

from factwalk.sources import Passage, Source
from factwalk.sources.base import rank
from factwalk.tasks import Changes, Nodes, View

_TYPE = "Passage"


def keep(changes: Changes, passages: Iterable[Passage]) -> list[str]:
    """Put the passages into the run, once each however often they are kept. Returns their `Passage.id`s."""
    ids = []
    for passage in passages:
        # A name without the title, which a question about that title would link to.
        changes.node(_TYPE, passage.id, _passage=passage.to_json() | {"score": 0.0})
        ids.append(passage.id)
    return ids


def kept(graph: View, ids: Iterable[str] | None = None) -> list[Passage]:
    """The run's passages with these ids, or all of them."""
    items = graph.find(Nodes(_TYPE)) if ids is None else (graph.get(f"{_TYPE}/{id}") for id in ids)
    return [Passage.from_json(item["_passage"]) for item in items if item and "_passage" in item]


def has_passages(graph: View) -> bool:
    return graph.exists(Nodes(_TYPE).having("_passage"))


class PassageSource(Source):
    """Searches passages that are already at hand."""

    name = "the run's passages"

    def __init__(self, passages: Sequence[Passage]) -> None:
        self._passages = passages

    def search(self, query: str, limit: int = 5) -> list[Passage]:
        return rank(query, self._passages)[:limit]
