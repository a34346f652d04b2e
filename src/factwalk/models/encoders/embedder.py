"""Texts as vectors, for ranking by meaning."""

from __future__ import annotations

import threading
from abc import ABC, abstractmethod
from collections import OrderedDict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from factwalk.errors import InputError, ServiceError
from factwalk.metering import current_meter
from factwalk.models.encoders.files import EncoderFiles, head
from factwalk.models.weights.downloads import place
from factwalk.progress import OnProgress, Progress, ignore_progress

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_FILES = ("onnx/model.onnx", "tokenizer.json")
_DIMENSIONS = 384
_MAX_TOKENS = 256
_BATCH_TOKENS = 512
_REMEMBERED_TEXTS = 8192


class Embedder(ABC):
    """Maps texts to vectors whose dot product grows with likeness of meaning."""

    @abstractmethod
    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """One row of unit length per text."""


class MiniLMFiles(EncoderFiles):
    """Apart from the embedder, so that a language model can fetch them along with its own."""

    name = "Xenova/all-MiniLM-L6-v2"

    def __init__(self, home: Path) -> None:
        super().__init__(self.name, _FILES, home / "models" / "all-MiniLM-L6-v2")

    def _assemble(self, fetched: Mapping[str, Path], draft: Path) -> None:
        for file, path in fetched.items():
            place(path, draft / Path(file).name)


class MiniLM(Embedder):
    """all-MiniLM-L6-v2: English, 384 dimensions, reading the first 256 tokens of a text."""

    def __init__(self, home: Path, progress: OnProgress = ignore_progress) -> None:
        self._session, self._tokenizer = MiniLMFiles(home).open(_MAX_TOKENS, progress)
        self._remembered: OrderedDict[str, NDArray[np.float32]] = OrderedDict()
        self._lock = threading.Lock()

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        import numpy as np

        with self._lock:
            vectors = {text: self._remembered[text] for text in texts if text in self._remembered}
        new = {text: self._encode(text) for text in dict.fromkeys(texts) if text not in vectors}
        for batch in _batches(new):
            current_meter().check()
            vectors.update(zip(batch, self._run([new[text] for text in batch]), strict=True))
        with self._lock:
            for text, vector in vectors.items():
                self._remembered[text] = vector
                self._remembered.move_to_end(text)
            while len(self._remembered) > _REMEMBERED_TEXTS:
                self._remembered.popitem(last=False)
        return np.array([vectors[text] for text in texts], np.float32).reshape(len(texts), _DIMENSIONS)

    def _encode(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(head(text, 32 * _MAX_TOKENS)).ids)

    def _run(self, rows: list[list[int]]) -> list[NDArray[np.float32]]:
        import numpy as np

        ids = np.zeros((len(rows), max(map(len, rows))), np.int64)
        mask = np.zeros_like(ids)
        for index, row in enumerate(rows):
            ids[index, : len(row)] = row
            mask[index, : len(row)] = 1
        feed = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        states: Any = self._session.run(None, feed)[0]
        sums = (states[index, : len(row)].sum(axis=0) for index, row in enumerate(rows))
        return [vector / np.linalg.norm(vector) for vector in sums]


def embedder_if_available(home: Path, progress: OnProgress) -> Embedder | None:
    """MiniLM, or None and a notice, since a model on a server is of use without it."""
    try:
        return MiniLM(home, progress)
    except (InputError, ServiceError) as error:
        progress(Progress(f"Going on without the embedder, so the walk ranks by shared words only. {error}"))
        return None


def _batches(tokens: dict[str, list[int]]) -> Iterator[list[str]]:
    """Texts of about the same length, so that little of a batch is padding."""
    batch: list[str] = []
    for text in sorted(tokens, key=lambda text: len(tokens[text])):
        length = len(tokens[text])
        if batch and (length * (len(batch) + 1) > _BATCH_TOKENS or length > 1.25 * len(tokens[batch[0]])):
            yield batch
            batch = []
        batch.append(text)
    if batch:
        yield batch
