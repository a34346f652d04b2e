"""Cells and rows from text and workbooks, and where a table's header and body are."""
