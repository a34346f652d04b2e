"""Any SPARQL 1.1 endpoint as a graph."""

from factwalk.graphs.sparql.graph import SparqlGraph, open_sparql

__all__ = ["SparqlGraph", "open_sparql"]
