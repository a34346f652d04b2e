"""Where a map keeps its work in the run's graph, and how it is read back."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from typing import Any

from factwalk.researching.concept_map.links import Quote, link, pooled
from factwalk.researching.concept_map.terms import ConceptTerm
from factwalk.researching.kept import kept
from factwalk.sources import Passage
from factwalk.sources.base import digest_of
from factwalk.tasks import Changes, Item, Nodes, View

QUERY, VISIT, LINK = "MapQuery", "MapVisit", "MapLink"
_BOARD = "MapBoard"
BOARD_ID = f"{_BOARD}/{digest_of(_BOARD)}"

NOTED = Nodes(VISIT).having("_terms")


def start(topic: str, starts: Sequence[str]) -> Changes:
    """`starts` are the ids of documents. Without any, the map starts from a search."""
    changes = Changes()
    changes.node(_BOARD, digest_of(_BOARD))
    for document in starts:
        add_visit(changes, document, 0)
    if not starts:
        add_query(changes, topic, 0)
    return changes


def add_query(changes: Changes, text: str, round: int) -> None:
    id = changes.node(QUERY, digest_of("query", text))
    changes.set(id, "_query", {"text": text, "round": round}, rank=-round)


def add_visit(changes: Changes, document: str, round: int, passage: Passage | None = None) -> None:
    """The earliest round stands. A `passage` is a source's whole answer, where it has no documents."""
    id = changes.node(VISIT, digest_of("visit", document))
    job = {"document": document, "round": round, "passage": passage and passage.to_json()}
    changes.set(id, "_job", job, rank=-round)


def board(graph: View) -> Item:
    return graph.get(BOARD_ID) or Item(BOARD_ID)


def visits(graph: View) -> list[dict[str, Any]]:
    """What is known of each document that has been read, in an order that does not depend on timing."""
    found = [
        item["_job"] | item["_read"] | {"terms": item.get("_terms")}
        for item in graph.find(Nodes(VISIT).having("_read"))
    ]
    return sorted(found, key=lambda visit: (visit["round"], visit["title"], visit["document"]))


def prose_of(passages: Iterable[Passage], references: Sequence[str]) -> list[Quote]:
    """The sentences, without code and the bibliography."""
    return [
        (passage.id, sentence)
        for passage in passages
        for sentence in passage.prose()
        if not any(sentence in entry for entry in references)
    ]


def material(graph: View) -> dict[str, Any]:
    """All that `concepts_json` needs."""
    read = [visit for visit in visits(graph) if visit["terms"] is not None]
    aside = set(board(graph).get("_round", {}).get("aside", ()))
    read = [visit for visit in read if visit["document"] not in aside]
    return {
        "terms": [[visit["document"], visit["terms"]] for visit in read],
        "prose": [[v["document"], prose_of(kept(graph, v["passages"]), v["bibliography"])] for v in read],
    }


def concepts_json(found: Mapping[str, Any]) -> dict[str, Any]:
    concepts = pooled(
        {document: [ConceptTerm(**term) for term in terms] for document, terms in found["terms"]}
    )
    ties = link(concepts, {document: [(p, s) for p, s in quotes] for document, quotes in found["prose"]})
    # One that only a title names has no sentence to cite.
    return {"concepts": [asdict(c) for c in concepts if c.documents], "links": [asdict(tie) for tie in ties]}
