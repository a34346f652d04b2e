"""The `info` command."""

from collections.abc import Mapping
from pathlib import Path

from factwalk.cli import options
from factwalk.settings import load_settings

_MOST_ROWS = 40


@options.taking(**options.READING)
def info(
    graph: options.GraphOption = None,
    *,
    as_json: options.JsonOption = False,
    debug: options.DebugOption = False,
    **flags: object,
) -> None:
    """Count a graph's nodes, edges, properties and relations."""
    from factwalk.addresses.graph_paths import store_path
    from factwalk.cli.display.progress import open_graph_watched
    from factwalk.cli.display.terminal import console, plain, print_json, sizes
    from factwalk.graphs.store.bookkeeping import bookkeeping_types

    settings = load_settings(graph=graph, **flags)
    with open_graph_watched(settings) as opened, opened.snapshot() as view:
        stats = view.stats()
    relations, types = _largest_first(stats.relations), _largest_first(stats.types)
    store = getattr(opened, "path", None)
    own = bookkeeping_types(store) if isinstance(store, Path) and store_path(settings.graph) else []
    bookkeeping = {type: types.pop(type) for type in own if type in types}
    if as_json:
        counts = {"nodes": stats.nodes, "edges": stats.edges, "properties": stats.properties}
        aside = {"bookkeeping": bookkeeping} if bookkeeping else {}
        print_json({**counts, "relations": relations, "types": types, **aside})
        return
    console().print(plain(f"{opened.name}: {sizes(stats.nodes, stats.edges, stats.properties)}", "bold"))
    if bookkeeping:
        kept = f"The run keeps its own state in {sum(bookkeeping.values()):,} of the nodes."
        console().print(plain(kept, "dim"))
    _show_counts("Types", types)
    _show_counts("Relations", relations)


def _largest_first(counts: Mapping[str, int]) -> dict[str, int]:
    return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))


def _show_counts(heading: str, counts: Mapping[str, int]) -> None:
    from factwalk.cli.display.terminal import console, line, plain

    if not counts:
        return
    screen, width = console(), len(f"{max(counts.values()):,}") + 2
    screen.print(plain(f"\n{heading}", "bold"))
    for name, count in list(counts.items())[:_MOST_ROWS]:
        screen.print(plain(f"{count:>{width},} ", "cyan"), line(name, 100))
    if len(counts) > _MOST_ROWS:
        screen.print(plain(f"  … and {len(counts) - _MOST_ROWS:,} more (--json gives all)", "dim"))
