"""The tables that a store already holds and an import reads again, so that links hold across imports."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from factwalk.errors import InputError
from factwalk.formats.listing import TABLE_EXTENSIONS, Listed, check_file, extension, is_auxiliary
from factwalk.formats.recipes import Recipe
from factwalk.formats.tables import Shape
from factwalk.formats.textfile import TextFile
from factwalk.graphs.store.inventory import list_locations
from factwalk.graphs.store.locations import Location, located

# Every import of a table surveys this much of the earlier ones at most.
MOST_COMPARED_BYTES = 20_000_000


@dataclass(frozen=True)
class Companions:
    """`former` were imported with these files before. `related` were not, but one refers to the other.

    `compared` are all the earlier files that were searched for links.
    """

    former: list[TextFile] = field(default_factory=list)
    related: list[TextFile] = field(default_factory=list)
    compared: set[Path] = field(default_factory=set)


def find_companions(
    places: Sequence[Location], files: Sequence[TextFile], replacing: Sequence[int]
) -> Companions:
    if not (places and any(map(_has_keys, files))):
        return Companions()
    outdated = {located(file.path) for file in files} | {p.path for p in places if p.source in replacing}
    own_batches = {place.batch for place in places if place.path in outdated}
    batches: dict[int, dict[Path, Recipe | None]] = {}
    for place in sorted(places, key=lambda place: (-place.batch, place.path)):
        if place.path not in outdated and _may_be_table(place.path):
            batches.setdefault(place.batch, {})[place.path] = Recipe.parse(place.recipe)

    former = [
        check_file(Listed(path), recipe.options if recipe else files[0].options)
        for batch in sorted(own_batches)
        for path, recipe in batches.pop(batch, {}).items()
        if os.path.isfile(path)  # noqa: PTH113 (Path.is_file can raise)
    ]
    former = list(filter(_has_keys, former))
    groups = list(_unchanged(list(batches.values())))[::-1]
    try:
        related = _related([*files, *former], groups) if groups else []
    except InputError:  # if the fault is in the new files, the import itself reports it
        return Companions(former)
    return Companions(former, related, {file.path for group in groups for file in group})


def uncompared_tables(store: Path, read: Sequence[TextFile], compared: set[Path]) -> list[str]:
    """The names of the store's other tables, to which an import may have missed links."""
    seen = compared | {located(file.path) for file in read}
    places = list_locations(store)
    known = {place.source for place in places if place.path in seen}
    return sorted({p.path.name for p in places if p.source not in known and _holds_tables(p)})


def _holds_tables(place: Location) -> bool:
    recipe = Recipe.parse(place.recipe)
    return recipe.has_tables if recipe else _may_be_table(place.path)


def _unchanged(batches: Sequence[dict[Path, Recipe | None]]) -> Iterator[list[TextFile]]:
    """The earlier imports of tables that would read as they did. An edit is taken in only when asked for."""
    room = MOST_COMPARED_BYTES
    for batch in batches:
        recipes = {path: recipe for path, recipe in batch.items() if recipe}
        if len(recipes) < len(batch) or not any(recipe.has_tables for recipe in recipes.values()):
            continue
        with suppress(OSError, InputError):
            if (size := sum(path.stat().st_size for path in recipes)) <= room:
                files = [check_file(Listed(path), recipe.options) for path, recipe in recipes.items()]
                if all(file.digest == recipes[file.path].digest for file in files):
                    room -= size
                    yield list(filter(_has_keys, files))


def _related(files: Sequence[TextFile], groups: Sequence[list[TextFile]]) -> list[TextFile]:
    """The groups that a trial reading of everything links with the files."""
    from factwalk.formats.reading import recognise

    earlier = [file for group in groups for file in group]
    graphs = recognise([replace(f, columns=[]) for f in files], [replace(f, columns=[]) for f in earlier])
    links = [{graph.file.path, other} for graph in graphs for other in graph.refers_to]
    links += [{file.path for file in group} for group in groups]
    reached = {file.path for file in files}
    while more := {path for link in links if link & reached for path in link} - reached:
        reached |= more
    return [file for file in earlier if file.path in reached]


def _may_be_table(path: Path) -> bool:
    return extension(path) in TABLE_EXTENSIONS or is_auxiliary(path)


def _has_keys(file: TextFile) -> bool:
    """Whether a file may declare or use ids that another one shares. Bare triples have only names."""
    from factwalk.formats.layouts import text_layout
    from factwalk.formats.plain.rules import TableRules

    if is_auxiliary(file.path):
        return True
    if not file.encoding or extension(file.path) not in TABLE_EXTENSIONS:
        return False
    layout = text_layout(file, TableRules(file).shape)
    return layout is None or layout.shape is not Shape.TRIPLES or bool(layout.table.header)
