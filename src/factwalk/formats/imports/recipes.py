"""What a store remembers of how each file was read, so that it can be read in the same way again."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from factwalk.formats.graph_file import GraphFile
from factwalk.formats.options import ReadOptions
from factwalk.formats.tables.rules import TableRules
from factwalk.formats.textfile import TextFile
from factwalk.graphs.store.locations import Location, located


@dataclass(frozen=True)
class Recipe:
    digest: str
    has_tables: bool
    options: ReadOptions

    @classmethod
    def parse(cls, text: str) -> "Recipe | None":
        """None for a file that was imported before stores kept recipes."""
        if not text:
            return None
        saved = json.loads(text)
        return cls(saved["digest"], saved["has_tables"], ReadOptions.parse(saved["options"]))

    def __str__(self) -> str:
        return json.dumps(asdict(self))


def recipes_of(files: Sequence[TextFile], graphs: Sequence[GraphFile]) -> dict[Path, Recipe]:
    """Each file keeps the rules that were not meant for another one."""
    uses = {(graph.file.path, rule) for graph in graphs for _, rule in TableRules(graph.file).rules}
    used = {rule for _, rule in uses}
    tables = {graph.file.path for graph in graphs if graph.mapping and graph.mapping.read_as == "table"}
    recipes = {}
    for file in files:
        rules = tuple(rule for rule in file.options.rules if (file.path, rule) in uses or rule not in used)
        recipes[file.path] = Recipe(file.digest, file.path in tables, replace(file.options, rules=rules))
    return recipes


def dropped_flags(places: Sequence[Location], files: Sequence[TextFile]) -> Iterator[str]:
    """A notice for each file that is imported again without a flag that it had."""
    recipes = {place.path: Recipe.parse(place.recipe) for place in places}
    for file in files:
        if recipe := recipes.get(located(file.path)):
            given = file.options.flags
            if dropped := [flag for subject, flag in recipe.options.flags.items() if subject not in given]:
                yield f"{file.path.name} had {' '.join(dropped)} before, and is now read without."
