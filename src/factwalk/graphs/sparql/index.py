"""The store's search, over texts that were fetched from an endpoint."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from factwalk.graphs.sparql.syntax import Rdf
from factwalk.graphs.store.reader import StoreReader
from factwalk.graphs.store.schema import create_tables
from factwalk.graphs.store.search_index import index_texts
from factwalk.graphs.terms import Node, Term


class _Positions(StoreReader):
    def terms(self, rows: Sequence[int]) -> list[Term]:
        return [Node(str(row)) for row in rows]


class TextIndex:
    """Held in memory. `texts` are (term, text, role). Its matches stand for terms, which `term` gives."""

    def __init__(self, texts: Sequence[tuple[Rdf, str, int]]) -> None:
        self._terms = sorted({term for term, _, _ in texts}, key=lambda term: term.order)
        positions = {term: position for position, term in enumerate(self._terms)}
        db = sqlite3.connect(":memory:", check_same_thread=False)
        create_tables(db)
        index_texts(db, [(positions[term], text, role) for term, text, role in texts])
        self._reader = _Positions(db, None)
        self._lock = threading.Lock()

    def __del__(self) -> None:
        if reader := getattr(self, "_reader", None):
            reader.db.close()

    @contextmanager
    def reading(self) -> Iterator[StoreReader]:
        with self._lock:
            yield self._reader

    def term(self, stand_in: Term) -> Rdf:
        return self._terms[int(str(stand_in))]
