"""Places a map's concepts and documents on a page. The same map always gives the same picture."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from factwalk.researching.concept_map.result import ConceptMap, MapLink
from factwalk.text import shorten

_CONCEPTS_DRAWN = 30
_LINKS_DRAWN = 45
_WIDTH, _LETTER, _HEIGHT = 960.0, 7.2, 26.0
_DOCUMENT_WIDTH, _DOCUMENT_LETTERS = 480.0, 66


@dataclass(frozen=True)
class DrawnBox:
    """`x` and `y` are its centre. `number` is its place in the report's list, from 1."""

    number: int
    label: str
    title: str
    x: float
    y: float
    width: float
    strong: bool


@dataclass(frozen=True)
class Arrow:
    path: str
    title: str
    directed: bool


@dataclass(frozen=True)
class Picture:
    width: float
    height: float
    boxes: list[DrawnBox]
    arrows: list[Arrow]


def concept_picture(found: ConceptMap) -> Picture:
    """Linked concepts lie near each other, and no two labels overlap."""
    concepts = found.concepts[:_CONCEPTS_DRAWN]
    index = {concept.id: number for number, concept in enumerate(concepts)}
    links = [link for link in found.links if link.source in index and link.target in index][:_LINKS_DRAWN]
    labels = [shorten(concept.name, 30) for concept in concepts]
    widths = np.array([len(label) * _LETTER + 20 for label in labels])
    height = 200.0 + 16 * len(concepts)
    places = _settled(len(concepts), [(index[link.source], index[link.target]) for link in links])
    places = _spread(places * [_WIDTH - 240, height - 60] + [120, 30], widths, height)
    boxes = [
        DrawnBox(
            n + 1,
            labels[n],
            c.name,
            round(places[n, 0]),
            round(places[n, 1]),
            round(widths[n]),
            c.weight >= 0.5,
        )
        for n, c in enumerate(concepts)
    ]
    arrows = []
    for link in links:
        one, other = boxes[index[link.source]], boxes[index[link.target]]
        path = "M{:.0f} {:.0f}L{:.0f} {:.0f}".format(*_rim(one, other), *_rim(other, one))
        arrows.append(
            Arrow(path, f"{one.title} {link.relation} {other.title}", link.relation != "related to")
        )
    return Picture(_WIDTH, height, boxes, arrows)


def _settled(count: int, pairs: Sequence[tuple[int, int]]) -> NDArray[np.float64]:
    """Fruchterman and Reingold's springs, from a spiral, scaled to the unit square."""
    if count < 2:
        return np.full((count, 2), 0.5)
    turns = np.arange(count) * math.pi * (3 - math.sqrt(5))
    places = np.sqrt((np.arange(count) + 1) / count)[:, None] * np.stack([np.cos(turns), np.sin(turns)], 1)
    tied = np.zeros((count, count))
    for one, other in pairs:
        tied[one, other] = tied[other, one] = 1
    ideal = 1.6 / math.sqrt(count)
    for step in np.linspace(0.15, 0.005, 200):
        apart = places[:, None] - places[None]
        distance = np.maximum(np.linalg.norm(apart, axis=2), 0.01)
        force = (apart * (ideal**2 / distance**2 - 0.5 * tied * distance / ideal)[..., None]).sum(
            1
        ) - 2.5 * places
        places += force / np.maximum(np.linalg.norm(force, axis=1, keepdims=True), 1e-9) * step
    scaled: NDArray[np.float64] = (places - places.min(0)) / np.maximum(np.ptp(places, axis=0), 1e-9)
    return scaled


def _spread(places: NDArray[np.float64], widths: NDArray[np.float64], height: float) -> NDArray[np.float64]:
    for _ in range(200):
        across, down = (places[:, None, axis] - places[None, :, axis] for axis in (0, 1))
        touching = (abs(across) < (widths[:, None] + widths) / 2 + 12) & (abs(down) < _HEIGHT + 12)
        np.fill_diagonal(touching, False)
        if not touching.any():
            break
        order = np.sign(np.subtract.outer(np.arange(len(widths)), np.arange(len(widths))))
        places[:, 1] += 2 * (touching * np.where(down, np.sign(down), order)).sum(1)
        places[:, 0] += (touching * np.sign(across)).sum(1)
        places[:, 0] = places[:, 0].clip(widths / 2 + 2, _WIDTH - widths / 2 - 2)
        places[:, 1] = places[:, 1].clip(_HEIGHT, height - _HEIGHT)
    return places


def _rim(box: DrawnBox, toward: DrawnBox) -> tuple[float, float]:
    """Where the line between two centres leaves the first box."""
    across, down = toward.x - box.x, toward.y - box.y
    share = min((box.width / 2 + 2) / (abs(across) or 1e-9), (_HEIGHT / 2 + 2) / (abs(down) or 1e-9), 0.5)
    return box.x + across * share, box.y + down * share


def document_picture(found: ConceptMap) -> Picture:
    """One document to a line, further right with each round, so that a long trail still fits the page."""
    order = _depth_first(found)
    numbers = {document.id: number for number, document in enumerate(found.documents, 1)}
    documents = {document.id: document for document in found.documents}
    indent = min(60.0, (_WIDTH - _DOCUMENT_WIDTH - 130) / max(found.rounds, 1))
    boxes = {}
    for line, id in enumerate(order):
        document, width = documents[id], _DOCUMENT_WIDTH
        x, y = round(4 + document.round * indent + width / 2), 20 + line * (_HEIGHT + 8)
        label = shorten(document.title, _DOCUMENT_LETTERS)
        boxes[id] = DrawnBox(numbers[id], label, document.title, x, y, width, not document.round)
    arrows = [
        _citation(boxes[link.source], boxes[link.target], order.get(link.target) is link)
        for link in found.references
    ]
    return Picture(_WIDTH, 8 + len(order) * (_HEIGHT + 8), list(boxes.values()), arrows)


def _depth_first(found: ConceptMap) -> dict[str, MapLink | None]:
    """Each document after the one that first led to it, with that reference."""
    rounds = {document.id: document.round for document in found.documents}
    leads: dict[str, MapLink] = {}
    for link in found.references:
        if rounds[link.source] < rounds[link.target]:
            leads.setdefault(link.target, link)
    order: dict[str, MapLink | None] = {}
    pending = [id for id in reversed(rounds) if id not in leads]
    while pending:
        id = pending.pop()
        order[id] = leads.get(id)
        pending += [target for target, link in reversed(leads.items()) if link.source == id]
    return order


def _citation(one: DrawnBox, other: DrawnBox, first: bool) -> Arrow:
    """The reference that led to a document is a branch on the left, and any other an arc on the right."""
    title = f"{one.title} cites {other.title}"
    if first:
        left, end = one.x - one.width / 2, other.x - other.width / 2
        return Arrow(
            f"M{min(left + 14, (left + end) / 2):.0f} {one.y + _HEIGHT / 2:.0f}V{other.y:.0f}H{end - 1:.0f}",
            title,
            True,
        )
    start, end = one.x + one.width / 2, other.x + other.width / 2 + 1
    bend = min(max(start, end) + 40 + abs(one.y - other.y) / 5, _WIDTH + 20)
    return Arrow(
        f"M{start:.0f} {one.y:.0f}C{bend:.0f} {one.y:.0f} {bend:.0f} {other.y:.0f} {end:.0f} {other.y:.0f}",
        title,
        True,
    )
