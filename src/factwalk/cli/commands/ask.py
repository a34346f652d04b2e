"""The `ask` command."""

from contextlib import ExitStack
from dataclasses import replace
from typing import Annotated

import typer

from factwalk.cli import options
from factwalk.settings import load_settings


@options.taking(graph=options.GraphOption, **options.READING, model=options.ModelOption, **options.ANSWERING)
def ask(
    question: Annotated[str, typer.Argument(metavar="QUESTION", help="The question, in quotes.")],
    *,
    seeds: options.SeedOption = None,
    as_json: options.JsonOption = False,
    debug: options.DebugOption = False,
    **flags: object,
) -> None:
    """Answer one question, showing the walk and the facts."""
    from factwalk.answering.inputs import make_question
    from factwalk.api import Opener
    from factwalk.cli.display.answers import show_answer
    from factwalk.cli.display.progress import showing_progress
    from factwalk.cli.display.steps import watch
    from factwalk.cli.display.terminal import console, print_json

    settings = load_settings(**flags)
    asked = make_question(question, settings)
    with ExitStack() as stack:
        with showing_progress() as progress:
            opening = Opener(settings, progress).conversation(seeds=seeds or ())
            conversation, nodes = stack.enter_context(opening)
        answer = watch(conversation, replace(asked, seeds=nodes))
    if as_json:
        print_json(answer.to_json())
    else:
        show_answer(answer, console())
