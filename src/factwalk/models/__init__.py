"""The model interface, the embedder, and one back end per file."""
