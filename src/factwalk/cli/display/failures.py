"""Turns any exception into one message and an exit status."""

import logging
import traceback

from factwalk.cli.display.terminal import console, plain
from factwalk.errors import Cancelled, FactwalkError, ServiceError


def report(error: Exception, *, debug: bool) -> int:
    """Say on standard error what went wrong, and return the exit status for it."""
    screen = console(stderr=True)
    if debug:
        screen.print(plain("".join(traceback.format_exception(error)).rstrip()), soft_wrap=True)
    heading = plain("" if isinstance(error, Cancelled) else "Error: ", "bold red")
    screen.print(heading, plain(_explain(error, debug)), sep="", soft_wrap=True)
    return error.exit_status if isinstance(error, FactwalkError) else ServiceError.exit_status


def show_log(debug: bool) -> None:
    """Failures go to standard error, and with a traceback only under --debug."""

    def without_traceback(record: logging.LogRecord) -> bool:
        record.exc_info = record.exc_info if debug else None
        return True

    handler = logging.StreamHandler()
    handler.addFilter(without_traceback)
    logging.basicConfig(level=logging.ERROR, format="Error: %(message)s", handlers=[handler])
    logging.getLogger("factwalk.server").setLevel(logging.DEBUG if debug else logging.ERROR)


def _explain(error: Exception, debug: bool) -> str:
    if isinstance(error, FactwalkError):
        return str(error)
    if isinstance(error, MemoryError):
        return "Out of memory. Close other programs, or choose a smaller model with --model."
    if isinstance(error, OSError) and error.strerror:
        where = f": {error.filename}" if error.filename else ""
        return f"{error.strerror}{where}. Check the path, its permissions and the free disk space."
    advice = "" if debug else " Run again with --debug to see where."
    return f"Unexpected {type(error).__name__}: {str(error).rstrip('.') or 'no details'}.{advice}"
