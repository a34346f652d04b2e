"""A run's calls and questions on the terminal."""

import shlex
from collections.abc import Iterable
from itertools import groupby

from rich.console import Console

from factwalk.cli.display.terminal import line, plain
from factwalk.tasks import Call, Status
from factwalk.tasks.people import wanted
from factwalk.tasks.run_graph.values import as_text
from factwalk.text import counted

_REQUESTS_SHOWN = 20


def print_calls(screen: Console, calls: Iterable[Call]) -> None:
    group = None
    for (task, key, attempt), group in groupby(calls, lambda call: (call.task, call.key, call.attempt)):
        screen.print()
        screen.print(line(f"{task}:{key}", 200, "bold"), plain(f"attempt {attempt}", "dim"))
        for call in group:
            margin = "  " * (call.depth + 1)
            tokens = counted(call.input_tokens + call.output_tokens, "token")
            name = line(call.kind if call.kind == "person" else f"{call.kind} {call.name}", 100, "cyan")
            screen.print(plain(margin) + name, plain(f"{call.seconds:.2f} s, {tokens}", "dim"))
            if call.kind == "model":
                parts = [(turn["role"], turn["content"]) for turn in call.input]
            else:
                parts = [(name, as_text(value)) for name, value in call.input.items()]
            for label, text in [*parts, ("gave", call.output), ("failed", call.error)]:
                _print_block(screen, f"{margin}  ", label, text or "")
    if group is None:
        screen.print(plain("\nNo calls are on record for that."))


def print_requests(screen: Console, status: Status) -> None:
    for request in status.requests[:_REQUESTS_SHOWN]:
        screen.print()
        screen.print(line(f"Question {request.id}, from {request.task}:{request.key}", 200, "yellow"))
        _print_block(screen, "  ", "asks", request.question)
        command = f"factwalk runs {shlex.quote(str(status.path))} --to {request.id} --reply …"
        screen.print(plain(f"  Give {wanted(request)}: {command}", "dim"), soft_wrap=True)
    if len(status.requests) > _REQUESTS_SHOWN:
        screen.print(plain(f"… and {len(status.requests) - _REQUESTS_SHOWN:,} more. --json lists them all."))


def _print_block(screen: Console, margin: str, label: str, text: str) -> None:
    """Every line has a bar before it, so that no text can pass for another call."""
    for number, row in enumerate(text.splitlines()):
        heading = line("" if number else label, 20, "dim")
        heading.pad_right(max(9 - len(heading), 0))
        screen.print(plain(margin) + heading + plain(" | ", "dim") + plain(row), soft_wrap=True)
