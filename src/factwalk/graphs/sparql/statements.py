"""Qualifiers hang on a statement about a fact. In plain RDF that is a reification."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property

from factwalk.graphs.sparql.endpoint import Endpoint, integer
from factwalk.graphs.sparql.syntax import RDF, iri, one_of, union
from factwalk.graphs.terms import Relation

SUBJECT, PREDICATE, OBJECT, _TYPE = (f"<{RDF}{part}>" for part in ("subject", "predicate", "object", "type"))

# Up to this many statements are read to see which predicates have any, and this many of each predicate's
# to see what they are like.
_COUNTED, _SAMPLED = 500_000, 5000


class Statements:
    def __init__(self, endpoint: Endpoint, relations: Callable[[Iterable[str]], dict[str, Relation]]) -> None:
        self._endpoint, self._relations = endpoint, relations
        # The name of each qualifier's predicate that has been seen.
        self._keys: dict[str, str] = {}

    def about(self, subject: str, predicate: str, object: str, statement: str) -> str:
        return (
            f"{statement} {SUBJECT} {subject} . {statement} {OBJECT} {object} . "
            f"{statement} {PREDICATE} {iri(predicate)} ."
        )

    def asserted(self, subject: str, predicate: str, object: str) -> str:
        """A filter for the statements that count."""
        return f"FILTER EXISTS {{ {subject} {iri(predicate)} {object} }}"

    def qualifiers(self, statement: str, key: str, value: str) -> str:
        """It matches at least once, so that a statement without qualifiers shows too."""
        return f"{statement} {key} {value} FILTER(!({one_of(key, (SUBJECT, OBJECT, _TYPE))}))"

    def hiding(self, subject: str, predicate: str) -> str:
        """A filter that leaves out the triples that make up statements."""
        if not self._counts:
            return ""
        # Testing the subject is slow, so it is done only where the predicate leaves a doubt.
        doubtful = one_of(predicate, (_TYPE, *map(iri, self._usual_keys)))
        return f"""FILTER(!({one_of(predicate, (SUBJECT, PREDICATE, OBJECT))})
            && IF({doubtful}, NOT EXISTS {{ {subject} {SUBJECT} {subject}_about }}, true))"""

    def may_describe(self, predicate: str) -> bool:
        return predicate in self._counts or sum(self._counts.values()) >= _COUNTED

    def keys(self, predicates: Iterable[str]) -> dict[str, str]:
        """The names of the predicates that are qualifiers."""
        relations = self._relations(p for p in predicates if p != RDF + "predicate")
        found = {predicate: relation.name for predicate, relation in relations.items()}
        self._keys = self._keys | found
        return found

    def predicates_of_key(self, key: str) -> list[str]:
        return [predicate for predicate, name in ({**self._usual_keys} | self._keys).items() if name == key]

    @cached_property
    def parallel(self) -> list[str]:
        """The predicates with several statements about one triple."""
        triples = f"{self._sample} ?st {SUBJECT} ?s ; {OBJECT} ?o"
        return self._distinct("p", f"SELECT ?p {{ {triples} }} GROUP BY ?p ?s ?o HAVING(COUNT(*) > 1)")

    @cached_property
    def _usual_keys(self) -> Mapping[str, str]:
        return self.keys(self._distinct("k", f"{self._sample} {self.qualifiers('?st', '?k', '?v')}"))

    @cached_property
    def _counts(self) -> Mapping[str, int]:
        some = f"SELECT ?p {{ ?st {PREDICATE} ?p }} LIMIT {_COUNTED}"
        rows = self._endpoint.select(f"SELECT ?p (COUNT(*) AS ?n) {{ {{ {some} }} }} GROUP BY ?p")
        return {row["p"].value: integer(row, "n") for row in rows if "p" in row}

    @property
    def _sample(self) -> str:
        """Some statements, ?st, about each predicate, ?p."""
        return union(
            f"{{ SELECT ?st {{ ?st {PREDICATE} {iri(p)} }} LIMIT {_SAMPLED} }} BIND({iri(p)} AS ?p)"
            for p in sorted(self._counts)
        )

    def _distinct(self, name: str, pattern: str) -> list[str]:
        rows = self._endpoint.select(f"SELECT DISTINCT ?{name} {{ {pattern} }}") if self._counts else []
        return sorted(row[name].value for row in rows)
