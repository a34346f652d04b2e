"""Makes the standard streams survive any encoding and a full disk."""

import codecs
import io
import os
import sys

_ASCII = str.maketrans(
    {"→": "->", "←": "<-", "↔": "<->", "─": "-", "—": "-", "·": "|", "…": "...", "✓": "+", "✗": "x"}
    | {"“": '"', "”": '"', "\ufffd": "?"}
)


def tolerate_any_text() -> None:
    """Where a stream cannot carry a character, write a look-alike or its escape instead of failing."""
    codecs.register_error("factwalk.ascii", _in_ascii)
    for stream, errors in (
        (sys.stdin, "surrogateescape"),
        (sys.stdout, "factwalk.ascii"),
        (sys.stderr, "factwalk.ascii"),
    ):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=errors)


def drop_unwritable_output() -> None:
    """Otherwise Python tries again on its way out, complains, and changes the exit status."""
    try:
        if sys.stdout is not None:
            sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _in_ascii(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeEncodeError):
        raise error
    text = error.object[error.start : error.end].translate(_ASCII)
    return text.encode("ascii", "backslashreplace").decode(), error.end
