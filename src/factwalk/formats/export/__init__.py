"""A store's graph as files for other tools, and the readers that take those files back without loss."""
