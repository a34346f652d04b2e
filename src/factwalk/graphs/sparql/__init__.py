"""Any SPARQL 1.1 endpoint as a graph."""

from factwalk.graphs.sparql.address import open_sparql
from factwalk.graphs.sparql.graph import SparqlGraph

__all__ = ["SparqlGraph", "open_sparql"]
