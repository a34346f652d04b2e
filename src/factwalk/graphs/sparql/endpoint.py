"""The SPARQL protocol: whole results, from the graphs that hold the data."""

import re
from typing import Any

from factwalk.errors import ServiceError
from factwalk.graphs.sparql.service import JsonService, Parameters, RejectedRequest
from factwalk.graphs.sparql.syntax import BLANK, IRI, LITERAL, Rdf, Row
from factwalk.graphs.xsd import XSD

ACCEPT = "application/sparql-results+json"

_MOST_GRAPHS = 1000
_OWN_LIMIT = re.compile(r"LIMIT (\d+)\s*$")


class Endpoint:
    def __init__(self, service: JsonService, round_cap: int = 100) -> None:
        """A server that cuts results without saying so is taken to do it at a multiple of `round_cap`."""
        self.service, self._round_cap = service, round_cap
        self._dataset: Parameters = ()

    def select(self, query: str) -> list[Row]:
        rows = self._rows(query)
        limit = _OWN_LIMIT.search(query)
        may_be_cut = len(rows) % self._round_cap == 0 or str(len(rows)) == self.service.most_rows
        if not rows or not may_be_cut or (limit and int(limit[1]) == len(rows)):
            return rows
        total = self.count(f"{{ {query} }}")
        return rows if total <= len(rows) else self._pages(query, rows, total)

    def count(self, pattern: str, counted: str = "*") -> int:
        rows = self._rows(f"SELECT (COUNT({counted}) AS ?n) {{ {pattern} }}")
        return integer(rows[0], "n") if rows else 0

    def exists(self, pattern: str) -> bool:
        return bool(self._rows(f"SELECT (1 AS ?found) {{ {pattern} }} LIMIT 1"))

    @property
    def names_graphs(self) -> bool:
        return any(key == "default-graph-uri" for key, _ in self.service.parameters)

    def include_named_graphs(self) -> None:
        """Unless the address names graphs, read those that the server leaves out of its default graph."""
        if self.names_graphs:
            return
        some = "{ SELECT ?s ?p ?o { GRAPH ?g { ?s ?p ?o } } LIMIT 100 }"
        try:
            if not self.exists(f"{some} FILTER NOT EXISTS {{ ?s ?p ?o }}"):
                return
        except RejectedRequest:  # a server without named graphs
            return
        if self.service.software.startswith("Oxigraph"):
            self._dataset = [("union-default-graph", "")]
        elif not self.exists("?s ?p ?o"):
            graphs = self.select(f"SELECT DISTINCT ?g {{ GRAPH ?g {{ }} }} LIMIT {_MOST_GRAPHS + 1}")
            if len(graphs) > _MOST_GRAPHS:
                raise ServiceError(
                    f"{self.service.title} has more than {_MOST_GRAPHS} named graphs and an empty default "
                    "graph. Add ?default-graph-uri=IRI to the address for each graph to read."
                )
            self._dataset = [("default-graph-uri", row["g"].value) for row in graphs]

    def _rows(self, query: str) -> list[Row]:
        rows: list[Row] = self.service.get([("query", query), *self._dataset], _read)
        return rows

    def _pages(self, query: str, first: list[Row], total: int) -> list[Row]:
        order = " ".join(f"?{name}" for name in sorted({name for row in first for name in row}))
        rows: list[Row] = []
        while len(rows) < total:
            # Sorted in a subquery, because Virtuoso limits how far it sorts for an offset.
            whole = f"SELECT * {{ {{ SELECT * {{ {{ {query} }} }} ORDER BY {order} }} }}"
            if not (page := self._rows(f"{whole} LIMIT {len(first)} OFFSET {len(rows)}")):
                raise ServiceError(
                    f"{self.service.title} gave only {len(rows)} of {total} rows. Raise its limit on results."
                )
            rows += page
        return rows


def integer(row: Row, name: str) -> int:
    return int(float(row[name].value)) if name in row else 0


def _read(reply: Any) -> list[Row]:
    return [{name: _term(cell) for name, cell in row.items()} for row in reply["results"]["bindings"]]


def _term(cell: Any) -> Rdf:
    if cell["type"] in (IRI, BLANK):
        return Rdf(cell["type"], cell["value"])
    language, datatype = cell.get("xml:lang", ""), cell.get("datatype", "")
    return Rdf(
        LITERAL, str(cell["value"]), "" if language or datatype == XSD + "string" else datatype, language
    )
