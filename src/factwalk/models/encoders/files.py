"""What the embedder and the readers share: fetching a small encoder once, and opening it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from factwalk.errors import ServiceError
from factwalk.models.weights import runtime
from factwalk.models.weights.downloads import Repository, announce
from factwalk.models.weights.model_folder import build_once, downloads_of
from factwalk.progress import OnProgress


class EncoderFiles(ABC):
    """The `folder` that holds model.onnx and tokenizer.json, made from `files` of the repository `name`."""

    def __init__(self, name: str, files: Sequence[str], folder: Path) -> None:
        self.name, self._files, self.folder = name, files, folder

    @abstractmethod
    def _assemble(self, fetched: Mapping[str, Path], draft: Path) -> None:
        """Fill `draft` from the downloaded files."""

    def bytes_to_download(self) -> int:
        if self.folder.is_dir():
            return 0
        return self._hub.bytes_to_download(self._files, downloads_of(self.folder))

    def install(self, progress: OnProgress, *, announced: bool = False) -> None:
        def build(draft: Path, downloads: Path) -> None:
            if not announced:
                size = self.bytes_to_download()
                announce([self.name], size, size, self.folder.parent, progress)
            self._assemble(self._hub.fetch(self._files, downloads, progress), draft)

        build_once(self.folder, build, progress)

    def open(self, most_tokens: int, progress: OnProgress) -> tuple[Any, Any]:
        """Its session and its tokenizer, after installing it if need be."""
        from tokenizers import Tokenizer

        self.install(progress)
        try:
            session = runtime.session(self.folder / "model.onnx")
            tokenizer = Tokenizer.from_buffer((self.folder / "tokenizer.json").read_bytes())
        except Exception as error:  # neither library has a narrower base class
            raise ServiceError(
                f"Could not load {self.name} ({error}). Delete {self.folder} to have it fetched again."
            ) from error
        tokenizer.no_padding()
        tokenizer.enable_truncation(most_tokens)
        tokenizer.encode_special_tokens = True  # "[SEP]" in a name or a passage is text
        return session, tokenizer

    @cached_property
    def _hub(self) -> Repository:
        return Repository(self.name)


def head(text: str, length: int) -> str:
    """A tokenizer reads all of a text before it truncates, and refuses lone surrogates."""
    return text[:length].encode("utf-8", "replace").decode()
