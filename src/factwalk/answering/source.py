"""A graph as a source for research: each search is one question to the walk."""

from functools import lru_cache

from factwalk.answering.fact_text import fact_line
from factwalk.answering.question import MAX_QUESTION_LENGTH, Question
from factwalk.answering.ways import walk
from factwalk.events import Answer
from factwalk.graphs.base import Graph
from factwalk.graphs.store import Store
from factwalk.graphs.terms import Fact
from factwalk.models.base import Model
from factwalk.sources.base import Passage, Source, digest_of

_FACTS_A_PASSAGE = 12
_NAME_LENGTH = 300
_REMEMBERED_ANSWERS = 32


class GraphSource(Source):
    """Its passages are the facts behind the walk's answer, one to a line. The caller closes the graph."""

    def __init__(self, graph: Graph, model: Model) -> None:
        self.name = f"graph {graph.name}"
        self._graph, self._model = graph, model
        self._remembered = lru_cache(_REMEMBERED_ANSWERS)(self._walk)

    def search(self, query: str, limit: int = 5) -> list[Passage]:
        answer = self.ask(query)
        if not answer.grounded:
            return []
        lines = list(dict.fromkeys(map(fact_sentence, answer.evidence)))
        groups = [lines[start : start + _FACTS_A_PASSAGE] for start in range(0, len(lines), _FACTS_A_PASSAGE)]
        return [Passage("\n".join(group), answer.plan or query, self.name) for group in groups[:limit]]

    def ask(self, query: str) -> Answer:
        """The walk's answer, which never comes from the model's memory."""
        return self._remembered(query)

    def fingerprint(self) -> str:
        # Counting a remote graph can take minutes, so only a store is told apart by its content.
        stats = self._graph.stats() if isinstance(self._graph, Store) else None
        return digest_of(self.name, stats and (stats.nodes, sorted(stats.relations.items())))

    def _walk(self, query: str) -> Answer:
        with self._graph.snapshot() as view:
            *_, answer = walk(Question(query[:MAX_QUESTION_LENGTH], strict=True), view, self._model)
        assert isinstance(answer, Answer)
        return answer


def fact_sentence(fact: Fact) -> str:
    """A fact in the words that a passage gives it."""
    return fact_line(fact, _NAME_LENGTH)
