"""Builds a graph from documents: from their structure with no model, and from their prose with one."""

from factwalk.researching.extraction.job import extract
from factwalk.researching.extraction.result import ExtractedFact, Extraction

__all__ = ["ExtractedFact", "Extraction", "extract"]
