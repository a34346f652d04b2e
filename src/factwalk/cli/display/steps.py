"""Shows the steps of one question on standard error as they happen."""

import signal
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import NoReturn

from rich.console import Console
from rich.live import Live
from rich.padding import Padding
from rich.spinner import Spinner
from rich.text import Text

from factwalk.answering.conversation import Conversation
from factwalk.answering.question import Question
from factwalk.cli.display.terminal import LABEL_WIDTH, console, line, listed, plain, print_rows
from factwalk.errors import Cancelled
from factwalk.events import Answer, Chosen, Event, Link, Linked, Offered, Option, Remark, Restated, Wrote
from factwalk.graphs.terms import Node, Term
from factwalk.text import counted

_SHOWN = 3
_WRITING_TAIL = 400


def watch(conversation: Conversation, question: Question) -> Answer:
    """Ask, and show each step. Ctrl-C raises `Cancelled`."""
    screen = console(stderr=True)
    spinner = Spinner("line" if screen.options.ascii_only else "dots", style="cyan")
    written, stepped, offered = "", False, False
    with (
        _cancelled_by_ctrl_c() as cancel,
        _spinning(spinner, screen),
        closing(conversation.ask(question, cancel)) as events,
    ):
        for event in events:
            if isinstance(event, Answer):
                break
            written = (written + event.text)[-_WRITING_TAIL:] if isinstance(event, Wrote) else ""
            spinner.text = line(written, _WRITING_TAIL, "dim")
            label, rows = _describe(event)
            if isinstance(event, Chosen) and not offered:
                label = "Choose"  # It must not pass for one more option of the step before it.
            offered = isinstance(event, Offered) or (offered and not isinstance(event, Chosen))
            print_rows(screen, label, rows)
            stepped = stepped or bool(rows)
    if stepped:
        screen.print()
    assert isinstance(event, Answer)
    return event


@contextmanager
def _spinning(spinner: Spinner, screen: Console) -> Iterator[None]:
    if not screen.is_interactive:
        yield
        return
    indented = Padding(spinner, (0, 0, 0, LABEL_WIDTH), expand=False)
    with Live(indented, console=screen, transient=True, refresh_per_second=8, redirect_stdout=False):
        yield


@contextmanager
def _cancelled_by_ctrl_c() -> Iterator[threading.Event]:
    """Ctrl-C interrupts as usual and also sets the switch, which stops queries and other threads."""
    cancel = threading.Event()

    def interrupt(*_: object) -> NoReturn:
        cancel.set()
        raise KeyboardInterrupt

    ours = threading.current_thread() is threading.main_thread()
    previous = signal.signal(signal.SIGINT, interrupt) if ours else None
    try:
        yield cancel
    except (KeyboardInterrupt, Exception) as error:
        # A library that is interrupted inside a callback reports an error of its own.
        if cancel.is_set() or isinstance(error, KeyboardInterrupt):
            raise Cancelled("Cancelled.") from error
        raise
    finally:
        if ours:
            signal.signal(signal.SIGINT, previous)


def _describe(event: Event) -> tuple[str, list[Text]]:
    match event:
        case Restated(question):
            return "Read as", [line(question, 300)]
        case Linked(links):
            return "Start", [_link(link) for link in links] or [plain("nothing found in the graph", "dim")]
        case Offered(depth, options, final):
            texts = listed([line(option.text, 60).plain for option in options], _SHOWN, " · ")
            row = plain(counted(len(options), "option") + (texts and f": {texts}"), "dim")
            return "Choose" if final else f"Step {depth}" if depth else "Search", [row]
        case Chosen(_, options, reason):
            rows = [_kept(option) for option in options] or [plain("✗ none of them", "dim")]
            return "", [*rows, line(reason, 300, "dim italic")] if reason else rows
        case Remark(text):
            return "", [line(text, 300, "dim italic")]
    return "", []


def _link(link: Link) -> Text:
    terms = listed([_typed(term) for term in link.terms], _SHOWN)
    if not link.mention:
        return plain(terms, "cyan")
    mention = Text.assemble("“", line(link.mention, 80), "”", style="dim")
    return Text.assemble(mention, (" → ", "dim"), plain(terms, "cyan")) if terms else mention


def _typed(term: Term) -> str:
    types: Sequence[str] = term.types[:2] if isinstance(term, Node) else ()
    return line(term, 80).plain + (f" ({line(', '.join(types), 40)})" if types else "")


def _kept(option: Option) -> Text:
    count = "" if option.count is None else f"  {counted(option.count, 'fact')}"
    return Text.assemble(("✓ ", "cyan"), line(option.text, 200), (count, "dim"))
