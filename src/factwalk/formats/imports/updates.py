"""One import into a store: which sources come, which go, and which are written anew for their links."""

from collections.abc import Callable, Sequence

from factwalk.formats.graph_file import GraphFile
from factwalk.formats.imports import losses
from factwalk.formats.imports.companions import has_keys, unchanged_companions
from factwalk.formats.imports.recipes import Recipe, dropped_flags, recipes_of
from factwalk.formats.imports.recognition import recognise
from factwalk.formats.plain import stored_cells
from factwalk.formats.tables.body import Body
from factwalk.formats.tables.table_mapping import TableMapping
from factwalk.formats.textfile import TextFile
from factwalk.graphs.store.locations import located
from factwalk.graphs.store.writer import Batch


class Update:
    """`earlier` is as for `write_files`. `mappings` are of the named tables and those that refer to them."""

    def __init__(
        self,
        batch: Batch,
        files: Sequence[TextFile],
        say: Callable[[str], None],
        replacing: Sequence[int],
        earlier: str | None,
    ) -> None:
        self.mappings: list[TableMapping] = []
        self._batch, self._files, self._say, self._earlier = batch, files, say, earlier
        self._places = batch.locations.known()
        self._named = {located(file.path) for file in files}
        self._replacing = set(replacing)
        self._cells = batch.stored_cells()

    def write(self) -> None:
        batch, files = self._batch, self._files
        for notice in dropped_flags(self._places, files):
            self._say(notice)
        corrected = self._settle_earlier()
        links_matter = bool(self._places) and (
            any(map(has_keys, files)) or bool(self._replacing & self._cells.keys())
        )
        companions = (
            unchanged_companions(self._places, files, self._replacing, self._cells) if links_matter else []
        )
        going = self._replacing | batch.locations.outdated(self._named | {file.path for file in companions})
        graphs = recognise(files, companions, self._stored_tables(going) if links_matter else ())
        for source in corrected & self._cells.keys():
            old = stored_cells.unpacked(source, self._cells[source])
            paths = {place.path for place in self._places if place.source == source}
            now = [g.body for g in graphs if g.body and not g.stored and located(g.file.path) in paths]
            losses.require_most_rows(old, now)
        self._add(graphs, companions)
        for source in corrected - self._cells.keys():
            losses.require_most_facts(*batch.dropped(source))

    def _settle_earlier(self) -> set[int]:
        """Gives the sources that changed files take the place of, without the user's having said so."""
        batch = self._batch
        if self._earlier == "replace":
            elsewhere = {place.source for place in self._places if place.path not in self._named}
            self._replacing |= {place.source for place in self._places} - elsewhere
        for source in self._replacing:
            batch.remove(source)
        digests = {located(file.path): file.digest for file in self._files if not file.url}
        same = {
            p.path for p in self._places if (r := Recipe.parse(p.recipe)) and r.digest == digests.get(p.path)
        }
        outdated = batch.locations.outdated(self._named - same) - self._replacing
        if self._earlier != "keep":
            return outdated
        for source in outdated:
            batch.locations.keep(source)
        return set()

    def _stored_tables(self, going: set[int]) -> list[Body]:
        older = {p.source for p in self._places if (recipe := Recipe.parse(p.recipe)) and recipe.has_tables}
        older -= going | self._cells.keys()
        return [
            *(
                stored_cells.from_facts(rows)
                for source in sorted(older)
                for rows in self._batch.stored_rows(source)
            ),
            *(
                stored_cells.unpacked(source, cells)
                for source, cells in self._cells.items()
                if source not in going
            ),
        ]

    def _add(self, graphs: Sequence[GraphFile], companions: Sequence[TextFile]) -> None:
        batch = self._batch
        recipes = recipes_of([*companions, *self._files], graphs)
        new = {graph.digest: graph for graph in reversed(graphs) if not batch.holds(graph.digest)}
        is_named = {
            id(graph): not graph.stored and located(graph.file.path) in self._named for graph in graphs
        }
        if again := [graph.file.label for graph in graphs if graph.digest in new and not is_named[id(graph)]]:
            self._say(f"Also updating {', '.join(again)}, for the links between the tables.")
        for graph in reversed(new.values()):
            batch.reserve(graph.rows())
        for graph in graphs:
            file, is_new = graph.file, new.get(graph.digest) is graph
            # A graph file is read even if the store has it, for what it has to report.
            records = graph.blocks() if is_new or (is_named[id(graph)] and not graph.table) else ()
            cells = stored_cells.packed(graph.body) if is_new and graph.body and self._keeps_cells else None
            path, recipe = (None, "") if graph.stored else (file.path, str(recipes[file.path]))
            source = batch.add(
                file.label, graph.digest, records, path, recipe, graph.table if is_new else None, cells
            )
            if graph.stored:
                batch.renew(graph.stored, source)
            file.on_read(1.0)
            refers_to_named = is_new and self._named & set(map(located, graph.refers_to))
            if graph.mapping and (is_named[id(graph)] or refers_to_named):
                self.mappings.append(graph.mapping)

    @property
    def _keeps_cells(self) -> bool:
        return self._earlier is not None or not self._files
