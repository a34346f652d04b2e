"""Careful work on the disk: paths, permissions, locks, caches and SQLite files."""
