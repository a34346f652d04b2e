"""What a client can learn of a graph without a model."""
