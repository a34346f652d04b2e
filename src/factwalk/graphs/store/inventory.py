"""A store's sources, as its user sees them."""

import os
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from factwalk.errors import InputError
from factwalk.graphs.store.database import explained, open_store
from factwalk.graphs.store.locations import Location, known_locations, located
from factwalk.graphs.store.run_tables import RUN_SOURCE


@dataclass(frozen=True)
class StoredSource:
    """`facts` counts those that it states, alone or not. `from_run` is set if tasks wrote it."""

    id: int
    name: str
    paths: tuple[Path, ...]
    facts: int
    from_run: bool


def list_sources(store: Path) -> list[StoredSource]:
    with closing(open_store(store)) as db, explained(store):
        db.execute("BEGIN")
        places = known_locations(db, store)
        facts = dict(
            db.execute(
                "SELECT source, count(*) FROM (SELECT DISTINCT fact, source FROM origins) GROUP BY source"
            )
        )
        return [
            StoredSource(
                id,
                name,
                tuple(place.path for place in places if place.source == id),
                facts.get(id, 0),
                digest.startswith(RUN_SOURCE),
            )
            for id, name, digest in db.execute("SELECT id, name, digest FROM sources ORDER BY id")
        ]


def choose_sources(sources: Sequence[StoredSource], wanted: str) -> list[StoredSource]:
    """The imported source with this number or name, else all of the file with this path or name."""
    path = None if "\0" in wanted else located(Path(wanted))
    found = (
        [source for source in sources if str(source.id) == wanted]
        or [source for source in sources if source.name == wanted]
        or [source for source in sources if path in source.paths]
        or [source for source in sources if any(place.name == wanted for place in source.paths)]
    )
    if not found:
        raise InputError(
            f"The store has no source {wanted!r}. `factwalk sources` lists their numbers and names."
        )
    if len(found) > 1 and not set.intersection(*(set(source.paths) for source in found)):
        numbers = ", ".join(str(source.id) for source in found)
        raise InputError(f"Several sources are called {wanted!r}. Give the number of one: {numbers}.")
    if found[0].from_run:
        raise InputError(
            f"{found[0].name!r} was written by a run, which keeps track of it. "
            "Change or remove the document, and give that run's command again."
        )
    return found


def list_locations(store: Path) -> list[Location]:
    """Where its files came from. A store that is still to be made has none."""
    if not os.path.isfile(store) or not store.stat().st_size:  # noqa: PTH113 (Path.is_file can raise)
        return []
    with closing(open_store(store)) as db, explained(store):
        db.execute("BEGIN")
        return known_locations(db, store)
