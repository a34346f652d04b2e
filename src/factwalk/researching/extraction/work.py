"""The tasks: the model reads each piece of prose once and names its relations, and the facts are written."""

from collections.abc import Iterator, Sequence
from typing import Any

from factwalk.graphs.terms import Kind, Literal
from factwalk.researching.extraction.earlier import note_key
from factwalk.researching.extraction.pieces import Piece, Wanted
from factwalk.researching.extraction.prose import read_piece
from factwalk.researching.extraction.wordings import usual_names
from factwalk.researching.kept import keep
from factwalk.researching.reader import Reader
from factwalk.sources import Passage
from factwalk.tasks import Changes, Task, Unit, View, current_model

KIND = "extract"
READ, NAME, WRITE = "read", "name", "write"
# The one node whose notes hold what the model has read, and who read it.
NOTEBOOK = "Notebook/extract"
_READ_NOTE, _NAMES_NOTE = "_read ", "_names "


def notebook(changes: Changes) -> str:
    return changes.node("Notebook", "_", id=NOTEBOOK)


def readings(graph: View) -> dict[str, Any]:
    """What the model found in each piece, by the piece's key."""
    notes = item.properties if (item := graph.get(NOTEBOOK)) else {}
    return {key.removeprefix(_READ_NOTE): notes[key][0] for key in notes if key.startswith(_READ_NOTE)}


def wordings(graph: View) -> dict[str, str]:
    """The usual name of each relation that the model has worded."""
    notes = item.properties if (item := graph.get(NOTEBOOK)) else {}
    return {old: new for key in notes if key.startswith(_NAMES_NOTE) for old, new in notes[key][0].items()}


class _Planned(Task):
    """A task whose units are known before the run starts."""

    def __init__(self, units: Sequence[Unit]) -> None:
        self._units = units

    def due(self, graph: View) -> Iterator[Unit]:
        return iter(self._units)


class ReadProse(_Planned):
    """Its findings are only notes. Which names are one thing can be told only from all documents together."""

    name = READ
    after = (WRITE,)
    despite_failures = True

    def __init__(self, units: Sequence[Unit], wanted: Wanted) -> None:
        super().__init__(units)
        self._wanted = wanted

    def __getstate__(self) -> dict[str, Any]:
        """A cluster's workers get their units one by one."""
        return {**vars(self), "_units": ()}

    def work(self, unit: Unit) -> Changes:
        read = read_piece(Reader(current_model()), Piece(**unit.input["piece"]), self._wanted)
        return Changes().set(NOTEBOOK, _READ_NOTE + unit.key, read | {"source": unit.input["source"]})


class Name(_Planned):
    name = NAME

    def work(self, unit: Unit) -> Changes:
        names = usual_names(unit.input["settled"], unit.input["new"], Reader(current_model()))
        return Changes().set(NOTEBOOK, _NAMES_NOTE + unit.key, names)


class Write(_Planned):
    """Replaces all that a document had in the graph, in one transaction."""

    name = WRITE
    local = True

    def work(self, unit: Unit) -> Changes:
        share = unit.input
        changes = Changes(source=share.get("document", ""))
        for source in share["retire"]:
            changes.retire(source=source)
        for key in share.get("forget", ()):
            changes.retire(unit=f"{READ}:{key}")
        for id, node in share.get("nodes", {}).items():
            for kind in node["types"]:
                changes.node(kind, node["name"], id=id)
            for alias in node["aliases"]:
                changes.add(id, "alias", alias)
        keep(changes, map(Passage.from_json, share.get("passages", ())))
        if nodes := share.get("nodes"):
            changes.set(min(nodes), note_key(share["document"]), share["said"])
        for subject, relation, end, kind, quote in share.get("facts", ()):
            if kind:
                changes.add(subject, relation, Literal(end, Kind(kind)), quote=quote)
            else:
                changes.edge(subject, relation, end, quote=quote)
        return changes
