"""What a store already holds that an import has to take into account, so that links hold across imports.

A plain table is read from the store's own copy. Other files with keys are read again only if they are
unchanged, since a file that was not named must lose nothing.
"""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from factwalk.errors import InputError
from factwalk.files.paths import extension
from factwalk.formats.imports.input_files import TABLE_EXTENSIONS, Listed, check_file, is_auxiliary
from factwalk.formats.imports.recipes import Recipe
from factwalk.formats.layouts import text_layout
from factwalk.formats.tables.rows import Shape
from factwalk.formats.tables.rules import TableRules
from factwalk.formats.textfile import TextFile
from factwalk.graphs.store.locations import Location, located

# Of the files that came in apart from the named ones, an import reads this much again at most.
MOST_COMPARED_BYTES = 20_000_000


def unchanged_companions(
    places: Sequence[Location], files: Sequence[TextFile], going: Collection[int], copied: Collection[int]
) -> list[TextFile]:
    """The sources that are `going` are replaced, and the `copied` ones need no file."""
    named = {located(file.path) for file in files}
    own = {place.batch for place in places if place.path in named or place.source in going}
    recipes = {place.path: Recipe.parse(place.recipe) for place in places}
    with_tables = {p.batch for p in places if (recipe := recipes[p.path]) and recipe.has_tables}
    named |= {place.path for place in places if place.source in going}
    batches: dict[int, dict[Path, Recipe | None]] = {}
    for place in sorted(places, key=lambda place: (-place.batch, place.path)):
        wanted = place.batch in own | with_tables and place.source not in copied
        if (
            wanted
            and place.path not in named
            and (extension(place.path) in TABLE_EXTENSIONS or is_auxiliary(place.path))
        ):
            batches.setdefault(place.batch, {})[place.path] = recipes[place.path]
    found, room = list[TextFile](), MOST_COMPARED_BYTES
    for batch, paths in batches.items():
        unchanged = list(_unchanged(paths, room if batch not in own else None))
        room -= sum(file.size for file in unchanged if batch not in own)
        # Edges mean nothing without the file of their nodes.
        tables = [file for file in unchanged if (recipe := paths[file.path]) and recipe.has_tables]
        found[:0] = filter(has_keys, unchanged if len(unchanged) == len(paths) else tables)
    return found


def _unchanged(recipes: dict[Path, Recipe | None], room: int | None) -> Iterator[TextFile]:
    for path, recipe in recipes.items():
        with suppress(OSError, InputError):
            if recipe and (room is None or path.stat().st_size <= room):
                file = check_file(Listed(path), recipe.options)
                if file.digest == recipe.digest:
                    yield file


def has_keys(file: TextFile) -> bool:
    """Whether a file may declare or use ids that another one shares. Bare triples have only names."""
    if is_auxiliary(file.path) or not file.encoding:
        return True
    if extension(file.path) not in TABLE_EXTENSIONS:
        return False
    layout = text_layout(file, TableRules(file).shape)
    return layout is None or layout.shape is not Shape.TRIPLES or bool(layout.table.header)
