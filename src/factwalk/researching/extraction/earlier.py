"""Documents that an earlier call named. Each keeps its claims in the store, to merge without being read."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from factwalk.researching.extraction.claims import Claim, Mention
from factwalk.sources.base import digest_of
from factwalk.tasks import Nodes, open_run

_NOTE = "_claims "


@dataclass
class Statements:
    """What one document says. `found_by` are the sites and searches of the call that fetched it."""

    claims: list[Claim] = field(default_factory=list)
    pages: list[Mention] = field(default_factory=list)
    found_by: Sequence[str] = ()

    def to_json(self) -> dict[str, Any]:
        def short(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
            return {
                key: value for key, value in pairs if value or key in ("name", "relation", "object", "quote")
            }

        return asdict(self, dict_factory=short)

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "Statements":
        def restored(part: Any) -> Any:
            return Mention(**part) if isinstance(part, dict) else part

        claims = [Claim(**{key: restored(one[key]) for key in one}) for one in saved.get("claims", ())]
        return cls(claims, [Mention(**page) for page in saved.get("pages", ())], saved.get("found_by", ()))


def note_key(document: str) -> str:
    return _NOTE + digest_of(document)


def by_document(
    claims: Sequence[Claim], pages: Sequence[tuple[Mention, str]], found_by: Sequence[str]
) -> dict[str, Statements]:
    said = defaultdict[str, Statements](Statements)
    for claim in claims:
        said[claim.document].claims.append(claim)
    for page, document in pages:
        said[document].pages.append(page)
    for document in said:
        said[document].found_by = found_by if "://" in document else ()
    return said


def stored_statements(path: Path, documents: Collection[str]) -> dict[str, Statements]:
    """A store from before claims were kept has none. Its facts stay as they are."""
    if not documents:
        return {}
    keys = {note_key(document): document for document in documents}
    with open_run(path) as graph:
        notes = (note for item in graph.find(Nodes()) for note in item.properties.items())
        return {keys[key]: Statements.from_json(values[0]) for key, values in notes if key in keys}
