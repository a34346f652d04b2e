"""Files of a model on the Hugging Face hub, fetched by its own client."""

import hashlib
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import cached_property
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from factwalk.errors import FactwalkError, InputError, ServiceError
from factwalk.metering import current_meter
from factwalk.progress import OnProgress, Progress

# Seconds. The client's own default is to wait for ever for a listing.
_ANSWER_TIMEOUT = 10
_PLAIN_PATH = re.compile(r"(?:\w[\w.+-]*/)*\w[\w.+-]*")


class Repository:
    """One repository. It uses the network only for what the user's cache lacks, and never writes there."""

    def __init__(self, name: str) -> None:
        os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
        import huggingface_hub
        from huggingface_hub import constants

        constants.HF_HUB_DISABLE_TELEMETRY = True  # in case the host program imported it first
        constants.HF_HUB_DISABLE_XET = True  # unlike plain HTTP, that transport cannot be cancelled
        self.name, self._hub = name, huggingface_hub
        self._api = huggingface_hub.HfApi(os.environ.get("HF_ENDPOINT", "").rstrip("/") or None)
        self._revision = "main"

    def cached(self, file: str, folder: Path | None = None) -> Path | None:
        """The file in the user's Hugging Face cache, or else in `folder`."""
        for cache in [os.environ.get("HF_HUB_CACHE"), *([folder] if folder else [])]:
            if isinstance(
                found := self._hub.try_to_load_from_cache(self.name, file, cache, self._revision), str
            ):
                return Path(found)
        return None

    @cached_property
    def files(self) -> dict[str, Any]:
        """What the hub says of each file, by name. Asking pins the revision that later calls read."""
        with self._reaching():
            info = self._api.model_info(self.name, timeout=_ANSWER_TIMEOUT, files_metadata=True)
        self._revision = info.sha or "main"
        # These names become paths on disk.
        return {file.rfilename: file for file in info.siblings or [] if _PLAIN_PATH.fullmatch(file.rfilename)}

    def bytes_to_download(self, files: Iterable[str], downloads: Path) -> int:
        sizes = {file: self._size(file) for file in files if not self.cached(file)}
        return sum(size for file, size in sizes.items() if not self.cached(file, downloads))

    def fetch(self, files: Sequence[str], downloads: Path, progress: OnProgress) -> dict[str, Path]:
        """Where each file is on disk, after downloading those that were not."""
        done, total, meter = 0, self.bytes_to_download(files, downloads), current_meter()

        def update(size: int) -> None:
            nonlocal done
            done += size
            progress(Progress(f"Downloading {self.name}", min(done, total), total, "bytes"))
            meter.check()

        def bar(**ignored: object) -> Any:
            return nullcontext(SimpleNamespace(update=update))

        return {file: self.cached(file, downloads) or self._download(file, downloads, bar) for file in files}

    def _size(self, file: str) -> int:
        if (listed := self.files[file]).size is None:  # a mirror may list only the names
            url = self._hub.hf_hub_url(self.name, file, revision=self._revision, endpoint=self._api.endpoint)
            with self._reaching():
                listed.size = self._api.get_hf_file_metadata(url=url, timeout=_ANSWER_TIMEOUT).size or 0
        return int(listed.size)

    def _download(self, file: str, downloads: Path, bar: Any) -> Path:
        with self._reaching():
            path = Path(
                self._api.hf_hub_download(
                    self.name, file, revision=self._revision, cache_dir=downloads, tqdm_class=bar
                )
            )
        # The client checks only the size.
        if large := self.files[file].lfs:
            with path.open("rb") as content:
                intact = hashlib.file_digest(content, "sha256").hexdigest() == large.sha256
            if not intact:
                path.resolve().unlink()
                raise ServiceError(f"{file} of {self.name} arrived damaged. Try again.")
        return path

    @contextmanager
    def _reaching(self) -> Iterator[None]:
        try:
            yield
        except FactwalkError:
            raise
        except Exception as error:  # the HTTP library, and so its errors, differs between client versions
            response: Any = getattr(error, "response", None)
            status = getattr(response, "status_code", None)
            if isinstance(error, OSError) and error.errno and not isinstance(error, ConnectionError):
                raise  # the disk's
            if status in (401, 403, 404):
                raise InputError(
                    f"The model hub has no model {self.name!r} that you may read (HTTP {status}). "
                    "Check the name or the folder's path, or set HF_TOKEN if the model is private or gated."
                ) from error
            cause = f"HTTP {status}" if status else str(error).partition("\n")[0] or type(error).__name__
            raise ServiceError(
                f"Could not download {self.name} from the model hub ({cause}). The first use of a model "
                "needs the network: check the connection and try again. Whole files are kept."
            ) from error


def announce(names: Sequence[str], size: int, kept: int, folder: Path, progress: OnProgress) -> None:
    """Say how much is about to be downloaded, if anything is, and how much will stay if that differs."""
    stays = f", and keeping {readable(kept)}" if kept != size else ""
    if size:
        progress(
            Progress(f"First use: downloading {readable(size)} ({' and '.join(names)}) to {folder}{stays}")
        )
    elif kept:
        progress(Progress(f"First use: keeping {readable(kept)} in {folder}"))


def readable(size: int) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{max(size / 1e6, 0.1):.1f} MB"


def place(file: Path, destination: Path) -> None:
    """Copy a fetched file into a model's folder, which must not depend on the user's cache."""
    destination.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(file, destination)
