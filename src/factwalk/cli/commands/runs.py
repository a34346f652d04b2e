"""`factwalk runs`."""

import os
import time
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from factwalk.cli import options
from factwalk.errors import InputError
from factwalk.files.paths import user_path

_FAILURES_SHOWN = 20
_STYLES = {"complete": "green", "running": "cyan", "incomplete": "red"}


def runs(
    run: Annotated[
        str | None, typer.Argument(metavar="[RUN]", help="A run's store, or its name in the list.")
    ] = None,
    units: Annotated[bool, typer.Option("--units", help="List every finished unit of the run.")] = False,
    trace: Annotated[
        bool, typer.Option("--trace", help="Show the units' prompts, replies, tool calls and results.")
    ] = False,
    unit: Annotated[
        str | None,
        typer.Option("--unit", metavar="TASK[:KEY]", help="Show the trace of this task or unit only."),
    ] = None,
    reply: Annotated[
        str | None, typer.Option("--reply", metavar="TEXT", help="Reply to a unit that waits for a person.")
    ] = None,
    to: Annotated[
        int | None, typer.Option("--to", metavar="N", help="The question to reply to, if there are several.")
    ] = None,
    as_json: options.JsonOption = False,
    debug: options.DebugOption = False,
) -> None:
    """List the runs of tasks, show one run's units, errors, cost and trace, or reply to it."""
    from factwalk.tasks.people import reply_as_typed
    from factwalk.text import decoded

    if to is not None and reply is None:
        raise InputError("--to says which question a reply is for. Give the reply too, with --reply.")
    if run is None:
        given = {"--units": units, "--trace": trace, "--unit": unit is not None, "--reply": reply is not None}
        if flag := next(filter(given.get, given), None):
            raise InputError(f"{flag} is about one run. Name it: factwalk runs RUN {flag}")
        _list(as_json)
        return
    path = _find(run)
    if reply is not None:
        reply_as_typed(path, decoded(reply, "reply"), to)
    _show(path, units, unit if unit or not trace else "", as_json)


def _find(run: str) -> Path:
    from factwalk.tasks import list_runs

    path = user_path(run)
    if os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises for a name that is too long)
        return path
    found = [status.path for status in list_runs() if run in (status.path.stem, status.path.name)]
    if len(found) > 1:
        raise InputError(f"Several runs are called {run}. Give one of: {', '.join(map(str, found))}")
    if not found:
        raise InputError(f"There is no run {run!r}. Give its store, or a name that `factwalk runs` lists.")
    return found[0]


def _list(as_json: bool) -> None:
    from rich.table import Table

    from factwalk.cli.display.terminal import console, line, plain, print_json
    from factwalk.tasks import list_runs

    found = list_runs()
    if as_json:
        print_json([status.to_json() for status in found])
        return
    if not found:
        console().print(plain("There are no runs yet. research, matrix, map and extract each make one."))
        return
    table = Table(box=None, pad_edge=False, header_style="dim")
    table.add_column("run", overflow="fold")
    for heading in ("state", "done", "failed", "calls", "updated", "about"):
        table.add_column(heading, justify="right" if heading in ("done", "failed", "calls") else "left")
    for status in found:
        table.add_row(
            line(status.path.stem, 255),
            plain(status.state, _STYLES.get(status.state, "yellow")),
            f"{status.done:,}",
            f"{status.failed:,}",
            f"{status.usage.model_calls:,}",
            time.strftime("%Y-%m-%d %H:%M", time.localtime(status.updated)),
            line(f"{status.kind}: {status.title}", 70),
        )
    console().print(table)


def _show(path: Path, every_unit: bool, traced: str | None, as_json: bool) -> None:
    """`traced` is the task or unit whose calls are shown, or empty for all."""
    from factwalk.cli.display.run_status import cost, failure_line, task_table
    from factwalk.cli.display.run_traces import print_calls, print_requests
    from factwalk.cli.display.terminal import console, line, plain, print_json
    from factwalk.tasks import open_run
    from factwalk.text import counted

    with open_run(path) as graph:
        status = graph.status()
        task, _, key = (traced or "").partition(":")
        calls = graph.calls(task or None, key or None)
        if as_json:
            details = {"errors": [asdict(unit) for unit in graph.units(failed=True)]}
            if every_unit:
                details["units"] = [asdict(unit) for unit in graph.units()]
            if traced is not None:
                details["calls"] = [asdict(call) for call in calls]
            print_json(status.to_json() | details)
            return
        screen = console()
        screen.print(line(f"{status.kind}: {status.title}", 300, "bold"))
        screen.print(plain(path, "dim"), soft_wrap=True)
        screen.print(plain(f"{status} {cost(status.usage)}."), "", task_table(status), sep="\n")
        if every_unit or status.failed:
            screen.print()
        for unit in graph.units() if every_unit else islice(graph.units(failed=True), _FAILURES_SHOWN):
            if unit.error is None:
                spent = f"{counted(unit.attempts, 'attempt')}, {cost(unit.usage)}"
                screen.print(line(f"{unit.task}:{unit.key}", 200), plain(f" {spent}", "dim"))
            else:
                screen.print(failure_line(unit.task, unit.key, unit.error))
        if not every_unit and status.failed > _FAILURES_SHOWN:
            screen.print(plain(f"… and {status.failed - _FAILURES_SHOWN:,} more. --units lists them all."))
        if traced is not None:
            print_calls(screen, calls)
        elif next(calls, None):
            screen.print(plain("\n--trace shows the prompts, replies and tool calls.", "dim"))
        print_requests(screen, status)
