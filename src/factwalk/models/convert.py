"""Turns a Llama-family checkpoint into an 8-bit ONNX GenAI model, without torch and in little memory."""

import json
import math
import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

from factwalk.metering import current_meter
from factwalk.models.checkpoint import Architecture, Weights

_DATA_FILE = "model.onnx.data"
# Tensors start where every system can map them into memory.
_ALIGNMENT = 1 << 16
_LARGEST_BLOCK = int(os.environ.get("X_BLOCK", 128))
_ZERO_POINT = 128
_EMBEDDINGS = "model.embed_tokens.weight"
_MICROSOFT = "com.microsoft"
_HALF = os.environ.get("X_HALF") == "1"


def convert(
    shape: Architecture,
    weights: Weights,
    end_tokens: Sequence[int],
    folder: Path,
    done: Callable[[int], None],
) -> None:
    """Write model.onnx, its data and genai_config.json. `done` hears how many layers are finished."""
    with (folder / _DATA_FILE).open("wb") as data:
        graph = _Llama(shape, weights, data).build(done)
    opsets = [helper.make_opsetid("", 21), helper.make_opsetid(_MICROSOFT, 1)]
    model = helper.make_model(graph, opset_imports=opsets, ir_version=10, producer_name="factwalk")
    (folder / "model.onnx").write_bytes(model.SerializeToString())
    (folder / "genai_config.json").write_text(json.dumps(_settings(shape, end_tokens), indent=2), "utf-8")


def converted_size(shape: Architecture) -> int:
    """About how many bytes `convert` writes."""
    attention = 2 * (shape.heads + shape.kv_heads) * shape.head_size
    rows = shape.layers * (attention + 3 * shape.intermediate) + shape.vocabulary * (1 if shape.tied else 2)
    return int(rows * shape.hidden * 1.07)


def _settings(shape: Architecture, end_tokens: Sequence[int]) -> dict[str, Any]:
    decoder = {
        "filename": "model.onnx",
        "head_size": shape.head_size,
        "hidden_size": shape.hidden,
        "num_attention_heads": shape.heads,
        "num_key_value_heads": shape.kv_heads,
        "num_hidden_layers": shape.layers,
        "inputs": {
            "input_ids": "input_ids",
            "attention_mask": "attention_mask",
            "past_key_names": "past.%d.key",
            "past_value_names": "past.%d.value",
        },
        "outputs": {
            "logits": "logits",
            "present_key_names": "present.%d.key",
            "present_value_names": "present.%d.value",
        },
    }
    model = {
        "type": "llama",
        "context_length": shape.context,
        "vocab_size": shape.vocabulary,
        "eos_token_id": list(end_tokens),
        "pad_token_id": end_tokens[0],
        "decoder": decoder,
    }
    return {"model": model, "search": {"past_present_share_buffer": True, "max_length": shape.context}}


class _Graph:
    """An ONNX graph under construction, whose large tensors go straight to the data file."""

    def __init__(self, data: BinaryIO) -> None:
        self.nodes: list[NodeProto] = []
        self.tensors: list[TensorProto] = []
        self._data = data

    def op(self, kind: str, *inputs: str, output: str = "", **attributes: Any) -> str:
        output = output or f"{kind}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [output], **attributes))
        return output

    def constant(self, value: Any, dtype: Any = np.int64) -> str:
        self.tensors.append(numpy_helper.from_array(np.asarray(value, dtype), f"tensor_{len(self.tensors)}"))
        return self.tensors[-1].name

    def store(self, slices: Iterable[NDArray[Any]]) -> str:
        """One tensor from slices along its first axis."""
        self._data.write(bytes(-self._data.tell() % _ALIGNMENT))
        start, rows = self._data.tell(), 0
        for piece in slices:
            current_meter().check()
            self._data.write(piece.astype(piece.dtype.newbyteorder("<"), copy=False).tobytes())
            rows += len(piece)
        tensor = TensorProto(
            name=f"tensor_{len(self.tensors)}",
            dims=[rows, *piece.shape[1:]],
            data_type=helper.np_dtype_to_tensor_dtype(piece.dtype),
            data_location=TensorProto.EXTERNAL,
        )
        for key, value in {
            "location": _DATA_FILE,
            "offset": start,
            "length": self._data.tell() - start,
        }.items():
            tensor.external_data.add(key=key, value=str(value))
        self.tensors.append(tensor)
        return tensor.name

    def alias(self, name: str) -> str:
        """A second tensor on the same bytes. The runtime frees a matrix once packed, unless it is shared."""
        twin = TensorProto()
        twin.CopyFrom(next(tensor for tensor in self.tensors if tensor.name == name))
        twin.name = f"{name}_alias"
        self.tensors.append(twin)
        return twin.name


class _Llama(_Graph):
    def __init__(self, shape: Architecture, weights: Weights, data: BinaryIO) -> None:
        super().__init__(data)
        self._shape = shape
        self._weights = weights
        self._cache_type = TensorProto.FLOAT16 if _HALF else TensorProto.FLOAT

    def build(self, done: Callable[[int], None]) -> Any:
        shape = self._shape
        table = self._quantised(shape.hidden, {_EMBEDDINGS: shape.vocabulary})
        state = self._embed(*table)
        positions = self._positions()
        for layer in range(shape.layers):
            done(layer)
            state = self.op("Add", state, self._attention(layer, state, positions))
            if layer == shape.layers - 1:
                # Only the last position's logits are ever read, so the others can stop here.
                state = self.op("Gather", state, self.constant([-1]), axis=1)
            state = self.op("Add", state, self._feed_forward(layer, state))
        if shape.tied:
            head = self.alias(table[0]), self.alias(table[1])
        else:
            head = self._quantised(shape.hidden, {"lm_head.weight": shape.vocabulary})
        logits = self._multiply(self._norm(state, "model.norm.weight"), head, shape.hidden, shape.vocabulary)
        self.op("Identity", logits, output="logits")
        done(shape.layers)
        return helper.make_graph(self.nodes, "llama", *self._interface(), self.tensors)

    def _interface(self) -> tuple[list[Any], list[Any]]:
        shape, value = self._shape, helper.make_tensor_value_info
        inputs = [
            value("input_ids", TensorProto.INT64, ["batch", "new"]),
            value("attention_mask", TensorProto.INT64, ["batch", "total"]),
        ]
        outputs = [value("logits", TensorProto.FLOAT, ["batch", 1, shape.vocabulary])]
        for values, time in ((inputs, "past"), (outputs, "present")):
            sizes: list[str | int] = ["batch", shape.kv_heads, time, shape.head_size]
            for layer in range(shape.layers):
                values += [
                    value(f"{time}.{layer}.{part}", self._cache_type, sizes) for part in ("key", "value")
                ]
        return inputs, outputs

    def _embed(self, table: str, scales: str) -> str:
        """Only the rows looked up are expanded, and the rest of the table stays on disk."""
        rows = self.op("Cast", self.op("Gather", table, "input_ids"), to=TensorProto.FLOAT)
        centred = self.op("Sub", rows, self.constant(_ZERO_POINT, np.float32))
        scale = self.op("Unsqueeze", self.op("Gather", scales, "input_ids"), self.constant([-1]))
        return self.op("Reshape", self.op("Mul", centred, scale), self.constant([0, 0, self._shape.hidden]))

    def _positions(self) -> list[str]:
        """What attention takes after the cache: the last position, the length, and the rotary tables."""
        shape = self._shape
        count = self.op("ReduceSum", "attention_mask", self.constant([1]), keepdims=0)
        last = self.op("Sub", count, self.constant(1))
        total = self.op("Gather", self.op("Shape", "attention_mask"), self.constant(1))
        frequencies = shape.rope_theta ** -(np.arange(0, shape.head_size, 2) / shape.head_size)
        angles = np.outer(np.arange(shape.context), frequencies)
        dtype = helper.tensor_dtype_to_np_dtype(self._cache_type)
        lengths = [self.op("Cast", length, to=TensorProto.INT32) for length in (last, total)]
        return lengths + [self.store([wave(angles).astype(dtype)]) for wave in (np.cos, np.sin)]

    def _attention(self, layer: int, state: str, positions: list[str]) -> str:
        shape, name = self._shape, f"model.layers.{layer}"
        width, kv_width = shape.heads * shape.head_size, shape.kv_heads * shape.head_size
        parts = {"q": width, "k": kv_width, "v": kv_width}
        packed = self._linear(
            self._norm(state, f"{name}.input_layernorm.weight"),
            shape.hidden,
            {f"{name}.self_attn.{part}_proj.weight": rows for part, rows in parts.items()},
        )
        packed = self.op("Cast", packed, to=self._cache_type)
        attended = self.op(
            "GroupQueryAttention",
            *(packed, "", "", f"past.{layer}.key", f"past.{layer}.value", *positions),
            domain=_MICROSOFT,
            num_heads=shape.heads,
            kv_num_heads=shape.kv_heads,
            do_rotary=1,
        )
        self.nodes[-1].output.extend([f"present.{layer}.key", f"present.{layer}.value"])
        attended = self.op("Cast", attended, to=TensorProto.FLOAT)
        return self._linear(attended, width, {f"{name}.self_attn.o_proj.weight": shape.hidden})

    def _feed_forward(self, layer: int, state: str) -> str:
        shape, name = self._shape, f"model.layers.{layer}"
        normal = self._norm(state, f"{name}.post_attention_layernorm.weight")
        gate = self._linear(normal, shape.hidden, {f"{name}.mlp.gate_proj.weight": shape.intermediate})
        up = self._linear(normal, shape.hidden, {f"{name}.mlp.up_proj.weight": shape.intermediate})
        gated = self.op("Mul", self.op("Mul", gate, self.op("Sigmoid", gate)), up)
        return self._linear(gated, shape.intermediate, {f"{name}.mlp.down_proj.weight": shape.hidden})

    def _norm(self, state: str, name: str) -> str:
        gain = self.constant(next(self._weights.rows(name, (self._shape.hidden,))), np.float32)
        return self.op("SimplifiedLayerNormalization", state, gain, axis=-1, epsilon=self._shape.epsilon)

    def _linear(self, state: str, columns: int, matrices: dict[str, int]) -> str:
        return self._multiply(state, self._quantised(columns, matrices), columns, sum(matrices.values()))

    def _multiply(self, state: str, matrix: tuple[str, str], columns: int, rows: int) -> str:
        sizes: dict[str, Any] = {"K": columns, "N": rows, "bits": 8, "block_size": _block(columns)}
        # Level 4 multiplies in 8-bit integers, which is the fast path.
        return self.op(
            "MatMulNBits",
            state,
            *matrix,
            domain=_MICROSOFT,
            accuracy_level=int(os.environ.get("X_ACC", 4)),
            **sizes,
        )

    def _quantised(self, columns: int, matrices: dict[str, int]) -> tuple[str, str]:
        """The named matrices, each with so many rows, stacked: their bytes, and a scale per block."""
        scales: list[NDArray[np.float32]] = []

        def quantise(values: NDArray[np.float32]) -> NDArray[np.uint8]:
            blocks = values.reshape(len(values), -1, _block(columns))
            scales.append(np.maximum(np.abs(blocks).max(axis=2) / 127, np.float32(1e-30)))
            levels: NDArray[np.float32] = np.rint(blocks / scales[-1][..., None]) + _ZERO_POINT
            return levels.astype(np.uint8)

        slices = (
            part for name, rows in matrices.items() for part in self._weights.rows(name, (rows, columns))
        )
        return self.store(map(quantise, slices)), self.store(scales)


def _block(columns: int) -> int:
    return math.gcd(columns, _LARGEST_BLOCK)
