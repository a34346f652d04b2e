"""Errors as clients see them."""

import logging
import re
from typing import Any

from factwalk.errors import Cancelled, FactwalkError, InputError

Json = dict[str, Any]

log = logging.getLogger("factwalk.server")

STATUSES = {
    "input": 400,
    "unauthorized": 401,
    "forbidden": 403,
    "not_found": 404,
    "stopped": 409,
    "busy": 429,
    "service": 503,
}

INTERRUPTED = "The server stopped before this was finished."

# From the start of an absolute path to its last name. A folder's name may hold spaces.
_FOLDERS = re.compile(
    r"(?<![\w/\\.)\]*])(?<!:(?=//))(?!/api/|/v1/)(?:[A-Za-z]:[\\/]|\\\\|~?/)"
    r"(?:[^\s/\\](?:(?![.:] | [/\\]| [A-Za-z]:[\\/])[^/\\\n])*[/\\]+)+"
)


class NotFound(InputError):
    """An id that stands for nothing here."""


class Forbidden(InputError):
    """Something that only the operator may do."""


class Busy(FactwalkError):
    """The queue is full, or a visitor asks too often."""

    def __init__(self, message: str, retry_after: int) -> None:
        super().__init__(message)
        self.retry_after = retry_after


_TYPES = (
    (NotFound, "not_found"),
    (Forbidden, "forbidden"),
    (InputError, "input"),
    (Busy, "busy"),
    (Cancelled, "stopped"),
)


def problem(error: BaseException) -> Json:
    """An error's message and type. An unexpected one is logged instead, since its text may hold anything."""
    if isinstance(error, FactwalkError):
        message = without_folders(str(error))
        if message != str(error):
            log.error("%s", error)
    elif isinstance(error, MemoryError):
        message = "The server is out of memory. Close other programs, or choose a smaller model."
    elif isinstance(error, OSError) and error.strerror:
        message = f"The server failed: {error.strerror}."
    else:
        log.error("Unexpected %s: %s", type(error).__name__, error, exc_info=_traceback(error))
        message = f"Unexpected {type(error).__name__}. The server's log has the details."
    return {"message": message, "type": next((t for kind, t in _TYPES if isinstance(error, kind)), "service")}


def without_folders(message: str) -> str:
    """Clients hear a file's name. Where it lies is the operator's business."""
    return _FOLDERS.sub("", message)


def _traceback(error: BaseException) -> BaseException | None:
    return error if log.isEnabledFor(logging.DEBUG) else None
