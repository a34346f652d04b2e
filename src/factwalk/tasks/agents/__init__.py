"""Typed model calls, and agents with their tools."""
