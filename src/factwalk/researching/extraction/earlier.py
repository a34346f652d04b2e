"""Documents that an earlier call named. Each keeps its claims in the store, to merge without being read."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from factwalk.researching.extraction.claims import Claim, NameMention
from factwalk.sources.base import digest_of
from factwalk.tasks import Nodes, open_run

_NOTE = "_claims "


@dataclass
class DocumentStatements:
    """What one document says. `found_by` are the sites and searches of the call that fetched it."""

    claims: list[Claim] = field(default_factory=list)
    pages: list[NameMention] = field(default_factory=list)
    found_by: Sequence[str] = ()

    def to_json(self) -> dict[str, Any]:
        def short(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
            return {
                key: value for key, value in pairs if value or key in ("name", "relation", "object", "quote")
            }

        return asdict(self, dict_factory=short)

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "DocumentStatements":
        def restored(part: Any) -> Any:
            return NameMention(**part) if isinstance(part, dict) else part

        claims = [Claim(**{key: restored(one[key]) for key in one}) for one in saved.get("claims", ())]
        return cls(
            claims, [NameMention(**page) for page in saved.get("pages", ())], saved.get("found_by", ())
        )


def note_key(document: str) -> str:
    return _NOTE + digest_of(document)


def by_document(
    claims: Sequence[Claim], pages: Sequence[tuple[NameMention, str]], found_by: Sequence[str]
) -> dict[str, DocumentStatements]:
    said = defaultdict[str, DocumentStatements](DocumentStatements)
    for claim in claims:
        said[claim.document].claims.append(claim)
    for page, document in pages:
        said[document].pages.append(page)
    for document in said:
        said[document].found_by = found_by if "://" in document else ()
    return said


def stored_statements(path: Path, documents: Collection[str]) -> dict[str, DocumentStatements]:
    """A store from before claims were kept has none. Its facts stay as they are."""
    if not documents:
        return {}
    keys = {note_key(document): document for document in documents}
    with open_run(path) as graph:
        notes = (note for item in graph.find(Nodes()) for note in item.properties.items())
        return {keys[key]: DocumentStatements.from_json(values[0]) for key, values in notes if key in keys}
