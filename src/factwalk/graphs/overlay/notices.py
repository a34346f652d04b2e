"""An import quotes cells as examples. Under an overlay that hides something, it quotes only visible ones."""

import re
from dataclasses import replace

from factwalk.graphs.overlay.config import Overlay, bare
from factwalk.graphs.vocabulary import last_part
from factwalk.progress import OnProgress, Progress

_QUOTED = r"""(?<!\w)(?:'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*")"""
# How every notice on a column's cells names the column.
_COLUMN = re.compile(rf"\bunder ({_QUOTED})")
_PLACE = re.compile(r".*?: ")
# A flag's argument, a table's name and a type are no cells.
_EXAMPLE = re.compile(rf"(?<!--map )(?<!table )(?<!type )(?<!edges ){_QUOTED}|(?<=\d )\(.*\)")


def discreet(progress: OnProgress, overlay: Overlay) -> OnProgress:
    def tell(update: Progress) -> None:
        progress(update if update.unit else replace(update, task=without_hidden(update.task, overlay)))

    return tell if overlay.hidden else progress


def without_hidden(notice: str, overlay: Overlay) -> str:
    """It is not known yet which relation a header stands for, so a header that holds an entry counts too."""
    if not overlay.hidden:
        return notice
    return "\n".join(_line(line, overlay) for line in notice.split("\n"))


def _line(line: str, overlay: Overlay) -> str:
    columns = [name[1:-1] for name in _COLUMN.findall(line)]
    if not columns:
        return _EXAMPLE.sub("…", line)
    hidden = [name for name in columns if any(_overlap(last_part(entry), name) for entry in overlay.hidden)]
    if not hidden:
        return line
    place = match[0] if (match := _PLACE.match(line)) and not re.search(_QUOTED, match[0]) else ""
    return f"{place}a notice on {hidden[0]!r} is not shown, since the overlay hides something of that name."


def _overlap(entry: str, column: str) -> bool:
    return bare(entry) in bare(column) or bare(column) in bare(entry)
