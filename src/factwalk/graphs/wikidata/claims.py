"""Wikibase's statements: each has a rank, a value with its precision or unit, and qualifiers."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from factwalk.graphs.sparql.syntax import LITERAL, Rdf, Row, iri, string

ENTITY = "http://www.wikidata.org/entity/"
CLAIM = "http://www.wikidata.org/prop/"
DIRECT, QUALIFIER, STATEMENT = CLAIM + "direct/", CLAIM + "qualifier/", CLAIM + "statement/"
VALUE, NORMALISED = STATEMENT + "value/", STATEMENT + "value-normalized/"
WIKIBASE = "http://wikiba.se/ontology#"

_QUALIFIER_VALUE = QUALIFIER + "value/"
_RANKS = {f"{WIKIBASE}DeprecatedRank": 0, f"{WIKIBASE}NormalRank": 1, f"{WIKIBASE}PreferredRank": 2}
_FIRST_OF_MONTH = re.compile(r"([+-]?\d{4,})(-\d\d)-01T00:00:00Z")
_YEAR, _MONTH, _DAY = 9, 10, 11
# The unit of a plain number.
_ONE = ENTITY + "Q199"

# An item, and the id of one of its properties.
Pair = tuple[Rdf, str]


class Amount(NamedTuple):
    size: float
    unit: Rdf


@dataclass
class ItemClaim:
    value: Rdf | None = None
    rank: int = 1
    precision: int = _DAY
    stated: Amount | None = None
    # In the SI unit, where Wikidata knows a conversion.
    normalised: Amount | None = None
    # Each qualifier's property and value, and the precision of those that are dates.
    qualifiers: set[tuple[str, Rdf]] = field(default_factory=set)
    precisions: dict[tuple[str, str], int] = field(default_factory=dict)


def property_id(predicate: str) -> str:
    """Such as P31."""
    return predicate.rpartition("/")[2]


def may_be_rounded(term: Rdf) -> bool:
    return term.kind == LITERAL and bool(term.datatype) and _FIRST_OF_MONTH.fullmatch(term.value) is not None


def rounded(date: Rdf, precision: int) -> str:
    """A date that is known to the year or month is stored as its first day."""
    if precision > _MONTH or not (parts := _FIRST_OF_MONTH.fullmatch(date.value)):
        return date.value
    return parts[1] + (parts[2] if precision > _YEAR else "")


def best(claims: Sequence[ItemClaim]) -> list[ItemClaim]:
    rank = max((claim.rank for claim in claims), default=0)
    return [claim for claim in claims if claim.rank == rank > 0]


def claims_pattern(pairs: Iterable[Pair], labelling: Callable[[str], str]) -> str:
    """Its rows are for `read_claims`."""
    listed = " ".join(f"({item} {iri(CLAIM + number)})" for item, number in pairs)
    kinds = " || ".join(f"STRSTARTS(STR(?k), {string(start)})" for start in (STATEMENT, QUALIFIER))
    return f"""VALUES (?s ?claim) {{ {listed} }} ?s ?claim ?st . ?st ?k ?v
        FILTER({kinds} || ?k = <{WIKIBASE}rank>)
        OPTIONAL {{ ?v <{WIKIBASE}timePrecision> ?precision OPTIONAL {{ ?v <{WIKIBASE}timeValue> ?time }} }}
        OPTIONAL {{ ?v <{WIKIBASE}quantityAmount> ?amount ; <{WIKIBASE}quantityUnit> ?unit
            {labelling("?unit")} }}
        {labelling("?v")}"""


def read_claims(rows: Iterable[Row]) -> dict[Pair, list[ItemClaim]]:
    found = defaultdict[Pair, defaultdict[Rdf, ItemClaim]](lambda: defaultdict(ItemClaim))
    for row in rows:
        claim = found[row["s"], property_id(row["claim"].value)][row["st"]]
        key, value = row["k"].value, row["v"]
        kind = key.removesuffix(number := property_id(key))
        if key == WIKIBASE + "rank":
            claim.rank = _RANKS.get(value.value, 1)
        elif kind == STATEMENT:
            claim.value = value
        elif kind == QUALIFIER:
            claim.qualifiers.add((number, value))
        elif kind == _QUALIFIER_VALUE and "time" in row:
            claim.precisions[number, row["time"].value] = int(row["precision"].value)
        elif kind == VALUE and "precision" in row:
            claim.precision = int(row["precision"].value)
        elif kind == VALUE:
            claim.stated = _amount(row)
        elif kind == NORMALISED:
            claim.normalised = _amount(row)
    return {pair: list(claims.values()) for pair, claims in found.items()}


def _amount(row: Row) -> Amount | None:
    return (
        Amount(float(row["amount"].value), row["unit"])
        if "unit" in row and row["unit"].value != _ONE
        else None
    )
