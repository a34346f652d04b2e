"""Writes a store to a file, in the format that its extension names."""

import gzip
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, cast

from factwalk.errors import InputError
from factwalk.files.paths import extension
from factwalk.formats.rdf import writer
from factwalk.formats.round_trip import graphml, neo4j_csv
from factwalk.formats.round_trip.own_exports import with_edge_files
from factwalk.graphs.base import Graph
from factwalk.graphs.curation.contents import CorrectedContents
from factwalk.graphs.curation.entries import CORRECTIONS
from factwalk.graphs.curation.live import live_in
from factwalk.graphs.curation.patch import Patch
from factwalk.graphs.overlay import OverlaidGraph
from factwalk.graphs.overlay.contents import ShownContents
from factwalk.graphs.store import Store
from factwalk.graphs.store.contents import contents
from factwalk.graphs.store.inventory import list_locations
from factwalk.outputs import replacing_all
from factwalk.progress import OnProgress, Progress, ignore_progress

_WRITERS: dict[str, Callable[..., None]] = {
    ".graphml": graphml.write_graphml,
    ".ttl": writer.write_turtle,
    ".nt": writer.write_n_triples,
    ".jsonld": writer.write_json_ld,
    ".json": writer.write_json_ld,
    ".csv": neo4j_csv.write_csv,
}


@dataclass(frozen=True)
class Exported:
    """`name_property` was chosen at an import, and must be chosen again to get the same names."""

    files: tuple[Path, ...]
    nodes: int
    edges: int
    properties: int
    name_property: str | None


def output_files(out: Path) -> tuple[Path, ...]:
    """What an export to `out` writes."""
    return (out, neo4j_csv.edge_file(out)) if _format(out) == ".csv" else (out,)


def export_graph(
    opened: Graph,
    out: Path,
    files: Sequence[Path] = (),
    progress: OnProgress = ignore_progress,
    *,
    force: bool = False,
) -> Exported:
    """Write a store as its corrections and overlay show it. `files` are those that it was opened from."""
    overlaid = opened if isinstance(opened, OverlaidGraph) else None
    if not isinstance(store := overlaid.beneath if overlaid else opened, Store):
        raise InputError("Only a store or a graph file can be exported. A database has its own export.")
    live = live_in(opened)
    patch = live.patch() if live and live.curation.entries(CORRECTIONS) else None
    return export_store(store.path, out, files, progress, force=force, overlaid=overlaid, patch=patch)


def export_store(
    store: Path,
    out: Path,
    inputs: Sequence[Path] = (),
    progress: OnProgress = ignore_progress,
    *,
    force: bool = False,
    overlaid: OverlaidGraph | None = None,
    patch: Patch | None = None,
) -> Exported:
    """Write one snapshot, whole or not at all, and never over the store, its sources or `inputs`."""
    paths = output_files(out)
    write = _WRITERS[_format(out)]
    guarded = [store, *with_edge_files(list(inputs)), *(place.path for place in list_locations(store))]
    with (
        contents(store) as stored,
        replacing_all(paths, guarded, force=force, sources=inputs or [store]) as files,
        ExitStack() as packing,
    ):
        graph = CorrectedContents(stored, patch) if patch else stored
        graph = ShownContents(graph, overlaid) if overlaid and overlaid.overlay.hidden else graph
        stored.on_progress = lambda n: progress(Progress(f"Writing {out.name}", n, stored.nodes, "nodes"))
        if _is_packed(out):
            packers = (gzip.GzipFile("", "wb", compresslevel=6, fileobj=file, mtime=0) for file in files)
            files = [cast(BinaryIO, packing.enter_context(packer)) for packer in packers]
        write(graph, *files)
    return Exported(
        paths, graph.nodes, graph.edges, graph.properties, next(iter(graph.name_properties), None)
    )


def _is_packed(out: Path) -> bool:
    return out.suffix.lower() == ".gz"


def _format(out: Path) -> str:
    if (suffix := extension(out)) not in _WRITERS or (suffix == ".csv" and _is_packed(out)):
        raise InputError(
            f"The name {out.name!r} does not tell a format. End it in .graphml, .ttl, .nt or .jsonld (each "
            "may have .gz after it), or in .csv for neo4j-admin."
        )
    return suffix
