"""What a file's reader hands to the store: a stream of these records, in any order."""

from typing import NamedTuple

from factwalk.graphs.terms import Literal


class Ref(NamedTuple):
    """A node's id. A `local` one, such as `n0` or `1`, means something only within its import."""

    id: str
    local: bool = False
    # Replaces the import's scope for this local id: files imported together may each have their own `n0`.
    scope: str = ""


class NodeRecord(NamedTuple):
    """Declares a node. Its properties are `FactRecord`s."""

    ref: Ref
    types: tuple[str, ...] = ()
    line: int = 0


class FactRecord(NamedTuple):
    """An edge or a property. A `Ref` that no `NodeRecord` declares still becomes a node."""

    subject: Ref
    relation: str
    object: Ref | Literal
    qualifiers: tuple[tuple[str, Literal], ...] = ()
    line: int = 0
    undirected: bool = False
    # An RDF literal's language tag ("@de") or datatype IRI, kept so that nothing is lost.
    tag: str = ""


Record = NodeRecord | FactRecord
