"""A converted network in ONNX Runtime, with the keys and values of the tokens that it has read."""

import math
import mmap
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from factwalk.models.weights import runtime
from factwalk.models.weights.checkpoint import Architecture, read_json

LARGEST_CONTEXT = 8192
# Slots past the context, for drafts and for the replies that are written side by side.
SPARE_SLOTS = 1024
CACHE_TYPE = np.float16
_HIDDEN = np.finfo(CACHE_TYPE).min

Logits = NDArray[np.float32]
# Keys and values by layer, part, head, slot and feature.
States = NDArray[np.float16]


class Network:
    """Each token that it reads takes the next slot of `states`, and attends to any of the earlier slots."""

    def __init__(self, folder: Path) -> None:
        shape = Architecture.of(read_json(folder / "config.json"), str(folder))
        self.context_size, self.vocabulary_size = min(shape.context, LARGEST_CONTEXT), shape.vocabulary
        self.capacity = self.context_size + SPARE_SLOTS
        self._session = runtime.session(folder / "model.onnx")
        # One more for the padding in `read`. A mapping takes memory only where it is written to.
        sizes = (shape.layers, 2, shape.kv_heads, self.capacity + 1, shape.head_size)
        memory = mmap.mmap(-1, math.prod(sizes) * CACHE_TYPE().itemsize, access=mmap.ACCESS_COPY)
        self.states: States = np.frombuffer(memory, CACHE_TYPE).reshape(sizes)
        self._binding = self._session.io_binding()
        for layer, parts in enumerate(self.states):
            for name, part in zip(("key", "value"), parts, strict=True):
                place = ("cpu", 0, CACHE_TYPE, (1, *part.shape), part.ctypes.data)
                self._binding.bind_input(f"past.{layer}.{name}", *place)
                self._binding.bind_output(f"present.{layer}.{name}", *place)

    def read(
        self, tokens: Sequence[int], positions: Sequence[int], sees: NDArray[np.bool_], wanted: Sequence[int]
    ) -> Logits:
        """One pass. `sees` has a row for each token and a column for each slot up to the last token's.

        It gives the logits after the tokens whose indices are `wanted`.
        """
        if len(tokens) == 1:
            # Attention to one token takes another kernel, which rounds differently. With a second, idle
            # row, a token's logits are the same to the bit however many tokens share its pass.
            positions, sees = [*positions, 0], np.pad(sees, (0, 1), constant_values=True)
        logits = np.empty((len(wanted), self.vocabulary_size), np.float32)
        inputs = {
            "tokens": np.array([tokens], np.int64),
            "positions": np.array([positions], np.int64),
            "bias": np.where(sees, CACHE_TYPE(0), _HIDDEN)[None, None],
            "wanted": np.array(wanted, np.int64),
        }
        for name, value in inputs.items():
            self._binding.bind_cpu_input(name, value)
        self._binding.bind_output("logits", "cpu", 0, np.float32, (1, *logits.shape), logits.ctypes.data)
        self._session.run_with_iobinding(self._binding)
        return logits
