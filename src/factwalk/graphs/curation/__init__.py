"""What a graph's owner has corrected, added and confirmed: a file of its own, laid over any graph."""
