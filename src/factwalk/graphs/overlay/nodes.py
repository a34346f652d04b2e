"""Nodes as the overlay shows them: by the owner's name property, and never by a hidden value."""

import hmac
import secrets
from collections import defaultdict
from collections.abc import Iterable, Sequence

from factwalk.graphs import vocabulary
from factwalk.graphs.base import EVERYTHING, Graph, Offer
from factwalk.graphs.batches import batches
from factwalk.graphs.overlay.config import Overlay, means
from factwalk.graphs.overlay.copies import CopiedNames
from factwalk.graphs.plans import Direction, Follow, Start
from factwalk.graphs.terms import Literal, Node, Relation

_NODES_AT_ONCE = 500
# A relation whose samples are all nodes is still read, up to this many facts, in case it also has values.
_FEW_FACTS = 1000

_Values = dict[Node, list[tuple[Relation, str]]]


class Masks:
    """Stand-ins for ids that are hidden values. They last as long as the graph is open."""

    def __init__(self) -> None:
        self._key = secrets.token_bytes(16)
        self._ids: dict[str, str] = {}

    def mask(self, id: str) -> str:
        mask = "hidden-" + hmac.digest(self._key, id.encode(errors="replace"), "sha256").hex()[:16]
        self._ids[mask] = id
        return mask

    def real(self, id: str) -> str:
        return self._ids.get(id, id)


def hides_types(overlay: Overlay) -> bool:
    """A graph may take its types from such a relation, and does not say whether it did."""
    return any(map(overlay.hides, (*vocabulary.TYPE_PROPERTIES, *vocabulary.INSTANCE_OF, "instance of")))


class ShownNodes:
    """Remembers each node that it has looked at."""

    def __init__(self, graph: Graph, overlay: Overlay, copies: CopiedNames, masks: Masks) -> None:
        self._graph, self._overlay, self._copies, self._masks = graph, overlay, copies, masks
        self._typeless = hides_types(overlay)
        self._shown: dict[Node, Node] = {}
        self._secrets: dict[Node, set[str]] = {}

    def __getitem__(self, node: Node) -> Node:
        self.load([node])
        return self._shown.get(node, node)

    def conceals(self, node: Node, text: str) -> bool:
        """Whether a loaded node has this text under a hidden property."""
        return text in self._secrets.get(node, ()) and text != self[node].name

    def load(self, nodes: Iterable[Node]) -> None:
        overlay = self._overlay
        new = [
            n for n in dict.fromkeys(nodes) if n not in self._shown and (overlay.hidden or overlay.naming(n))
        ]
        for some in batches(new, _NODES_AT_ONCE):
            self._load(some)

    def _load(self, nodes: Sequence[Node]) -> None:
        overlay = self._overlay
        steps = [
            offer
            for offer in self._graph.offers(Start(tuple(nodes)))
            if offer.direction is Direction.OUT
            and (offer.count <= _FEW_FACTS or any(isinstance(f.object, Literal) for f in offer.samples))
        ]
        hidden = self._values(nodes, [step for step in steps if overlay.hides(step.relation)])
        self._secrets |= {node: {text for _, text in values} for node, values in hidden.items()}
        for node in nodes:
            # A table has one kind of key and of name, so the columns tell without a look at the values.
            derived = [node.name] * self._copies.names(node) + [node.id] * self._copies.keys(node)
            self._secrets.setdefault(node, set()).update(derived)
        exposed = [node for node in nodes if self._secrets[node] & {node.name, *_id_parts(node)}]
        steps = [step for step in steps if not overlay.hides(step.relation)]
        keys = {key for node in nodes for key in overlay.naming(node)}
        named = self._values(nodes, [step for step in steps if any(means(k, step.relation) for k in keys)])
        visible = self._values(exposed, steps) if exposed else {}
        for node in nodes:
            self._shown[node] = self._show(node, named[node] + visible.get(node, []))

    def _values(self, nodes: Sequence[Node], steps: Sequence[Offer]) -> _Values:
        values: _Values = defaultdict(list)
        for step in steps:
            followed = self._copies.avoided(Follow(Start(tuple(nodes)), step.relation))
            for fact in self._graph.facts(followed, EVERYTHING):
                if isinstance(fact.object, Literal) and fact.object.text.strip():
                    values[fact.subject].append((step.relation, fact.object.text))
        return values

    def _show(self, node: Node, visible: list[tuple[Relation, str]]) -> Node:
        def under(keys: Iterable[str]) -> list[str]:
            return [text for key in keys for relation, text in visible if means(key, relation)]

        # What a visible property also says is no secret.
        hidden = self._secrets.get(node, set()) - {text for _, text in visible}
        id = self._masks.mask(node.id) if hidden & _id_parts(node) else node.id
        if id != node.id:
            hidden |= {node.id, vocabulary.name_from_id(node.id)}
        own = [] if str(node) in hidden else [str(node)]
        names = under(self._overlay.naming(node)) + own
        parts = [text for id in self._copies.rest(node) for relation, text in visible if relation.id == id]
        names += [" ".join(parts)] * bool(parts) + under(vocabulary.NAME_PROPERTIES)
        return Node(
            id, names[0] if names else vocabulary.name_from_id(id), () if self._typeless else node.types
        )


def _id_parts(node: Node) -> set[str]:
    """An id may be a property's value, alone or after a scope, a label or a namespace."""
    return {node.id, node.id.partition(":")[2], vocabulary.last_part(node.id)}
