"""The web as a source: a search engine names pages, and a guarded fetcher reads them."""

from factwalk.sources.web.source import WebSource, open_web

__all__ = ["WebSource", "open_web"]
