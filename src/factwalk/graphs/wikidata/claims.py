"""Wikibase's statements, which have ranks and qualifiers."""

from collections.abc import Iterable
from functools import cached_property

from factwalk.graphs.sparql.statements import Statements
from factwalk.graphs.sparql.syntax import NOTHING, iri, string
from factwalk.graphs.store.vocabulary import LABELS

ENTITY = "http://www.wikidata.org/entity/"
CLAIM = "http://www.wikidata.org/prop/"
DIRECT, QUALIFIER, STATEMENT = CLAIM + "direct/", CLAIM + "qualifier/", CLAIM + "statement/"
WIKIBASE = "http://wikiba.se/ontology#"


def property_id(predicate: str) -> str:
    """Such as P31."""
    return predicate.rpartition("/")[2]


class Claims(Statements):
    def about(self, subject: str, predicate: str, object: str, statement: str) -> str:
        if not predicate.startswith(DIRECT):
            return NOTHING
        claim, value = (iri(prefix + property_id(predicate)) for prefix in (CLAIM, STATEMENT))
        return f"""{subject} {claim} {statement} . {statement} {value} {object} .
            FILTER NOT EXISTS {{ {statement} <{WIKIBASE}rank> <{WIKIBASE}DeprecatedRank> }}"""

    def asserted(self, subject: str, predicate: str, object: str, *, selected: bool) -> str:
        """What held in some year is seldom of the best rank."""
        return "" if selected else super().asserted(subject, predicate, object, selected=selected)

    def qualifiers(self, statement: str, key: str, value: str) -> str:
        kinds = " || ".join(f"STRSTARTS(STR({key}), {string(kind + 'P')})" for kind in (QUALIFIER, STATEMENT))
        return f"{statement} {key} {value} FILTER({kinds})"

    def may_describe(self, predicate: str) -> bool:
        return predicate.startswith(DIRECT) and self._present

    def keys(self, predicates: Iterable[str]) -> dict[str, str]:
        relations = self._relations(DIRECT + property_id(p) for p in predicates if p.startswith(QUALIFIER))
        found = {QUALIFIER + property_id(predicate): str(named) for predicate, named in relations.items()}
        self._keys = self._keys | found
        return found

    def predicates_of_key(self, key: str) -> list[str]:
        if key not in self._keys.values():
            # A plan that was not made here names a qualifier that has not been seen.
            rows = self._endpoint.select(
                f"""SELECT DISTINCT ?p {{ ?property <{WIKIBASE}directClaim> ?p ; {iri(LABELS[0])} ?label
                FILTER(STR(?label) = {string(key)}) }}"""
            )
            self.keys(QUALIFIER + property_id(row["p"].value) for row in rows)
        return [predicate for predicate, name in self._keys.items() if name == key]

    @cached_property
    def _present(self) -> bool:
        """A copy may hold only the truthy triples."""
        return self._endpoint.exists(f"?statement <{WIKIBASE}rank> ?rank")
