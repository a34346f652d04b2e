"""Files written for the user: never over an input, whole or not at all, and with text that stays text."""

import errno
import glob
import os
import re
import secrets
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from factwalk.errors import InputError, ServiceError

_WRONG_PLACE = {
    *(errno.EACCES, errno.EPERM, errno.EROFS, errno.ENOENT, errno.ENOTDIR),
    *(errno.EISDIR, errno.EEXIST, errno.ENAMETOOLONG, errno.ELOOP),
}
_SQLITE = b"SQLite format 3\0"
_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20]")
_SIGNED_NUMBER = re.compile(r"[+-]\d+(?:[.,]\d+)*(?:[eE][+-]?\d+)?%?")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_XLSX_CELL_LENGTH = 32_767


def check_output(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse, before any long work, a place that is one of `inputs` or a store, or cannot be written."""
    with write_errors(path):
        if path.is_dir():
            raise InputError(f"{path} is a folder. Give --out the name of a file.")
        if path.is_file():
            if any(os.path.exists(other) and path.samefile(other) for other in inputs):  # noqa: PTH110
                raise InputError(f"{path} is an input and would be lost. Give another --out.")
            with path.open("rb") as file:
                if file.read(len(_SQLITE)) == _SQLITE:
                    raise InputError(f"{path} is a database and would be lost. Give another --out.")
        folder = next(parent for parent in path.resolve().parents if parent.exists())
        if not folder.is_dir():
            raise NotADirectoryError(errno.ENOTDIR, f"{folder} is not a folder")
        if not os.access(folder, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))


@contextmanager
def replacing(path: Path, inputs: Iterable[Path] = ()) -> Iterator[BinaryIO]:
    """A file to write, which takes the place of `path` only if the block ends well. Folders are made."""
    with replacing_all([path], inputs) as (file,):
        yield file


@contextmanager
def replacing_all(paths: Sequence[Path], inputs: Iterable[Path] = ()) -> Iterator[list[BinaryIO]]:
    """Like `replacing`, for files that belong together: none is replaced until all are on the disk."""
    inputs = list(inputs)
    for path in paths:
        check_output(path, inputs)
    with write_errors(paths[0]), ExitStack() as stack:
        targets = [path.resolve() for path in paths]
        drafts = [t.with_name(f".{t.name[:40]}.{secrets.token_hex(4)}.partial") for t in targets]
        files: list[BinaryIO] = []
        for target, draft in zip(targets, drafts, strict=True):
            target.parent.mkdir(parents=True, exist_ok=True)
            _clear_abandoned(draft)
            files.append(draft.open("xb"))
            stack.callback(_discard, files[-1], draft)
            with suppress(OSError):  # not every file system has locks
                stack.enter_context(_held(draft))
            with suppress(OSError):
                shutil.copymode(target, draft)
        yield files
        for file, draft in zip(files, drafts, strict=True):
            file.close()
            with draft.open("rb+") as written:
                os.fsync(written.fileno())
        for target, draft in zip(targets, drafts, strict=True):
            draft.replace(target)


def write_output(path: Path, content: str | bytes, inputs: Iterable[Path] = ()) -> None:
    """Replace a file whole or not at all. Text is written as UTF-8."""
    with replacing(path, inputs) as file:
        file.write(content.encode("utf-8", "replace") if isinstance(content, str) else content)


def _clear_abandoned(draft: Path) -> None:
    """Remove the drafts of the same file that a killed process left."""
    name = glob.escape(draft.name.rsplit(".", 2)[0])
    for other in draft.parent.glob(f"{name}.{'[0-9a-f]' * 8}.partial"):
        with suppress(OSError), _held(other):
            other.unlink()


@contextmanager
def _held(draft: Path) -> Iterator[None]:
    """Raises OSError if another writer holds the draft. Windows needs no lock: it deletes no open file."""
    with ExitStack() as stack:
        if sys.platform != "win32":
            import fcntl

            fcntl.flock(stack.enter_context(draft.open("rb")), fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield


def _discard(file: BinaryIO, draft: Path) -> None:
    with suppress(OSError):
        file.close()
    with suppress(OSError):
        draft.unlink()


@contextmanager
def write_errors(path: Path) -> Iterator[None]:
    """Turn the system's errors into ours: a wrong place is bad input, a full disk a failed service."""
    try:
        yield
    except OSError as error:
        cause = f"Cannot write {path}: {error.strerror or error}."
        if error.errno in _WRONG_PLACE:
            raise InputError(f"{cause} Choose another place for it.") from error
        advice = no_room_advice("Check the disk and try again.")
        raise ServiceError(f"{cause} Nothing was changed. {advice}") from error


def no_room_advice(usual: str) -> str:
    """What to do about a failed write. A limit on the size of files looks just like a full disk."""
    if sys.platform != "win32":
        import resource

        if (limit := resource.getrlimit(resource.RLIMIT_FSIZE)[0]) != resource.RLIM_INFINITY:
            return f"{usual} The size of a file is limited to {limit:,} bytes here (ulimit -f)."
    return usual


def csv_cell(text: str) -> str:
    """A CSV cell for people. An apostrophe keeps a spreadsheet from running it as a formula."""
    return f"'{text}" if _FORMULA.match(text) and not _SIGNED_NUMBER.fullmatch(text) else text


def set_xlsx_text(cell: Any, text: str) -> None:
    """Put text in an openpyxl cell, which would otherwise take "=…" for a formula and "#N/A" for an error."""
    cell.value = _NOT_IN_XML.sub("\ufffd", text)[:_XLSX_CELL_LENGTH]
    cell.data_type = "s"
    # Keeps it text when someone edits the cell.
    cell.quotePrefix = bool(_FORMULA.match(text))
