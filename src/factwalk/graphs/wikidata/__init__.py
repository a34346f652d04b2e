"""Wikidata, on top of the SPARQL back end."""

from factwalk.graphs.wikidata.graph import WikidataGraph, open_wikidata

__all__ = ["WikidataGraph", "open_wikidata"]
