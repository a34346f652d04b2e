"""Progress of downloads, conversions and imports, on standard error."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich.console import Console
from rich.filesize import decimal

from factwalk.cli.terminal import console, plain
from factwalk.progress import OnProgress, Progress
from factwalk.text import printable

if TYPE_CHECKING:
    import rich.progress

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
    def __init__(self, screen: Console) -> None:
        self._screen = screen
        self._bar: rich.progress.Progress | None = None
        self._task = ""

    def update(self, progress: Progress) -> None:
        import rich.progress
        from rich.table import Column

        if self._bar is None or progress.task != self._task:
            self.finish()
            self._task = progress.task
            self._bar = rich.progress.Progress(
                rich.progress.TextColumn("{task.description}", markup=False, table_column=Column()),
                rich.progress.BarColumn(bar_width=24),
                rich.progress.TextColumn("{task.fields[amount]}", style="dim", markup=False),
                rich.progress.TimeRemainingColumn(compact=True),
                console=self._screen,
                transient=True,
                redirect_stdout=False,
            )
            self._bar.add_task(printable(progress.task), total=progress.total, amount=_amount(progress))
            self._bar.start()
        (task,) = self._bar.task_ids
        self._bar.update(task, completed=progress.done, total=progress.total, amount=_amount(progress))

    def finish(self) -> None:
        if self._bar is not None:
            self._bar.stop()
            self._bar = None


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
