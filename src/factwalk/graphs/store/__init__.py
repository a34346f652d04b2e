"""The embedded graph: one SQLite file. `importing` adds to it and `Store` reads it."""

from factwalk.graphs.store.graph import Store
from factwalk.graphs.store.removal import Removed
from factwalk.graphs.store.transaction import importing
from factwalk.graphs.store.writer import Added, Batch, Undeclared

__all__ = ["Added", "Batch", "Removed", "Store", "Undeclared", "importing"]
