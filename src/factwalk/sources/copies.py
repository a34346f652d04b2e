"""Tells which document an address stands for, where that is a copy of it in another place."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from factwalk.sources.base import DocumentInfo
from factwalk.sources.readers import format_of
from factwalk.text import search_key

_NUMBER_AND_WORD = re.compile(r"\d.*[^\W\d_]|[^\W\d_].*\d{3}")


@dataclass(frozen=True)
class DocumentAddress:
    """A path or a URL. `stem` is its last part without a document's extension."""

    host: str
    folders: tuple[str, ...]
    name: str
    stem: str

    @property
    def place(self) -> tuple[str, ...]:
        return (self.host, *self.folders)


@lru_cache(maxsize=4096)
def address_of(target: str) -> DocumentAddress:
    host, path = "", target.replace("\\", "/")
    if "://" in target:
        try:
            url = urlsplit(target)
            host, path = url.netloc.lower().removeprefix("www."), unquote(url.path)
        except ValueError:
            path = ""
    *folders, name = [part for part in path.split("/") if part] or [""]
    stem = PurePosixPath(name.removesuffix(".gz")).stem if format_of(name) else name
    return DocumentAddress(host, tuple(folder.lower() for folder in folders), name, stem)


class Copies:
    """A repository shows a file under its name, and a site made from it under another extension or none."""

    def __init__(self, documents: Iterable[DocumentInfo]) -> None:
        self._by_stem: dict[str, dict[str, DocumentAddress]] = defaultdict(dict)
        self._seen: dict[tuple[str, ...], set[str]] = defaultdict(set)
        for document in documents:
            if document.id == document.source:  # a record has no file of its own
                address = address_of(document.source)
                self._by_stem[search_key(address.stem)][document.id] = address

    def note(self, target: str) -> None:
        """A place that has several of the documents' names holds copies of them."""
        address = address_of(target)
        if (key := search_key(address.stem)) in self._by_stem and not _is_conventional(address.stem):
            self._seen[address.place].add(key)

    def at(self, target: str) -> str | None:
        """The document's id. A name that any project might have needs more than the name to match."""
        wanted = address_of(target)
        key = search_key(wanted.stem)
        # Within one site, another address is another page.
        named = {i: a for i, a in self._by_stem.get(key, {}).items() if not a.host or a.host != wanted.host}
        likeness = {i: (_shared_folders(a, wanted), a.name == wanted.name) for i, a in named.items()}
        best = max(likeness.values(), default=(0, False))
        ids = [id for id in named if likeness[id] == best]
        if len(ids) != 1 or not re.search(r"[^\W\d]", key):
            return None
        shared, same_name = best
        if _is_conventional(wanted.stem):
            is_copy = shared > 1 or (bool(shared) and not wanted.host)
        else:
            is_rare = bool(_NUMBER_AND_WORD.search(key)) or key.count(" ") > 1
            is_copy = same_name or is_rare or bool(shared) or not wanted.host
        return ids[0] if is_copy or len(self._seen.get(wanted.place, ())) > 1 else None


def _is_conventional(stem: str) -> bool:
    """Such as README, which names a file's part in its folder rather than its subject."""
    return (stem.isupper() and not re.search(r"\d", stem)) or stem == "index"


def _shared_folders(one: DocumentAddress, other: DocumentAddress) -> int:
    pairs = list(zip(one.folders[::-1], other.folders[::-1], strict=False))
    return next((n for n, (a, b) in enumerate(pairs) if a != b), len(pairs))
