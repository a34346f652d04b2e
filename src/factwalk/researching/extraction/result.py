"""What an extraction left in its store."""

from collections import Counter
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from factwalk.researching.extraction.assembly import Assembly
from factwalk.sources import Skipped
from factwalk.tasks import Status
from factwalk.text import counted


@dataclass(frozen=True)
class ExtractedFact:
    subject: str
    relation: str
    object: str
    quote: str
    source: str


@dataclass(frozen=True)
class Extraction:
    """`path` is the store, which `ask` takes as its graph.

    `facts` has one entry for each quote of a fact. `dropped` counts those that no quote bore out. `read`
    and `retired` are this call's: the pieces of prose that the model read, and the documents that were gone.
    """

    path: Path
    status: Status
    documents: int
    nodes: int
    relations: dict[str, int]
    facts: list[ExtractedFact]
    dropped: int
    read: int
    retired: int
    skipped: list[Skipped]
    notes: list[str]

    def __str__(self) -> str:
        facts = counted(sum(self.relations.values()), "fact")
        return f"{facts} on {counted(self.nodes, 'thing')} from {counted(self.documents, 'document')}."

    def to_json(self) -> dict[str, Any]:
        counts = {
            key: getattr(self, key)
            for key in ("documents", "nodes", "relations", "dropped", "read", "retired")
        }
        return {
            "run": str(self.path),
            "complete": self.status.complete,
            **counts,
            "facts": [asdict(fact) for fact in self.facts],
            "skipped": [asdict(entry) for entry in self.skipped],
            "notes": self.notes,
            "usage": asdict(self.status.usage),
        }


def summarise(
    assembly: Assembly,
    status: Status,
    documents: int,
    skipped: list[Skipped],
    *,
    read: int,
    retired: int,
    kept: int,
) -> Extraction:
    shares = assembly.shares
    names = {id: node["name"] for share in shares.values() for id, node in share.nodes.items()}
    facts = [
        ExtractedFact(names[subject], relation, end if kind else names[end], quote, document)
        for document in sorted(shares)
        for subject, relation, end, kind, quote in shares[document].facts
    ]
    distinct = {tuple(fact[:4]) for share in shares.values() for fact in share.facts}
    relations = dict(
        sorted(Counter(fact[1] for fact in distinct).items(), key=lambda item: (-item[1], item[0]))
    )
    notes = list(assembly.notes)
    if retired:
        notes.append(f"Retired the facts of {counted(retired, 'document')} that the sources no longer have.")
    if kept:
        notes.append(f"Kept {counted(kept, 'document')} from earlier calls. `factwalk sources` removes any.")
    if assembly.dropped:
        notes.append(f"Dropped {counted(assembly.dropped, 'fact')} that no quote bears out.")
    return Extraction(
        status.path,
        status,
        documents,
        len(names),
        relations,
        facts,
        assembly.dropped,
        read,
        retired,
        skipped,
        notes,
    )
