"""The `correct`, `corrections`, `synonyms` and `lessons` commands."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from factwalk.cli import options
from factwalk.errors import InputError
from factwalk.settings import load_settings

_FLAGS = {"graph": options.GraphOption, **options.READING}
_RemoveOption = Annotated[
    int | None, typer.Option("--remove", metavar="N", help="Remove the one numbered N.")
]


@options.taking(**_FLAGS)
def correct(
    subject: Annotated[str, typer.Argument(metavar="SUBJECT", help="A node's name, or id:ID.")],
    relation: Annotated[str, typer.Argument(metavar="RELATION", help="A relation, property or column.")],
    values: Annotated[
        list[str] | None, typer.Argument(metavar="VALUE...", help="A node's name, a number, a date or text.")
    ] = None,
    add: Annotated[bool, typer.Option("--add", help="Keep the values that the relation has.")] = False,
    remove: Annotated[
        bool, typer.Option("--remove", help="Remove these values, or without a VALUE all of them.")
    ] = False,
    new: Annotated[
        str | None,
        typer.Option("--new", metavar="TYPE", help='SUBJECT is a new node of this type, or of "".'),
    ] = None,
    *,
    as_json: options.JsonOption = False,
    debug: options.DebugOption = False,
    **flags: object,
) -> None:
    """Replace, add or remove a fact, in a way that outlives every import."""
    from factwalk.cli.display.progress import open_graph_watched
    from factwalk.corrections import correct as correct_fact

    if add and remove:
        raise InputError("Give only one of --add and --remove.")
    action = "add" if add else "remove" if remove else "replace"
    with open_graph_watched(load_settings(**flags)) as graph:
        made = correct_fact(subject, relation, *(values or ()), action=action, new=new, graph=graph)
    added = [str(value) for value in made.values if getattr(value, "told_by", "") == "new"]
    note = f"The graph's sources have no {', '.join(added)}. " if added else ""
    undo = f"`factwalk corrections --undo {made.number}` takes it back."
    _tell(made, f"Correction {made.number}", as_json, note + undo)


@options.taking(**_FLAGS)
def corrections(
    undo: Annotated[
        int | None, typer.Option("--undo", metavar="N", help="Take back the one numbered N.")
    ] = None,
    *,
    as_json: options.JsonOption = False,
    debug: options.DebugOption = False,
    **flags: object,
) -> None:
    """List a graph's corrections, or undo one."""
    from factwalk.cli.display.progress import open_graph_watched
    from factwalk.corrections import list_corrections, undo_correction

    with open_graph_watched(load_settings(**flags)) as graph:
        if undo is None:
            _list(list_corrections(graph), "correction", graph, as_json)
        else:
            _tell(undo_correction(undo, graph), "Undone", as_json)


@options.taking(**_FLAGS)
def synonyms(
    called: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="A relation, a node or a text value.")
    ] = None,
    synonym: Annotated[
        str | None, typer.Argument(metavar="[SYNONYM]", help="What else it is called.")
    ] = None,
    remove: _RemoveOption = None,
    *,
    as_json: options.JsonOption = False,
    debug: options.DebugOption = False,
    **flags: object,
) -> None:
    """Add a synonym to a graph, list those added, or remove one."""
    from factwalk.cli.display.progress import open_graph_watched
    from factwalk.corrections import add_synonym, list_synonyms, remove_synonym

    if called is not None and (synonym is None or remove is not None):
        raise InputError("Give a NAME and its SYNONYM, or --remove N, or nothing to list them.")
    with open_graph_watched(load_settings(**flags)) as graph:
        if called is not None and synonym is not None:
            _tell(add_synonym(called, synonym, graph), "Added", as_json)
        elif remove is None:
            _list(list_synonyms(graph), "synonym", graph, as_json)
        else:
            _tell(remove_synonym(remove, graph), "Removed", as_json)


@options.taking(**_FLAGS)
def lessons(
    question: Annotated[str | None, typer.Argument(metavar="[QUESTION]", help="A question to learn.")] = None,
    sql: Annotated[str | None, typer.Argument(metavar="[SQL]", help="The query that answers it.")] = None,
    remove: _RemoveOption = None,
    out: Annotated[
        Path | None, typer.Option("--out", metavar="FILE", help="Write them as a question set for eval.")
    ] = None,
    *,
    force: options.ForceOption = False,
    as_json: options.JsonOption = False,
    debug: options.DebugOption = False,
    **flags: object,
) -> None:
    """Teach a graph how to read a question, list what it has learnt, remove or export it."""
    from factwalk.addresses.graph_paths import graph_files
    from factwalk.answering.lessons import confirm, export_lessons, list_lessons, remove_lesson
    from factwalk.cli.display.progress import open_graph_watched
    from factwalk.cli.display.terminal import console, plain, print_json
    from factwalk.events import Alternative
    from factwalk.outputs import write_output
    from factwalk.text import counted

    if (question is None) != (sql is None) or sum(part is not None for part in (sql, remove, out)) > 1:
        raise InputError(
            "Give a QUESTION and its SQL, or --remove N, or --out FILE, or nothing to list them."
        )
    with open_graph_watched(load_settings(**flags)) as graph:
        if question is not None:
            _tell(confirm(question, Alternative("", query=sql), graph), "Learnt", as_json)
        elif remove is not None:
            _tell(remove_lesson(remove, graph), "Removed", as_json)
        elif out is None:
            _list(list_lessons(graph), "lesson", graph, as_json)
        else:
            text = export_lessons(graph)
            write_output(out, text, graph_files(load_settings(**flags).graph), force=force)
            if as_json:
                print_json({"questions": text.count("\n"), "file": str(out)})
            else:
                console().print(plain(f"Wrote {counted(text.count(chr(10)), 'question')} to {out}."))


def _tell(record: Any, heading: str, as_json: bool, note: str = "") -> None:
    from factwalk.cli.display.terminal import console, line, plain, print_json

    if as_json:
        print_json(record.to_json())
        return
    console().print(line(f"{heading}: {record}", 1000), soft_wrap=True)
    if note:
        console().print(plain(note, "dim"))


def _list(records: Sequence[Any], noun: str, graph: Any, as_json: bool) -> None:
    from factwalk.cli.display.terminal import console, line, plain, print_json
    from factwalk.text import counted

    if as_json:
        print_json({f"{noun}s": [record.to_json() for record in records], "file": str(graph.curation.path)})
        return
    screen = console()
    screen.print(plain(counted(len(records), noun) + f" in {graph.curation.path}" * bool(records), "bold"))
    for record in records:
        idle = "" if getattr(record, "applies", True) else " (does not apply to the graph as it is now)"
        number = plain(f"{record.number:>4} {record.made}", "cyan")
        screen.print(number, line(record, 1000) + plain(idle, "yellow"), soft_wrap=True)
