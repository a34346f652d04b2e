"""Linking, the walk, the reference methods and conversations."""
