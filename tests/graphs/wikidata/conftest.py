"""A made-up Wikibase. Both of its services are on loopback, so no test can reach the public ones."""

from types import SimpleNamespace

import pytest

from factwalk import open_graph
from factwalk.graphs.wikidata import graph as graph_module

PREFIXES = {
    "wd": "http://www.wikidata.org/entity/",
    "wdt": "http://www.wikidata.org/prop/direct/",
    "p": "http://www.wikidata.org/prop/",
    "ps": "http://www.wikidata.org/prop/statement/",
    "psv": "http://www.wikidata.org/prop/statement/value/",
    "psn": "http://www.wikidata.org/prop/statement/value-normalized/",
    "pq": "http://www.wikidata.org/prop/qualifier/",
    "wikibase": "http://wikiba.se/ontology#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "schema": "http://schema.org/",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
}
PROPERTIES = {
    "P31": ("instance of", "WikibaseItem"),
    "P6": ("head of government", "WikibaseItem"),
    "P19": ("place of birth", "WikibaseItem"),
    "P22": ("father", "WikibaseItem"),
    "P138": ("named after", "WikibaseItem"),
    "P214": ("library number", "ExternalId"),
    "P225": ("tax ID rule", "String"),
    "P569": ("date of birth", "Time"),
    "P2046": ("area", "Quantity"),
    "P2139": ("revenue", "Quantity"),
    "P580": ("start time", "Time"),
}
ITEMS = """
wd:Q5 rdfs:label "human"@en, "Mensch"@de .
wd:Q1 rdfs:label "Ilse Varga"@mul, "Илзе Варга"@ru ; skos:altLabel "The Mayor"@en ; wdt:P31 wd:Q5 ;
    schema:description "politician"@en, "политик"@ru ; wdt:P214 "12345" ; wdt:P225 "none" ; wdt:P19 wd:Q3 ;
    wdt:P22 <http://www.wikidata.org/.well-known/genid/0a1b> ; wikibase:sitelinks 40 ;
    wdt:P569 "1961-01-01T00:00:00Z"^^xsd:dateTime ;
    p:P569 [ wikibase:rank wikibase:NormalRank ; ps:P569 "1961-01-01T00:00:00Z"^^xsd:dateTime ;
        psv:P569 [ wikibase:timePrecision 9 ] ] .
wd:Q2 rdfs:label "Tomas Reed"@en, "T. Reed"@mul ; wdt:P31 wd:Q5 ; wdt:P19 wd:Q3 ;
    wdt:P569 "1950-01-01T00:00:00Z"^^xsd:dateTime ;
    p:P569 [ wikibase:rank wikibase:NormalRank ; ps:P569 "1950-01-01T00:00:00Z"^^xsd:dateTime ;
        psv:P569 [ wikibase:timePrecision 11 ] ] .
wd:Q3 rdfs:label "Lakeport"@en, "Seehafen"@de ; wdt:P6 wd:Q1 ; p:P6 wd:s1, wd:s2, wd:s3 .
wd:s1 wikibase:rank wikibase:PreferredRank ; ps:P6 wd:Q1 ; pq:P214 "9" ;
    pq:P580 "2020-05-04T00:00:00Z"^^xsd:dateTime .
wd:s2 wikibase:rank wikibase:NormalRank ; ps:P6 wd:Q2 ; pq:P580 "1998-05-04T00:00:00Z"^^xsd:dateTime .
wd:s3 wikibase:rank wikibase:DeprecatedRank ; ps:P6 wd:Q4 ; pq:P580 "1990-05-04T00:00:00Z"^^xsd:dateTime .
wd:Q4 rdfs:label "Только русский"@ru ; wdt:P138 wd:Q3 .
"""


@pytest.fixture
def wikibase(oxigraph, web_server, monkeypatch):
    """`open(more)` loads the items and opens the graph. `api.replies` are what the search API says next."""

    def search(request):
        return api.replies.pop(0) if api.replies else (200, {}, {"search": [], "success": 1})

    endpoint, api = web_server(oxigraph.relay), web_server(search)
    public = web_server(lambda request: (500, {}, "This stands in for the public services."))
    api.replies, opened = [], []
    monkeypatch.setattr(graph_module, "PUBLIC_ENDPOINT", public.url)
    monkeypatch.setattr(graph_module, "PUBLIC_API", public.url)
    monkeypatch.setenv("FACTWALK_WIKIDATA_ENDPOINT", endpoint.url)
    monkeypatch.setenv("FACTWALK_WIKIDATA_API", api.url)

    def open_with(more=""):
        lines = [f"@prefix {prefix}: <{iri}> ." for prefix, iri in PREFIXES.items()]
        lines += [
            f"""wd:{p} rdfs:label "{label}"@en ; wikibase:propertyType wikibase:{kind} ;
            wikibase:directClaim wdt:{p} ."""
            for p, (label, kind) in PROPERTIES.items()
        ]
        oxigraph.load("\n".join([*lines, ITEMS, more]))
        opened.append(open_graph("wikidata"))
        return opened[-1]

    yield SimpleNamespace(open=open_with, endpoint=endpoint, api=api, public=public)
    for graph in opened:
        graph.close()
