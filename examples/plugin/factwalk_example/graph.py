"""`--graph json:FILE`. Plans, counts and offers come with `Graph`, built on these methods."""

import json
from collections import Counter
from pathlib import Path

from factwalk import Graph, InputError
from factwalk.graphs.base import Match
from factwalk.graphs.plans import Direction
from factwalk.graphs.terms import Fact, Kind, Literal, Node, Relation
from factwalk.metering import current_meter
from factwalk.text import words


class JsonGraph(Graph):
    def __init__(self, address):
        self.name = address.partition(":")[2]
        try:
            data = json.loads(Path(self.name).read_text(encoding="utf-8"))
            self._nodes = {n["id"]: Node(n["id"], n["name"], tuple(n["types"])) for n in data["nodes"]}
            self._facts = [self._fact(*row) for row in data["facts"]]
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise InputError(f"Cannot read {self.name} ({error!r}). Compare it with rivers.json.") from error

    def _fact(self, subject, relation, end, kind=None):
        end = Literal(end, Kind(kind)) if kind else self._nodes[end]
        return Fact(self._nodes[subject], Relation(relation, relation.rpartition("/")[2]), end)

    def _touching(self, terms):
        current_meter().count_graph_call()  # counts the call, and raises if the question was cancelled
        wanted = set(terms)
        yield from ((fact, Direction.OUT) for fact in self._facts if fact.subject in wanted)
        yield from ((fact, Direction.IN) for fact in self._facts if fact.object in wanted)

    def search(self, text, limit=20):
        texts = [
            f.object for f in self._facts if isinstance(f.object, Literal) and f.object.kind is Kind.TEXT
        ]
        shared = {term: len({*words(text)} & {*words(str(term))}) for term in [*self._nodes.values(), *texts]}
        best = sorted(filter(shared.get, shared), key=lambda term: (-shared[term], len(str(term))))
        return [Match(term, str(term)) for term in best[:limit]]

    def nodes(self, ids):
        return [self._nodes[id] for id in ids if id in self._nodes]

    def relations(self, terms):
        return list(dict.fromkeys((fact.relation, way) for fact, way in self._touching(terms)))

    def follow(self, terms, relation, direction):
        return [fact for fact, way in self._touching(terms) if (fact.relation, way) == (relation, direction)]

    def types(self):  # this and `members` are optional: they serve questions such as "How many rivers?"
        return Counter(type for node in self._nodes.values() for type in node.types)

    def members(self, type):
        return [node for node in self._nodes.values() if type in node.types]
