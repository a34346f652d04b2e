"""A path from several nodes of one name, as a reading for each that it leads anywhere from."""

from dataclasses import fields, is_dataclass, replace
from typing import Any

from factwalk.answering.choices import chosen
from factwalk.answering.fact_text import name_of, wording
from factwalk.answering.paths import prompts
from factwalk.answering.paths.path import Path
from factwalk.answering.paths.scene import Scene
from factwalk.answering.plan_answers import plan_alternative
from factwalk.answering.survey import far_end
from factwalk.events import Alternative
from factwalk.graphs.plans import Start
from factwalk.graphs.terms import Node

_MOST_COMPARED = 8


def separate(path: Path, scene: Scene) -> list[Alternative]:
    """Empty unless the question means one of the nodes, and it matters which."""
    nodes = [term for term in path.origin if isinstance(term, Node)]
    if len(nodes) < 2 or not path.hops or path.is_list:
        return []
    results = {}
    for node in nodes[:_MOST_COMPARED]:
        own = _with(path.plan, Start(path.origin), Start((node,)))
        if found := frozenset(scene.survey.result(own).terms):
            results[node] = found
    if len(set(results.values())) < 2 or _means_all(path, scene):
        return []
    readings = [
        plan_alternative(_with(path.program, Start(path.origin), Start((n,))), scene.survey.graph)
        for n in results
    ]
    return [
        replace(reading, reading=f"{reading.reading} {_told_apart(node, nodes, scene)}".strip())
        for node, reading in zip(results, readings, strict=True)
    ]


def _means_all(path: Path, scene: Scene) -> bool:
    return chosen(scene.model, *prompts.one_or_all(scene.text, path.name(0))) == "all"


def _told_apart(node: Node, nodes: list[Node], scene: Scene) -> str:
    if sum(str(other) == str(node) for other in nodes) == 1:
        return ""
    offers = sorted(
        scene.survey.offers(Start((node,))), key=lambda o: not isinstance(o.samples[0].object, Node)
    )
    facts = [
        f"{wording(o.relation)}: {name_of(far_end(o.samples[0], o.direction, [node]), 40)}"
        for o in offers[:2]
    ]
    return f"This is the one with {', '.join(facts)}."


def _with(part: Any, old: Start, new: Start) -> Any:
    if part == old:
        return new
    if not is_dataclass(part) or isinstance(part, type | Start):
        return part
    return replace(part, **{field.name: _with(getattr(part, field.name), old, new) for field in fields(part)})
