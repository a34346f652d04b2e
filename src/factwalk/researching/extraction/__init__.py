"""Builds a graph from documents: from their structure with no model, and from their prose with one."""

from factwalk.researching.extraction.result import ExtractedFact, Extraction
from factwalk.researching.extraction.running import extract

__all__ = ["ExtractedFact", "Extraction", "extract"]
