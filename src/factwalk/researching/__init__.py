"""Deep research: jobs that build a map of a subject in a graph, and answer from it."""
