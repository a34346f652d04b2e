"""The one unit in which a property's amounts are given, so that they can be compared."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from factwalk.graphs.sparql.endpoint import Endpoint
from factwalk.graphs.sparql.syntax import Rdf, iri, string, union
from factwalk.graphs.wikidata.claims import NORMALISED, VALUE, WIKIBASE, Amount

_SAMPLED = 200


class _UnitSize(NamedTuple):
    """A unit, and its size in the SI unit `base`."""

    unit: Rdf
    base: Rdf
    size: float


class Units:
    """It is the metric unit that the property is most often stated in: km² for an area, and not m²."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._scales: dict[str, Counter[_UnitSize]] = {}

    def unknown(self, properties: Iterable[str]) -> list[str]:
        return sorted(set(properties) - self._scales.keys())

    def learn(self, properties: Iterable[str]) -> None:
        if not (wanted := self.unknown(properties)):
            return
        samples = union(
            f"""SELECT ({string(number)} AS ?p) ?unit ?amount ?base ?size {{
            ?st {iri(VALUE + number)} ?stated ; {iri(NORMALISED + number)} ?normal .
            ?stated <{WIKIBASE}quantityAmount> ?amount ; <{WIKIBASE}quantityUnit> ?unit .
            ?normal <{WIKIBASE}quantityAmount> ?size ; <{WIKIBASE}quantityUnit> ?base }} LIMIT {_SAMPLED}"""
            for number in wanted
        )
        scales = defaultdict[str, Counter[_UnitSize]](Counter)
        for row in self._endpoint.select(f"SELECT * {{ {samples} }} LIMIT {_SAMPLED * len(wanted)}"):
            amount, size = float(row["amount"].value), float(row["size"].value)
            if amount and size / amount > 0:
                power = 10.0 ** round(math.log10(size / amount))
                if math.isclose(size / amount, power, rel_tol=1e-6):
                    scales[row["p"].value][_UnitSize(row["unit"], row["base"], power)] += 1
        self._scales |= {number: scales[number] for number in wanted}

    def converted(self, number: str, normalised: Amount) -> Amount:
        counts = self._scales[number]
        if not (fitting := [scale for scale in counts if scale.base == normalised.unit]):
            return normalised
        scale = min(fitting, key=lambda scale: (-counts[scale], abs(math.log10(scale.size)), scale))
        return Amount(normalised.size / scale.size, scale.unit)
