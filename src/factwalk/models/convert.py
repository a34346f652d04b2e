"""Turns a Llama-family checkpoint into an 8-bit ONNX GenAI model, without torch and in little memory.

Weights have one scale per row and activations one per token, so that each layer is a plain integer matrix
product. That is the runtime's fastest kernel, but a few huge activations would crush the rest. So both sides
are first multiplied by the same Hadamard matrix, which spreads the outliers and leaves the product as it was.
"""

import json
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from factwalk.metering import current_meter
from factwalk.models import runtime
from factwalk.models.building import DATA_FILE, MICROSOFT, TINY, GraphBuilder, Levels, rotation_for, save
from factwalk.models.checkpoint import Architecture, Weights

_WEIGHT_PEAK = 127
_EMBEDDINGS = "model.embed_tokens.weight"
# Half the memory of full precision: 197 kB a token for a 1.7B model.
_CACHE_TYPE = TensorProto.FLOAT16


def convert(
    shape: Architecture,
    weights: Weights,
    end_tokens: Sequence[int],
    folder: Path,
    done: Callable[[int], None],
) -> None:
    """Write model.onnx, its data and genai_config.json. `done` hears how many layers are finished."""
    with (folder / DATA_FILE).open("wb") as data:
        graph = _Llama(shape, weights, data).build(done)
    save(graph, folder)
    (folder / "genai_config.json").write_text(json.dumps(_settings(shape, end_tokens), indent=2), "utf-8")


@cache
def signed_weights_are_exact() -> bool:
    """Whether this CPU can use signed weights, the faster kind. On x86 without VNNI their sums overflow."""
    size, value = 64, helper.make_tensor_value_info
    graph = helper.make_graph(
        [helper.make_node("MatMulInteger", ["a", "b"], ["product"])],
        "probe",
        [value("a", TensorProto.UINT8, ["rows", size])],
        [value("product", TensorProto.INT32, ["rows", size])],
        [numpy_helper.from_array(np.full((size, size), 127, np.int8), "b")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 21)], ir_version=10)
    ort = runtime.onnxruntime()
    options = ort.SessionOptions()
    options.intra_op_num_threads = 1
    session = ort.InferenceSession(model.SerializeToString(), options, ["CPUExecutionProvider"])
    products = (session.run(None, {"a": np.full((rows, size), 255, np.uint8)})[0] for rows in (1, size))
    return all((product == size * 255 * 127).all() for product in products)


def converted_size(shape: Architecture) -> int:
    """About how many bytes `convert` writes."""
    attention = 2 * (shape.heads + shape.kv_heads) * shape.head_size
    rows = shape.layers * (attention + 3 * shape.intermediate) + 3 * shape.vocabulary
    return int(rows * shape.hidden * 1.02)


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


class _Llama(GraphBuilder):
    def __init__(self, shape: Architecture, weights: Weights, data: BinaryIO) -> None:
        super().__init__(data)
        self._shape = shape
        self._weights = weights

    def build(self, done: Callable[[int], None]) -> Any:
        shape = self._shape
        state = self._embed()
        positions = self._positions()
        for layer in range(shape.layers):
            done(layer)
            state = self.op("Add", state, self._attention(layer, state, positions))
            if layer == shape.layers - 1:
                # Only the last position's logits are ever read, so the others can stop here.
                state = self.op("Gather", state, self.constant([-1]), axis=1)
            state = self.op("Add", state, self._feed_forward(layer, state))
        normal = self._levels(self._norm(state, "model.norm.weight"), shape.hidden)
        logits = self._linear(normal, {_EMBEDDINGS if shape.tied else "lm_head.weight": shape.vocabulary})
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
                values += [value(f"{time}.{layer}.{part}", _CACHE_TYPE, sizes) for part in ("key", "value")]
        return inputs, outputs

    def _embed(self) -> str:
        """Only the rows looked up are read: the rest of the table stays on disk."""
        slices = self._weights.rows(_EMBEDDINGS, (self._shape.vocabulary, self._shape.hidden))
        table = self.store(values.astype(np.float16) for values in slices)
        return self.op("Cast", self.op("Gather", table, "input_ids"), to=TensorProto.FLOAT)

    def _positions(self) -> list[str]:
        """What attention takes after the cache: the last position, the length, and the rotary tables."""
        shape = self._shape
        count = self.op("ReduceSum", "attention_mask", self.constant([1]), keepdims=0)
        last = self.op("Sub", count, self.constant(1))
        total = self.op("Gather", self.op("Shape", "attention_mask"), self.constant(1))
        frequencies = shape.rope_theta ** -(np.arange(0, shape.head_size, 2) / shape.head_size)
        angles = np.outer(np.arange(shape.context), frequencies)
        dtype = helper.tensor_dtype_to_np_dtype(_CACHE_TYPE)
        lengths = [self.op("Cast", length, to=TensorProto.INT32) for length in (last, total)]
        return lengths + [self.store([wave(angles).astype(dtype)]) for wave in (np.cos, np.sin)]

    def _attention(self, layer: int, state: str, positions: list[str]) -> str:
        shape, name = self._shape, f"model.layers.{layer}"
        width, kv_width = shape.heads * shape.head_size, shape.kv_heads * shape.head_size
        parts = {"q": width, "k": kv_width, "v": kv_width}
        packed = self._linear(
            self._levels(self._norm(state, f"{name}.input_layernorm.weight"), shape.hidden),
            {f"{name}.self_attn.{part}_proj.weight": rows for part, rows in parts.items()},
        )
        packed = self.op("Cast", packed, to=_CACHE_TYPE)
        attended = self.op(
            "GroupQueryAttention",
            *(packed, "", "", f"past.{layer}.key", f"past.{layer}.value", *positions),
            domain=MICROSOFT,
            num_heads=shape.heads,
            kv_num_heads=shape.kv_heads,
            do_rotary=1,
        )
        self.nodes[-1].output.extend([f"present.{layer}.key", f"present.{layer}.value"])
        attended = self.op("Cast", attended, to=TensorProto.FLOAT)
        return self._linear(self._levels(attended, width), {f"{name}.self_attn.o_proj.weight": shape.hidden})

    def _feed_forward(self, layer: int, state: str) -> str:
        shape, name = self._shape, f"model.layers.{layer}"
        normal = self._levels(self._norm(state, f"{name}.post_attention_layernorm.weight"), shape.hidden)
        gate = self._linear(normal, {f"{name}.mlp.gate_proj.weight": shape.intermediate})
        up = self._linear(normal, {f"{name}.mlp.up_proj.weight": shape.intermediate})
        gated = self.op("Mul", self.op("Mul", gate, self.op("Sigmoid", gate)), up)
        return self._linear(
            self._levels(gated, shape.intermediate), {f"{name}.mlp.down_proj.weight": shape.hidden}
        )

    def _norm(self, state: str, name: str) -> str:
        gain = self.constant(next(self._weights.rows(name, (self._shape.hidden,))), np.float32)
        return self.op("SimplifiedLayerNormalization", state, gain, axis=-1, epsilon=self._shape.epsilon)

    def _linear(self, state: Levels, matrices: dict[str, int]) -> str:
        """The product with the named matrices, each with so many rows, stacked."""
        rotation = rotation_for(state.width)
        levels, scales = [], []
        for name, rows in matrices.items():
            for values in self._weights.rows(name, (rows, state.width)):
                current_meter().check()
                turned = (values.reshape(-1, len(rotation)) @ rotation).reshape(values.shape)
                scales.append(np.abs(turned).max(axis=1) / _WEIGHT_PEAK + np.float32(TINY))
                levels.append(np.rint(turned / scales[-1][:, None]).astype(np.int8).T)
        matrix, zeros = np.concatenate(levels, axis=1), [self._zero]
        if not signed_weights_are_exact():
            matrix, zeros = matrix.view(np.uint8) ^ np.uint8(128), [self._zero, self._zero]
        inputs = (state.levels, self.store([matrix]), self._step, self.store(scales), *zeros)
        return self.op("Mul", self.op("MatMulIntegerToFloat", *inputs, domain=MICROSOFT), state.peak)
