"""Where research reads: documents, the web, and sources from other packages."""

from factwalk.sources.base import Document, DocumentInfo, Hyperlink, Passage, Skipped, Source
from factwalk.sources.mixture import MixedSource
from factwalk.sources.opener import open_sources
from factwalk.text.sentences import split_sentences

__all__ = [
    "Document",
    "DocumentInfo",
    "Hyperlink",
    "MixedSource",
    "Passage",
    "Skipped",
    "Source",
    "open_sources",
    "split_sentences",
]
