"""The published methods that the walk is measured against. Each is a `Method`."""

from factwalk.answering.reference.closed_book import cot, io
from factwalk.answering.reference.formatted_search import formatog, formatog_with_context
from factwalk.answering.reference.plain_sql import sql
from factwalk.answering.reference.scored_search import tog

__all__ = ["cot", "formatog", "formatog_with_context", "io", "sql", "tog"]
