"""GraphML's syntax: a stream of nodes and edges with their data."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from factwalk.formats.property_graphs.xml_stream import XmlStream
from factwalk.formats.textfile import TextFile
from factwalk.text import composed

_DRAWN_LABELS = ("NodeLabel", "EdgeLabel")  # where yEd keeps the visible text


class Key(NamedTuple):
    """A declared attribute. `type` is empty where the file does not state one."""

    id: str
    owner: str
    name: str
    type: str = ""
    is_list: bool = False
    is_drawing: bool = False


@dataclass(slots=True)
class Element:
    """A node or an edge. `data` includes the defaults and leaves out what is empty."""

    tag: str
    attributes: dict[str, str]
    line: int
    undirected: bool = False
    data: dict[Key, str] = field(default_factory=dict)


def read_elements(file: TextFile, start: float, end: float) -> Iterator[Element]:
    return _GraphMLParser(file).read(start, end)


class _GraphMLParser(XmlStream[Element]):
    def __init__(self, file: TextFile) -> None:
        super().__init__(file)
        self._keys: dict[tuple[str, str], Key] = {}  # Neo4j uses one id for a node key and an edge key
        self._defaults: dict[str, dict[Key, str]] = {"node": {}, "edge": {}}
        self._open: list[Element] = []
        self._whole: list[bool] = []
        self._looks: tuple[int, int] = (
            0,
            0,
        )  # yEd draws a group open and closed: the look shown, and being read
        self._undirected: list[bool] = []
        self._declaring: tuple[Key, list[str]] | None = None
        self._key: Key | None = None  # whose value is being read
        self._value_depth = 0
        self._text: list[str] = []

    def _start(self, tag: str, parent: str, attributes: dict[str, str]) -> None:
        if self._value_depth:
            if tag == "Realizers":
                self._looks = int(attributes.get("active") == "1"), -1
            elif parent == "Realizers":
                self._looks = self._looks[0], self._looks[1] + 1
            return
        if not parent and tag != "graphml":
            raise self._error(
                f"this XML is <{tag}>, not GraphML, GEXF or RDF. Export the graph as one of those."
            )
        if tag == "data":
            self._read_value(self._key_of(parent, attributes) if parent in self._defaults else None)
        elif tag in self._defaults:
            self._start_element(tag, attributes)
        elif tag == "graph":
            self._undirected.append(attributes.get("edgedefault") == "undirected")
        elif tag == "key":
            self._declare(attributes)
        elif tag == "default" and self._declaring:
            self._read_value(self._declaring[0])
        elif tag in ("hyperedge", "locator"):
            problem = f"<{tag}> cannot be read. Export the graph with plain nodes and edges."
            self._file.skip(problem, self._line, self._expat.CurrentByteIndex)

    def _start_element(self, tag: str, attributes: dict[str, str]) -> None:
        by_default = bool(self._undirected and self._undirected[-1])
        undirected = attributes["directed"] in ("false", "0") if "directed" in attributes else by_default
        self._open.append(Element(tag, attributes, self._line, undirected, dict(self._defaults[tag])))
        self._whole.append(self._is_whole(tag, attributes))

    def _declare(self, attributes: dict[str, str]) -> None:
        key_id = attributes.get("id", "")
        drawing = "yfiles.type" in attributes
        name = "label" if drawing else composed(attributes.get("attr.name") or key_id)
        owner, stated = attributes.get("for", "all"), attributes.get("attr.type", "").lower()
        key = Key(key_id, owner, name, stated, "attr.list" in attributes, drawing)
        owners = [tag for tag in self._defaults if owner in (tag, "all")]
        self._keys.update({(tag, key_id): key for tag in owners})
        self._declaring = key, owners

    def _key_of(self, owner: str, attributes: dict[str, str]) -> Key:
        if not (key_id := attributes.get("key")):
            raise self._error("<data> has no key. Add one or remove it.")
        # Neo4j's exports use keys that they do not declare.
        return self._keys.get((owner, key_id)) or Key(key_id, owner, key_id)

    def _read_value(self, key: Key | None) -> None:
        self._key, self._value_depth, self._text, self._looks = key, len(self._path), [], (0, 0)

    def _characters(self, text: str) -> None:
        if self._key and (
            not self._key.is_drawing or (self._path[-1] in _DRAWN_LABELS and len(set(self._looks)) == 1)
        ):
            self._text.append(text)

    def _end(self, tag: str) -> None:
        if self._value_depth:
            if len(self._path) == self._value_depth:
                self._end_value(tag)
            elif tag in _DRAWN_LABELS:
                self._text.append(" ")
        elif tag in self._defaults:
            self._finished += [self._open.pop()] * self._whole.pop()
        elif tag == "graph":
            self._undirected.pop()

    def _end_value(self, tag: str) -> None:
        key, text = self._key, composed("".join(self._text).strip())
        self._key, self._value_depth = None, 0
        if key is None:
            return
        if tag == "data":
            targets = [self._open[-1].data]
        else:
            targets = [self._defaults[owner] for owner in self._declaring[1]] if self._declaring else []
        for data in targets:
            if text:
                data[key] = text
            else:
                data.pop(key, None)
