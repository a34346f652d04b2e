"""Wikidata as a `Graph`. No query reads more than a bounded part of it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from factwalk.errors import InputError
from factwalk.graphs import plans
from factwalk.graphs.base import Graph, Match, Offer, Stats
from factwalk.graphs.plans import Direction, Follow, SetPlan, Start
from factwalk.graphs.sparql.endpoint import ACCEPT, Endpoint
from factwalk.graphs.sparql.graph import Session, SparqlGraph
from factwalk.graphs.sparql.offers import Step, Tally, count_steps, read_tallies
from factwalk.graphs.sparql.patterns import Patterns, oriented, ways
from factwalk.graphs.sparql.service import Service, user_agent
from factwalk.graphs.sparql.syntax import Rdf
from factwalk.graphs.terms import Node, Term
from factwalk.graphs.wikidata.cache import DiskCache
from factwalk.graphs.wikidata.catalog import WikidataCatalog, may_be_rounded
from factwalk.graphs.wikidata.claims import ENTITY, WIKIBASE
from factwalk.graphs.wikidata.search import Allowance, ItemSearch
from factwalk.settings import Settings

PUBLIC_ENDPOINT = "https://query.wikidata.org/sparql"
PUBLIC_API = "https://www.wikidata.org/w/api.php"

# The next steps are those of this many members, counted up to this many facts in each direction.
_MEMBERS_SURVEYED = 100
_FACTS_COUNTED = 20_000
# Of a set with more facts than that, this many members are probed for every property.
_MEMBERS_PROBED = 3
_TRIPLES_IN_STATS = 2_000_000


class WikidataGraph(SparqlGraph):
    """Without `api`, names are searched for among the endpoint's labels."""

    name = "wikidata"
    catalog_type = WikidataCatalog

    def __init__(self, endpoint: Endpoint, api: Service | None, language: str, contact: str | None) -> None:
        super().__init__(endpoint, language)
        self._api, self._contact = api, contact

    def close(self) -> None:
        super().close()
        if self._api and not self._question:
            self._api.close()

    def advice(self) -> list[str]:
        if self._api is None:
            return [
                "Names are searched for among the endpoint's labels. For all of Wikidata, set wikidata_api."
            ]
        return [] if self._contact else ["Set wikidata_contact to be allowed 200 searches a minute, not 10."]

    def search(self, text: str, limit: int = 20) -> list[Match]:
        if self._api is None:
            return super().search(text, limit)
        return ItemSearch(self._api, _catalog(self.session())).search(text, limit)

    def find(self, question: str, phrases: Sequence[str]) -> list[Match]:
        if self._api is None:
            return super().find(question, phrases)
        return ItemSearch(self._api, _catalog(self.session())).find(phrases)

    def word_counts(self, words: Sequence[str]) -> Mapping[str, int]:
        return {} if self._api else super().word_counts(words)

    def lookup(self, value: str) -> list[Node]:
        return self.nodes([ENTITY + value]) if re.fullmatch(r"Q\d+", value) else super().lookup(value)

    def untyped_nodes(self) -> list[Node]:
        return []

    def stats(self) -> Stats:
        some = f"{{ SELECT ?s {{ ?s ?p ?o }} LIMIT {_TRIPLES_IN_STATS} }}"
        if self._endpoint.count(some) == _TRIPLES_IN_STATS:
            raise InputError(
                "Wikidata is too large to count. Its figures are on its page Special:Statistics, and "
                "`factwalk ask` works without them."
            )
        return super().stats()

    def _offers(self, session: Session, plan: SetPlan, samples: int) -> list[Offer]:
        listed, whole = session.patterns().listed(plan), True
        if listed is None or len(listed) > _MEMBERS_SURVEYED:
            result = self.evaluate(plan, _MEMBERS_SURVEYED)
            plan, whole = Start(result.terms), result.complete
        return [replace(o, complete=o.complete and whole) for o in super()._offers(session, plan, samples)]

    def _tallies(self, patterns: Patterns, plan: SetPlan) -> dict[Step, Tally]:
        catalog = patterns.catalog

        def counting(way: Direction) -> str:
            members = patterns.ends(plan, oriented(way, "?s", "?o")[0])
            triples = f"{members} ?s ?p ?o {catalog.visible('?s', '?p', '?o')}"
            return count_steps(way, f"SELECT ?s ?p ?o {{ {triples} }} LIMIT {_FACTS_COUNTED}")

        counted = read_tallies(catalog, list(map(counting, ways(Direction.BOTH))))
        for way in ways(Direction.BOTH):
            own = {predicate: t.triples for (predicate, direction), t in counted.items() if direction is way}
            if sum(own.values()) >= _FACTS_COUNTED:
                own = dict.fromkeys(_probed(patterns, plan, way), 1) | own
                counted |= {(predicate, way): Tally(n, n, complete=False) for predicate, n in own.items()}
        return counted

    def _read(self, session: Session, plan: SetPlan, members: Sequence[Rdf]) -> list[Term]:
        terms = session.catalog.terms(members)
        while isinstance(plan, plans.Filter | plans.Top):
            plan = plan.source
        if isinstance(plan, Follow) and any(map(may_be_rounded, members)):
            dates = session.catalog.spellings.listed(filter(may_be_rounded, members), "?o")
            subjects = f"{session.patterns().ends(plan.source, '?s')} {dates}"
            rounded = _catalog(session).rounded_dates(subjects, plan.relation.id, "?o")
            terms |= {date: literal for (date,), literal in rounded.items()}
        return [terms[member] for member in members]


def _catalog(session: Session) -> WikidataCatalog:
    assert isinstance(session.catalog, WikidataCatalog)
    return session.catalog


def _probed(patterns: Patterns, plan: SetPlan, way: Direction) -> list[str]:
    """A hub's rare properties, which its first facts do not show. Each costs one look-up in an index."""
    near = oriented(way, "?s", "?o")[0]
    members = patterns.catalog.spellings.listed((patterns.listed(plan) or ())[:_MEMBERS_PROBED], near)
    rows = patterns.catalog.select(
        f"""SELECT DISTINCT ?p {{ {members} ?property <{WIKIBASE}directClaim> ?p
        FILTER NOT EXISTS {{ ?property <{WIKIBASE}propertyType> <{WIKIBASE}ExternalId> }}
        FILTER EXISTS {{ ?s ?p ?o }} }}"""
    )
    return [row["p"].value for row in rows]


def open_wikidata(settings: Settings) -> Graph:
    """With an endpoint of the user's and no API, nothing is sent to the public services."""
    endpoint, api, contact = settings.wikidata_endpoint, settings.wikidata_api, settings.wikidata_contact
    if contact and not (contact.isascii() and contact.isprintable()):
        raise InputError(
            "The wikidata_contact setting must be one line of ASCII: an e-mail address or a URL."
        )
    seconds = settings.wikidata_cache_hours * 3600
    cache = DiskCache(settings.home / "wikidata" / "replies.sqlite", seconds) if seconds > 0 else None

    def service(title: str, url: str, accept: str, at_once: int) -> Service:
        return Service(
            title,
            url,
            timeout=settings.graph_timeout,
            headers={"Accept": accept, "User-Agent": user_agent(contact)},
            denied_advice="Put your e-mail address in the wikidata_contact setting, and try again later.",
            at_once=at_once,
            cache=cache,
        )

    queries = Endpoint(service("Wikidata's query service", endpoint or PUBLIC_ENDPOINT, ACCEPT, 5))
    searches = None
    if api or not endpoint:
        searches = service("Wikidata's search API", api or PUBLIC_API, "application/json", 3)
        searches.before_request = Allowance(200 if contact else 10).wait
    return WikidataGraph(queries, searches, settings.language, contact)
