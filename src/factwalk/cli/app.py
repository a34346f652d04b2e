"""The list of commands. Their modules import little at the top, so that `--help` stays quick."""

from collections.abc import Callable
from typing import Annotated

import typer

import factwalk
from factwalk.cli.commands.ask import ask
from factwalk.cli.commands.chat import chat
from factwalk.cli.commands.concept_map import concept_map
from factwalk.cli.commands.corrections import correct, corrections, lessons, synonyms
from factwalk.cli.commands.doctor import doctor
from factwalk.cli.commands.evaluate import evaluate, scores
from factwalk.cli.commands.export import export
from factwalk.cli.commands.extract import extract
from factwalk.cli.commands.home import approve, cache
from factwalk.cli.commands.imports import import_
from factwalk.cli.commands.info import info
from factwalk.cli.commands.matrix import matrix
from factwalk.cli.commands.mcp import mcp
from factwalk.cli.commands.query import query, schema
from factwalk.cli.commands.research import research
from factwalk.cli.commands.runs import runs
from factwalk.cli.commands.serve import serve
from factwalk.cli.commands.sources import sources
from factwalk.cli.options import DebugOption
from factwalk.cli.options.repeated_flags import Command

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"factwalk {factwalk.__version__}")
        raise typer.Exit


@app.callback()
def _factwalk(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_print_version, is_eager=True)
    ] = False,
    debug: DebugOption = False,
) -> None:
    """Answer questions from a knowledge graph, with the facts behind each answer.

    Try: factwalk ask "Where did Barack Obama's spouse study?"
    """


_COMMANDS: dict[str, Callable[..., None]] = {
    "ask": ask,
    "chat": chat,
    "query": query,
    "schema": schema,
    "serve": serve,
    "mcp": mcp,
    "import": import_,
    "extract": extract,
    "info": info,
    "sources": sources,
    "export": export,
    "correct": correct,
    "corrections": corrections,
    "synonyms": synonyms,
    "lessons": lessons,
    "research": research,
    "matrix": matrix,
    "map": concept_map,
    "runs": runs,
    "eval": evaluate,
    "scores": scores,
    "doctor": doctor,
    "cache": cache,
    "approve": approve,
}
for _name, _function in _COMMANDS.items():
    app.command(_name, cls=Command)(_function)
