"""prompts.jsonl: each call of the model with its raw reply. A fixed prefix is written once."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from factwalk.evaluation.folder import PROMPTS, Folder, Result
from factwalk.evaluation.variants import Variant
from factwalk.events import Prompted
from factwalk.files.write_failures import write_errors

_Line = dict[str, Any]


class PromptLog:
    """Only ever added to, so it also has the attempts that failed or were cut short."""

    def __init__(self, folder: Folder, *, fresh: bool) -> None:
        self._folder = folder
        path = folder.path / PROMPTS
        if fresh or not path.exists():
            folder.write(PROMPTS, "")
        _drop_torn_line(path)
        self._prefixes = {line["prefix"] for line in read_log(folder) if "messages" in line}

    def record(self, result: Result, calls: Iterable[Prompted]) -> None:
        owner = {key: result[key] for key in ("id", *Variant._fields, "repeat")}
        lines: list[_Line] = []
        for number, call in enumerate(calls, 1):
            *prefix, request = call.messages
            name = hashlib.sha256(json.dumps(prefix).encode()).hexdigest()[:12]
            said = {"request": request["content"], "reply_start": call.reply_start, "reply": call.reply}
            lines += [{"prefix": name, "messages": prefix}, {**owner, "call": number, "prefix": name, **said}]
        self.add(lines)

    def add(self, lines: Iterable[_Line]) -> None:
        self._folder.append(PROMPTS, filter(self._is_new, lines))

    def _is_new(self, line: _Line) -> bool:
        known = line["prefix"] in self._prefixes
        self._prefixes.add(line["prefix"])
        return not (known and "messages" in line)


def read_log(folder: Folder) -> Iterator[_Line]:
    """The whole lines, one at a time, since a log can be far larger than the results."""
    path = folder.path / PROMPTS
    if not path.exists():
        return
    with write_errors(path), path.open("rb") as file:
        for text in file:
            try:
                line = json.loads(text)
            except ValueError:
                continue
            if isinstance(line, dict) and "prefix" in line:
                yield line


def _drop_torn_line(path: Path) -> None:
    with write_errors(path), path.open("rb+") as file:
        file.truncate(sum(len(line) for line in file if line.endswith(b"\n")))
