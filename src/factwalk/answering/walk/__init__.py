"""The walk: the graph proposes, the model chooses, the graph computes."""

from factwalk.answering.walk.loop import walk

__all__ = ["walk"]
