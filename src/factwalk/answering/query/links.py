"""The ways from one table of the view to another, along its links."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from factwalk.graphs.view import Column, Schema, Table

_LONGEST_ROUTE = 3


class LinkHop(NamedTuple):
    """`near = far` joins a table that is at hand to the next."""

    near: Column
    far: Column

    @property
    def is_to_one(self) -> bool:
        return self.near.link is self.far or self.far.is_key


Route = tuple[LinkHop, ...]


def hops(schema: Schema, table: Table) -> Iterator[LinkHop]:
    for column, target in schema.links:
        if column.table is table:
            yield LinkHop(column, target)
        if target.table is table:
            yield LinkHop(target, column)


def shortest_routes(schema: Schema, starts: Collection[Table], end: Table) -> list[Route]:
    """All of the least length. There are several where two columns link the same tables."""
    routes: list[Route] = [(hop,) for start in starts for hop in hops(schema, start)]
    seen = set(starts)
    for _ in range(_LONGEST_ROUTE):
        if arrived := [route for route in routes if route[-1].far.table is end]:
            return arrived
        routes = [route for route in routes if route[-1].far.table not in seen]
        seen.update(route[-1].far.table for route in routes)
        routes = [(*route, hop) for route in routes for hop in hops(schema, route[-1].far.table)]
    return []
