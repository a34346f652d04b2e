"""Streams XML through expat, with entities refused and the limits on nesting and length held."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Generic, TypeVar
from xml.parsers import expat

from factwalk.formats.textfile import MAX_LINE, TextFile

MAX_DEPTH = 200
_CHUNK = 1 << 18
_Item = TypeVar("_Item")


class XmlStream(ABC, Generic[_Item]):
    """A subclass puts what it has read into `_finished`. Tags come without their prefix."""

    def __init__(self, file: TextFile) -> None:
        self._file = file
        self._path: list[str] = []
        self._finished: list[_Item] = []
        self._since_tag = 0
        self._expat = expat.ParserCreate()
        self._expat.buffer_text = True
        self._expat.StartElementHandler = self._enter
        self._expat.EndElementHandler = self._leave
        self._expat.CharacterDataHandler = self._characters
        self._expat.EntityDeclHandler = self._refuse_entity
        self._expat.SkippedEntityHandler = self._refuse_entity

    def read(self, start: float, end: float) -> Iterator[_Item]:
        with self._file.open(start, end) as stream:
            # A blank line before the declaration, as pasting leaves, is no reason to refuse.
            chunk = stream.read(_CHUNK).lstrip()
            while True:
                yield from self._feed(chunk)
                if not chunk:
                    return
                chunk = stream.read(_CHUNK)

    @abstractmethod
    def _start(self, tag: str, parent: str, attributes: dict[str, str]) -> None: ...

    @abstractmethod
    def _characters(self, text: str) -> None: ...

    @abstractmethod
    def _end(self, tag: str) -> None: ...

    @property
    def _line(self) -> int:
        return self._expat.CurrentLineNumber

    def _error(self, problem: str) -> Exception:
        return self._file.error(problem, self._line)

    def _is_whole(self, tag: str, attributes: dict[str, str]) -> bool:
        """Whether a node has its id, or an edge its ends. If not, it is noted as skipped."""
        for required in ("id",) if tag == "node" else ("source", "target"):
            if not attributes.get(required):
                self._file.skip(
                    f"the {tag} has no {required}. Add one or remove the {tag}.",
                    self._line,
                    self._expat.CurrentByteIndex,
                )
                return False
        return True

    def _feed(self, chunk: str) -> list[_Item]:
        """The items that this chunk completes. An empty chunk ends the file."""
        if self._since_tag > MAX_LINE:
            raise self._error(f"a value is longer than the limit of {MAX_LINE:,} characters. Shorten it.")
        self._since_tag += len(chunk)
        try:
            self._expat.Parse(chunk, not chunk)
        except expat.ExpatError as error:
            problem = (
                f"the XML is malformed ({expat.ErrorString(error.code)}). Correct it or export it again."
            )
            if not chunk:
                problem = "the XML is cut off here. Copy or export the file again."
            raise self._file.error(problem, error.lineno) from error
        finished, self._finished = self._finished, []
        return finished

    def _refuse_entity(self, name: str, *_: object) -> None:
        raise self._error(
            f"the XML entity {name!r} is not expanded. Write its text out and remove the DOCTYPE."
        )

    def _enter(self, name: str, attributes: dict[str, str]) -> None:
        parent = self._path[-1] if self._path else ""
        self._path.append(name.rpartition(":")[2])
        self._since_tag = 0
        if len(self._path) > MAX_DEPTH:
            raise self._error(f"elements are nested beyond the limit of {MAX_DEPTH}. Flatten the graph.")
        self._start(self._path[-1], parent, attributes)

    def _leave(self, _: str) -> None:
        self._end(self._path[-1])
        self._path.pop()
