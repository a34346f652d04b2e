"""The owner's wording, synonyms, names and hidden relations, laid over any graph."""

from factwalk.graphs.overlay.config import Overlay
from factwalk.graphs.overlay.graph import OverlaidGraph

__all__ = ["OverlaidGraph", "Overlay"]
