"""What one question has read of Wikidata. Each request also brings what is likely to be wanted next."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from factwalk.graphs.batches import batches
from factwalk.graphs.plans import Direction
from factwalk.graphs.sparql.facts import Triple, triple_of
from factwalk.graphs.sparql.neighbours import Found, Neighbours
from factwalk.graphs.sparql.offers import Step
from factwalk.graphs.sparql.patterns import oriented
from factwalk.graphs.sparql.syntax import IRI, LITERAL, Rdf, Row, iri, is_valid_iri, union, values
from factwalk.graphs.terms import Fact, Kind, Literal, Node, Term
from factwalk.graphs.wikidata.catalog import INSTANCE_OF, WikidataCatalog
from factwalk.graphs.wikidata.claims import (
    CLAIM,
    DIRECT,
    Amount,
    ItemClaim,
    Pair,
    best,
    claims_pattern,
    may_be_rounded,
    property_id,
    read_claims,
    rounded,
)
from factwalk.graphs.xsd import XSD

# One visit reads this many items, and this many facts that lead out of them.
VISITED, _OUTGOING = 200, 10_000
# The items that are wanted share this many incoming facts, within a least and a most. Others get the least.
_INCOMING, _LEAST_INCOMING, _MOST_INCOMING = 6000, 50, 1000
# A hub is asked for its first facts under each of this many properties.
_PROBED_PROPERTIES, _PROBED_FACTS = 100, 31
# A question has this many such requests, each for this many hubs.
_PROBES, _PROBED_HUBS = 2, 3
# This many visited members of a set show its steps.
_ENOUGH = 4
# One request names this many items and reads the statements of this many pairs.
_NAMES, _PAIRS = 2500, 1000
# The statements of each step's first facts are read ahead.
_READ_AHEAD = 3

UNIT = "unit"


class Items(Neighbours):
    bound = 10_000
    terms_at_once = terms_at_first = 2000
    catalog: WikidataCatalog

    def __init__(self, catalog: WikidataCatalog) -> None:
        super().__init__(catalog)
        self._claims: dict[Pair, list[ItemClaim]] = {}
        self._visited: dict[Term, None] = {}
        # Terms that were found or reached, the latest first.
        self._expected: list[Term] = []
        self._probed: set[Term] = set()
        self._probes = 0
        # Whether there has been a visit since statements were last read.
        self._unread = False
        # While this is set, a step gives only what is here already.
        self.offline = False

    def expect(self, terms: Sequence[Term]) -> None:
        self._expected[:0] = terms

    def expect_later(self, terms: Iterable[Term]) -> None:
        self._expected += terms

    def visit(self, terms: Sequence[Term], also_named: Sequence[Rdf] = ()) -> None:
        """Fetch the facts around these terms, and around expected ones as far as there is room."""
        if not (wanted := [term for term in dict.fromkeys(terms) if term not in self._visited][:VISITED]):
            return
        ahead = (term for term in self._expected if term not in self._visited)
        some = list(islice(dict.fromkeys(chain(wanted, ahead)), VISITED))
        share = min(max(_INCOMING // len(wanted), _LEAST_INCOMING), _MOST_INCOMING)
        limits = [share] * len(wanted) + [min(share, _LEAST_INCOMING)] * (len(some) - len(wanted))
        spell, visible = self.catalog.spellings.of, self.catalog.visible("?s", "?p", "?o")
        nodes = [term for term in some if isinstance(term, Node)]
        items = list(chain.from_iterable(map(spell, nodes)))
        outgoing = f"{values('?s', items)} ?s ?p ?o {visible} {self.catalog.without_identifiers('?p')}"
        branches = [f"SELECT ?s ?p ?o (?o AS ?x) {{ {outgoing} }} LIMIT {_OUTGOING}"] + [
            f"""SELECT ?s ?p ?o (?s AS ?x) ({index} AS ?near)
            {{ {values("?o", spell(term))} ?s ?p ?o {visible} }} LIMIT {limit}"""
            for index, (term, limit) in enumerate(zip(some, limits, strict=True))
        ]
        rows = self._with_names(branches, [*items, *also_named])
        out = list({triple_of(row): None for row in rows if "near" not in row})
        incoming = {(int(row["near"].value), triple_of(row)): None for row in rows if "near" in row}
        counts = Counter(index for index, _ in incoming)
        self._visited, self._unread = dict.fromkeys(some) | self._visited, True
        self.keep(out, Direction.OUT)
        self.keep([triple for _, triple in incoming], Direction.IN)
        self._whole[Direction.OUT].update(nodes if len(out) < _OUTGOING else ())
        self._whole[Direction.IN].update(term for i, term in enumerate(some) if counts[i] < limits[i])

    def glance(self, terms: Sequence[Term]) -> None:
        """Visit the terms, unless enough of them have been visited to show what steps they can take."""
        if sum(term in self._visited for term in terms) < min(len(terms), _ENOUGH):
            self.visit(terms)

    def probe(self, terms: Sequence[Term]) -> None:
        """A hub's first incoming facts are of few properties, so others are looked up one by one."""

        def hubs_among(terms: Iterable[Term]) -> list[Node]:
            cut = self.unsurveyed((term for term in terms if term in self._visited), Direction.IN)
            return [term for term in cut if isinstance(term, Node) and term not in self._probed]

        if len(terms) > _PROBED_HUBS or not hubs_among(terms) or self._probes == _PROBES:
            return
        hubs = list(dict.fromkeys(hubs_among([*terms, *self._expected])))[:_PROBED_HUBS]
        self._probes += 1
        self._probed.update(hubs)
        met = {step[0] for steps in self._triples.values() for step in steps}
        # The low numbers are the general properties.
        likely = sorted(self.catalog.linking, key=lambda p: (p not in met, Rdf(IRI, p).order))
        asked = [(hub, predicate) for hub in hubs for predicate in likely[:_PROBED_PROPERTIES]]
        branches = [
            f"""SELECT ?s ({iri(p)} AS ?p) ({iri(hub.id)} AS ?o) (?s AS ?x) {{ ?s {iri(p)} {iri(hub.id)} }}
            LIMIT {_PROBED_FACTS}"""
            for hub, p in asked
        ]
        self.keep(list(map(triple_of, self._with_names(branches) if asked else ())), Direction.IN)
        for hub, predicate in asked:
            if len(self._triples[hub].get((predicate, Direction.IN), ())) < _PROBED_FACTS:
                self._whole[predicate, Direction.IN].add(hub)

    def _select(self, pattern: str, way: Direction, limit: int) -> list[Row]:
        far = oriented(way, "?s", "?o")[1]
        rows = self._with_names([f"SELECT DISTINCT ?s ?p ?o ({far} AS ?x) {{ {pattern} }} LIMIT {limit}"])
        return list({(row["s"], row.get("p"), row["o"]): row for row in rows}.values())

    def _with_names(self, branches: Sequence[str], nodes: Sequence[Rdf] = ()) -> list[Row]:
        """The branches' rows. The same request describes each ?x in them, and `nodes`."""
        catalog = self.catalog
        unnamed = [node for node in nodes if not catalog.has_described(node)]
        listed = [f"SELECT ?x {{ {values('?x', unnamed)} }}"] if unnamed else []
        rows = catalog.whole(
            f"""{{ {union([*branches, *listed])} }} {catalog.labelling("?x")}
            OPTIONAL {{ ?x <{INSTANCE_OF}> ?class {catalog.labelling("?class")} }}"""
        )
        catalog.learn(list({row["x"]: None for row in rows if row["x"].kind == IRI}), rows)
        return [row for row in rows if "s" in row]

    def step(self, terms: Sequence[Term], step: Step, limit: int | None = None) -> Found:
        predicate, way = step
        missing = self.lacking(terms, step)
        if step == (INSTANCE_OF, Direction.OUT):
            # An item's description has its classes.
            for node in missing:
                if (
                    isinstance(node, Node)
                    and (classes := self.catalog.classes_of(item := Rdf(IRI, node.id))) is not None
                ):
                    self.keep([(item, Rdf(IRI, predicate), kind) for kind in classes], way)
                    self._whole[step].add(node)
        if self.offline:
            at_hand = [triple for term in terms for triple in self._triples[term].get(step, ())]
            return at_hand, bool(self.lacking(terms, step))
        if (
            predicate.startswith(DIRECT)
            and len(missing) <= VISITED
            and self._visited.keys().isdisjoint(missing)
        ):
            self.visit(self.lacking(missing, step))
        return super().step(terms, step, limit)

    def held(self, terms: Sequence[Term]) -> list[Term]:
        def known(term: Term) -> bool:
            described = isinstance(term, Node) and self.catalog.knows(Rdf(IRI, term.id))
            return described or bool(self._triples[term])

        self.named(
            [term for term in terms if isinstance(term, Node) and is_valid_iri(term.id) and not known(term)]
        )
        for some in batches([term for term in terms if not known(term)], VISITED):
            self.visit(some)
        return list(filter(known, terms))

    def selectable(self, predicate: str) -> str:
        """What held in some year is seldom of the best rank."""
        return CLAIM + property_id(predicate) if predicate.startswith(DIRECT) else predicate

    def named(self, terms: Sequence[Term]) -> list[Term]:
        self._read([Rdf(IRI, term.id) for term in terms if isinstance(term, Node)], ())
        return super().named(terms)

    def keep(self, triples: Sequence[Triple], way: Direction) -> None:
        # Most incoming facts of a value are never shown, so their statements are not read.
        for triple in triples:
            near = triple[0 if way is Direction.OUT else 2]
            for term in self.catalog.spellings.readings(near) if near.kind == LITERAL else [Node(near.value)]:
                self._triples[term].setdefault((triple[1].value, way), {})[triple] = None

    def objects(self, triples: Sequence[Triple]) -> list[Term]:
        """Dates as precise as they are known, and amounts in their property's unit."""
        self._read((), [triple for triple in triples if _needs_claim(triple[2])])
        self._learn_units(triples)
        return [self._object(triple)[0] for triple in triples]

    def facts(self, triples: Sequence[Triple]) -> list[list[Fact]]:
        # The classes of many items are asked for often, and their qualifiers seldom.
        self._read(_ends(triples), [triple for triple in triples if triple[1].value != INSTANCE_OF])
        self._learn_units(triples)
        return self._described(triples)

    def samples(self, triples: Sequence[Triple]) -> list[list[Fact]]:
        """Samples get one request for statements after each visit, and none for their properties' units."""
        self._read(_ends(triples), triples if self._unread else ())
        return self._described(triples)

    def units_of(self, triples: Sequence[Triple]) -> list[Rdf | None]:
        return [self._object(triple)[1] for triple in triples]

    def _described(self, triples: Sequence[Triple]) -> list[list[Fact]]:
        catalog = self.catalog
        claims = [self._claims_of(triple) or [ItemClaim()] * (not _is_selected(triple)) for triple in triples]
        keys = catalog.relations(
            DIRECT + key for own in claims for claim in own for key, _ in claim.qualifiers
        )
        relations = catalog.relations(_direct(triple) for triple in triples)

        def term(value: Rdf) -> Term:
            named = value.kind == LITERAL or catalog.has_described(value)
            return catalog.terms([value])[value] if named else Node(value.value, catalog.label(value))

        def fact(triple: Triple, claim: ItemClaim) -> Fact:
            object, unit = self._object(triple, claim)
            pairs = [
                (
                    str(keys[DIRECT + key]),
                    self._dated(value, claim.precisions.get((key, value.value))) or term(value),
                )
                for key, value in claim.qualifiers
                if DIRECT + key in keys
            ]
            pairs += [(UNIT, term(unit))] if unit else []
            subject = term(triple[0])
            assert isinstance(subject, Node)
            ordered = tuple(sorted(pairs, key=lambda pair: (pair[0], str(pair[1]))))
            return Fact(
                subject,
                relations[_direct(triple)],
                term(triple[2]) if isinstance(object, Node) else object,
                ordered,
            )

        return [
            sorted(
                (fact(triple, claim) for claim in own), key=lambda f: [(k, str(v)) for k, v in f.qualifiers]
            )
            if _direct(triple) in relations
            else []
            for triple, own in zip(triples, claims, strict=True)
        ]

    def _claims_of(self, triple: Triple) -> list[ItemClaim]:
        every = self._claims.get(_pair(triple), [])
        ranked = [claim for claim in every if claim.rank] if _is_selected(triple) else best(every)
        own = [claim for claim in ranked if claim.value and _same(claim.value, triple[2])]
        return sorted(own, key=lambda claim: -claim.precision)

    def _object(self, triple: Triple, claim: ItemClaim | None = None) -> tuple[Term, Rdf | None]:
        """With its unit, as `claim` states it, or else the most precise of the triple's statements."""
        value, number, catalog = triple[2], _pair(triple)[1], self.catalog
        if value.kind != LITERAL:
            return Node(value.value), None
        claim = claim or next(iter(self._claims_of(triple)), ItemClaim())
        amount: Amount | None = claim.stated
        if claim.normalised and not catalog.units.unknown([number]):
            amount = catalog.units.converted(number, claim.normalised)
            if not claim.stated or amount.unit != claim.stated.unit:
                return catalog.spellings.remember(Literal.of_number(amount.size), value), amount.unit
        literal = self._dated(value, claim.precision) or catalog.spellings.literal(value)
        return literal, amount.unit if amount else None

    def _dated(self, value: Rdf, precision: int | None) -> Literal | None:
        if precision is None or not may_be_rounded(value):
            return None
        return self.catalog.spellings.remember(Literal(rounded(value, precision), Kind.DATE), value)

    def _learn_units(self, triples: Sequence[Triple]) -> None:
        wanted = {
            _pair(triple)[1] for triple in triples if any(c.normalised for c in self._claims_of(triple))
        }
        if self.catalog.units.unknown(wanted):
            self.catalog.units.learn(
                p for (_, p), own in self._claims.items() if any(c.normalised for c in own)
            )

    def _read(self, nodes: Iterable[Rdf], triples: Iterable[Triple]) -> None:
        """Name the nodes and read the triples' statements, in one request unless they are many."""
        catalog = self.catalog

        def unnamed(nodes: Iterable[Rdf]) -> list[Rdf]:
            return [
                node for node in dict.fromkeys(nodes) if node.kind == IRI and not catalog.has_described(node)
            ]

        def unread(triples: Iterable[Triple]) -> list[Pair]:
            pairs = dict.fromkeys(_pair(triple) for triple in triples if triple[1].value.startswith(CLAIM))
            return [pair for pair in pairs if pair not in self._claims and catalog.has_claims]

        names, pairs = unnamed(nodes), unread(triples)
        if not names and not pairs:
            return
        self._unread = False
        pairs = list(dict.fromkeys(pairs + unread(self._ahead() if catalog.has_claims else ())))[
            : max(len(pairs), _PAIRS)
        ]
        while names or pairs:
            branches = catalog.describing(names[:_NAMES])
            if pairs:
                branches.append(claims_pattern(pairs[:_PAIRS], catalog.labelling))
            rows = catalog.whole(union(branches))
            catalog.learn(names[:_NAMES], rows)
            self._claims |= {pair: [] for pair in pairs[:_PAIRS]} | read_claims(r for r in rows if "st" in r)
            names, pairs = names[_NAMES:], pairs[_PAIRS:]

    def _ahead(self) -> Iterator[Triple]:
        for term in islice(self._visited, VISITED):
            for (predicate, _), triples in self.around([term]).items():
                yield from triples[:_READ_AHEAD] if self.catalog.relations([predicate]) else ()


def _pair(triple: Triple) -> Pair:
    return triple[0], property_id(triple[1].value)


def _is_selected(triple: Triple) -> bool:
    """Whether it stands for statements of any rank."""
    return triple[1].value.startswith(CLAIM + "P")


def _direct(triple: Triple) -> str:
    return DIRECT + _pair(triple)[1] if _is_selected(triple) else triple[1].value


def _ends(triples: Iterable[Triple]) -> list[Rdf]:
    """Without the classes, whose names came with their members."""
    return [end for s, p, o in triples for end in ((s,) if p.value == INSTANCE_OF else (s, o))]


def _needs_claim(value: Rdf) -> bool:
    return value.datatype == XSD + "decimal" or may_be_rounded(value)


def _same(one: Rdf, other: Rdf) -> bool:
    return one == other or (bool(one.datatype) and one.value.lstrip("+") == other.value.lstrip("+"))
