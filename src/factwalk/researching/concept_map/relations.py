"""The last tasks of a map: pool the concepts, and have the model say how they are related."""

from collections.abc import Collection, Iterator

from factwalk.researching.concept_map import board
from factwalk.researching.concept_map.prompts import LINK
from factwalk.researching.concept_map.rounds import Expand, Note, Visit, document_node
from factwalk.researching.concept_map.terms import term_key
from factwalk.researching.kept import kept
from factwalk.researching.reader import BELIEVED, Excerpt, Quote, Reader
from factwalk.researching.search import SourceSearch
from factwalk.sources import Passage
from factwalk.tasks import Changes, Nodes, Task, Unit, View, current_model

CONCEPT = "Concept"

_LONGEST_RELATION = 6  # words


class Connect(Task):
    name = "connect"
    after = (SourceSearch.name, Visit.name, Note.name, Expand.name)
    despite_failures = True
    concurrency = 1

    def due(self, graph: View) -> Iterator[Unit]:
        version = graph.count(board.NOTED)
        if version and not graph.finished(self.name, str(version)):
            visits = board.visits(graph)
            passages = kept(graph, [id for visit in visits for id in visit["passages"]])
            context = {
                "titles": {visit["document"]: visit["title"] for visit in visits},
                "sources": {passage.id: passage.source for passage in passages},
                "earlier": board.board(graph).get("_concepts", {}).get("version"),
            }
            yield Unit(str(version), board.material(graph) | context)

    def work(self, unit: Unit) -> Changes:
        found, sources, changes = board.concepts_json(unit.input), unit.input["sources"], Changes()
        if earlier := unit.input["earlier"]:
            changes.retire(unit=f"{self.name}:{earlier}")
        names = {concept["key"]: concept["name"] for concept in found["concepts"]}
        for concept in found["concepts"]:
            id = changes.node(CONCEPT, concept["name"], alias=concept["aliases"])
            for document, (passage, quote) in concept["documents"].items():
                node = document_node(changes, document, unit.input["titles"][document])
                changes.edge(node, "discusses", id, source=sources[passage], quote=quote)
        for tie in found["links"]:
            ends = {key: names[key] for key in (tie["source"], tie["target"])}
            changes.node(board.LINK, tie["id"], _job={"ends": ends, "quote": tie["quotes"][0]})
        return changes.set(
            board.BOARD_ID, "_concepts", found | {"version": int(unit.key)}, rank=int(unit.key)
        )


class Relate(Task):
    """Reads the sentence of a proposed link. One that states no relation between the two drops the link."""

    name = "relate"

    def due(self, graph: View) -> Iterator[Unit]:
        for link in graph.find(Nodes(board.LINK).having("_job").unvisited()):
            [passage] = kept(graph, link["_job"]["quote"][:1])
            yield Unit(link.id, link["_job"] | {"passage": passage.to_json()})

    def work(self, unit: Unit) -> Changes:
        reader, changes = Reader(current_model()), Changes()
        ends, quote, passage = (
            unit.input["ends"],
            Quote(*unit.input["quote"]),
            Passage.from_json(unit.input["passage"]),
        )
        excerpt, said = Excerpt([quote], {quote.passage: passage}), []
        for record in reader.records(LINK, excerpt, f"Concepts: {'; '.join(ends.values())}"):
            first, relation, second = record.fields
            source, target = (_meant(end, ends) for end in (first, second))
            fits = source and target and source != target and len(relation.split()) <= _LONGEST_RELATION
            if fits and reader.belief(f"{' '.join(record.fields)}.", excerpt, [quote]) >= BELIEVED:
                said = [source, relation.lower(), target]
                one, other = (changes.node(CONCEPT, ends[key]) for key in (source, target))
                changes.edge(one, said[1], other, source=passage.source, quote=quote.text)
        return changes.set(unit.key, "_said", {"link": said})


def _meant(name: str, keys: Collection[str]) -> str:
    """The concept that the model's words hold, such as "espresso" in "an espresso"."""
    return max((key for key in keys if f" {key} " in f" {term_key(name)} "), key=len, default="")
