"""Holds a model's query to what the graph knows. Every rule here is about data, and none about wording."""

from factwalk.answering.query.binding.context import Binding, Bound, Lacking, Unsound
from factwalk.answering.query.binding.stages import bind

__all__ = ["Binding", "Bound", "Lacking", "Unsound", "bind"]
