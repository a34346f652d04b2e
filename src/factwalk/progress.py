"""How slow set-up (a download, a conversion, an import) reports to whoever is watching."""

import sys
from collections.abc import Callable
from dataclasses import dataclass

from factwalk.text import printable


@dataclass(frozen=True)
class Progress:
    """`done` of `total` units of the stage that `task` describes. With no unit it is only a notice."""

    task: str
    done: int = 0
    total: int | None = None
    unit: str = ""


OnProgress = Callable[[Progress], None]


def ignore_progress(progress: Progress) -> None:
    """The default listener."""


def print_notice(progress: Progress) -> None:
    """The listener for Python callers: a download of gigabytes must not look like a hang."""
    if not progress.unit:
        print(printable(progress.task), file=sys.stderr)
