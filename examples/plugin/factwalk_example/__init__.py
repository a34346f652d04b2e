"""A graph back end and a model for factwalk, to copy from."""
