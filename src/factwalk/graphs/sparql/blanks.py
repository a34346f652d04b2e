"""Blank nodes. A label means nothing outside its result, so each is known by what surrounds it."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from factwalk.graphs.sparql.endpoint import Endpoint
from factwalk.graphs.sparql.syntax import BLANK, NOTHING, Rdf, Row, one_of, union

# The ways from a blank node ?_b to a term ?_end that can be written, by how each step is signed in a path.
_WAYS = {
    "": "?_b ?_p ?_end",
    "^": "?_end ?_p ?_b",
    "/": "?_b ?_p ?_mid . ?_mid ?_q ?_end FILTER(isBlank(?_mid))",
    "^/^": "?_mid ?_p ?_b . ?_end ?_q ?_mid FILTER(isBlank(?_mid))",
}
_MOST_CLUES = 40


class _Clue(NamedTuple):
    way: str
    predicates: tuple[Rdf, ...]
    end: Rdf

    @property
    def path(self) -> str:
        return "/".join(f"{self.way[:1].strip('/')}{predicate}" for predicate in self.predicates)


class Blanks:
    """Gives blank nodes ids that hold from one query to the next, and finds them again."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._clues: dict[str, list[_Clue]] = {}

    def select(self, query: str, variables: Sequence[str]) -> list[Row]:
        """The rows, in which each blank node under one of `variables` has its lasting id."""
        rows = self._endpoint.select(query)
        if not (holders := [v for v in variables if any(v in row and row[v].kind == BLANK for row in rows)]):
            return rows
        each = union(f"{{ {query} }} FILTER(isBlank(?{v})) BIND(?{v} AS ?_b)" for v in holders)
        around = union(
            f'{{ SELECT DISTINCT ?_b {{ {each} }} }} {pattern} FILTER(!isBlank(?_end)) BIND("{way}" AS ?_way)'
            for way, pattern in _WAYS.items()
        )
        rows = self._endpoint.select(f"SELECT * {{ {{ {query} }} UNION {around} }}")
        clues = defaultdict[Rdf, set[_Clue]](set)
        for row in rows:
            if "_way" in row:
                predicates = tuple(row[name] for name in ("_p", "_q") if name in row)
                clues[row["_b"]].add(_Clue(row["_way"].value, predicates, row["_end"]))
        ids = {blank: self._identify(found) for blank, found in clues.items()}
        return [
            {name: ids.get(term, term) for name, term in row.items()} for row in rows if "_way" not in row
        ]

    def knows(self, id: str) -> bool:
        return id in self._clues

    def properties(self, id: str) -> list[tuple[str, Rdf]]:
        """The predicates and objects that lead out of it."""
        return [(clue.predicates[0].value, clue.end) for clue in self._clues.get(id, ()) if not clue.way]

    def pattern(self, id: str, variable: str) -> str:
        if not (clues := self._clues.get(id)):
            return NOTHING
        triples = " ".join(f"{variable} {clue.path} {clue.end} ." for clue in clues[:_MOST_CLUES])
        # Leaves out a node that has all of this and more.
        p, o = f"{variable}_p", f"{variable}_o"
        own = [clue for clue in clues if not clue.way]
        stated = f"{one_of(p, (str(c.predicates[0]) for c in own))} && {one_of(o, (str(c.end) for c in own))}"
        more = f"{variable} {p} {o} FILTER(!isBlank({o}) && !({stated}))"
        return f"{triples} FILTER(isBlank({variable})) FILTER NOT EXISTS {{ {more} }}"

    def _identify(self, clues: Collection[_Clue]) -> Rdf:
        # The edges that lead to a node tell the most about it.
        ordered = sorted(clues, key=lambda clue: (clue.way != "^", len(clue.predicates), clue))
        id = "_:" + hashlib.sha256(ascii(ordered).encode()).hexdigest()[:12]
        self._clues[id] = ordered
        return Rdf(BLANK, id)
