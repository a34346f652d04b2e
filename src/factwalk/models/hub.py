"""Files of a Hugging Face repository: from the user's cache, or else downloaded with resumption."""

import hashlib
import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from factwalk.errors import FactwalkError, InputError, ServiceError
from factwalk.metering import current_meter
from factwalk.progress import OnProgress, Progress

# Seconds. The client's own default is to wait for ever for a listing.
_ANSWER_TIMEOUT = 10
_READ_TIMEOUT = 30
_ATTEMPTS = 3
_PLAIN_PATH = re.compile(r"(?:\w[\w.+-]*/)*\w[\w.+-]*")


@dataclass(frozen=True)
class _Remote:
    url: str
    size: int
    etag: str

    def path_in(self, downloads: Path) -> Path:
        # Named by content, so that a resumed download never joins two versions of a file.
        return downloads / hashlib.sha256(f"{self.etag} {self.size}".encode()).hexdigest()[:24]


class Repository:
    """One repository on the hub. It uses the network only for what the user's cache lacks."""

    def __init__(self, name: str) -> None:
        os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
        from huggingface_hub import constants

        constants.HF_HUB_DISABLE_TELEMETRY = True  # in case the host program imported it first
        self.name = name
        self._endpoint = (os.environ.get("HF_ENDPOINT") or constants.ENDPOINT).rstrip("/")
        self._revision = "main"
        self._remotes: dict[str, _Remote] = {}

    def cached(self, file: str) -> Path | None:
        """The file in the user's Hugging Face cache, which is only ever read."""
        from huggingface_hub import try_to_load_from_cache

        found = try_to_load_from_cache(self.name, file, os.environ.get("HF_HUB_CACHE"), self._revision)
        return Path(found) if isinstance(found, str) else None

    @cached_property
    def files(self) -> list[str]:
        """The names of its files. Asking pins the revision that later calls read."""
        from huggingface_hub import HfApi

        with self._reaching():
            info = HfApi(self._endpoint).model_info(self.name, timeout=_ANSWER_TIMEOUT)
        self._revision = info.sha or "main"
        # These names become paths on disk.
        return [file.rfilename for file in info.siblings or [] if _PLAIN_PATH.fullmatch(file.rfilename)]

    def bytes_to_download(self, files: Iterable[str], downloads: Path) -> int:
        remotes = [self._remote(file) for file in files if not self.cached(file)]
        return sum(max(remote.size - _size(remote.path_in(downloads)), 0) for remote in remotes)

    def fetch(self, files: Sequence[str], downloads: Path, progress: OnProgress) -> dict[str, Path]:
        """Where each file is on disk, after downloading those that were not."""
        paths = {file: path for file in files if (path := self.cached(file))}
        missing = {file: self._remote(file) for file in files if file not in paths}
        total = sum(remote.size for remote in missing.values())
        finished = 0

        def report(size: int) -> None:
            progress(Progress(f"Downloading {self.name}", finished + size, total, "bytes"))

        for file, remote in missing.items():
            downloads.mkdir(exist_ok=True)
            paths[file] = remote.path_in(downloads)
            self._download(remote, paths[file], report)
            finished += remote.size
        return paths

    def _remote(self, file: str) -> _Remote:
        from huggingface_hub import get_hf_file_metadata, hf_hub_url

        if file not in self._remotes:
            url = hf_hub_url(self.name, file, revision=self._revision, endpoint=self._endpoint)
            with self._reaching():
                found = get_hf_file_metadata(url, timeout=_ANSWER_TIMEOUT, endpoint=self._endpoint)
            if found.size is None or not found.etag:
                raise ServiceError(f"The model hub gave no size or version for {url}. Check HF_ENDPOINT.")
            self._remotes[file] = _Remote(url, found.size, found.etag)
        return self._remotes[file]

    def _download(self, remote: _Remote, path: Path, report: Callable[[int], None]) -> None:
        path.touch()
        failures = 0
        while (before := _size(path)) < remote.size:
            try:
                self._append(remote, path, report)
                if _size(path) <= before:
                    raise ServiceError(f"The model hub sent only part of {remote.url}. Try again later.")
            except ServiceError:
                failures = 0 if _size(path) > before else failures + 1
                if failures == _ATTEMPTS:
                    raise
        if not _intact(path, remote):
            path.unlink()
            raise ServiceError(f"{remote.url} arrived damaged and was discarded. Run the command again.")
        report(remote.size)

    def _append(self, remote: _Remote, path: Path, report: Callable[[int], None]) -> None:
        with path.open("ab") as file:
            for offset, piece in self._pieces(remote.url, file.tell()):
                current_meter().check()
                if offset < file.tell():  # the server ignored the range
                    file.seek(offset)
                    file.truncate()
                file.write(piece)
                report(file.tell())

    def _pieces(self, url: str, start: int) -> Iterator[tuple[int, bytes]]:
        """The body from byte `start` on, or from 0, each piece with its offset."""
        from huggingface_hub import get_session
        from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

        headers = {**build_hf_headers(), "Accept-Encoding": "identity"}
        if start:
            headers["Range"] = f"bytes={start}-"
        with (
            self._reaching(),
            get_session().stream(
                "GET", url, headers=headers, timeout=_READ_TIMEOUT, follow_redirects=True
            ) as response,
        ):
            response.raise_for_status()
            offset = start if response.status_code == 206 else 0
            for piece in response.iter_bytes(1 << 18):
                yield offset, piece
                offset += len(piece)

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except FactwalkError:
            raise
        except Exception as error:  # the HTTP library, and so its errors, differs between client versions
            response: Any = getattr(error, "response", None)
            status = getattr(response, "status_code", None)
            if status in (401, 403, 404):
                raise InputError(
                    f"The model hub has no model {self.name!r} that you may read (HTTP {status}). "
                    "Check the name or the folder's path, or set HF_TOKEN if the model is private or gated."
                ) from error
            cause = f"HTTP {status}" if status else str(error).partition("\n")[0] or type(error).__name__
            raise ServiceError(
                f"Could not download {self.name} from the model hub ({cause}). The first use of a model "
                "needs the network: check the connection and run the command again, which resumes."
            ) from error


def announce(names: Sequence[str], size: int, folder: Path, progress: OnProgress) -> None:
    """Say how much is about to be downloaded, if anything is."""
    if size:
        progress(Progress(f"First use: downloading {readable(size)} ({' and '.join(names)}) to {folder}"))


def readable(size: int) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{max(size / 1e6, 0.1):.1f} MB"


def place(file: Path, destination: Path) -> None:
    """Copy a fetched file into a model's folder, which must not depend on the user's cache."""
    destination.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(file, destination)


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0


def _intact(path: Path, remote: _Remote) -> bool:
    if _size(path) != remote.size:
        return False
    if not re.fullmatch("[0-9a-f]{64}", remote.etag):  # only large files are tagged with their SHA-256
        return True
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(1 << 22):
            current_meter().check()
            digest.update(block)
    return digest.hexdigest() == remote.etag
