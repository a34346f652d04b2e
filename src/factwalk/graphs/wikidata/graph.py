"""Wikidata as a `Graph`. No query reads more than a bounded part of it."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from factwalk.errors import InputError
from factwalk.graphs import plans
from factwalk.graphs.base import Graph, Match, Offer, Result, Stats
from factwalk.graphs.plans import Follow, Measure, Plan, SetPlan
from factwalk.graphs.sparql.endpoint import ACCEPT, Endpoint
from factwalk.graphs.sparql.graph import Session
from factwalk.graphs.sparql.offers import Step, Tally
from factwalk.graphs.sparql.service import JsonService, user_agent
from factwalk.graphs.sparql.steps import Steps
from factwalk.graphs.sparql.stepwise import StepwiseGraph, only_grows
from factwalk.graphs.terms import Node, Term
from factwalk.graphs.wikidata.allowances import Processing, Requests
from factwalk.graphs.wikidata.cache import DiskCache
from factwalk.graphs.wikidata.catalog import WikidataCatalog
from factwalk.graphs.wikidata.claims import ENTITY
from factwalk.graphs.wikidata.items import Items
from factwalk.graphs.wikidata.search import ItemSearch
from factwalk.settings import Settings

PUBLIC_ENDPOINT = "https://query.wikidata.org/sparql"
PUBLIC_API = "https://www.wikidata.org/w/api.php"

# This many of a search's matches are visited along with the first that is asked about.
_MATCHES_EXPECTED = 40
# The next steps of a set are those of this many members.
_SURVEYED = 60
_TRIPLES_IN_STATS = 2_000_000


class _Steps(Steps):
    neighbours: Items

    def readings(self, source: SetPlan, measure: Measure) -> list[tuple[Term, Term]]:
        """Amounts that cannot be converted, such as of money, are compared in their commonest unit alone."""
        if isinstance(measure, plans.Property):
            hops = self.followed(Follow(source, measure.relation))
        elif isinstance(measure, plans.Itself) and isinstance(source, Follow):
            hops = [(far, fact, far) for _, fact, far in self._plainly(source) if not source.where]
        else:
            hops = []
        units = self.neighbours.units_of([self._triples[fact] for _, fact, _ in hops])
        if len(counts := Counter(filter(None, units))) < 2:
            return super().readings(source, measure)
        self.cut, [(commonest, _)] = True, counts.most_common(1)
        kept = (hop for hop, unit in zip(hops, units, strict=True) if unit == commonest)
        return list(dict.fromkeys((member, value) for member, _, value in kept))


class WikidataGraph(StepwiseGraph):
    """Without `api`, names are searched for among the endpoint's labels."""

    name = "wikidata"
    catalog_type = WikidataCatalog
    most_counted = 100_000

    def __init__(
        self, endpoint: Endpoint, api: JsonService | None, language: str, contact: str | None
    ) -> None:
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
            return self._expected(super().search(text, limit))
        return ItemSearch(self._api, _items(self.steps())).search(text, limit)

    def find(self, question: str, phrases: Sequence[str]) -> list[Match]:
        if self._api is None:
            return self._expected(super().find(question, phrases))
        return ItemSearch(self._api, _items(self.steps())).find(phrases)

    def _expected(self, matches: list[Match]) -> list[Match]:
        _items(self.steps()).expect([match.term for match in matches[:_MATCHES_EXPECTED]])
        return matches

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

    def evaluate(self, plan: Plan, limit: int = 10_000) -> Result:
        result = self._enough_at_hand(plan, limit) or self._first_levels(plan, limit)
        result = result or super().evaluate(plan, limit)
        _items(self.steps()).expect([term for term in result.terms[:_SURVEYED] if isinstance(term, Node)])
        return result

    def offers(self, plan: SetPlan, samples: int = 3) -> list[Offer]:
        """Whichever step is taken next, one request then shows where all of them lead on."""
        offers = super().offers(plan, samples)
        facts = (fact for offer in offers for fact in offer.samples)
        _items(self.steps()).expect_later(end for fact in facts for end in (fact.subject, fact.object))
        return offers

    def _enough_at_hand(self, plan: Plan, limit: int) -> Result | None:
        """Some members of a large set, which need not be its first, if they cost no request."""
        if not only_grows(plan) or isinstance(plan, plans.Start):
            return None
        items = _items(self.steps())
        items.offline = True
        try:
            result = _Steps(items).result(plan, limit)
        finally:
            items.offline = False
        return None if result.complete else Result(tuple(items.named(result.terms)), complete=False)

    def _first_levels(self, plan: Plan, limit: int) -> Result | None:
        """Each level of a transitive step costs a request, so it stops once it has enough."""
        if not isinstance(plan, plans.Reach):
            return None
        steps = self.steps()
        reached, _ = steps.tried(lambda: sorted(steps.levels(plan, limit), key=steps.order))
        return Result(tuple(steps.neighbours.named(reached[:limit])), False) if len(reached) > limit else None

    def _new_steps(self, session: Session) -> Steps:
        return _Steps(Items(_catalog(session)))

    def _survey(self, steps: Steps, members: Sequence[Term], samples: int) -> Mapping[Step, Tally]:
        items = _items(steps)
        items.glance(members[:_SURVEYED])
        items.probe(members)
        return {
            step: Tally(len(triples), complete=not items.lacking(members, step))
            for step, triples in items.around(members).items()
        }


def _items(steps: Steps) -> Items:
    assert isinstance(steps.neighbours, Items)
    return steps.neighbours


def _catalog(session: Session) -> WikidataCatalog:
    assert isinstance(session.catalog, WikidataCatalog)
    return session.catalog


def open_wikidata(settings: Settings) -> Graph:
    """With an endpoint of the user's and no API, nothing is sent to the public services."""
    endpoint, api, contact = settings.wikidata_endpoint, settings.wikidata_api, settings.wikidata_contact
    if contact and not (contact.isascii() and contact.isprintable()):
        raise InputError(
            "The wikidata_contact setting must be one line of ASCII: an e-mail address or a URL."
        )
    seconds = settings.wikidata_cache_hours * 3600
    cache = DiskCache(settings.home / "wikidata" / "replies.sqlite", seconds) if seconds > 0 else None

    def service(title: str, url: str, accept: str, at_once: int) -> JsonService:
        return JsonService(
            title,
            url,
            timeout=settings.graph_timeout,
            headers={"Accept": accept, "User-Agent": user_agent(contact)},
            denied_advice="Put your e-mail address in the wikidata_contact setting, and try again later.",
            at_once=at_once,
            cache=cache,
        )

    queries = Endpoint(
        service("Wikidata's query service", endpoint or PUBLIC_ENDPOINT, ACCEPT, 5), round_cap=10_000
    )
    processing = Processing()
    queries.service.before_request, queries.service.after_request = processing.wait, processing.spend
    searches = None
    if api or not endpoint:
        searches = service("Wikidata's search API", api or PUBLIC_API, "application/json", 3)
        searches.before_request = Requests(200 if contact else 10).wait
    return WikidataGraph(queries, searches, settings.language, contact)
