"""Turns a Llama-family checkpoint into an 8-bit ONNX network, without torch and in little memory.

Weights have one scale per row and activations one per token, so that each layer is a plain integer matrix
product. That is the runtime's fastest kernel, but a few huge activations would crush the rest. So both sides
are first multiplied by the same Hadamard matrix, which spreads the outliers and leaves the product as it was.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper

from factwalk.metering import current_meter
from factwalk.models.local.network import CACHE_TYPE, LARGEST_CONTEXT, SPARE_SLOTS
from factwalk.models.weights.checkpoint import Architecture, Weights
from factwalk.models.weights.onnx_graph import (
    DATA_FILE,
    MICROSOFT,
    TINY,
    GraphBuilder,
    Levels,
    rotation_for,
    save,
)

_WEIGHT_PEAK = 127
# Python, the tokenizer, the embedder and the caches of ordinary use.
_WORKING_MEMORY = 1_500_000_000
_EMBEDDINGS = "model.embed_tokens.weight"
_CACHE_TYPE = helper.np_dtype_to_tensor_dtype(np.dtype(CACHE_TYPE))


def convert(shape: Architecture, weights: Weights, folder: Path, done: Callable[[int], None]) -> None:
    """Write model.onnx and its data. `done` hears how many layers are finished."""
    with (folder / DATA_FILE).open("wb") as data:
        graph = _Llama(shape, weights, data).build(done)
    save(graph, folder)


def signed_levels(rows: NDArray[np.float32]) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Each row in 8 bits, and its scale.

    Signed weights are the faster kind. On x86 without VNNI their kernel adds the products of two neighbours
    in 16 bits, so the scale also keeps the sum of those two within range.
    """
    peaks = np.maximum(np.abs(rows).max(axis=1), np.abs(rows[:, ::2] + rows[:, 1::2]).max(axis=1))
    scales = peaks / _WEIGHT_PEAK + np.float32(TINY)
    return np.rint(rows / scales[:, None]).astype(np.int8), scales


def converted_size(shape: Architecture) -> int:
    """About how many bytes `convert` writes."""
    attention = 2 * (shape.heads + shape.kv_heads) * shape.head_size
    rows = shape.layers * (attention + 3 * shape.intermediate) + 3 * shape.vocabulary
    return int(rows * shape.hidden * 1.02)


def memory_needed(shape: Architecture) -> int:
    """About how many bytes it takes to run: all but the table of embeddings, which stays on disk."""
    return converted_size(shape) - 2 * shape.vocabulary * shape.hidden + _WORKING_MEMORY


class _Places(NamedTuple):
    """What each layer's attention needs: the number of tokens, its idle rows, lengths, rotary tables."""

    new: str
    padding: str
    lengths: tuple[str, ...]
    tables: tuple[str, ...]


class _Llama(GraphBuilder):
    def __init__(self, shape: Architecture, weights: Weights, data: BinaryIO) -> None:
        super().__init__(data)
        self._shape = shape
        self._weights = weights

    def build(self, done: Callable[[int], None]) -> Any:
        shape = self._shape
        state = self._embed()
        places = self._places()
        for layer in range(shape.layers):
            done(layer)
            state = self.op("Add", state, self._attention(layer, state, places))
            if layer == shape.layers - 1:
                # The tokens whose logits are not wanted can stop here.
                state = self.op("Gather", state, "wanted", axis=1)
            state = self.op("Add", state, self._feed_forward(layer, state))
        normal = self._levels(self._norm(state, "model.norm.weight"), shape.hidden)
        logits = self._linear(normal, {_EMBEDDINGS if shape.tied else "lm_head.weight": shape.vocabulary})
        self.op("Identity", logits, output="logits")
        done(shape.layers)
        return helper.make_graph(self.nodes, "llama", *self._interface(), self.tensors)

    def _interface(self) -> tuple[list[Any], list[Any]]:
        shape, value = self._shape, helper.make_tensor_value_info
        inputs = [
            value("tokens", TensorProto.INT64, [1, "new"]),
            value("positions", TensorProto.INT64, [1, "rows"]),
            value("bias", _CACHE_TYPE, [1, 1, "rows", "total"]),
            value("wanted", TensorProto.INT64, ["wanted"]),
        ]
        outputs = [value("logits", TensorProto.FLOAT, [1, "wanted", shape.vocabulary])]
        for values, time in ((inputs, "past"), (outputs, "present")):
            sizes: list[str | int] = [1, shape.kv_heads, "slots", shape.head_size]
            for layer in range(shape.layers):
                values += [value(f"{time}.{layer}.{part}", _CACHE_TYPE, sizes) for part in ("key", "value")]
        return inputs, outputs

    def _embed(self) -> str:
        """Only the rows looked up are read: the rest of the table stays on disk."""
        slices = self._weights.rows(_EMBEDDINGS, (self._shape.vocabulary, self._shape.hidden))
        table = self.store(values.astype(np.float16) for values in slices)
        return self.op("Cast", self.op("Gather", table, "tokens"), to=TensorProto.FLOAT)

    def _places(self) -> _Places:
        shape = self._shape
        new, rows = (self.op("Shape", name, start=1) for name in ("tokens", "positions"))
        total = self.op("Cast", self.op("Shape", "bias", start=3), to=TensorProto.INT32)
        frequencies = shape.rope_theta ** -(np.arange(0, shape.head_size, 2) / shape.head_size)
        angles = np.outer(np.arange(LARGEST_CONTEXT + SPARE_SLOTS + 1), frequencies)
        return _Places(
            new,
            self.op("Concat", self.constant([0]), self.op("Sub", rows, new), axis=0),
            (self.op("Sub", total, self.constant(1, np.int32)), self.op("Squeeze", total)),
            tuple(self.store([wave(angles).astype(CACHE_TYPE)]) for wave in (np.cos, np.sin)),
        )

    def _attention(self, layer: int, state: str, places: _Places) -> str:
        shape, name = self._shape, f"model.layers.{layer}"
        width, kv_width = shape.heads * shape.head_size, shape.kv_heads * shape.head_size
        parts = {"q": width, "k": kv_width, "v": kv_width}
        packed = self._linear(
            self._levels(self._norm(state, f"{name}.input_layernorm.weight"), shape.hidden),
            {f"{name}.self_attn.{part}_proj.weight": rows for part, rows in parts.items()},
        )
        axis, rotary = self.constant([1]), shape.rotary[layer]
        packed = self.op("Pad", self.op("Cast", packed, to=_CACHE_TYPE), places.padding, "", axis)
        attended = self.op(
            "GroupQueryAttention",
            *(packed, "", "", f"past.{layer}.key", f"past.{layer}.value", *places.lengths),
            *((*places.tables, "positions") if rotary else ("", "", "")),
            "bias",
            domain=MICROSOFT,
            num_heads=shape.heads,
            kv_num_heads=shape.kv_heads,
            do_rotary=int(rotary),
        )
        self.nodes[-1].output.extend([f"present.{layer}.key", f"present.{layer}.value"])
        attended = self.op("Slice", attended, self.constant([0]), places.new, axis)
        attended = self.op("Cast", attended, to=TensorProto.FLOAT)
        return self._linear(self._levels(attended, width), {f"{name}.self_attn.o_proj.weight": shape.hidden})

    def _feed_forward(self, layer: int, state: str) -> str:
        shape, name = self._shape, f"model.layers.{layer}"
        normal = self._levels(self._norm(state, f"{name}.post_attention_layernorm.weight"), shape.hidden)
        gate = self._linear(normal, {f"{name}.mlp.gate_proj.weight": shape.intermediate})
        # A token's scale passes through the next product, so this wide one need not be multiplied by it.
        up = self._product(normal, {f"{name}.mlp.up_proj.weight": shape.intermediate})
        gated = self.op("Mul", self.op("Mul", gate, self.op("Sigmoid", gate)), up)
        levels = self._levels(gated, shape.intermediate)
        levels = levels._replace(peak=self.op("Mul", levels.peak, normal.peak))
        return self._linear(levels, {f"{name}.mlp.down_proj.weight": shape.hidden})

    def _norm(self, state: str, name: str) -> str:
        gain = self.constant(next(self._weights.rows(name, (self._shape.hidden,))), np.float32)
        return self.op("SimplifiedLayerNormalization", state, gain, axis=-1, epsilon=self._shape.epsilon)

    def _linear(self, state: Levels, matrices: dict[str, int]) -> str:
        """The product with the named matrices, each with so many rows, stacked."""
        return self.op("Mul", self._product(state, matrices), state.peak)

    def _product(self, state: Levels, matrices: dict[str, int]) -> str:
        """The same, in units of each token's peak."""
        rotation = rotation_for(state.width)
        levels, scales = [], []
        for name, rows in matrices.items():
            for values in self._weights.rows(name, (rows, state.width)):
                current_meter().check()
                turned = (values.reshape(-1, len(rotation)) @ rotation).reshape(values.shape)
                whole, scale = signed_levels(turned)
                levels.append(whole.T)
                scales.append(scale)
        matrix = self.store([np.concatenate(levels, axis=1)])
        inputs = (state.levels, matrix, self._step, self.store(scales), self._zero)
        return self.op("MatMulIntegerToFloat", *inputs, domain=MICROSOFT)
