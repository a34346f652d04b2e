"""Entries of `hidden` that hide nothing. One overlay serves several graphs, so only a near miss fails."""

from collections.abc import Callable
from contextlib import suppress
from difflib import SequenceMatcher

from factwalk.errors import InputError, ServiceError
from factwalk.graphs.base import Graph
from factwalk.graphs.overlay.config import Overlay, bare, spellings
from factwalk.graphs.overlay.nodes import hides_types
from factwalk.graphs.terms import Relation
from factwalk.graphs.vocabulary import last_part
from factwalk.progress import OnProgress, Progress

_CLOSE = 0.8


def check_hidden(graph: Graph, overlay: Overlay, progress: OnProgress) -> None:
    entries, visible = unmatched(graph, overlay)
    for entry in entries:
        likeness = {name: _likeness(bare(last_part(entry)), bare(name)) for name in visible}
        meant = max(likeness, key=likeness.__getitem__, default=None)
        if meant is not None and likeness[meant] >= _CLOSE:
            raise InputError(
                f"The overlay hides {entry!r}, which {graph.name} does not have, and leaves {meant!r} in "
                "sight. Correct the entry in factwalk.toml, or hide both."
            )
    for entry in entries:
        progress(Progress(hides_nothing(entry, graph)))


def hides_nothing(entry: str, graph: Graph) -> str:
    return f"The overlay hides {entry!r}, but nothing of that name was found in {graph.name}."


def unmatched(graph: Graph, overlay: Overlay) -> tuple[list[str], list[str]]:
    """Those entries, and the names that stay in sight. The cheapest ways to list a graph's names go first."""
    listings: tuple[Callable[[], list[Relation]], ...] = (
        lambda: [Relation(c.relation, c.name) for table in graph.tables() for c in table.columns],
        lambda: list(map(Relation, graph.stats().relations)),
        lambda: [name for use in graph.uses() for name in (use.relation, *map(Relation, use.qualifiers))],
    )
    entries, visible, listed = list(overlay.hidden), dict[str, None](), False
    for listing in listings:
        if entries:
            with suppress(InputError, ServiceError):  # from a graph that cannot be counted
                names = listing()
                listed |= bool(names)
                known = {spelling for name in names for spelling in spellings(name)}
                entries = [entry for entry in entries if bare(entry) not in known]
                visible |= dict.fromkeys(str(name) for name in names if not overlay.hides(name))
    if not listed:
        return [], []  # a graph that lists nothing may well have them
    if entries and graph.types():
        entries = [entry for entry in entries if not hides_types(Overlay((entry,)))]
    return entries, list(visible)


def _likeness(entry: str, name: str) -> float:
    """In a short word, two swapped letters or another ending leave little in common."""
    shorter, longer = sorted((len(entry), len(name)))
    swapped = shorter > 2 and sorted(entry) == sorted(name)
    inflected = shorter > 4 and longer - shorter <= 3 and entry[: shorter - 1] == name[: shorter - 1]
    return max(SequenceMatcher(None, entry, name).ratio(), _CLOSE * (swapped or inflected))
