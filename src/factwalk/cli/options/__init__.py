"""The flags that commands share. Each defaults to None, so that `load_settings` can fill it in."""

import inspect
from collections.abc import Callable
from typing import Annotated, Any

import typer

from factwalk.settings import Settings


def _note_debug(context: typer.Context, wanted: bool) -> bool:
    """Tell `main`, which reports errors. A command also hears of the flag if it stands before its name."""
    state: dict[str, bool] = context.ensure_object(dict)
    state["debug"] = wanted or state.get("debug", False)
    return state["debug"]


GraphOption = Annotated[
    str | None,
    typer.Option(
        "--graph",
        metavar="GRAPH",
        help="demo, a store (*.db), a graph file or folder, a database URL (postgresql://HOST/NAME), "
        f"neo4j://HOST, sparql+https://HOST/PATH or wikidata. Default: {Settings.graph}.",
    ),
]
NameOption = Annotated[
    str | None,
    typer.Option(
        "--name",
        metavar="PROPERTY",
        help="The node property to show as the name. By default the first of name, title and label that "
        "tells nodes apart, else the id.",
    ),
]
DatesOption = Annotated[
    str | None,
    typer.Option(
        "--dates", metavar="ORDER", help="day-first or month-first: how to read 03/04/2025 in a file."
    ),
]
DecimalOption = Annotated[
    str | None,
    typer.Option(
        "--decimal", metavar="MARK", help="point or comma: the decimal mark, which settles 1,234 in a file."
    ),
]
EncodingOption = Annotated[
    str | None,
    typer.Option(
        "--encoding", metavar="NAME", help="The encoding of files that are not Unicode, such as windows-1250."
    ),
]
MapOption = Annotated[
    list[str] | None,
    typer.Option(
        "--map",
        metavar="RULE",
        help="Override how a table is read, as in orders.buyer=customers or orders.zip=text. Repeatable.",
    ),
]
ModelOption = Annotated[
    str | None,
    typer.Option(
        "--model",
        metavar="MODEL",
        help=f"local:REPO_OR_FOLDER, ollama:NAME, gemini:NAME or openai:NAME. Default: {Settings.model}.",
    ),
]
ModelsOption = Annotated[
    list[str] | None,
    typer.Option("--model", metavar="MODEL", help=f"As for ask. Repeatable. Default: {Settings.model}."),
]
MethodOption = Annotated[
    str | None,
    typer.Option(
        "--method",
        metavar="METHOD",
        help="walk, io, cot, tog, formatog, formatog-context, sql or a plugin's. "
        f"Default: {Settings.method}.",
    ),
]
DepthOption = Annotated[
    int | None,
    typer.Option("--depth", metavar="N", help=f"How many steps to take. Default: {Settings.depth}."),
]
WidthOption = Annotated[
    int | None,
    typer.Option(
        "--width", metavar="N", help=f"How many plans to keep at each step. Default: {Settings.width}."
    ),
]
SeedOption = Annotated[
    list[str] | None,
    typer.Option(
        "--seed", metavar="ID", help="Start at this node: its id, name or a property's value. Repeatable."
    ),
]
StrictOption = Annotated[
    bool | None,
    typer.Option("--strict/--no-strict", help="Decline instead of answering from the model's memory."),
]
LockStrictOption = Annotated[
    bool, typer.Option("--lock-strict", help="Like --strict, and no client can turn it off.")
]
ForceOption = Annotated[
    bool, typer.Option("--force", help="Let --out replace a file that factwalk did not write.")
]
JsonOption = Annotated[
    bool, typer.Option("--json", help="Print one JSON value, and progress on standard error.")
]
DebugOption = Annotated[
    bool, typer.Option("--debug", help="Show the traceback of an error.", callback=_note_debug)
]

# Flags that go together, each under the name of its setting.
READING = {
    "name": NameOption,
    "dates": DatesOption,
    "decimal": DecimalOption,
    "encoding": EncodingOption,
    "map": MapOption,
}
ANSWERING = {"method": MethodOption, "depth": DepthOption, "width": WidthOption, "strict": StrictOption}


def taking(**flags: object) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command these flags, in the place of its `*`. It gets their values as `**flags`."""

    def add(command: Any) -> Any:
        own = inspect.signature(command).parameters.values()
        keyword = inspect.Parameter.KEYWORD_ONLY
        shared = [inspect.Parameter(name, keyword, default=None, annotation=flags[name]) for name in flags]
        before, after = [p for p in own if p.kind < keyword], [p for p in own if p.kind is keyword]
        command.__signature__ = inspect.Signature([*before, *shared, *after])
        command.__annotations__ |= flags
        return command

    return add
