"""The embedded graph: one SQLite file. `Store` reads it, and `transaction.importing` adds to it.

Importing needs NumPy, which is slow to load, so it is not imported here.
"""

from factwalk.graphs.store.graph import Store

__all__ = ["Store"]
