"""The store's search over texts from a server, so that the same data gives the same matches everywhere."""

import sqlite3
import threading
import weakref
from collections.abc import Hashable, Iterable, Sequence
from typing import Any, Generic, TypeVar, cast

from factwalk.graphs.base import Match
from factwalk.graphs.store.reader import StoreReader
from factwalk.graphs.store.schema import create_tables
from factwalk.graphs.store.search import NameSearch, word_counts
from factwalk.graphs.store.search_index import index_texts

_Owner = TypeVar("_Owner", bound=Hashable)


class _OwnerReader(StoreReader):
    """A text's `term` is a place in `owners`."""

    def __init__(self) -> None:
        super().__init__(sqlite3.connect(":memory:", check_same_thread=False), None)
        self.owners: list[Any] = []

    def terms(self, rows: Sequence[int]) -> list[Any]:
        return [self.owners[row] for row in rows]


class TextIndex(Generic[_Owner]):
    """Held in memory. A search gives (owner, text) pairs. Threads may share it once nothing more is added.

    `all_texts` is how many the server has, if only some are added.
    """

    def __init__(self, all_texts: int = 0) -> None:
        self._reader, self._lock = _OwnerReader(), threading.Lock()
        self._added: set[tuple[_Owner, str]] = set()
        weakref.finalize(self, self._reader.db.close)
        create_tables(self._reader.db)
        # The ranking takes the last text's id for the size of the graph.
        self._reader.db.execute("INSERT INTO texts VALUES (?, 0, 0, '', '', 0)", (all_texts,))

    def add(self, texts: Iterable[tuple[_Owner, str, int]]) -> None:
        """Each is (owner, text, role). Of two that rank alike, the earlier comes first."""
        reader, rows = self._reader, []
        for owner, text, role in texts:
            if (owner, text) not in self._added:
                self._added.add((owner, text))
                rows.append((len(reader.owners), text, role))
                reader.owners.append(owner)
        index_texts(reader.db, rows)
        reader.spellings.clear()

    def count(self, word: str, names: int, literals: int) -> None:
        """Record how many texts on the server have a word, which may be more than were added."""
        self._reader.db.execute(
            """UPDATE words SET names = max(names, ? * (names > 0)),
            literals = max(literals, ? * (literals > 0)) WHERE word = ?""",
            (names, literals, word),
        )

    def search(self, text: str, limit: int) -> list[tuple[_Owner, str]]:
        with self._lock:
            return self._pairs(NameSearch(self._reader, text).ranked(limit))

    def find(self, question: str, phrases: Sequence[str]) -> list[tuple[_Owner, str]]:
        with self._lock:
            return self._pairs(NameSearch(self._reader, question).mentions(phrases))

    def word_counts(self, words: Sequence[str]) -> dict[str, int]:
        with self._lock:
            return word_counts(self._reader, words)

    def _pairs(self, matches: Iterable[Match]) -> list[tuple[_Owner, str]]:
        return [(cast(_Owner, match.term), match.text) for match in matches]
