"""Words of a question that fit several nodes, as choices."""

from collections.abc import Iterator, Sequence
from dataclasses import fields, is_dataclass

from factwalk.errors import ServiceError
from factwalk.events import Answer, Link
from factwalk.graphs.base import Graph
from factwalk.graphs.terms import Node
from factwalk.server.exploration.neighbourhoods import node_summary
from factwalk.server.failures import Json
from factwalk.text import search_key
from factwalk.text.tokens import tokenize

_MOST_CHOICES = 8
_MOST_MENTIONS = 3


def namesakes(links: Sequence[Link], answer: Answer, graph: Graph) -> list[Json]:
    """For each mention that the answer started from, the nodes that it could also mean."""
    # A method without plans shows only in its evidence where it started.
    used = set(_nodes_in(answer.program or tuple(answer.evidence)))
    found: dict[str, Json] = {}
    for link in links:
        nodes = [term for term in link.terms if isinstance(term, Node)]
        if len(nodes) < 2 or link.mention in found or len(found) == _MOST_MENTIONS:
            continue
        if (answer.grounded and used.isdisjoint(nodes)) or not _is_named(link.mention, nodes):
            continue
        nodes.sort(key=lambda node: node not in used)
        try:
            choices = [{**node_summary(graph, n), "used": n in used} for n in nodes[:_MOST_CHOICES]]
        except ServiceError:
            # The answer stands without them, and its notes name the namesakes too.
            break
        found[link.mention] = {"mention": link.mention, "total": len(nodes), "choices": choices}
    return list(found.values())


def _is_named(mention: str, nodes: Sequence[Node]) -> bool:
    """False for "they", which stands for all of its nodes at once."""
    return any(not token.function for token in tokenize(mention).tokens) or any(
        search_key(mention) == search_key(str(node)) for node in nodes
    )


def _nodes_in(part: object) -> Iterator[Node]:
    if isinstance(part, Node):
        yield part
    elif isinstance(part, tuple):
        for item in part:
            yield from _nodes_in(item)
    elif is_dataclass(part):
        for field in fields(part):
            yield from _nodes_in(getattr(part, field.name))
