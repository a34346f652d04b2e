"""Progress of downloads, conversions and imports, on standard error."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console, Group
from rich.filesize import decimal
from rich.live import Live

from factwalk.api import Opener
from factwalk.cli.display.terminal import console, plain
from factwalk.graphs.base import Graph
from factwalk.progress import OnProgress, Progress
from factwalk.settings import Settings
from factwalk.text import printable

_SECONDS_BETWEEN_LOG_LINES = 10


@contextmanager
def showing_progress() -> Iterator[OnProgress]:
    """A listener that draws a bar on a terminal, and writes a line now and then anywhere else."""
    screen = console(stderr=True)
    display = _Bar(screen) if screen.is_interactive else _Log(screen)
    lock = threading.Lock()

    def show(progress: Progress) -> None:
        with lock:  # Downloads report from several threads.
            if progress.unit:
                display.update(progress)
            else:
                display.finish()
                screen.print(plain(progress.task, "dim"))

    try:
        yield show
    finally:
        display.finish()


class _Bar:
    """The task has a line of its own, since a model's name would crowd the bar out of 80 columns."""

    def __init__(self, screen: Console) -> None:
        self._screen = screen
        self._live: Live | None = None
        self._task = ""

    def update(self, progress: Progress) -> None:
        if self._live is None or progress.task != self._task:
            self.finish()
            self._begin(progress)
        (task,) = self._bar.task_ids
        self._bar.update(task, completed=progress.done, total=progress.total, description=_amount(progress))

    def finish(self) -> None:
        if self._live is not None:
            self._live.stop()
            self._live = None

    def _begin(self, progress: Progress) -> None:
        import rich.progress

        self._task = progress.task
        self._bar = rich.progress.Progress(
            rich.progress.BarColumn(bar_width=30),
            rich.progress.TextColumn("{task.description}", style="dim", markup=False),
            rich.progress.TimeRemainingColumn(compact=True),
            console=self._screen,
        )
        self._bar.add_task(_amount(progress), total=progress.total)
        shown = Group(plain(progress.task), self._bar)
        self._live = Live(shown, console=self._screen, transient=True, redirect_stdout=False)
        self._live.start(refresh=True)


class _Log:
    def __init__(self, screen: Console) -> None:
        self._screen = screen
        self._written: dict[str, float] = {}

    def update(self, progress: Progress) -> None:
        last, now = self._written.get(progress.task), time.monotonic()
        if last is None or now - last >= _SECONDS_BETWEEN_LOG_LINES:
            self._written[progress.task] = now
            # Quick work gets only the first line, where a count would read as if it had stalled.
            self._screen.print(plain(progress.task + ("…" if last is None else f": {_amount(progress)}")))

    def finish(self) -> None:
        """A log has nothing to take down."""


def _amount(progress: Progress) -> str:
    numbers = [progress.done] if progress.total is None else [progress.done, progress.total]
    if progress.unit in ("B", "byte", "bytes"):
        return " of ".join(decimal(number) for number in numbers)
    return " of ".join(f"{number:,}" for number in numbers) + f" {printable(progress.unit)}"


def open_graph_watched(settings: Settings) -> Graph:
    """The settings' graph, with the progress of any import that it needs."""
    with showing_progress() as progress:
        return Opener(settings, progress).graph()
