import zlib
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pytest

from factwalk.models.encoders.embedder import Embedder
from factwalk.sources import open_sources
from factwalk.testing.loopback_web import LoopbackWeb
from factwalk.text import words


@pytest.fixture
def closing():
    with ExitStack() as stack:
        yield stack.enter_context


@pytest.fixture
def corpus(closing):
    """`corpus({name: content})` writes the files into docs/, and opens that folder."""

    def open_folder(files=None, **options):
        for name, content in (files or {}).items():
            path = Path("docs", name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return closing(open_sources("docs", **options))

    return open_folder


@pytest.fixture
def document(corpus):
    """`document(name, content)` is that file as it is read."""

    def read(name, content):
        source = corpus({name: content})
        return source.read(str(Path("docs", name).resolve()))

    return read


@pytest.fixture
def serve(closing):
    """`serve(pages)` starts a web on loopback."""
    return lambda pages=None: closing(LoopbackWeb(pages))


class Synonyms(Embedder):
    """A bag of words in which a physician is a doctor. `seen` holds every text that it embedded."""

    def __init__(self):
        self.seen = []

    def embed(self, texts):
        self.seen += texts
        vectors = np.zeros((len(texts), 512), np.float32)
        for row, text in enumerate(texts):
            for word in words(text):
                vectors[row, zlib.crc32(word.replace("physician", "doctor").encode()) % 512] += 1
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


@pytest.fixture
def embedder():
    return Synonyms()
