"""The last task of a map: pools and links the concepts, and states them as facts."""

from collections.abc import Iterator

from factwalk.researching.concept_map import board
from factwalk.researching.concept_map.exploring import Expand, Note, Search, Visit, document_node
from factwalk.researching.kept import kept
from factwalk.tasks import Changes, Task, Unit, View

CONCEPT = "Concept"


class Connect(Task):
    name = "connect"
    after = (Search.name, Visit.name, Note.name, Expand.name)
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
        ids = {}
        for concept in found["concepts"]:
            ids[concept["key"]] = id = changes.node(CONCEPT, concept["name"], alias=concept["aliases"])
            for document, (passage, quote) in concept["documents"].items():
                node = document_node(changes, document, unit.input["titles"][document])
                changes.edge(node, "discusses", id, source=sources[passage], quote=quote)
        for tie in found["links"]:
            for passage, quote in tie["quotes"]:
                source, target = ids[tie["source"]], ids[tie["target"]]
                changes.edge(source, tie["relation"], target, source=sources[passage], quote=quote)
        return changes.set(
            board.BOARD_ID, "_concepts", found | {"version": int(unit.key)}, rank=int(unit.key)
        )
