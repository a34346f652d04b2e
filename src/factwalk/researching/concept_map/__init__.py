"""The concept map: concepts, their links, and the documents that refer to each other."""

from factwalk.researching.concept_map.job import build_map, read_map
from factwalk.researching.concept_map.reports import map_report
from factwalk.researching.concept_map.result import ConceptMap
from factwalk.researching.concept_map.rounds import Reach

__all__ = ["ConceptMap", "Reach", "build_map", "map_report", "read_map"]
