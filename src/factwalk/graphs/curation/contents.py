"""A store's contents with its corrections, for an export."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from factwalk.graphs.curation.patch import Patch
from factwalk.graphs.records import Ref
from factwalk.graphs.store.contents import Contents, Description, StoredStatement
from factwalk.graphs.terms import Fact, Literal, Node


class CorrectedContents(Contents):
    def __init__(self, stored: Contents, patch: Patch) -> None:
        self._stored, self._patch = stored, patch
        self.name_properties, self.relation_names = stored.name_properties, stored.relation_names
        self._removed = {(f.subject.id, f.relation.id, _end(f)) for f in patch.removed}
        self._added = defaultdict[str, list[Fact]](list)
        for fact in patch.added:
            self._added[fact.subject.id].append(fact)
        self._objects = {fact.object.id for fact in patch.added if isinstance(fact.object, Node)}
        self._refs = {id: Ref(id) for id in patch.new} | {
            about.node.id: about.node for _, about in stored.descriptions() if about.node.id in self._objects
        }
        self.nodes = stored.nodes + len(patch.new)
        self.edges = stored.edges + patch.gain(patch.edges)
        self.properties = stored.properties + patch.gain(patch.properties)
        undirected = (edge for edge in patch.edges if edge.relation in patch.undirected)
        self.undirected = stored.undirected + patch.gain(undirected)

    def describe(self) -> Iterator[tuple[Description, Iterator[StoredStatement]]]:
        for about, statements in self._stored.describe():
            shown = about._replace(is_object=about.is_object or about.node.id in self._objects)
            yield shown, self._statements(about.node.id, statements)
        for id, node in self._patch.new.items():
            about = Description(Ref(id), node.types, node.types, id in self._objects)
            yield about, self._statements(id, ())

    def _statements(self, id: str, stored: Iterable[StoredStatement]) -> Iterator[StoredStatement]:
        kept = (
            one
            for one in stored
            if (id, one.relation, getattr(one.object, "id", one.object)) not in self._removed
        )
        added = [
            StoredStatement(fact.relation.id, end, undirected=fact.relation in self._patch.undirected)
            for fact in self._added.get(id, ())
            for end in [self._refs[fact.object.id] if isinstance(fact.object, Node) else fact.object]
        ]
        # Writers expect the statements of one relation side by side.
        return iter(sorted([*kept, *added], key=lambda one: one.relation)) if added else kept


def _end(fact: Fact) -> str | Literal:
    return fact.object.id if isinstance(fact.object, Node) else fact.object
