"""Searches an index by words and by meaning.

Embedding costs about a hundred times what indexing words does. So a small corpus is embedded whole, once,
and in a large one only the best few matches of each search are. The result never depends on what is cached.
"""

import threading
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from factwalk.models.encoders.embedder import Embedder
from factwalk.progress import OnProgress, Progress
from factwalk.sources.base import Passage, digest_of, in_context
from factwalk.sources.index import Index
from factwalk.sources.relevance import LEAST_LIKENESS, LIKENESS_WEIGHT, TITLE_WEIGHT, rank_texts
from factwalk.sources.terms import named_spans, query_terms
from factwalk.text import shorten

EMBED_ALL_UP_TO = 3000
_CANDIDATES = 50
_RERANKED = 8
_EXCERPT_LENGTH = 130
_EMBEDDED_LENGTH = 700
_BATCH = 64

Vectors = NDArray[np.float32]


class Searcher:
    def __init__(
        self, index: Index, embedder: Embedder | None, embed_up_to: int, progress: OnProgress
    ) -> None:
        self._index = index
        self._embedder = embedder
        self._embeds_all = index.size() <= embed_up_to
        self._progress = progress
        self._all: tuple[list[int], Vectors] | None = None
        self._lock = threading.Lock()

    def search(self, query: str, limit: int) -> list[Passage]:
        terms = query_terms(query)
        if not terms or limit < 1:
            return []
        wanted = max(limit, _CANDIDATES)
        scores = self._index.matching(terms, wanted)
        best = max(scores.values(), default=1.0)
        scores = {number: score / best for number, score in scores.items()}
        # Whatever missed the shortlist scores at most what its last entry does.
        floor = min(scores.values()) if len(scores) == wanted else 0.0
        for number in self._index.titled(named_spans(query), _CANDIDATES):
            scores[number] = scores.get(number, floor / 2) + TITLE_WEIGHT
        if self._embedder is not None and self._embeds_all:
            self._add_likeness(query, scores, floor, wanted, self._embedder)
        elif self._embedder is not None:
            self._rerank(query, scores, self._embedder)
        passages = self._index.passages(list(scores))
        found = [replace(passage, score=scores[number]) for number, passage in passages.items()]
        found.sort(key=lambda passage: (-passage.score, passage.document, passage.text))
        # Copies of a file would fill the results with one passage.
        distinct: dict[tuple[str, str, str], Passage] = {}
        for passage in found:
            distinct.setdefault((passage.title, passage.heading, passage.text), passage)
        return list(distinct.values())[:limit]

    def _add_likeness(
        self, query: str, scores: dict[int, float], floor: float, wanted: int, embedder: Embedder
    ) -> None:
        numbers, vectors = self._all_vectors(embedder)
        if not numbers:
            return
        likeness = vectors @ embedder.embed([query])[0]
        for row in np.argsort(-likeness)[:wanted]:
            if likeness[row] >= LEAST_LIKENESS:
                scores.setdefault(numbers[row], floor / 2)
        for number, row in zip(scores, np.searchsorted(numbers, list(scores)), strict=True):
            if row < len(numbers) and numbers[row] == number:
                scores[number] += LIKENESS_WEIGHT * max(float(likeness[row]), 0.0)

    def _rerank(self, query: str, scores: dict[int, float], embedder: Embedder) -> None:
        """Adds the likeness of the best matches, each judged by its title and its best sentence."""
        passages = self._index.passages(sorted(scores, key=lambda number: -scores[number])[:_RERANKED])
        excerpts = []
        for passage in passages.values():
            sentences = passage.sentences()
            excerpts.append(
                shorten(in_context(passage, sentences[rank_texts(query, sentences)[0]]), _EXCERPT_LENGTH)
            )
        vectors = embedder.embed([query, *excerpts])
        for number, likeness in zip(passages, vectors[1:] @ vectors[0], strict=True):
            scores[number] += LIKENESS_WEIGHT * max(float(likeness), 0.0)

    def _all_vectors(self, embedder: Embedder) -> tuple[list[int], Vectors]:
        """Made at the first search, since reading whole documents needs none."""
        with self._lock:
            if self._all is None:
                passages = self._index.passages()
                numbers = sorted(passages)
                texts = [in_context(passages[number])[:_EMBEDDED_LENGTH] for number in numbers]
                self._all = numbers, self._cached(texts, embedder)
            return self._all

    def _cached(self, texts: Sequence[str], embedder: Embedder) -> Vectors:
        kind = f"{type(embedder).__module__}.{type(embedder).__qualname__}"
        keys = [digest_of(kind, text) for text in texts]
        known = dict(self._index.rows("select key, vector from vectors"))
        with self._index.using() as connection:
            connection.executemany("delete from vectors where key = ?", [(k,) for k in known.keys() - keys])
        missing = {key: text for key, text in zip(keys, texts, strict=True) if key not in known}
        by_length = sorted(missing, key=lambda key: len(missing[key]))
        for start in range(0, len(by_length), _BATCH):
            self._progress(Progress("Embedding passages", start, len(missing), "passages"))
            batch = by_length[start : start + _BATCH]
            vectors = embedder.embed([missing[key] for key in batch]).astype("<f2")
            made = {key: vector.tobytes() for key, vector in zip(batch, vectors, strict=True)}
            with self._index.using() as connection:
                connection.executemany("insert or replace into vectors values (?, ?)", made.items())
            known.update(made)
        if missing:
            self._progress(Progress("Embedding passages", len(missing), len(missing), "passages"))
        return np.array([np.frombuffer(known[key], "<f2") for key in keys], np.float32)
