"""The triples around terms, fetched by flat queries that start from those terms, and kept for a question."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from factwalk.graphs.batches import batches
from factwalk.graphs.plans import Direction
from factwalk.graphs.sparql.catalog import TERMS_AT_ONCE, SparqlCatalog
from factwalk.graphs.sparql.facts import Triple, facts_of_rows, triple_of
from factwalk.graphs.sparql.offers import Step
from factwalk.graphs.sparql.patterns import oriented
from factwalk.graphs.sparql.syntax import IRI, LITERAL, Rdf, Row, union, values
from factwalk.graphs.terms import Fact, Literal, Node, Relation, Term

# Well under a server's usual cap, beyond which it sorts the whole result again for each page.
_ROWS_AT_ONCE = 5000

# Triples, and whether a bound left some out.
Found = tuple[list[Triple], bool]


def term_order(term: Term) -> tuple[int, str, str]:
    """As a server sorts by `order_key`."""
    return (len(term.id), term.id, "") if isinstance(term, Node) else (len(term.text), term.text, term.kind)


class Neighbours:
    # The most triples that one step reads, and how many terms one query starts from.
    bound = 500_000
    terms_at_once = TERMS_AT_ONCE
    terms_at_first = 29  # until it is known how many triples they have

    def __init__(self, catalog: SparqlCatalog) -> None:
        self.catalog = catalog
        self._triples = defaultdict[Term, dict[Step, dict[Triple, None]]](dict)
        # For which terms all triples are here: of a step, or in a direction.
        self._whole = defaultdict[Step | Direction, set[Term]](set)
        self._cut: set[tuple[Step, int, frozenset[Term]]] = set()
        self._facts: dict[Triple, list[Fact]] = {}

    def step(self, terms: Sequence[Term], step: Step, limit: int | None = None) -> Found:
        predicate, way = step
        missing = self.lacking(terms, step)
        room = limit = limit or self.bound
        cut = (step, limit, frozenset(missing)) in self._cut
        size = self.terms_at_first
        while missing and not cut:
            some, missing = missing[:size], missing[size:]
            triples, cut = self._fetch(some, way, predicate, room)
            self.keep(triples, way)
            if cut:
                self._cut.add((step, limit, frozenset(self.lacking(terms, step))))
                break
            room -= len(triples)
            self._whole[step].update(some)
            size = min(max(len(some) * _ROWS_AT_ONCE // (len(triples) + 1), 1), self.terms_at_once)
        return [triple for term in terms for triple in self._triples[term].get(step, ())], cut

    def lacking(self, terms: Iterable[Term], step: Step) -> list[Term]:
        own, every = self._whole[step], self._whole[step[1]]
        return [t for t in terms if t not in own and t not in every and _can_leave(t, step[1])]

    def unsurveyed(self, terms: Iterable[Term], way: Direction) -> list[Term]:
        return [term for term in terms if term not in self._whole[way] and _can_leave(term, way)]

    def survey(self, terms: Sequence[Term], way: Direction, limit: int) -> None:
        """Fetch all triples in one direction, as long as there are no more than `limit`."""
        for some in batches(self.unsurveyed(terms, way), self.terms_at_once):
            triples, cut = self._fetch(some, way, None, limit)
            self.keep(triples, way)
            if cut:
                return
            limit -= len(triples)
            self._whole[way].update(some)

    def around(self, terms: Iterable[Term]) -> dict[Step, list[Triple]]:
        """What is here so far, by near end and then by far end."""
        steps = defaultdict[Step, list[Triple]](list)
        for term in terms:
            for step, triples in self._triples[term].items():
                far = 2 if step[1] is Direction.OUT else 0
                steps[step] += sorted(triples, key=lambda triple: triple[far].order)
        return steps

    def held(self, terms: Sequence[Term]) -> list[Term]:
        """Those that take part in a fact."""

        def known(term: Term) -> bool:
            described = isinstance(term, Node) and self.catalog.has_described(Rdf(IRI, term.id))
            return described or bool(self._triples[term])

        for way in (Direction.OUT, Direction.IN):
            self.survey([term for term in terms if not known(term)], way, 1000)
            for term in self.unsurveyed([term for term in terms if not known(term)], way):
                self.survey([term], way, 1)
        return list(filter(known, terms))

    def keep(self, triples: Sequence[Triple], way: Direction) -> None:
        nears = self.objects(triples) if way is Direction.IN else [Node(s.value) for s, _, _ in triples]
        for triple, near in zip(triples, nears, strict=True):
            self._triples[near].setdefault((triple[1].value, way), {})[triple] = None

    def objects(self, triples: Sequence[Triple]) -> list[Term]:
        """Each triple's object. A node has no name yet."""
        literal = self.catalog.spellings.literal
        return [literal(o) if o.kind == LITERAL else Node(o.value) for _, _, o in triples]

    def bare_facts(self, triples: Sequence[Triple]) -> list[Fact]:
        """Without names and qualifiers."""
        relations = {predicate: Relation(predicate.value) for predicate in {p for _, p, _ in triples}}
        pairs = zip(triples, self.objects(triples), strict=True)
        return [Fact(Node(s.value), relations[p], object) for (s, p, _), object in pairs]

    def facts(self, triples: Sequence[Triple]) -> list[list[Fact]]:
        """For each triple one fact for each of its statements, or one without qualifiers."""
        missing = [triple for triple in dict.fromkeys(triples) if triple not in self._facts]
        rows: dict[Triple, list[Row]] = {triple: [] for triple in missing}
        for row in self._statements(missing):
            rows.get(triple_of(row), []).append(row)
        stated = [row for (s, p, o), own in rows.items() for row in own or [{"s": s, "p": p, "o": o}]]
        self._facts |= facts_of_rows(self.catalog, stated)
        return [self._facts.get(triple, []) for triple in triples]

    def samples(self, triples: Sequence[Triple]) -> list[list[Fact]]:
        return self.facts(triples)

    def named(self, terms: Sequence[Term]) -> list[Term]:
        nodes = self.catalog.terms(Rdf(IRI, term.id) for term in terms if isinstance(term, Node))
        return [nodes[Rdf(IRI, term.id)] if isinstance(term, Node) else term for term in terms]

    def selectable(self, predicate: str) -> str:
        """The predicate whose triples a condition on qualifiers chooses among."""
        return predicate

    def listings(self, terms: Iterable[Term], variable: str) -> Iterator[str]:
        """One list for each kind of term, since Virtuoso loses members of a mixed one."""
        kinds = defaultdict[tuple[str, str, str], list[Rdf]](list)
        for spelled in (each for term in terms for each in self.catalog.spellings.of(term)):
            kinds[spelled.kind, spelled.datatype, spelled.language].append(spelled)
        return (values(variable, kind) for kind in kinds.values())

    def _fetch(self, terms: Sequence[Term], way: Direction, predicate: str | None, limit: int) -> Found:
        catalog, near = self.catalog, oriented(way, "?s", "?o")[0]

        def edge(object: str) -> str:
            return catalog.edge("?s", predicate, object) if predicate else f"?s ?p {object} ."

        visible = "" if predicate or way is Direction.OUT else catalog.visible("?s", "?p", "?o")
        starts = list(self.listings((term for term in terms if isinstance(term, Node)), near))
        # A server may match by value and give back our spelling, so the stored one is read again.
        literals = (term for term in terms if isinstance(term, Literal))
        starts += [f"{listing} {edge('?value')}" for listing in self.listings(literals, "?value")]
        pattern = union(f"{start} {edge('?o')} {visible}" for start in starts)
        rows = self._select(pattern, way, limit + 1) if starts else []
        triples = [(row["s"], Rdf(IRI, predicate) if predicate else row["p"], row["o"]) for row in rows]
        return triples, len(triples) > limit

    def _select(self, pattern: str, way: Direction, limit: int) -> list[Row]:
        return self.catalog.select(f"SELECT * {{ {pattern} }} LIMIT {limit}")

    def _statements(self, triples: Sequence[Triple]) -> Iterator[Row]:
        statements, by_predicate = self.catalog.statements, defaultdict[Rdf, list[Triple]](list)
        for triple in triples:
            if statements.may_describe(triple[1].value):
                by_predicate[triple[1]].append(triple)
        for predicate, own in by_predicate.items():
            subjects, objects = (Counter(triple[end] for triple in own) for end in (0, 2))
            # The end with fewer terms is the one that the step began at, so few other statements come along.
            backwards = len(objects) < len(subjects) and all(term.kind == IRI for term in objects)
            for some in _runs(objects if backwards else subjects, self.terms_at_once):
                rows = self.catalog.select(
                    f"""SELECT ?s ?o ?st ?k ?v {{ {values("?o" if backwards else "?s", some)}
                    {statements.about("?s", predicate.value, "?o", "?st")}
                    {statements.qualifiers("?st", "?k", "?v")} }}"""
                )
                yield from (row | {"p": predicate} for row in rows)


def _runs(triples_of: Counter[Rdf], most: int) -> Iterator[list[Rdf]]:
    """A statement takes a row for itself and one for each qualifier."""
    run, triples = list[Rdf](), 0
    for term, count in triples_of.items():
        if run and (len(run) == most or 3 * (triples + count) > _ROWS_AT_ONCE):
            yield run
            run, triples = [], 0
        run.append(term)
        triples += count
    yield run


def _can_leave(term: Term, way: Direction) -> bool:
    return way is Direction.IN or isinstance(term, Node)
