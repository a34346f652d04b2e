"""The feature matrix: solutions against features, each cell with the sentence that gives it."""

from factwalk.researching.matrix.job import build_matrix, read_matrix
from factwalk.researching.matrix.reports import matrix_report
from factwalk.researching.matrix.result import Cell, Matrix

__all__ = ["Cell", "Matrix", "build_matrix", "matrix_report", "read_matrix"]
