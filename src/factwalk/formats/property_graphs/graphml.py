"""GraphML's meaning, as NetworkX, GraphRAG, Neo4j, TinkerPop and yEd write it.

GEXF, node-link JSON and APOC's exports say the same things, so their readers give GraphML's elements.
"""

import json
import re
from collections.abc import Callable, Iterator
from functools import partial

from factwalk.formats.property_graphs.graphml_xml import Element, Key, read_elements
from factwalk.formats.textfile import TextFile
from factwalk.formats.values import ValueColumn
from factwalk.graphs.records import FactRecord, NodeRecord, Record, Ref
from factwalk.graphs.terms import Kind, Literal
from factwalk.graphs.vocabulary import UNTYPED_RELATION
from factwalk.text import composed

_KINDS = {
    **dict.fromkeys(("int", "integer", "long", "float", "double"), Kind.NUMBER),
    "boolean": Kind.BOOLEAN,
}
# In order of preference. The keys that lose stay qualifiers.
_RELATION_KEYS = ("labele", "relation", "predicate", "relationship", "label", "type", "edge_type")
_ONLY_TYPE_KEYS = ("labels", "labelv", "entity_type")
_ALSO_TYPE_KEYS = ("type", "node_type")
_NAME_KEYS = ("name", "title", "label")
_SERIAL = re.compile(r"(?:[^\W\d]{0,6}[-_:#. ]{0,2}\d++)++|[A-Za-z]")
_IRI = re.compile(r"[a-z][a-z0-9+.-]*://\S+|urn:\S+")
_MERGED = "<SEP>"  # GraphRAG joins what several passages said with this

# Gives the nodes and edges, and takes the progress from one share of the work to another.
ReadElements = Callable[[float, float], Iterator[Element]]


class GraphMLReader:
    def __init__(self, file: TextFile, elements: ReadElements | None = None) -> None:
        self._file = file
        self._elements = elements or partial(read_elements, file)
        self._scope = file.scope
        self._columns: dict[Key, ValueColumn] = {}
        self._node_keys: set[str] = set()
        self._extracted = False
        self._named = False
        self._names: set[str] = set()  # the declared ids that are no serial numbers

    def records(self) -> Iterator[Record]:
        self._survey()
        for element in self._elements(0.3, 1.0):
            if element.tag == "node":
                yield from self._node(element)
            else:
                yield self._edge(element)

    def _survey(self) -> None:
        for element in self._elements(0.0, 0.3):
            if element.tag == "node":
                self._node_keys.update(key.name for key in element.data)
                if not _is_serial(node := composed(element.attributes["id"])):
                    self._names.add(node)
            for key, text in element.data.items():
                column = self._columns.get(key) or self._add_column(key)
                for value in self._values(key, text):
                    column.see(value, element.line)
        for column in self._columns.values():
            column.settle()
        self._extracted = {"entity_type", "source_id"} <= self._node_keys
        self._named = any(name.lower() in _NAME_KEYS for name in self._node_keys)

    def _add_column(self, key: Key) -> ValueColumn:
        declared = _KINDS.get(key.type)
        column = ValueColumn(self._file, key.name, declared, dates_only=bool(key.type) and not declared)
        return self._columns.setdefault(key, column)

    def _ref(self, node: str) -> Ref:
        """An IRI is global. So is an id that serves as the node's name, in a file that has no other names."""
        node = composed(node)
        is_name = not self._named and node in self._names
        if self._extracted and (bare := _unquoted(node)) and bare not in self._names:
            node = bare
        return Ref(node) if is_name or _IRI.fullmatch(node) else Ref(node, True, self._scope)

    def _values(self, key: Key, text: str) -> list[str]:
        if text.lower() == "nan" and _KINDS.get(key.type) is Kind.NUMBER:
            return []
        if key.is_list:
            try:
                items = json.loads(text, parse_float=str, parse_int=str)
            except (ValueError, RecursionError):
                return [text]
            if isinstance(items, list):
                texts = (i if isinstance(i, str) else json.dumps(i) for i in items if i not in (None, ""))
                return [composed(text) for text in texts]
        if self._extracted and self._columns[key].kind is Kind.TEXT:
            return [part for part in dict.fromkeys(map(_unquoted, text.split(_MERGED))) if part]
        return [text]

    def _node(self, element: Element) -> Iterator[Record]:
        node = self._ref(element.attributes["id"])
        types = _labels(element.attributes.get("labels", ""))
        facts = []
        for key, text in element.data.items():
            name, values = key.name.lower(), self._values(key, text)
            if name in _ONLY_TYPE_KEYS or name in _ALSO_TYPE_KEYS:
                types += [label for value in values for label in _labels(value)]
            if name not in _ONLY_TYPE_KEYS:
                column = self._columns[key]
                facts += [FactRecord(node, key.name, column.literal(v), (), element.line) for v in values]
        yield NodeRecord(node, tuple(dict.fromkeys(types)), element.line)
        yield from facts

    def _edge(self, element: Element) -> FactRecord:
        relation = composed(element.attributes.get("label", "").strip())
        keys = {key.name.lower(): key for key in element.data}
        naming = next(
            (keys[n] for n in _RELATION_KEYS if n in keys and relation in ("", element.data[keys[n]])), None
        )
        qualifiers: list[tuple[str, Literal]] = []
        for key, text in element.data.items():
            values = self._values(key, text)
            if key is naming:
                relation = " ".join(values)
                continue
            if self._extracted and not key.is_list and len(values) > 1:
                values = [" ".join(values)]
            qualifiers += [(key.name, self._columns[key].literal(value)) for value in values]
        return FactRecord(
            self._ref(element.attributes["source"]),
            relation or UNTYPED_RELATION,
            self._ref(element.attributes["target"]),
            tuple(sorted(qualifiers, key=lambda pair: pair[0])),
            element.line,
            element.undirected,
        )


def _is_serial(node: str) -> bool:
    return len(node) < 40 and bool(_SERIAL.fullmatch(node))


def _labels(text: str) -> list[str]:
    """Neo4j writes several labels as ":Person:Author"."""
    parts = composed(text).split(":") if text.startswith(":") else [composed(text)]
    return [part.strip("` ") for part in parts if part.strip("` ")]


def _unquoted(text: str) -> str:
    text = text.strip()
    return text[1:-1].strip() if len(text) > 1 and text[0] == text[-1] == '"' else text
