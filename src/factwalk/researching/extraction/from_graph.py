"""A graph's facts as claims, so that its things merge with those that documents name."""

from collections.abc import Iterator
from itertools import islice

from factwalk.errors import InputError
from factwalk.formats.tables import headers
from factwalk.graphs.base import Graph
from factwalk.graphs.batches import batches
from factwalk.graphs.plans import Direction
from factwalk.graphs.terms import Fact, Node
from factwalk.researching.extraction.claims import Claim, NameMention, quote_about
from factwalk.researching.extraction.page import relation_name

MOST_FACTS = 100_000
_NODES_AT_ONCE = 500


def graph_claims(graph: Graph, document: str) -> list[Claim]:
    """`document` stands for the graph as the claims' origin."""

    def mention(node: Node) -> NameMention:
        return NameMention(
            str(node), place=f"{document}#{node.id}", type=next(iter(node.types), ""), is_node=True
        )

    with graph.snapshot() as view:
        facts = list(dict.fromkeys(islice(_facts(view), MOST_FACTS + 1)))
    if not 0 < len(facts) <= MOST_FACTS:
        found = f"has more than {MOST_FACTS:,} facts" if facts else "lists no facts"
        raise InputError(f"{graph.name} {found}, and extract reads a graph whole. Try `research --graph`.")
    return [
        Claim(
            mention(fact.subject),
            relation,
            mention(fact.object) if isinstance(fact.object, Node) else fact.object.text,
            quote_about(str(fact.subject), f"{fact.relation}: {fact.object}"),
            document,
            literal=True,
        )
        for fact in facts
        if (relation := relation_name(headers.relation_name(str(fact.relation))))
        and str(fact.object).strip()
        and (isinstance(fact.object, Node) or fact.object.text != str(fact.subject))
    ]


def _facts(graph: Graph) -> Iterator[Fact]:
    nodes = iter(graph.all_nodes())
    for batch in batches(nodes, _NODES_AT_ONCE):
        for relation, direction in graph.relations(batch):
            if direction is not Direction.IN:
                yield from graph.follow(batch, relation, direction)
