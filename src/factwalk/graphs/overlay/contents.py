"""A store's contents without what the overlay hides, for an export."""

from collections.abc import Iterator
from functools import cache

from factwalk.errors import ServiceError
from factwalk.graphs.batches import batches
from factwalk.graphs.overlay.graph import OverlaidGraph
from factwalk.graphs.overlay.nodes import hides_types
from factwalk.graphs.records import Ref
from factwalk.graphs.store.contents import Contents, Description, StoredStatement
from factwalk.graphs.terms import Relation

_NODES_AT_ONCE = 5000


class ShownContents(Contents):
    """A node that only hidden facts lead to, and of which nothing else is known, is a hidden value too."""

    def __init__(self, stored: Contents, graph: OverlaidGraph) -> None:
        self._stored, self._graph = stored, graph
        self._typeless = hides_types(graph.overlay)
        self._hides = cache(
            lambda key: graph.overlay.hides(Relation(key, stored.relation_names.get(key, "")))
        )
        self.name_properties = [key for key in stored.name_properties if not self._hides(key)]
        self.nodes = self.edges = self.properties = self.undirected = 0
        self._objects: set[str] = set()
        bare: set[str] = set()
        ids = []
        for about, statements in stored.describe():
            shown = [statement for statement in statements if self._is_shown(about, statement)]
            ends = [statement for statement in shown if isinstance(statement.object, Ref)]
            self._objects.update(end.object.id for end in ends if isinstance(end.object, Ref))
            self.edges += len(ends)
            self.properties += len(shown) - len(ends)
            self.undirected += sum(end.undirected for end in ends)
            ids.append(about.node.id)
            if about.is_object and not shown and not about.types:
                bare.add(about.node.id)
        self._left_out = bare - self._objects
        self.nodes = len(ids) - len(self._left_out)
        self._masks = dict(self._masked(ids))

    def describe(self) -> Iterator[tuple[Description, Iterator[StoredStatement]]]:
        for about, statements in self._stored.describe():
            if about.node.id not in self._left_out:
                types = ((), ()) if self._typeless else (about.types, about.declared)
                shown = Description(self._ref(about.node), *types, about.node.id in self._objects)
                yield shown, (self._shown(one) for one in statements if self._is_shown(about, one))

    def _masked(self, ids: list[str]) -> Iterator[tuple[str, str]]:
        for some in batches(ids, _NODES_AT_ONCE):
            shown = self._graph.shown_nodes(some)
            if len(shown) < len(some):
                raise ServiceError("The store changed during the export. Try again.")
            yield from ((id, node.id) for id, node in shown.items() if node.id != id)

    def _is_shown(self, about: Description, statement: StoredStatement) -> bool:
        key = statement.relation
        return not (self._hides(key) or self._graph.is_copy(Relation(key), about.types))

    def _shown(self, statement: StoredStatement) -> StoredStatement:
        end = statement.object
        return statement._replace(
            object=self._ref(end) if isinstance(end, Ref) else end,
            qualifiers=tuple(pair for pair in statement.qualifiers if not self._hides(pair[0])),
        )

    def _ref(self, node: Ref) -> Ref:
        return Ref(self._masks[node.id], True) if node.id in self._masks else node
