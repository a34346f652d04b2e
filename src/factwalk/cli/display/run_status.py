"""A run of tasks as it goes, and how it ended, on standard error."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from factwalk.cli.display.terminal import console, line, plain
from factwalk.metering import Usage
from factwalk.researching.pace import Outlook
from factwalk.tasks import Budget, Progressed, RunEvent, Status, UnitFailed, open_run
from factwalk.text import counted, duration

Extra = Callable[[], RenderableType | None]

_SECONDS_BETWEEN_LOG_LINES = 10
_FAILURES_SHOWN = 5
_FLAGS = {"units": "--max-units", "model_calls": "--max-calls", "tokens": "--max-tokens"}


@contextmanager
def showing_run(extra: Extra, outlook: Callable[[], Outlook]) -> Iterator[Callable[[RunEvent], None]]:
    """A listener that draws progress by task on a terminal, and writes a line now and then anywhere else.

    What `extra` returns is drawn above, or else the latest results. It is called in the listener's thread,
    a few times a second.
    """
    screen = console(stderr=True)
    live = Live(console=screen, auto_refresh=False, transient=True, redirect_stdout=False)
    logged, failures, told = time.monotonic(), 0, 0

    def show(event: RunEvent) -> None:
        nonlocal logged, failures, told
        if isinstance(event, UnitFailed) and not event.retrying:
            if (failures := failures + 1) <= _FAILURES_SHOWN:
                screen.print(failure_line(event.task, event.unit.key, event.error))
        elif isinstance(event, Progressed) and screen.is_interactive:
            live.start()
            live.update(_frame(screen, event.status, extra(), outlook()), refresh=True)
        elif isinstance(event, Progressed) and time.monotonic() - logged >= _SECONDS_BETWEEN_LOG_LINES:
            logged, now = time.monotonic(), outlook()
            for result in now.latest[max(len(now.latest) - (now.found - told), 0) :]:
                screen.print(line(f"Found: {result}", 200, "dim"), soft_wrap=True)
            told, left = now.found, now.time_left and f" {now.time_left}."
            done = ", ".join(f"{task.name} {task.done:,}" for task in event.status.tasks)
            screen.print(plain(f"Done so far: {done}. {cost(event.status.usage)}.{left}"), soft_wrap=True)

    try:
        yield show
    except KeyboardInterrupt:
        live.stop()
        screen.print(plain("Stopped. What is done is saved, and the same command resumes.", "yellow"))
        raise
    finally:
        live.stop()


def print_outcome(status: Status) -> None:
    """Say how the run ended, what failed, and how to go on."""
    screen = console(stderr=True)
    screen.print(plain(f"{status} {cost(status.usage)}.", "dim" if status.complete else "yellow"))
    if status.failed:
        with open_run(status.path) as graph:
            for unit in islice(graph.units(failed=True), _FAILURES_SHOWN):
                screen.print(failure_line(unit.task, unit.key, unit.error or ""))
        screen.print(plain("To try the failed units again, repeat the command."))
    if status.state == "stopped":
        flag = _FLAGS.get(status.reason)
        screen.print(
            plain(f"To go on, run the same command{f' with a larger {flag}' if flag else ' again'}.")
        )
    screen.print(plain(f"Run: {status.path}", "dim"), soft_wrap=True)


def failure_line(task: str, key: str, error: str) -> Text:
    return Text.assemble(line(task, 40, "red"), (" failed on ", "red"), line(key, 60), ": ", line(error, 300))


def cost(usage: Usage) -> str:
    tokens = counted(usage.input_tokens + usage.output_tokens, "token")
    return f"{counted(usage.model_calls, 'model call')}, {tokens}, {duration(usage.seconds)}"


def task_table(status: Status, *, live: bool = False) -> Table:
    table = Table(box=None, pad_edge=False, header_style="dim")
    table.add_column("task")
    for heading in ("done", "failed", "model calls", "tokens", "running" if live else "worked"):
        table.add_column(heading, justify="right")
    for task in status.tasks:
        usage = task.usage
        table.add_row(
            line(task.name, 40),
            f"{task.done:,}",
            Text(f"{task.failed:,}", "red" if task.failed else ""),
            f"{usage.model_calls:,}",
            f"{usage.input_tokens + usage.output_tokens:,}",
            f"{task.running:,}" if live else duration(usage.seconds),
        )
    return table


def _budget_bars(status: Status) -> Table:
    budget, usage = status.budget, status.usage
    bars = Table.grid(padding=(0, 2))
    for name, spent, limit in (
        # The default limit is only a guard, and a bar against it would never move.
        ("units", status.done + status.failed, None if budget.units == Budget.units else budget.units),
        ("model calls", usage.model_calls, budget.model_calls),
        ("tokens", usage.input_tokens + usage.output_tokens, budget.tokens),
        ("seconds", status.seconds, budget.seconds),
    ):
        if limit:
            amount = Text(f"{spent:,.0f} of {limit:,.0f} {name}", "dim")
            bars.add_row(ProgressBar(limit, min(spent, limit), width=24), amount)
    if not budget.seconds:
        bars.add_row(Text(duration(status.seconds), "dim"))
    return bars


def _frame(screen: Console, status: Status, extra: RenderableType | None, outlook: Outlook) -> RenderableType:
    from rich.segment import SegmentLines

    progress = Group(task_table(status, live=True), _budget_bars(status), Text(outlook.time_left, "bold"))
    if extra is None and outlook.latest:
        extra = Group(*(line(result, screen.width) for result in outlook.latest))
    if extra is None:
        return progress
    # A frame taller than the screen would lose its end, which is the progress.
    room = max(screen.height - len(screen.render_lines(progress)) - 3, 1)
    lines = screen.render_lines(extra, pad=False)
    hidden = Text(f"… and {counted(len(lines) - room, 'more line')}" if len(lines) > room else "", "dim")
    return Group(SegmentLines(lines[:room], new_lines=True), hidden, progress)
