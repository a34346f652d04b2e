"""The loop behind `chat`: read a line, answer it, survive whatever goes wrong with it."""

import sys
from contextlib import suppress

from rich.console import Console

from factwalk.answering.conversation import Conversation
from factwalk.answering.inputs import make_question
from factwalk.cli.display.answers import show_answer
from factwalk.cli.display.failures import report
from factwalk.cli.display.steps import watch
from factwalk.cli.display.terminal import console, plain
from factwalk.errors import Cancelled, InputError
from factwalk.events import Answer
from factwalk.settings import Settings
from factwalk.text import shorten

_PROMPT = "> "
_HELP = "Ctrl-C cancels a question, /new forgets the conversation, /quit or Ctrl-D leaves."


class Dialogue:
    def __init__(self, conversation: Conversation, settings: Settings, out: Console, *, debug: bool) -> None:
        self.answers: list[Answer] = []
        self._conversation = conversation
        self._settings = settings
        self._out = out
        self._debug = debug
        self._aside = console(stderr=True)
        self._typed = sys.stdin is not None and sys.stdin.isatty()
        self._status = 0

    def run(self) -> int:
        """Talk until the input ends. The exit status is 1 if a service failed on a piped question."""
        if self._typed:
            with suppress(ImportError):  # Windows has none, and its console edits lines itself.
                import readline  # noqa: F401
            self._say(f"Ask about {self._conversation.graph.name}. {_HELP}")
        while True:
            try:
                line = self._read()
                if line is None or line.lower() in ("/quit", "/exit"):
                    return 0 if self._typed else self._status
                self._handle(line)
            except KeyboardInterrupt:
                self._say("\n/quit or Ctrl-D leaves.")

    def _read(self) -> str | None:
        """The next line, or None at the end of the input."""
        if not self._typed:
            line = sys.stdin.readline() if sys.stdin else ""
            return line.lstrip("\ufeff").strip() if line else None
        try:
            if sys.stdout.isatty():
                return input(_PROMPT).strip()
            # `input` would put the prompt among the redirected answers.
            self._aside.print(_PROMPT, end="")
            return input().strip()
        except EOFError:
            self._aside.print()
            return None

    def _handle(self, line: str) -> None:
        if line.lower() == "/new":
            self._conversation.forget()
            self._say("The conversation is forgotten.")
        elif line.lower() == "/help":
            self._say(_HELP)
        elif line.startswith("/") and line[1:].isalpha():
            self._say(f"There is no command {line}. {_HELP}")
        elif line:
            self._answer(line)

    def _answer(self, line: str) -> None:
        if not (self._typed and self._out.is_terminal):
            self._out.print(plain(_PROMPT + shorten(line, 500), "bold"))
        try:
            answer = watch(self._conversation, make_question(line, self._settings))
        except Cancelled:
            self._say("Cancelled. The conversation is kept.")
        except Exception as error:
            status = report(error, debug=self._debug)
            if not isinstance(error, InputError):
                self._status = status
        else:
            self.answers.append(answer)
            show_answer(answer, self._out)
        self._out.print()

    def _say(self, text: str) -> None:
        self._aside.print(plain(text, "dim"))
