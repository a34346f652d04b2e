"""The two output streams. Text reaches them only as data: no markup, no control codes."""

import json
import sys
from typing import IO

from rich.console import Console
from rich.text import Text

from factwalk.text import printable

# A file or a pipe has no width to fit, and a line broken there cannot be searched or copied.
_UNWRAPPED = 100_000


def console(*, stderr: bool = False) -> Console:
    stream: IO[str] = sys.stderr if stderr else sys.stdout
    width = None if stream is not None and stream.isatty() else _UNWRAPPED
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, width=width)


def plain(text: object, style: str = "") -> Text:
    """Anything from a graph, a model or a user, made safe to show."""
    return Text(printable(str(text)), style)


def print_json(value: object) -> None:
    """Write `value` to standard output in ASCII, which every terminal and encoding carries unchanged."""
    print(json.dumps(value, indent=2), flush=True)


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
