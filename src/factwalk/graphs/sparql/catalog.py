"""What an endpoint's nodes and predicates are called."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from factwalk.graphs import vocabulary
from factwalk.graphs.batches import batches
from factwalk.graphs.sparql.endpoint import Endpoint, integer
from factwalk.graphs.sparql.spellings import Spellings
from factwalk.graphs.sparql.statements import PREDICATE, SUBJECT, Statements
from factwalk.graphs.sparql.syntax import (
    BLANK,
    IRI,
    LITERAL,
    RDF,
    Rdf,
    Row,
    iri,
    is_text,
    one_of,
    union,
    values,
)
from factwalk.graphs.terms import Node, Relation, Term
from factwalk.graphs.vocabulary import last_part, name_from_id
from factwalk.graphs.xsd import typed_literal

# The properties of a larger graph are judged by this many of its literals.
LITERALS_SAMPLED = 200_000
_EDGES_SAMPLED = 2000
_MOST_CLASSES = 2000
TERMS_AT_ONCE = 499  # a round number of rows would have to be checked for a cap


@dataclass(frozen=True)
class _Usage:
    """Of one predicate, in the sample of literals."""

    literals: int
    texts: int
    subjects: int
    values: int


@dataclass(frozen=True)
class ResourceLabels:
    name: str | None
    aliases: tuple[str, ...]
    classes: tuple[Rdf, ...]


class SparqlCatalog:
    """Remembers what it has asked. Threads may share it: at worst two of them ask the same."""

    classifiers: tuple[str, ...] = vocabulary.INSTANCE_OF
    statements_type = Statements

    def __init__(self, endpoint: Endpoint, spellings: Spellings, language: str, name: str | None) -> None:
        self.endpoint, self.spellings, self.language = endpoint, spellings, language.lower()
        self.statements = self.statements_type(endpoint, self.relations)
        self._name_property = name
        self._descriptions: dict[Rdf, ResourceLabels] = {}
        self._relations: dict[str, Relation] = {}

    def select(self, query: str, *nodes: str) -> list[Row]:
        """`nodes` are the variables that may hold a blank node of the graph."""
        return self.spellings.blanks.select(query, nodes)

    def terms(self, found: Iterable[Rdf]) -> dict[Rdf, Term]:
        found = list(dict.fromkeys(found))
        nodes = self._describe([term for term in found if term.kind != LITERAL])
        classes = self.class_names([kind for node in nodes.values() for kind in node.classes])

        def node(term: Rdf) -> Node:
            types = (classes[kind] for kind in nodes[term].classes)
            return Node(term.value, nodes[term].name or self.unnamed(term), tuple(dict.fromkeys(types)))

        return {term: node(term) if term in nodes else self.spellings.literal(term) for term in found}

    def class_names(self, classes: Sequence[Rdf]) -> Mapping[Rdf, str]:
        return {kind: own.name or self.unnamed(kind) for kind, own in self._describe(classes).items()}

    def has_described(self, term: Rdf) -> bool:
        return term in self._descriptions

    def relations(self, predicates: Iterable[str]) -> dict[str, Relation]:
        """Predicates that are not to be shown are left out."""
        predicates = list(dict.fromkeys(predicates))
        for some in batches([p for p in predicates if p not in self._relations], TERMS_AT_ONCE):
            naming = one_of("?p", map(iri, (*vocabulary.LABELS, *vocabulary.ALTERNATIVE_LABELS)))
            wanted = values("?x", map(iri, some))
            rows = self.select(
                f"""SELECT ?x ?p ?v {{ {{ {wanted} ?x ?p ?v }}
                UNION {{ {wanted} ?property {iri(vocabulary.DIRECT_CLAIM)} ?x . ?property ?p ?v }}
                FILTER({naming} && {self.readable("?v")}) }}"""
            )
            stated = _grouped(rows)
            for predicate in some:
                described = self._labels(stated[predicate])
                name = described.name or last_part(predicate)
                self._relations[predicate] = Relation(predicate, name, described.aliases)
        return {predicate: self._relations[predicate] for predicate in predicates}

    @cached_property
    def usage(self) -> Mapping[str, _Usage]:
        rows = self.select(
            f"""SELECT ?p (COUNT(*) AS ?n) (SUM(IF({is_text("?o")}, 1, 0)) AS ?texts)
            (COUNT(DISTINCT ?s) AS ?subjects) (COUNT(DISTINCT ?o) AS ?values)
            {{ {{ SELECT ?s ?p ?o {{ ?s ?p ?o FILTER(isLiteral(?o)) }} LIMIT {LITERALS_SAMPLED} }} }}
            GROUP BY ?p"""
        )
        return {
            row["p"].value: _Usage(*(integer(row, name) for name in ("n", "texts", "subjects", "values")))
            for row in sorted((row for row in rows if "p" in row), key=lambda row: row["p"])
        }

    @cached_property
    def chosen(self) -> tuple[str, ...]:
        """The predicates that `--name` stands for."""
        if (wanted := self._name_property) is None:
            return ()
        if vocabulary.is_iri(wanted) and self.endpoint.exists(f"?s {iri(wanted)} ?o"):
            return (wanted,)
        names = {predicate: relation.name for predicate, relation in self.relations(self.usage).items()}
        if found := [p for p in names if wanted.casefold() in (names[p].casefold(), last_part(p).casefold())]:
            return tuple(found)
        commonest = sorted(names, key=lambda predicate: -self.usage[predicate].literals)
        raise vocabulary.no_such_property(wanted, (names[predicate] for predicate in commonest))

    @cached_property
    def fallbacks(self) -> tuple[str, ...]:
        """Predicates called name, title or label that tell nodes apart, for nodes without a label."""
        return tuple(
            predicate
            for predicate in self._called(vocabulary.NAME_PROPERTIES)
            if vocabulary.tells_apart(
                self.usage[predicate].subjects,
                self.usage[predicate].values,
                strict=last_part(predicate).lower() == "label",
            )
        )

    @cached_property
    def aliases(self) -> tuple[str, ...]:
        """The predicates whose values all find their subject."""
        own = self._called(vocabulary.ALIAS_PROPERTIES)
        return (*vocabulary.LABELS, *vocabulary.ALTERNATIVE_LABELS, *own)

    @property
    def naming(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys((*self.chosen, *vocabulary.LABELS, *self.fallbacks)))

    @cached_property
    def _classes(self) -> Mapping[str, Mapping[Rdf, int]]:
        rows = self.select(
            f"""SELECT ?c (COUNT(DISTINCT ?x) AS ?n) {{ ?x {self._classifier} ?c
            FILTER(isIRI(?c) && ?c != <{RDF}Statement>) }} GROUP BY ?c ORDER BY DESC(?n) ?c
            LIMIT {_MOST_CLASSES}"""
        )
        counts = {row["c"]: integer(row, "n") for row in rows if "c" in row}
        classes = defaultdict[str, dict[Rdf, int]](dict)
        for kind, name in self.class_names(list(counts)).items():
            classes[name][kind] = counts[kind]
        return dict(classes)

    def types(self) -> Mapping[str, int]:
        counts = Counter({name: sum(kinds.values()) for name, kinds in sorted(self._classes.items())})
        return dict(counts.most_common())

    @cached_property
    def has_one_type(self) -> bool:
        """Whether all nodes are of the same class, as in some exports. That class says nothing of them."""
        edges = f"SELECT ?o {{ ?s ?p ?o FILTER(isIRI(?o) && ?p != <{RDF}type> && ?p != {PREDICATE}) }}"
        untyped = f"{{ {edges} LIMIT {_EDGES_SAMPLED} }} FILTER NOT EXISTS {{ ?o a ?class }}"
        return len(self.types()) == 1 and not self.endpoint.exists(untyped)

    def classes(self, type: str) -> list[Rdf]:
        return sorted(self._classes.get(type, ()))

    def instances(self, type: str, node: str, kind: str) -> str:
        return f"{values(kind, self.classes(type))} {node} {self._classifier} {kind} ."

    def untyped(self, node: str) -> str:
        return f"FILTER NOT EXISTS {{ {node} {self._classifier} ?class }}"

    def edge(self, subject: str, predicate: str, object: str) -> str:
        return f"{subject} {iri(predicate)} {object} ."

    def visible(self, subject: str, predicate: str, object: str) -> str:
        """A filter that leaves only the triples that are facts."""
        return self.statements.hiding(subject, predicate)

    def searched(self, subject: str, predicate: str, object: str) -> str:
        """A filter that leaves the triples whose text can be searched for."""
        return self.visible(subject, predicate, object)

    def fact_ends(self, variable: str) -> str:
        """A pattern for every node that has an IRI."""
        objects = f"?s ?p {variable} FILTER(isIRI({variable}) && ?p != {PREDICATE})"
        subjects = f"SELECT {variable} {{ {variable} ?p ?o FILTER(isIRI({variable})) }} GROUP BY {variable}"
        return union((objects, f"{{ {subjects} }} MINUS {{ {variable} {SUBJECT} ?about }}"))

    def readable(self, variable: str) -> str:
        """A test for the literals that are worth fetching as names."""
        return f"isLiteral({variable})"

    def language_rank(self, language: str) -> int:
        """0 is best. For English this is the store's order."""
        tag = language.lower()
        main, wanted = tag.partition("-")[0], self.language.partition("-")[0]
        tests = (tag == self.language, main == wanted, tag == "mul", not tag, tag == "en", main == "en", True)
        return tests.index(True)

    @property
    def _classifier(self) -> str:
        return f"({'|'.join(map(iri, self.classifiers))})"

    def _called(self, names: Sequence[str]) -> list[str]:
        others = [predicate for predicate in self.usage if predicate not in vocabulary.LABELS]
        return [predicate for name in names for predicate in others if last_part(predicate).lower() == name]

    def unnamed(self, node: Rdf) -> str:
        return node.value if node.kind == BLANK else name_from_id(node.value)

    def stated(self, nodes: str, predicates: str) -> Mapping[str, list[tuple[str, Rdf]]]:
        """The predicates and objects of each node, given patterns for ?x and ?p."""
        # With both bound, a hub's other facts are never read.
        pairs = f"{{ SELECT ?x ?p {{ {nodes} {predicates} }} }}"
        wanted = f"FILTER(isIRI(?v) || {self.readable('?v')})"
        return _grouped(self.select(f"SELECT ?x ?p ?v {{ {pairs} ?x ?p ?v {wanted} }}"))

    def description(self, properties: Iterable[tuple[str, Rdf]]) -> ResourceLabels:
        return self._labels(properties, self.chosen, self.fallbacks)

    def _labels(
        self, properties: Iterable[tuple[str, Rdf]], chosen: Sequence[str] = (), fallbacks: Sequence[str] = ()
    ) -> ResourceLabels:
        names, aliases, classes = [], [], []
        for predicate, value in properties:
            if value.kind == IRI and predicate in self.classifiers:
                classes.append(value)
            elif value.kind == LITERAL and value.value.strip():
                text = typed_literal(value.value, value.datatype).text
                rank = self.language_rank(value.language)
                if predicate in chosen:
                    names.append((0, rank, 0, text))
                elif predicate in vocabulary.LABELS:
                    names.append((1, rank, vocabulary.LABELS.index(predicate), text))
                elif predicate in fallbacks:
                    names.append((2, fallbacks.index(predicate), rank, text))
                elif predicate in vocabulary.ALTERNATIVE_LABELS:
                    aliases.append((rank, text))
        return ResourceLabels(
            min(names)[-1] if names else None,
            tuple(dict.fromkeys(text for _, text in sorted(aliases))),
            tuple(sorted(set(classes), key=lambda kind: kind.order)),
        )

    def _describe(self, nodes: Sequence[Rdf]) -> dict[Rdf, ResourceLabels]:
        missing = [node for node in dict.fromkeys(nodes) if node not in self._descriptions]
        stated = {n.value: self.spellings.blanks.properties(n.value) for n in missing if n.kind == BLANK}
        for some in batches([node for node in missing if node.kind == IRI], TERMS_AT_ONCE):
            predicates = (*self.naming, *self.classifiers)
            stated |= self.stated(values("?x", some), values("?p", map(iri, predicates)))
        for node in missing:
            self._descriptions[node] = self.description(stated.get(node.value, ()))
        return {node: self._descriptions[node] for node in nodes}


def _grouped(rows: Iterable[Row]) -> defaultdict[str, list[tuple[str, Rdf]]]:
    stated = defaultdict[str, list[tuple[str, Rdf]]](list)
    for row in rows:
        stated[row["x"].value].append((row["p"].value, row["v"]))
    return stated
