"""Builds a model's folder so that it is either whole or absent."""

import errno
import os
import shutil
from collections.abc import Callable
from pathlib import Path

from factwalk.errors import InputError, ServiceError
from factwalk.files.locks import taking_turns
from factwalk.files.write_failures import no_room_advice
from factwalk.progress import OnProgress, Progress

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def build_once(target: Path, build: Callable[[Path, Path], None], progress: OnProgress) -> Path:
    """Unless `target` exists, call `build(draft, downloads)` and rename the draft to it.

    `downloads` outlives a failure, so that the next attempt resumes. A success or a refusal deletes it.
    """
    draft, downloads = target.with_name(f"{target.name}.draft"), downloads_of(target)
    try:
        if target.is_dir():
            shutil.rmtree(downloads, ignore_errors=True)  # left by a process killed just after the rename
            return target
        notice = Progress("Waiting for another process that is setting up the same model")
        with taking_turns(target.with_name(f"{target.name}.lock"), lambda: progress(notice)):
            if target.is_dir():
                return target
            shutil.rmtree(draft, ignore_errors=True)  # left by a process that was killed
            try:
                draft.mkdir()
                build(draft, downloads)
                _flush(draft)
                draft.rename(target)
            except InputError:
                shutil.rmtree(downloads, ignore_errors=True)
                raise
            finally:
                shutil.rmtree(draft, ignore_errors=True)
            shutil.rmtree(downloads, ignore_errors=True)
    except OSError as error:
        remedy = "Free some space there" if error.errno in _NO_ROOM else "Make it a writable folder"
        advice = f"{remedy}, or set FACTWALK_HOME to another folder."
        raise ServiceError(
            f"Could not write the model to {target.parent}: {error.strerror or error}. "
            + (no_room_advice(advice) if error.errno in _NO_ROOM else advice)
        ) from error
    return target


def downloads_of(target: Path) -> Path:
    return target.with_name(f"{target.name}.downloads")


def _flush(folder: Path) -> None:
    """Without this a power cut could keep the rename and lose the contents."""
    for path in folder.rglob("*"):
        if path.is_file():
            with path.open("rb+") as file:
                os.fsync(file.fileno())
