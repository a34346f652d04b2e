"""Databases as input: each table with its declared keys and types. They are only read."""
