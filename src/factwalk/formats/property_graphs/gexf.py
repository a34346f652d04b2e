"""GEXF, as Gephi and NetworkX write it."""

import csv
import json
from collections.abc import Iterator

from factwalk.formats.property_graphs.graphml_xml import Element, Key
from factwalk.formats.property_graphs.xml_stream import XmlStream
from factwalk.formats.textfile import TextFile
from factwalk.text import composed

_TYPES = {
    "short": "int",
    "byte": "int",
    "biginteger": "",
    "bigdecimal": "double",
    "date": "",
    "anyuri": "string",
}
_OWN_ATTRIBUTES = {
    "node": ("label", "start", "end", "timestamp"),
    "edge": ("weight", "start", "end", "timestamp"),
}


def read_gexf(file: TextFile, start: float, end: float) -> Iterator[Element]:
    return _GexfParser(file).read(start, end)


class _GexfParser(XmlStream[Element]):
    def __init__(self, file: TextFile) -> None:
        super().__init__(file)
        self._keys: dict[tuple[str, str], Key] = {}
        self._defaults: dict[Key, str] = {}
        self._owner = "node"
        self._declaring: Key | None = None
        self._edge_type = "undirected"
        self._whole: list[bool] = []
        self._open: list[tuple[Element, dict[Key, list[str]]]] = []

    def _start(self, tag: str, parent: str, attributes: dict[str, str]) -> None:
        if tag == "graph":
            self._edge_type = attributes.get("defaultedgetype", self._edge_type)
        elif tag == "attributes":
            self._owner = attributes.get("class", "node")
        elif tag == "attribute":
            self._declare(attributes)
        elif tag in _OWN_ATTRIBUTES:
            self._start_element(tag, attributes)
        elif tag == "attvalue" and self._open:
            element, values = self._open[-1]
            key_id = attributes.get("for") or attributes.get("id", "")
            key = self._keys.get((element.tag, key_id)) or Key(key_id, element.tag, key_id)
            if key.name != "networkx_key":
                values.setdefault(key, []).append(attributes.get("value", ""))

    def _declare(self, attributes: dict[str, str]) -> None:
        key_id, stated = attributes.get("id", ""), attributes.get("type", "").lower()
        item = stated.removeprefix("list")
        name = composed(attributes.get("title", "").strip() or key_id)
        self._declaring = Key(key_id, self._owner, name, _TYPES.get(item, item), is_list=item != stated)
        self._keys[self._owner, key_id] = self._declaring

    def _start_element(self, tag: str, attributes: dict[str, str]) -> None:
        self._whole.append(self._is_whole(tag, attributes))
        values = {
            Key(name, tag, name, "string" if name == "label" else ""): [attributes[name]]
            for name in _OWN_ATTRIBUTES[tag]
            if name in attributes
        }
        if tag == "edge":
            attributes["label"] = attributes.get("label") or attributes.get("kind", "")
        undirected = attributes.get("type", self._edge_type).lower() in ("undirected", "mutual")
        self._open.append((Element(tag, attributes, self._line, undirected), values))

    def _characters(self, text: str) -> None:
        if self._path[-1] == "default" and self._declaring:
            self._defaults[self._declaring] = self._defaults.get(self._declaring, "") + text

    def _end(self, tag: str) -> None:
        if tag not in _OWN_ATTRIBUTES:
            return
        element, values = self._open.pop()
        defaults = {key: [text] for key, text in self._defaults.items() if key.owner == tag}
        for key, texts in {**defaults, **values}.items():
            # A value that changes over time is given once for each spell.
            parts = [part for text in texts for part in (_items(text) if key.is_list else [text])]
            items = [composed(part.strip()) for part in parts if part.strip()]
            if len(items) > 1:
                element.data[key._replace(is_list=True)] = json.dumps(items)
            elif items:
                element.data[key._replace(is_list=False)] = items[0]
        self._finished += [element] * self._whole.pop()


def _items(text: str) -> list[str]:
    """GEXF 1.2 writes a list as a|b, and 1.3 as [a, "b, c"]."""
    if text.startswith("[") and text.endswith("]"):
        quote = "'" if text.startswith("['") else '"'
        return next(
            csv.reader([" ".join(text[1:-1].splitlines())], skipinitialspace=True, quotechar=quote), []
        )
    return text.split("|")
