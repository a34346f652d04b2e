"""Finds items through Wikidata's search API, with as few requests as will do."""

import re
from collections.abc import Sequence
from typing import Any

from factwalk.errors import ServiceError
from factwalk.external.retries import PassingFailure
from factwalk.graphs.base import Match
from factwalk.graphs.sparql.service import JsonService
from factwalk.graphs.sparql.syntax import IRI, LITERAL, Rdf, iri, values
from factwalk.graphs.sparql.texts import case_forms
from factwalk.graphs.terms import Node
from factwalk.graphs.wikidata.claims import ENTITY, WIKIBASE
from factwalk.graphs.wikidata.items import Items
from factwalk.text import printable, search_key, shorten, words

_HITS, _STARTS = 10, 6
_SEARCHES_PER_QUESTION = 3
_EXACT_PHRASES, _EXACT_HITS = 40, 201
# The API refuses more than 300 characters.
_LONGEST_SEARCH = 250
_TRY_AGAIN = ("maxlag", "ratelimited", "cirrussearch-too-busy-error")


class ItemSearch:
    def __init__(self, service: JsonService, items: Items) -> None:
        self._service, self._items, self._catalog = service, items, items.catalog

    def search(self, text: str, limit: int) -> list[Match]:
        return self._matches(self._hits(text)[:limit], [text])

    def find(self, phrases: Sequence[str]) -> list[Match]:
        """The API ranks by fame but has a small allowance. One query finds every name of several words."""
        exact = self._exact([phrase for phrase in phrases if len(words(phrase)) > 1][:_EXACT_PHRASES])
        labels = {search_key(text) for _, text in exact}
        named = sorted((p for p in phrases if search_key(p) in labels), key=lambda p: -len(words(p)))
        hits: list[tuple[Rdf, str]] = []
        covered, searches = set[str](), 0
        for phrase in dict.fromkeys([*phrases[:1], *named, *phrases]):
            if covered.isdisjoint(words(phrase)) and searches < _SEARCHES_PER_QUESTION:
                searches += 1
                hits += (found := self._hits(phrase))
                if any(search_key(text) == search_key(phrase) for _, text in found):
                    covered.update(words(phrase))
        return self._matches(hits + exact, phrases)

    def _matches(self, hits: Sequence[tuple[Rdf, str]], phrases: Sequence[str]) -> list[Match]:
        """The request that names them also visits the likeliest starts."""
        typed = set(map(search_key, phrases))
        likely = [
            Node(item.value) for item, text in sorted(hits, key=lambda hit: search_key(hit[1]) not in typed)
        ]
        self._items.expect(likely)
        self._items.visit(likely[:_STARTS], [item for item, _ in hits])
        terms = self._catalog.terms(item for item, _ in hits)
        return list(dict.fromkeys(Match(terms[item], text or str(terms[item])) for item, text in hits))

    def _hits(self, text: str) -> list[tuple[Rdf, str]]:
        if not (wanted := " ".join(printable(text).split())[:_LONGEST_SEARCH]):
            return []
        language = self._catalog.language
        parameters = {"action": "wbsearchentities", "format": "json", "type": "item", "limit": str(_HITS)}
        parameters |= {"search": wanted, "language": language, "uselang": language}
        hits: list[tuple[Rdf, str]] = self._service.get(list(parameters.items()), self._read)
        return hits

    def _read(self, reply: Any) -> list[tuple[Rdf, str]]:
        if error := reply.get("error"):
            if error["code"] in _TRY_AGAIN:
                raise PassingFailure
            reason = shorten(printable(f"{error['code']}: {error.get('info', '')}"), 200).rstrip(".")
            raise ServiceError(
                f"{self._service.title} refused a search ({reason}). Check the language setting."
            )
        return [
            (Rdf(IRI, ENTITY + hit["id"]), hit.get("match", {}).get("text") or hit.get("label", ""))
            for hit in reply["search"]
            if re.fullmatch(r"Q\d+", hit["id"])
        ]

    def _exact(self, phrases: Sequence[str]) -> list[tuple[Rdf, str]]:
        if not phrases:
            return []
        catalog = self._catalog
        forms = (form for phrase in phrases for form in case_forms(phrase) if not form.isupper())
        labels = values("?text", (Rdf(LITERAL, form, "", tag) for form in forms for tag in catalog.languages))
        rows = catalog.select(
            f"""SELECT DISTINCT ?x ?text ?fame {{ {labels} ?x {"|".join(map(iri, catalog.aliases))} ?text .
            {catalog.is_node("?x")} OPTIONAL {{ ?x <{WIKIBASE}sitelinks> ?fame }} }}
            ORDER BY DESC(?fame) STRLEN(STR(?x)) ?x LIMIT {_EXACT_HITS}"""
        )
        return [(row["x"], row["text"].value) for row in rows]
