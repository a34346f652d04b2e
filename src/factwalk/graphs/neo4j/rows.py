"""Lists and rows within a Cypher query, and the ways to combine them."""

from collections.abc import Sequence
from typing import NamedTuple

from factwalk.graphs.neo4j import cypher


class MemberList(NamedTuple):
    """The variable of a list without repeats, and what it may hold."""

    name: str
    nodes: bool
    values: bool
    # The values, where they are known before the query runs.
    listed: tuple[cypher.Value, ...] = ()


class RowClauses(NamedTuple):
    """Clauses that make rows from the lists in `uses`, and what the rows' far ends or members may be."""

    text: str
    uses: tuple[MemberList, ...]
    nodes: bool = False
    values: bool = False

    def scoped(self) -> str:
        """The clauses as the start of a subquery."""
        names = ", ".join(dict.fromkeys(members.name for members in self.uses))
        return f"WITH {names} {self.text}" if names else self.text


def ending_in(hops: RowClauses, ends: MemberList) -> RowClauses:
    text = f"""CALL (*) {{
            {hops.scoped()} RETURN far, {{near: near, edge: edge, forward: forward}} AS hop, 0 AS wanted
            UNION ALL WITH {ends.name} UNWIND {ends.name} AS far RETURN far, null AS hop, 1 AS wanted }}
        WITH far, collect(hop) AS hops, max(wanted) AS wanted WHERE wanted = 1 UNWIND hops AS hop
        WITH hop.near AS near, far, hop.edge AS edge, hop.forward AS forward"""
    return RowClauses(text, (*hops.uses, ends), hops.nodes and ends.nodes, hops.values and ends.values)


def each_node(members: MemberList) -> str:
    """The nodes of a set, as `near`."""
    if members.values:
        return f"UNWIND [x IN {members.name} WHERE (x IS :: NODE) | {cypher.untyped('x')}] AS near"
    return f"UNWIND {members.name} AS near"


def united(parts: Sequence[RowClauses], columns: str) -> RowClauses:
    if len(parts) == 1:
        return parts[0]
    return RowClauses(
        "CALL (*) { " + " UNION ALL ".join(f"{part.scoped()} RETURN {columns}" for part in parts) + " }",
        tuple(members for part in parts for members in part.uses),
        any(part.nodes for part in parts),
        any(part.values for part in parts),
    )
