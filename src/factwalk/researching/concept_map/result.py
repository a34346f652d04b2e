"""A concept map as its user sees it, read from the run."""

from dataclasses import asdict, dataclass
from typing import Any

from factwalk.events import Citation
from factwalk.researching.citations import Citer
from factwalk.researching.concept_map import board
from factwalk.researching.outcome import RunOutcome, outcome_of
from factwalk.tasks import View


@dataclass(frozen=True)
class Concept:
    """`weight` is 1 for the map's main concept. `documents` are the ids of those that name it."""

    id: str
    name: str
    weight: float
    documents: list[str]
    aliases: list[str]
    citations: list[Citation]


@dataclass(frozen=True)
class MapLink:
    """From one concept to another, or from a document to one that it cites. Both are given by id."""

    source: str
    target: str
    relation: str
    citations: list[Citation]


@dataclass(frozen=True)
class MappedDocument:
    """`round` is 0 for a start. One that is `aside` was referred to, but is off the subject."""

    id: str
    title: str
    source: str
    round: int
    concepts: list[str]
    aside: bool


@dataclass(frozen=True)
class Unresolved:
    """An entry of a document's bibliography that the sources do not hold."""

    document: str
    text: str


@dataclass(frozen=True)
class ConceptMap:
    topic: str
    concepts: list[Concept]
    links: list[MapLink]
    documents: list[MappedDocument]
    references: list[MapLink]
    unresolved: list[Unresolved]
    outcome: RunOutcome

    @property
    def rounds(self) -> int:
        return max((document.round for document in self.documents), default=0)

    def to_json(self) -> dict[str, Any]:
        parts = ("concepts", "links", "documents", "references", "unresolved")
        lists = {name: [asdict(item) for item in getattr(self, name)] for name in parts}
        return {"kind": "map", "topic": self.topic, **lists, "rounds": self.rounds, **self.outcome.to_json()}


def map_of(graph: View) -> ConceptMap:
    """Of a run that is under way or was stopped, the concepts are worked out from what has been read."""
    notes, visits = board.board(graph), board.visits(graph)
    found, state = notes.get("_concepts", {}), notes.get("_round", {})
    if found.get("version") != graph.count(board.NOTED):
        found = board.concepts_json(board.material(graph))
    cited = Citer(graph)
    concepts = [
        Concept(
            c["key"],
            c["name"],
            c["weight"],
            sorted(c["documents"]),
            c["aliases"],
            cited([c.get("definition"), *[quote for _, quote in sorted(c["documents"].items())][:2]])[:2],
        )
        for c in found["concepts"]
    ]
    links = []
    for tie in found["links"]:
        # Until the model has read its sentence, a link only says that the two are named together.
        note = graph.get(f"{board.LINK}/{tie.get('id')}")
        proposed = [tie["source"], tie["relation"], tie["target"]]
        if said := note["_said"]["link"] if note and "_said" in note else proposed:
            links.append(MapLink(said[0], said[2], said[1], cited(tie["quotes"])[:2]))
    documents = [
        MappedDocument(
            v["document"],
            v["title"],
            v["source"],
            v["round"],
            [concept.id for concept in concepts if v["document"] in concept.documents],
            v["document"] in state.get("aside", ()),
        )
        for v in visits
    ]
    read = {document.id for document in documents}
    references = [
        MapLink(visit["document"], reference["target"], "cites", cited([reference["quote"]]))
        for visit in visits
        for reference in visit["references"]
        if reference["target"] in read
    ]
    unresolved = [Unresolved(visit["document"], text) for visit in visits for text in visit["unresolved"]]
    remarks = []
    if not visits and graph.status().complete:
        remarks.append(
            "No document is about this topic. Put it in other words, or name a document to start from."
        )
    if unread := state.get("unread"):
        remarks.append(
            f"The map stops short of {unread:,} more of the documents referred to. "
            "To go on, allow it more documents or rounds."
        )
    outcome = outcome_of(graph, remarks)
    return ConceptMap(outcome.status.title, concepts, links, documents, references, unresolved, outcome)
