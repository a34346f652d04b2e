"""Wikibase's shape of RDF: truthy triples, and properties that are described as entities."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from factwalk.errors import ServiceError
from factwalk.graphs import vocabulary
from factwalk.graphs.batches import batches
from factwalk.graphs.sparql.catalog import ResourceLabels, SparqlCatalog
from factwalk.graphs.sparql.syntax import IRI, LITERAL, Rdf, Row, iri, one_of, string, union, values
from factwalk.graphs.terms import Relation
from factwalk.graphs.wikidata.claims import CLAIM, DIRECT, ENTITY, STATEMENT, WIKIBASE, property_id
from factwalk.graphs.wikidata.units import Units

LABEL, ALIAS = vocabulary.LABELS[0], vocabulary.ALTERNATIVE_LABELS[0]
INSTANCE_OF = DIRECT + "P31"

_DESCRIPTION = Relation("http://schema.org/description", "description")
_UNKNOWN_VALUE = "http://www.wikidata.org/.well-known/genid/"
_TYPE, _EXTERNAL, _ITEM = (WIKIBASE + name for name in ("propertyType", "ExternalId", "WikibaseItem"))
_MOST_ROWS, _MOST_CLASSES = 200_001, 101


class WikidataCatalog(SparqlCatalog):
    classifiers = (INSTANCE_OF,)
    chosen = fallbacks = ()
    naming = (LABEL,)
    aliases = (LABEL, ALIAS)

    @property
    def languages(self) -> list[str]:
        return list(dict.fromkeys((self.language, self.language.partition("-")[0], "mul", "en")))

    @cached_property
    def units(self) -> Units:
        return Units(self.endpoint)

    def readable(self, variable: str) -> str:
        return one_of(f"LANG({variable})", map(string, self.languages))

    def unnamed(self, node: Rdf) -> str:
        return "unknown value" if node.value.startswith(_UNKNOWN_VALUE) else super().unnamed(node)

    def whole(self, pattern: str) -> list[Row]:
        """The rows of a pattern of which a part would be of no use."""
        if len(rows := self.select(f"SELECT * {{ {pattern} }} LIMIT {_MOST_ROWS}")) == _MOST_ROWS:
            raise ServiceError(
                f"{self.endpoint.service.title} has too much to say on this. Narrow the question."
            )
        return rows

    @cached_property
    def _outline(self) -> list[Row]:
        """One request, the same for every question: all properties, and whether there are statements."""
        properties = f"""?x <{WIKIBASE}directClaim> ?direct OPTIONAL {{ ?x <{_TYPE}> ?type }}"""
        named = (
            f"""{properties} FILTER(!BOUND(?type) || ?type != <{_EXTERNAL}>)
            OPTIONAL {{ ?x <{predicate}> ?{name} FILTER({self.readable(f"?{name}")}) }}"""
            for predicate, name in ((LABEL, "label"), (ALIAS, "alias"))
        )
        external = f"?x <{_TYPE}> <{_EXTERNAL}> BIND(<{_EXTERNAL}> AS ?type)"
        return self.whole(union([*named, external, f"SELECT ?rank {{ ?st <{WIKIBASE}rank> ?rank }} LIMIT 1"]))

    @cached_property
    def has_claims(self) -> bool:
        """A copy may hold only the truthy triples."""
        return any("rank" in row for row in self._outline)

    @cached_property
    def linking(self) -> set[str]:
        """The direct claims that may lead to an item."""
        rows = (row for row in self._outline if "direct" in row)
        return {row["direct"].value for row in rows if "type" not in row or row["type"].value == _ITEM}

    @cached_property
    def _properties(self) -> dict[str, Relation | None]:
        """By predicate. None stands for an external identifier."""
        return {_DESCRIPTION.id: _DESCRIPTION, **self._read_properties(self._outline)}

    def _read_properties(self, rows: Iterable[Row]) -> dict[str, Relation | None]:
        stated, external = defaultdict[str, list[tuple[str, Rdf]]](list), set()
        for row in (row for row in rows if "x" in row):
            number = property_id(row["x"].value)
            stated[number] += [
                (p, row[name]) for p, name in ((LABEL, "label"), (ALIAS, "alias")) if name in row
            ]
            external |= {number} if row.get("type") == Rdf(IRI, _EXTERNAL) else set()
        described = {number: self.description(own) for number, own in stated.items()}
        return {
            DIRECT + number: None
            if number in external
            else Relation(DIRECT + number, own.name or number, own.aliases)
            for number, own in described.items()
        }

    def relations(self, predicates: Iterable[str]) -> dict[str, Relation]:
        predicates, known = list(dict.fromkeys(predicates)), self._properties
        # A property may be newer than the outline, and a copy may not list its properties.
        if new := [property_id(p) for p in predicates if p.startswith(DIRECT) and p not in known]:
            listed = values("?x", (iri(ENTITY + number) for number in new))
            rows = self.whole(
                union(
                    f"{listed} ?x <{predicate}> ?{name} FILTER(isIRI(?{name}) || {self.readable(f'?{name}')})"
                    for predicate, name in ((LABEL, "label"), (ALIAS, "alias"), (_TYPE, "type"))
                )
            )
            known |= {DIRECT + n: Relation(DIRECT + n, n) for n in new} | self._read_properties(rows)
        return {predicate: relation for predicate in predicates if (relation := known.get(predicate))}

    def describing(self, nodes: Sequence[Rdf]) -> list[str]:
        """The branches of a query whose rows `learn` reads."""
        if not nodes:
            return []
        listed = values("?x", nodes)
        return [
            f"{listed} ?x <{LABEL}> ?x_label FILTER({self.readable('?x_label')})",
            f"{listed} ?x <{INSTANCE_OF}> ?class {self.labelling('?class')}",
        ]

    def labelling(self, variable: str) -> str:
        label = f"{variable}_label"
        return f"OPTIONAL {{ {variable} <{LABEL}> {label} FILTER({self.readable(label)}) }}"

    def learn(self, nodes: Sequence[Rdf], rows: Iterable[Row]) -> None:
        """Keep the names and classes of `nodes`, and the names of whatever else the rows label."""
        stated = defaultdict[Rdf, set[tuple[str, Rdf]]](set)
        for row in rows:
            if "class" in row:
                stated[row["x"]].add((INSTANCE_OF, row["class"]))
            for name in ("x", "class", "v", "unit"):
                if name in row and row[name].kind == IRI:
                    stated[row[name]] |= {(LABEL, row[f"{name}_label"])} if f"{name}_label" in row else set()
        self._names |= {
            node: self.description(own).name for node, own in stated.items() if node not in self._names or own
        }
        self._descriptions |= {node: self.description(stated[node]) for node in nodes}

    @cached_property
    def _names(self) -> dict[Rdf, str | None]:
        """Of classes, units and qualifiers' values, whose own classes are of no interest."""
        return {}

    def label(self, node: Rdf) -> str:
        if node not in self._names:
            self._describe([node])
        return self._names.get(node) or self.unnamed(node)

    def class_names(self, classes: Sequence[Rdf]) -> Mapping[Rdf, str]:
        return {kind: self.label(kind) for kind in classes}

    def knows(self, node: Rdf) -> bool:
        own = self._descriptions.get(node)
        return own is not None and bool(own.name or own.classes)

    def classes_of(self, node: Rdf) -> Sequence[Rdf] | None:
        return self._descriptions[node].classes if node in self._descriptions else None

    def _describe(self, nodes: Sequence[Rdf]) -> dict[Rdf, ResourceLabels]:
        for some in batches([node for node in dict.fromkeys(nodes) if node not in self._descriptions], 2500):
            self.learn(some, self.whole(union(self.describing(some))))
        return {node: self._descriptions[node] for node in nodes}

    def types(self) -> Mapping[str, int]:
        """Counting them would read all of Wikidata. The walk follows "instance of" instead."""
        return {}

    def classes(self, type: str) -> list[Rdf]:
        labels = values("?label", (Rdf(LITERAL, type, "", tag) for tag in self.languages))
        rows = self.select(f"SELECT DISTINCT ?x {{ {labels} ?x <{LABEL}> ?label }} LIMIT {_MOST_CLASSES}")
        return sorted(row["x"] for row in rows)

    def edge(self, subject: str, predicate: str, object: str) -> str:
        if predicate.startswith(CLAIM + "P"):  # through statements of any rank
            statement = f"{object}_statement"
            value = iri(STATEMENT + property_id(predicate))
            return f"{subject} {iri(predicate)} {statement} . {statement} {value} {object} ."
        language = f"FILTER({self.readable(object)})" if predicate == _DESCRIPTION.id else ""
        return f"{super().edge(subject, predicate, object)} {language}"

    def visible(self, subject: str, predicate: str, object: str) -> str:
        described = f"{predicate} = {iri(_DESCRIPTION.id)} && {self.readable(object)}"
        return f"FILTER(STRSTARTS(STR({predicate}), {string(DIRECT)}) || ({described}))"

    def without_identifiers(self, predicate: str) -> str:
        return f"MINUS {{ ?property <{_TYPE}> <{_EXTERNAL}> ; <{WIKIBASE}directClaim> {predicate} }}"

    def searched(self, subject: str, predicate: str, object: str) -> str:
        naming = one_of(predicate, map(iri, self.aliases))
        return f"{self.is_node(subject)} FILTER({naming} && {self.readable(object)})"

    def fact_ends(self, variable: str) -> str:
        return f"{variable} {iri(INSTANCE_OF)} ?kind {self.is_node(variable)}"

    def is_node(self, variable: str) -> str:
        return f"FILTER(STRSTARTS(STR({variable}), {string(ENTITY + 'Q')}))"
