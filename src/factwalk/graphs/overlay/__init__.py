"""The owner's wording, synonyms, names and hidden relations, laid over any graph."""

from factwalk.graphs.overlay.graph import OverlaidGraph
from factwalk.graphs.overlay.table import Overlay

__all__ = ["OverlaidGraph", "Overlay"]
