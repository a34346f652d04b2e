"""Files written for the user: never over their own, and whole or not at all."""

import errno
import glob
import hashlib
import os
import secrets
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from factwalk.errors import InputError
from factwalk.files.permissions import copy_mode, private_home, restrict
from factwalk.files.write_failures import write_errors
from factwalk.settings import load_settings

# A report carries this near its start, so that it is known for ours wherever it lies.
REPORT_MARK = "<!-- Written by factwalk. -->"

_SQLITE = b"SQLite format 3\0"


def check_output(path: Path, inputs: Iterable[Path] = (), *, force: bool = False) -> None:
    """Refuse, before any long work, a place that is one of `inputs` or a store, or cannot be written.

    Without `force`, also refuse a file that factwalk did not write, or that has changed since.
    """
    with write_errors(path):
        if path.is_dir():
            raise InputError(f"{path} is a folder. Give --out the name of a file.")
        if path.is_file():
            if any(os.path.exists(other) and path.samefile(other) for other in inputs):  # noqa: PTH110
                raise InputError(f"{path} is an input and would be lost. Give another --out.")
            with path.open("rb") as file:
                if file.read(len(_SQLITE)) == _SQLITE:
                    raise InputError(f"{path} is a database and would be lost. Give another --out.")
            if not force and (cause := _why_not_ours(path)):
                raise InputError(f"{path} {cause}, and would be lost. Give another --out, or --force.")
        folder = next(parent for parent in path.resolve().parents if parent.exists())
        if not folder.is_dir():
            raise NotADirectoryError(errno.ENOTDIR, f"{folder} is not a folder")
        if not os.access(folder, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))


@contextmanager
def replacing_all(
    paths: Sequence[Path], inputs: Iterable[Path] = (), *, force: bool = False, sources: Sequence[Path] = ()
) -> Iterator[list[BinaryIO]]:
    """Files to write, which take the place of `paths` only if the block ends well, and all are on the disk.

    Folders are made. The files are no more readable than `sources`, or else than `inputs`.
    """
    inputs = list(inputs)
    for path in paths:
        check_output(path, inputs, force=force)
    mode = copy_mode(paths[0], sources or filter(os.path.exists, inputs))
    with write_errors(paths[0]), ExitStack() as stack:
        targets = [path.resolve() for path in paths]
        drafts = [t.with_name(f".{t.name[:40]}.{secrets.token_hex(4)}.partial") for t in targets]
        files: list[BinaryIO] = []
        for target, draft in zip(targets, drafts, strict=True):
            target.parent.mkdir(parents=True, exist_ok=True)
            _clear_abandoned(draft)
            draft.touch(mode, exist_ok=False)
            files.append(draft.open("wb"))
            stack.callback(_discard, files[-1], draft)
            with suppress(OSError):  # not every file system has locks
                stack.enter_context(_held(draft))
            with suppress(OSError):
                shutil.copymode(target, draft)
            restrict(draft, mode)
        yield files
        for file, draft in zip(files, drafts, strict=True):
            file.close()
            with draft.open("rb+") as written:
                os.fsync(written.fileno())
        for target, draft in zip(targets, drafts, strict=True):
            draft.replace(target)
            with suppress(OSError):  # with a read-only home, the next time takes --force
                _receipt(target).parent.mkdir(0o700, exist_ok=True)
                _receipt(target).write_bytes(_digest(target))


def write_output(
    path: Path, content: str | bytes, inputs: Iterable[Path] = (), *, force: bool = False
) -> None:
    """Replace a file whole or not at all. Text is written as UTF-8."""
    with replacing_all([path], inputs, force=force) as (file,):
        file.write(content.encode("utf-8", "replace") if isinstance(content, str) else content)


def is_report(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return REPORT_MARK.encode() in file.read(200)
    except OSError:
        return False


def _why_not_ours(path: Path) -> str:
    if not path.stat().st_size:
        return ""
    try:
        written = _receipt(path).read_bytes()
    except OSError:
        return "" if is_report(path) else "was not written by factwalk"
    return "" if written == _digest(path) else "has changed since factwalk wrote it"


def _receipt(path: Path) -> Path:
    """Holds the digest of what was last written there. A CSV or a workbook has no room for a mark."""
    name = hashlib.sha256(os.fsencode(path.resolve())).hexdigest()[:32]
    return private_home(load_settings().home) / "written" / name


def _digest(path: Path) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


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
