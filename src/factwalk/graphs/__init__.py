"""The graph interface, plans, and one back end per file."""
