"""The list of commands. Their modules import little at the top, so that `--help` stays quick."""

from typing import Annotated

import typer

import factwalk
from factwalk.cli.ask import ask
from factwalk.cli.chat import chat
from factwalk.cli.doctor import doctor
from factwalk.cli.evaluate import evaluate
from factwalk.cli.graphs import import_, info
from factwalk.cli.options import DebugOption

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


app.command("ask")(ask)
app.command("chat")(chat)
app.command("import")(import_)
app.command("info")(info)
app.command("eval")(evaluate)
app.command("doctor")(doctor)
