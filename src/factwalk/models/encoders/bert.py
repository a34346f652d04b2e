"""Turns a BERT or RoBERTa checkpoint with a scoring or a span head into an 8-bit ONNX model.

The model reads one sequence at a time, so it needs no padding and no mask.
"""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper

from factwalk.models.weights.checkpoint import Weights
from factwalk.models.weights.onnx_graph import (
    DATA_FILE,
    MICROSOFT,
    TINY,
    GraphBuilder,
    Levels,
    rotation_for,
    save,
)

# Weights of 7 bits cannot overflow the fast signed kernel on any CPU.
_WEIGHT_PEAK = 63


def convert_encoder(config: Mapping[str, Any], weights: Weights, folder: Path) -> None:
    """Write model.onnx and its data. It maps `ids`, `segments` and `positions` to `scores`."""
    with (folder / DATA_FILE).open("wb") as data:
        graph = _Bert(config, weights, data).encoder()
    save(graph, folder)


class _Bert(GraphBuilder):
    def __init__(self, config: Mapping[str, Any], weights: Weights, data: BinaryIO) -> None:
        super().__init__(data)
        self._weights = weights
        self._config = config
        self._width = int(config["hidden_size"])
        self._root = str(config["model_type"])

    def encoder(self) -> Any:
        state = self._embeddings()
        for layer in range(self._config["num_hidden_layers"]):
            state = self._layer(f"{self._root}.encoder.layer.{layer}", state)
        if self._config["architectures"][0].endswith("QuestionAnswering"):
            scores = self._exact(state, "qa_outputs", 2)
        else:
            first = self.op("Gather", state, self.constant([0]), axis=1)
            pooled = self.op("Tanh", self._exact(first, f"{self._root}.pooler.dense", self._width))
            scores = self._exact(pooled, "classifier", 1)
        self.op("Identity", scores, output="scores")
        value = helper.make_tensor_value_info
        inputs = [value(name, TensorProto.INT64, [1, "tokens"]) for name in ("ids", "segments", "positions")]
        outputs = [value("scores", TensorProto.FLOAT, [1, "rows", "columns"])]
        return helper.make_graph(self.nodes, "encoder", inputs, outputs, self.tensors)

    def _embeddings(self) -> str:
        tables = (
            ("ids", "word", "vocab_size"),
            ("segments", "token_type", "type_vocab_size"),
            ("positions", "position", "max_position_embeddings"),
        )
        parts = []
        for source, kind, size in tables:
            name = f"{self._root}.embeddings.{kind}_embeddings.weight"
            rows = self._weights.rows(name, (self._config[size], self._width))
            table = self.store(piece.astype(np.float16) for piece in rows)
            parts.append(self.op("Cast", self.op("Gather", table, source), to=TensorProto.FLOAT))
        return self._normal(self.op("Sum", *parts), f"{self._root}.embeddings")

    def _layer(self, name: str, state: str) -> str:
        width, inner = self._width, int(self._config["intermediate_size"])
        heads = int(self._config["num_attention_heads"])
        levels = self._levels(state, width)
        parts = [self._dense(levels, f"{name}.attention.self.{p}", width) for p in ("query", "key", "value")]
        scale = 1 / math.sqrt(width // heads)
        attended = self.op("MultiHeadAttention", *parts, domain=MICROSOFT, num_heads=heads, scale=scale)
        attended = self._dense(self._levels(attended, width), f"{name}.attention.output.dense", width)
        state = self._normal(self.op("Add", state, attended), f"{name}.attention.output")
        wide = self._dense(self._levels(state, width), f"{name}.intermediate.dense", inner)
        narrow = self._dense(self._levels(self.op("Gelu", wide), inner), f"{name}.output.dense", width)
        return self._normal(self.op("Add", state, narrow), f"{name}.output")

    def _dense(self, state: Levels, name: str, rows: int) -> str:
        rotation = rotation_for(state.width)
        values = self._whole(f"{name}.weight", (rows, state.width))
        turned = (values.reshape(-1, len(rotation)) @ rotation).reshape(values.shape)
        scales = np.abs(turned).max(axis=1) / _WEIGHT_PEAK + np.float32(TINY)
        matrix = np.rint(turned / scales[:, None]).astype(np.int8).T
        inputs = (state.levels, self.store([matrix]), self._step, self.store([scales]), self._zero)
        product = self.op("Mul", self.op("MatMulIntegerToFloat", *inputs, domain=MICROSOFT), state.peak)
        return self.op("Add", product, self._vector(f"{name}.bias", rows))

    def _exact(self, state: str, name: str, rows: int) -> str:
        """A layer of the head, which is too small to be worth rounding."""
        matrix = self.constant(self._whole(f"{name}.weight", (rows, self._width)).T, np.float32)
        return self.op("Add", self.op("MatMul", state, matrix), self._vector(f"{name}.bias", rows))

    def _normal(self, state: str, name: str) -> str:
        gain, shift = (self._vector(f"{name}.LayerNorm.{part}", self._width) for part in ("weight", "bias"))
        return self.op("LayerNormalization", state, gain, shift, epsilon=self._config["layer_norm_eps"])

    def _vector(self, name: str, size: int) -> str:
        return self.constant(self._whole(name, (size,)), np.float32)

    def _whole(self, name: str, shape: tuple[int, ...]) -> NDArray[np.float32]:
        return np.concatenate(list(self._weights.rows(name, shape)))
