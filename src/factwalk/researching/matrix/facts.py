"""A matrix as facts: one type, so one table, with a node for each solution and figures as numbers."""

from collections.abc import Mapping, Sequence
from typing import Any

from factwalk.researching.matrix.claims import FeatureClaim
from factwalk.researching.matrix.columns import RESERVED
from factwalk.researching.matrix.table import FeatureTable
from factwalk.sources import Passage
from factwalk.tasks import Changes, Nodes, View, node_id
from factwalk.text.amounts import in_one_unit

_SOLUTION = "Solution"
_LONGEST_TYPE = 4  # words


def state_claims(
    changes: Changes, topic: str, claims: Sequence[FeatureClaim], passages: Mapping[str, Passage]
) -> None:
    """Each value is a fact at once, so that a run that stops early can be asked, too."""
    for claim in claims:
        if not claim.hint and _is_fact(claim.label):
            solution, source = _node(changes, topic, claim.solution), passages[claim.passage].source
            changes.add(solution, claim.label, claim.value, source=source, quote=claim.quote)


def stated(graph: View, solutions: Sequence[str]) -> list[tuple[str, str]]:
    """Each node's id with each feature that it has a fact for."""
    items = filter(None, (graph.get(node_id(_SOLUTION, name)) for name in solutions))
    return sorted((item.id, key) for item in items for key in item.properties if _is_fact(key))


def has_general_type(graph: View) -> bool:
    """A released run gave its solutions this type beside the topic's, and a type cannot be taken back."""
    return graph.exists(Nodes(_SOLUTION))


def state_table(changes: Changes, table: FeatureTable, found: Mapping[str, Any], rank: int) -> None:
    """The table's cells take the place of the facts as each page worded them."""
    for id, key in found["stated"]:
        changes.set(id, key, None, rank=rank)
    ids = {solution: _node(changes, found["request"]["topic"], solution) for solution in table.solutions}
    for solution, id in ids.items():
        if found["general_type"]:
            changes.node(_SOLUTION, solution, id=id)
        spellings = found["selection"]["solutions"].get(solution, [])
        changes.set(id, "alias", [spelling for spelling in spellings if spelling != solution], rank=rank)
    for feature in filter(_is_fact, (column.name for column in table.columns)):
        best = {name: table.cells[name, feature][0] for name in ids if (name, feature) in table.cells}
        unit, figures = _figures([entry.value for entry in best.values()])
        measured = f"{feature} ({unit})" if unit else feature
        worded = f"{feature} in words" if figures else feature
        for name, entry in best.items():
            claim, value = entry.claims[0], figures.get(entry.value, entry.value)
            key, source = measured if entry.value in figures else worded, found["sources"][claim.passage]
            changes.set(ids[name], key, value, rank=rank, source=source, quote=claim.quote)


def _node(changes: Changes, topic: str, solution: str) -> str:
    """Its type is the topic, so that a question can ask for "camping stoves"."""
    type = topic if len(topic.split()) <= _LONGEST_TYPE else _SOLUTION
    return changes.node(type, solution, id=node_id(_SOLUTION, solution))


def _figures(values: Sequence[str]) -> tuple[str, dict[str, float]]:
    """A unit and the values' figures in it, if most have one. "On request" must not keep prices unranked."""
    for first in values:
        alike = [value for value in values if in_one_unit([first, value])]
        if 2 * len(alike) > len(values) and (scale := in_one_unit(alike)):
            numbers = (int(figure) if figure.is_integer() else figure for figure in scale[1])
            return scale[0], dict(zip(alike, numbers, strict=True))
    return "", {}


def _is_fact(label: str) -> bool:
    return not label.startswith("_") and label.lower() not in RESERVED
