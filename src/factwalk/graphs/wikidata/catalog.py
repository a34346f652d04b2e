"""Wikibase's shape of RDF: truthy triples, and properties that are described as entities."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from factwalk.graphs.sparql.catalog import Catalog, batches
from factwalk.graphs.sparql.endpoint import integer
from factwalk.graphs.sparql.syntax import LITERAL, Rdf, iri, one_of, string, values
from factwalk.graphs.store import vocabulary
from factwalk.graphs.terms import Kind, Literal, Relation, Term
from factwalk.graphs.wikidata.claims import DIRECT, ENTITY, STATEMENT, WIKIBASE, Claims, property_id

LABEL, ALIAS = vocabulary.LABELS[0], vocabulary.ALTERNATIVE_LABELS[0]

_DESCRIPTION = Relation("http://schema.org/description", "description")
_UNKNOWN_VALUE = "http://www.wikidata.org/.well-known/genid/"
_FIRST_OF_MONTH = re.compile(r"([+-]?\d{4,})(-\d\d)-01T00:00:00Z")
_YEAR, _MONTH = 9, 10


def may_be_rounded(term: Rdf) -> bool:
    return term.kind == LITERAL and bool(term.datatype) and _FIRST_OF_MONTH.fullmatch(term.value) is not None


class WikidataCatalog(Catalog):
    bound = 100_000
    classifiers = (DIRECT + "P31",)
    statements_type = Claims
    chosen = fallbacks = ()
    naming = (LABEL,)
    aliases = (LABEL, ALIAS)

    @property
    def languages(self) -> list[str]:
        return list(dict.fromkeys((self.language, self.language.partition("-")[0], "mul", "en")))

    def readable(self, variable: str) -> str:
        return one_of(f"LANG({variable})", map(string, self.languages))

    def unnamed(self, node: Rdf) -> str:
        return "unknown value" if node.value.startswith(_UNKNOWN_VALUE) else super().unnamed(node)

    def relations(self, predicates: Iterable[str]) -> dict[str, Relation]:
        predicates = list(dict.fromkeys(predicates))
        self._read_properties([property_id(p) for p in predicates if p.startswith(DIRECT)])
        found = {p: _DESCRIPTION if p == _DESCRIPTION.id else self._properties.get(p) for p in predicates}
        return {predicate: relation for predicate, relation in found.items() if relation}

    @cached_property
    def _properties(self) -> dict[str, Relation | None]:
        """By direct claim. None stands for an external identifier."""
        return {}

    def _read_properties(self, numbers: Sequence[str]) -> None:
        for some in batches([number for number in numbers if DIRECT + number not in self._properties]):
            entities = values("?x", (iri(ENTITY + number) for number in some))
            predicates = values("?p", map(iri, (LABEL, ALIAS, WIKIBASE + "propertyType")))
            stated = self.stated(entities, predicates)
            for number in some:
                facts = stated.get(ENTITY + number, [])
                described = self.description(facts)
                relation = Relation(DIRECT + number, described.name or number, described.aliases)
                external = any(value.value == WIKIBASE + "ExternalId" for _, value in facts)
                self._properties[relation.id] = None if external else relation

    def types(self) -> Mapping[str, int]:
        """Counting them would read all of Wikidata. The walk follows "instance of" instead."""
        return {}

    def instances(self, type: str, node: str, kind: str) -> str:
        return f"{self._labelled(kind, type)} {node} <{DIRECT}P31> {kind} ."

    def edge(self, subject: str, predicate: str, object: str) -> str:
        language = f"FILTER({self.readable(object)})" if predicate == _DESCRIPTION.id else ""
        return f"{super().edge(subject, predicate, object)} {language}"

    def visible(self, subject: str, predicate: str, object: str) -> str:
        described = f"{predicate} = {iri(_DESCRIPTION.id)} && {self.readable(object)}"
        return f"FILTER(STRSTARTS(STR({predicate}), {string(DIRECT)}) || ({described}))"

    def searched(self, subject: str, predicate: str, object: str) -> str:
        naming = one_of(predicate, map(iri, self.aliases))
        return f"{self.is_node(subject)} FILTER({naming} && {self.readable(object)})"

    def fact_ends(self, variable: str) -> str:
        return f"{variable} {iri(self.classifiers[0])} ?kind {self.is_node(variable)}"

    def is_node(self, variable: str) -> str:
        return f"FILTER(STRSTARTS(STR({variable}), {string(ENTITY + 'Q')}))"

    def objects(self, triples: Sequence[tuple[Rdf, Rdf, Rdf]]) -> Mapping[tuple[Rdf, Rdf, Rdf], Term]:
        found: dict[tuple[Rdf, Rdf, Rdf], Term] = {}
        dated = [triple for triple in triples if may_be_rounded(triple[2])]
        for predicate in dict.fromkeys(predicate for _, predicate, _ in dated):
            for some in batches([triple for triple in dated if triple[1] == predicate]):
                subjects = values("?s", (subject for subject, _, _ in some))
                dates = self.rounded_dates(subjects, predicate.value, "?s ?o")
                found |= {(subject, predicate, date): literal for (subject, date), literal in dates.items()}
        return found

    def rounded_dates(self, subjects: str, predicate: str, grouped_by: str) -> dict[tuple[Rdf, ...], Literal]:
        """The dates ?o of `subjects`, ?s, that are known only to the year or month, spelled so."""
        if not self.statements.may_describe(predicate):
            return {}
        number = property_id(predicate)
        rows = self.select(
            f"""SELECT {grouped_by} (MAX(?digits) AS ?precision) {{ {subjects}
            {self.statements.about("?s", predicate, "?o", "?st")}
            ?st {iri(f"{STATEMENT}value/{number}")} ?time .
            ?time <{WIKIBASE}timePrecision> ?digits }} GROUP BY {grouped_by}
            HAVING(MAX(?digits) <= {_MONTH})"""
        )
        dates = {}
        for row in rows:
            if "o" in row and (parts := _FIRST_OF_MONTH.fullmatch(row["o"].value)):
                text = parts[1] + (parts[2] if integer(row, "precision") > _YEAR else "")
                key = tuple(row[name[1:]] for name in grouped_by.split())
                dates[key] = self.spellings.remember(Literal(text, Kind.DATE), row["o"])
        return dates

    def _labelled(self, variable: str, label: str) -> str:
        spellings = values(f"{variable}_label", (Rdf(LITERAL, label, "", tag) for tag in self.languages))
        return f"{spellings} {variable} {iri(LABEL)} {variable}_label ."
