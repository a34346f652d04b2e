"""Several sources as one."""

from collections.abc import Sequence
from contextlib import ExitStack
from itertools import chain, zip_longest

from factwalk.sources.base import Document, DocumentInfo, Passage, Skipped, Source, digest_of


class MixedSource(Source):
    """Takes the best passage of each source in turn, since their scores cannot be compared."""

    def __init__(self, parts: Sequence[Source]) -> None:
        self.parts = tuple(parts)
        self.name = ", ".join(part.name for part in parts)
        self.files = [path for part in parts for path in part.files]

    def search(self, query: str, limit: int = 5) -> list[Passage]:
        turns = chain.from_iterable(zip_longest(*(part.search(query, limit) for part in self.parts)))
        return list(dict.fromkeys(passage for passage in turns if passage is not None))[:limit]

    def fingerprint(self) -> str:
        return digest_of(*sorted(part.fingerprint() for part in self.parts))

    def documents(self) -> list[DocumentInfo]:
        return [document for part in self.parts for document in part.documents()]

    def read(self, document: str) -> Document | None:
        return next((found for part in self.parts if (found := part.read(document))), None)

    def search_in(self, document: str, query: str, limit: int = 5) -> list[Passage]:
        return next((found for part in self.parts if (found := part.search_in(document, query, limit))), [])

    def find(self, reference: str) -> DocumentInfo | None:
        return next((found for part in self.parts if (found := part.find(reference))), None)

    def skipped(self) -> list[Skipped]:
        return [skipped for part in self.parts for skipped in part.skipped()]

    def close(self) -> None:
        with ExitStack() as closing:
            for part in self.parts:
                closing.callback(part.close)
