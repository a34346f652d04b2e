"""Shows a job's run as it goes, and hands over the result of a matrix or a map."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TypeVar

import typer
from rich.console import Console, RenderableType

from factwalk.cli.display.run_status import print_outcome, showing_run
from factwalk.cli.display.terminal import console, plain, print_json, print_wrapped
from factwalk.cli.jobs.report_files import Reports
from factwalk.researching.concept_map import ConceptMap
from factwalk.researching.matrix import Matrix
from factwalk.researching.pace import Outlook
from factwalk.researching.runs import OnEvent, RunOptions
from factwalk.tasks import Progressed, RunEvent

_Result = TypeVar("_Result", Matrix, ConceptMap)
Draw = Callable[[Path], RenderableType]

# Redrawing the result so far may take this share of the time at most.
_DRAWING_SHARE = 0.05
_REMARKS_SHOWN = 10


@dataclass
class _Preview:
    """The result so far, drawn anew when a unit has finished."""

    draw: Draw | None
    path: Path | None = None
    done: int = 0
    _drawn: int | None = None
    _next: float = 0.0
    _frame: RenderableType | None = field(default=None, repr=False)

    def __call__(self) -> RenderableType | None:
        if (
            self.draw
            and self.path
            and self.done != self._drawn
            and (started := time.monotonic()) >= self._next
        ):
            self._frame, self._drawn = self.draw(self.path), self.done
            self._next = started + (time.monotonic() - started) / _DRAWING_SHARE
        return self._frame


@contextmanager
def showing_job(how: RunOptions, draw: Draw | None = None) -> Iterator[tuple[RunOptions, OnEvent]]:
    """The options and the listener to run a job with. `draw` shows a run that is under way."""
    preview, outlook = _Preview(draw), Outlook()

    def note(newer: Outlook) -> None:
        nonlocal outlook
        outlook = newer

    with showing_run(preview, lambda: outlook) as show:

        def listen(event: RunEvent) -> None:
            if isinstance(event, Progressed):
                preview.path, preview.done = event.status.path, event.status.done
            show(event)

        yield replace(how, outlook=note), listen


def finish(
    result: _Result,
    show: Callable[[_Result, Console], None],
    report: Callable[[_Result, str], bytes],
    reports: Reports,
    *,
    as_json: bool,
) -> None:
    if as_json:
        print_json(result.to_json())
    else:
        show(result, console())
    screen, state = console(stderr=True), str(result.outcome.status)
    remarks = [remark for remark in result.outcome.remarks if not remark.startswith(state)]
    for remark in remarks[:_REMARKS_SHOWN]:
        print_wrapped(screen, plain(remark, "yellow"))
    if len(remarks) > _REMARKS_SHOWN:
        screen.print(plain(f"The report and --json list {len(remarks) - _REMARKS_SHOWN:,} more.", "yellow"))
    print_outcome(result.outcome.status)
    reports.write(lambda format: report(result, format))
    if result.outcome.status.failed:
        raise typer.Exit(1)
