"""Takes documents out of an extraction's store."""

from collections.abc import Sequence
from pathlib import Path

from factwalk.errors import ServiceError
from factwalk.files.paths import user_path
from factwalk.graphs.store.inventory import StoredSource
from factwalk.researching.extraction.backlog import Stored, retiring
from factwalk.researching.extraction.material import is_within
from factwalk.researching.extraction.pieces import Wanted
from factwalk.researching.extraction.work import KIND, Name, ReadProse, Write
from factwalk.sources.files import shown
from factwalk.tasks import Orchestrator


def documents_named(path: Path, known: Sequence[StoredSource], wanted: str) -> list[str]:
    """Those with this number or name, or in this file, folder or site. Only an extraction has any."""
    documents = Stored.at(path).documents
    if numbered := [source.name for source in known if str(source.id) == wanted]:
        return [name for name in numbered if name in documents]
    if not wanted.strip() or "\0" in wanted:
        return []
    place = wanted.rstrip("/") if "://" in wanted else shown(user_path(wanted).resolve())
    named = [name for name in documents if Path(name).name == wanted]
    found = [name for name in documents if name == wanted or is_within(name, place)]
    return sorted(found or (named if len(named) == 1 else ()))


def remove_documents(path: Path, documents: Sequence[str]) -> None:
    """With what the model has read in them."""
    stored = Stored.at(path)
    forget = [
        key for key, read in stored.read.items() if any(is_within(d, read["source"]) for d in documents)
    ]
    tasks = [Write([retiring(documents, forget)]), ReadProse([], Wanted()), Name([])]
    title = stored.status.title if stored.status else ""
    status = Orchestrator(tasks, path, kind=KIND, title=title).run()
    if not Stored.at(path).documents.isdisjoint(documents):
        raise ServiceError(f"The documents were not removed. {status}")
