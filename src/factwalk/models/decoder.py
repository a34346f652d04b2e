"""Forward passes over a few key-value caches, so that each kind of prompt keeps its prefix."""

import json
import math
import os
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from factwalk.errors import ServiceError
from factwalk.metering import current_meter
from factwalk.models import runtime
from factwalk.models.chat import common_length
from factwalk.models.checkpoint import read_json

_LARGEST_CONTEXT = 4096
# The caches together hold at most this many tokens, unless one prompt needs more.
_POOL_TOKENS = 5120
_POOL_CACHES = 8
# Room after a fixed prefix, so that a longer request of the same kind need not start again.
_TAIL_TOKENS = 704
_GRAIN = 64
# Cancellation is noticed between passes, so a pass reads as many tokens as take about this long.
_PASS_SECONDS = 1.0
_SMALLEST_PASS, _LARGEST_PASS = 16, 128


@dataclass(eq=False)
class _Cache:
    generator: Any
    capacity: int
    # How many of the tokens are the prefix that this cache is kept for.
    fixed: int = 0
    tokens: list[int] = field(default_factory=list)


class Decoder:
    """The network in an ONNX GenAI folder. Not thread-safe."""

    def __init__(self, folder: Path) -> None:
        self._genai = runtime.genai()
        settings = read_json(folder / "genai_config.json")
        options = {
            "intra_op_num_threads": runtime.available_cores(),
            # Spinning threads halve the speed as soon as anything else wants a core.
            "session.intra_op.allow_spinning": "0",
            "log_severity_level": 4,
        }
        try:
            self.context_size = min(int(settings["model"]["context_length"]), _LARGEST_CONTEXT)
            self.vocabulary_size = int(settings["model"]["vocab_size"])
            config = self._genai.Config(os.fsencode(folder))
            config.overlay(json.dumps({"model": {"decoder": {"session_options": options}}}))
            self._model = self._genai.Model(config)
        except (RuntimeError, KeyError, TypeError, ValueError) as error:
            raise ServiceError(
                f"Could not load the model in {folder} ({error}). "
                "If factwalk made that folder, delete it to have it made again."
            ) from error
        self._caches: list[_Cache] = []  # the most recently used comes last
        self._pass_size = _SMALLEST_PASS

    def next_logits(self, tokens: list[int], fixed: int, length: int) -> tuple[NDArray[np.float32], int]:
        """The logits of what follows `tokens`, and how many of those did not have to be read again.

        The first `fixed` tokens are worth keeping, and the sequence may grow to `length`.
        """
        try:
            cache = self._cache_for(tokens, fixed, length)
            reused = min(common_length(cache.tokens, tokens), len(tokens) - 1)
            position = reused
            while position < len(tokens):
                current_meter().check()
                passes = math.ceil((len(tokens) - position) / self._pass_size)
                size = math.ceil((len(tokens) - position) / passes)
                self._read(cache, position, tokens[position : position + size])
                position += size
            return np.array(cache.generator.get_logits(), np.float32).reshape(-1), reused
        except (RuntimeError, MemoryError) as error:
            self._caches.clear()
            raise ServiceError(
                f"The embedded model failed ({error}). If memory is short, free some or use a smaller model."
            ) from error

    def close(self) -> None:
        self._caches.clear()
        self._model = None

    def _read(self, cache: _Cache, position: int, tokens: list[int]) -> None:
        # Recorded in this order, an interrupt at any point leaves `cache.tokens` true.
        del cache.tokens[position:]
        if cache.generator.token_count() != position:
            cache.generator.rewind_to(position)
        started = time.perf_counter()
        cache.generator.append_tokens(np.array(tokens, np.int32))
        cache.tokens += tokens
        if 2 * len(tokens) >= self._pass_size:
            affordable = int(_PASS_SECONDS * len(tokens) / (time.perf_counter() - started))
            self._pass_size = min(max(affordable, _SMALLEST_PASS), _LARGEST_PASS)

    def _cache_for(self, tokens: list[int], fixed: int, length: int) -> _Cache:
        cache = self._take(tokens, length) or self._allocate(max(length, fixed + _TAIL_TOKENS))
        cache.fixed = fixed
        self._caches.append(cache)
        return cache

    def _take(self, tokens: list[int], length: int) -> _Cache | None:
        """The cache that shares most with `tokens`, among those that would keep their own prefix."""
        shared = {cache: common_length(cache.tokens, tokens) for cache in self._caches}
        kin = [cache for cache in self._caches if shared[cache] >= min(cache.fixed, len(cache.tokens))]
        roomy = [cache for cache in kin if cache.capacity >= length]
        best = max(roomy, key=shared.__getitem__, default=None)
        for cache in [best] if best else kin:  # an outgrown cache gives way to its successor
            self._caches.remove(cache)
        return best

    def _allocate(self, length: int) -> _Cache:
        capacity = min(math.ceil(length / _GRAIN) * _GRAIN, self.context_size)
        while self._caches and (
            len(self._caches) >= _POOL_CACHES
            or capacity + sum(cache.capacity for cache in self._caches) > _POOL_TOKENS
        ):
            del self._caches[0]
        parameters = self._genai.GeneratorParams(self._model)
        parameters.set_search_options(max_length=capacity, do_sample=False, num_beams=1, batch_size=1)
        return _Cache(self._genai.Generator(self._model, parameters), capacity)
