"""The `chat` command."""

from contextlib import ExitStack

import typer

from factwalk.cli import options
from factwalk.settings import load_settings


@options.taking(graph=options.GraphOption, **options.READING, model=options.ModelOption, **options.ANSWERING)
def chat(
    *,
    as_json: options.JsonOption = False,
    debug: options.DebugOption = False,
    **flags: object,
) -> None:
    """Ask questions that build on the answers before them.

    Ctrl-C cancels a question, /new forgets the conversation, and /quit or Ctrl-D leaves. Questions can also
    be piped in, one a line. With --json the answers are printed as one array at the end.
    """
    from factwalk.answering.inputs import make_question
    from factwalk.api import Opener
    from factwalk.cli.dialogue import Dialogue
    from factwalk.cli.display.progress import showing_progress
    from factwalk.cli.display.terminal import console, print_json

    settings = load_settings(**flags)
    make_question("?", settings)  # A bad depth or width should not wait for the model and a question.
    with ExitStack() as stack:
        with showing_progress() as progress:
            conversation, _ = stack.enter_context(Opener(settings, progress).conversation())
        dialogue = Dialogue(conversation, settings, console(stderr=as_json), debug=debug)
        status = dialogue.run()
    if as_json:
        print_json([answer.to_json() for answer in dialogue.answers])
    raise typer.Exit(status)
