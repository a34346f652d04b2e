"""Looking around a graph. Everything goes through `Graph`, so what an overlay hides stays hidden."""

from collections.abc import Iterable, Sequence
from itertools import islice, zip_longest
from pathlib import Path

from factwalk.addresses.graph_paths import store_path
from factwalk.answering.fact_text import is_opaque, is_prose, wording
from factwalk.errors import InputError
from factwalk.events import fact_json
from factwalk.graphs.base import Graph, Offer
from factwalk.graphs.evidence import far_end
from factwalk.graphs.plans import Degree, Direction, Follow, OfType, Start, Top
from factwalk.graphs.store.bookkeeping import bookkeeping_types
from factwalk.graphs.terms import Fact, Literal, Node, Term
from factwalk.graphs.vocabulary import gives_name, gives_type
from factwalk.server.failures import Json, NotFound
from factwalk.sources.places import short_source
from factwalk.text import shorten

_FIRST_FACTS = 8
_MOST_ORIGINS, _MOST_LINES = 12, 8
_SAMPLE_FACTS, _SAMPLE_FACTS_A_NODE = 36, 7
_TYPES_SURVEYED, _NODES_SURVEYED = 5, 300
_NAMES_LISTED = 50
_WELL_CONNECTED = 5


def is_property(offer: Offer) -> bool:
    return all(isinstance(fact.object, Literal) for fact in offer.samples)


def node_by_id(graph: Graph, id: str) -> Node:
    if not (found := graph.nodes([id])):
        raise NotFound(f"The graph has no node with the id {shorten(id, 80)!r}.")
    return found[0]


def search_nodes(graph: Graph, text: str, limit: int) -> list[Json]:
    """Nodes by name, and after them those with a value that matches."""
    terms = [match.term for match in graph.search(text, limit * 2)]
    nodes = [*graph.nodes([text]), *(term for term in terms if isinstance(term, Node))]
    if len(nodes) < limit and (values := tuple(term for term in terms if isinstance(term, Literal))):
        owned = [fact for offer in graph.offers(Start(values), limit) for fact in offer.samples]
        nodes += [fact.subject for value in values for fact in owned if fact.object == value]
    return [node_summary(graph, node) for node in list(dict.fromkeys(nodes))[:limit]]


def node_summary(graph: Graph, node: Node) -> Json:
    def rank(offer: Offer) -> tuple[bool, ...]:
        describes = is_prose(offer.samples[0].object)
        return not describes, offer.direction is Direction.IN, offer.count > 1, is_property(offer)

    told = []
    for offer in sorted((offer for offer in graph.offers(Start((node,)), 1) if offer.samples), key=rank):
        label, far = wording(offer.relation), far_end(offer.samples[0], node)
        if not (gives_name(offer.relation) or str(far) in (node.name, *node.types) or is_opaque(far)):
            value = shorten(str(far), 70)
            told.append(f"{value} ({label})" if offer.direction is Direction.IN else f"{label}: {value}")
    return {**_node_json(node), "description": "; ".join(told[:3])}


def node_details(graph: Graph, node: Node, facts_a_relation: int = _FIRST_FACTS) -> Json:
    details: Json = {**_node_json(node), "properties": [], "relations": []}
    shown: list[Fact] = []
    for offer in graph.offers(Start((node,)), 1):
        facts = graph.facts(Follow(Start((node,)), offer.relation, offer.direction), facts_a_relation)
        shown += facts
        details["properties" if is_property(offer) else "relations"].append(
            {
                "relation": str(offer.relation),
                "relation_id": offer.relation.id,
                "direction": offer.direction.value,
                "count": offer.count,
                "complete": offer.complete,
                "facts": [fact_json(fact) for fact in facts],
            }
        )
    return {**details, "origins": _origins(graph, shown)}


def fact_page(graph: Graph, node: Node, relation: str, direction: Direction, offset: int, limit: int) -> Json:
    known = next((r for r, _ in graph.relations([node]) if r.id == relation), None)
    if known is None:
        raise NotFound(f"{shorten(str(node), 80)} has no relation with the id {shorten(relation, 80)!r}.")
    end = offset + limit
    facts = graph.facts(Follow(Start((node,)), known, direction), end + 1)
    return {"facts": [fact_json(f) for f in facts[offset:end]], "next": end if len(facts) > end else None}


def overview(graph: Graph) -> Json:
    try:
        stats = graph.stats()
    except InputError:
        # Wikidata is too large to count.
        return {"nodes": None, "edges": None, "properties": None, "types": {}, "relations": {}, "sample": []}
    own = _bookkeeping(graph)
    return {
        "nodes": stats.nodes - sum(stats.types.get(type, 0) for type in own),
        "edges": stats.edges,
        "properties": stats.properties,
        "types": _commonest(item for item in stats.types.items() if item[0] not in own),
        "relations": _commonest(stats.relations.items()),
        "sample": [fact_json(fact) for fact in _sample(graph)],
    }


def prominent_nodes(graph: Graph) -> list[Node]:
    """The best connected of the first few hundred nodes of each common type, the types taking turns."""
    own = _bookkeeping(graph)
    types = [type for type in _commonest(graph.types().items()) if type not in own][:_TYPES_SURVEYED]
    pools = [graph.evaluate(OfType(type), _NODES_SURVEYED).terms for type in types]
    columns = []
    for pool in map(Start, pools or [tuple(islice(graph.all_nodes(), _NODES_SURVEYED))]):
        edges = sorted((o for o in graph.offers(pool, 1) if not is_property(o)), key=lambda o: -o.count)
        best = [graph.evaluate(Top(pool, Degree(o.relation, o.direction), n=3), 3).terms for o in edges[:3]]
        nodes = list(dict.fromkeys(term for terms in best for term in terms)) or list(pool.terms[:3])
        columns.append(sorted(nodes, key=lambda node: -len(graph.relations([node]))))
    ranked = dict.fromkeys(n for row in zip_longest(*columns) for n in row if isinstance(n, Node))
    return [node for node in ranked if _edge_count(graph, node) >= _WELL_CONNECTED] or list(ranked)


def _bookkeeping(graph: Graph) -> list[str]:
    """The types in which a run keeps its own state."""
    path = getattr(graph, "path", None)
    return bookkeeping_types(path) if isinstance(path, Path) and store_path(str(path)) else []


def _edge_count(graph: Graph, node: Node) -> int:
    return sum(offer.count for offer in graph.offers(Start((node,)), 1) if not is_property(offer))


def _sample(graph: Graph) -> list[Fact]:
    """Grown outwards from one node, so that it draws as one piece where the graph allows."""
    facts: dict[frozenset[Term], Fact] = {}
    starts, seen = prominent_nodes(graph), set[Term]()
    frontier: list[Term] = []
    while (frontier or starts) and len(facts) < _SAMPLE_FACTS and len(seen) < _SAMPLE_FACTS:
        if (node := (frontier or starts).pop(0)) in seen:
            continue
        seen.add(node)
        offers = graph.offers(Start((node,)), 4)
        samples = [o.samples for o in offers if not (is_property(o) or gives_type(o.relation))]
        edges = [f for row in zip_longest(*samples) for f in row if f and isinstance(f.object, Node)]
        for fact in edges[:_SAMPLE_FACTS_A_NODE]:
            facts.setdefault(frozenset((fact.subject, fact.object)), fact)
            frontier.append(far_end(fact, node))
    return list(facts.values())[:_SAMPLE_FACTS]


def _origins(graph: Graph, facts: Sequence[Fact]) -> list[Json]:
    lines: dict[tuple[str, str], set[int]] = {}
    for origins in graph.origins(facts):
        for origin in origins:
            lines.setdefault((origin.source, origin.quote), set()).update(
                [origin.line] if origin.line else []
            )
    return [
        {"source": short_source(source), "quote": quote, "lines": sorted(numbers)[:_MOST_LINES]}
        for (source, quote), numbers in islice(lines.items(), _MOST_ORIGINS)
    ]


def _commonest(counts: Iterable[tuple[str, int]]) -> dict[str, int]:
    return dict(sorted(counts, key=lambda item: -item[1])[:_NAMES_LISTED])


def _node_json(node: Node) -> Json:
    return {"id": node.id, "name": str(node), "types": list(node.types)}
