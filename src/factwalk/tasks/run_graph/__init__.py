"""A run's graph: how tasks query it, and how their changes are written to it."""
