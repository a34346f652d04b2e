"""The two output streams. Text reaches them only as data: no markup, no control codes."""

import json
import sys
from collections.abc import Sequence
from typing import IO

from rich.console import Console
from rich.text import Text

from factwalk.text import counted, printable, shorten

# A file or a pipe has no width to fit, and a line broken there cannot be searched or copied.
_UNWRAPPED = 100_000
LABEL_WIDTH = 8


def console(*, stderr: bool = False) -> Console:
    stream: IO[str] = sys.stderr if stderr else sys.stdout
    width = None if stream is not None and stream.isatty() else _UNWRAPPED
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, width=width)


def plain(text: object, style: str = "") -> Text:
    """Anything from a graph, a model or a user, made safe to show."""
    return Text(printable(str(text)), style)


def line(text: object, length: int, style: str = "") -> Text:
    """Like `plain`, on one line of at most `length` characters, so that it cannot pass for another row."""
    return plain(shorten(str(text), length), style)


def print_wrapped(screen: Console, text: Text) -> None:
    """Wrap between words, but leave a word wider than the screen, such as a URL, in one piece."""
    screen.print(text, soft_wrap=any(len(word) > screen.width for word in text.plain.split()))


def print_rows(screen: Console, label: str, rows: Sequence[Text]) -> None:
    """Rows in a column, with `label` beside the first."""
    for row in rows:
        for number, part in enumerate(row.wrap(screen, max(screen.width - LABEL_WIDTH - 2, 20))):
            part.rstrip()
            margin = label.ljust(LABEL_WIDTH + (2 if number else 0))
            screen.print(Text.assemble((margin, "dim"), part), soft_wrap=True)
            label = ""


def print_json(value: object) -> None:
    """Write `value` to standard output in ASCII, which every terminal and encoding carries unchanged."""
    print(json.dumps(value, indent=2), flush=True)


def listed(items: Sequence[str], most: int, separator: str = ", ") -> str:
    """The first `most` items, and how many were left out."""
    rest = f" … and {len(items) - most:,} more" if len(items) > most else ""
    return separator.join(items[:most]) + rest


def sizes(nodes: int, edges: int, properties: int) -> str:
    last = counted(properties, "property", "properties")
    return f"{counted(nodes, 'node')}, {counted(edges, 'edge')} and {last}"
