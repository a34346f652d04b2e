"""A Llama-family checkpoint in safetensors: which ones can be converted, and their tensors."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import ml_dtypes
import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from factwalk.errors import InputError

_WEIGHT_TYPES = (np.float32, np.float16, ml_dtypes.bfloat16)
_VALUES_AT_ONCE = 1 << 21


def read_json(path: Path) -> dict[str, Any]:
    """The object in one of a model's settings files."""
    try:
        value = json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {path}: {error}. Get a whole copy of the model.") from error
    if not isinstance(value, dict):
        raise InputError(f"{path} does not hold a JSON object. Get a whole copy of the model.")
    return value


@dataclass(frozen=True)
class Architecture:
    """The sizes in a checkpoint's config.json."""

    layers: int
    hidden: int
    intermediate: int
    heads: int
    kv_heads: int
    head_size: int
    vocabulary: int
    context: int
    rope_theta: float
    epsilon: float
    tied: bool
    # Whether each layer has rotary positions.
    rotary: tuple[bool, ...]

    @classmethod
    def of(cls, config: Mapping[str, Any], source: str) -> Self:
        """Raises `InputError` for whatever the converter would get wrong."""
        try:
            rope = config.get("rope_scaling") or config.get("rope_parameters") or {}
            problem = _unsupported(config, rope)
            if not problem:
                hidden, heads = int(config["hidden_size"]), int(config["num_attention_heads"])
                found = cls(
                    layers=int(config["num_hidden_layers"]),
                    hidden=hidden,
                    intermediate=int(config["intermediate_size"]),
                    heads=heads,
                    kv_heads=int(config.get("num_key_value_heads") or heads),
                    head_size=int(config.get("head_dim") or hidden // heads),
                    vocabulary=int(config["vocab_size"]),
                    context=int(config.get("max_position_embeddings", 2048)),
                    rope_theta=float(rope.get("rope_theta") or config.get("rope_theta", 10000)),
                    epsilon=float(config.get("rms_norm_eps", 1e-6)),
                    tied=bool(config.get("tie_word_embeddings", config["model_type"] == "smollm3")),
                    rotary=tuple(_is_rotary(config, at) for at in range(int(config["num_hidden_layers"]))),
                )
                if not any(size % 16 for size in (hidden, found.intermediate, found.head_size)):
                    return found
                problem = "its layer sizes are not multiples of 16"
        except (AttributeError, LookupError, TypeError, ValueError, ZeroDivisionError) as error:
            problem = f"its config.json lacks a value or has a wrong one ({error})"
        raise InputError(
            f"Cannot convert {source}: {problem}. Use a Llama or SmolLM3 checkpoint without rope scaling, "
            "or a ready-made ONNX GenAI build of this model."
        )


def _is_rotary(config: Mapping[str, Any], layer: int) -> bool:
    if config["model_type"] != "smollm3":
        return True
    if listed := config.get("no_rope_layers"):  # despite its name, 1 is a layer that has them
        return bool(listed[layer])
    return bool((layer + 1) % config.get("no_rope_layer_interval", 4))


def _unsupported(config: Mapping[str, Any], rope: Mapping[str, Any]) -> str | None:
    if config.get("model_type") not in ("llama", "smollm3"):
        return f"its architecture is {config.get('model_type')!r}"
    if (scaling := rope.get("rope_type") or rope.get("type") or "default") != "default":
        return f"it uses rope scaling ({scaling!r})"
    if config.get("hidden_act", "silu") != "silu":
        return f"its activation is {config['hidden_act']!r}"
    if rope.get("partial_rotary_factor", config.get("partial_rotary_factor", 1)) != 1:
        return "it sets partial_rotary_factor"
    for key in ("attention_bias", "mlp_bias", "quantization_config", "rope_interleaved", "sliding_window"):
        if config.get(key):
            return f"it sets {key}"
    return None


class Weights:
    """The tensors in some safetensors files, read a few rows at a time."""

    def __init__(self, files: Iterable[Path], source: str) -> None:
        self._source = source
        self._files: dict[str, Path] = {}
        for path in files:
            with self._open(path) as file:
                self._files.update(dict.fromkeys(file.keys(), path))

    def rows(self, name: str, shape: tuple[int, ...]) -> Iterator[NDArray[np.float32]]:
        """Consecutive slices of the tensor, which must have this shape."""
        if name not in self._files:
            raise self._damaged(f"the tensor {name} is missing")
        step = max(_VALUES_AT_ONCE // shape[-1], 1) if len(shape) > 1 else shape[0]
        for start in range(0, shape[0], step):
            # Opened anew each time, because pages of an open file stay in this process's memory.
            with self._open(self._files[name]) as file:
                tensor = file.get_slice(name)
                if tuple(tensor.get_shape()) != shape:
                    raise self._damaged(f"{name} has shape {tensor.get_shape()}, not {list(shape)}")
                values = tensor[start : min(start + step, shape[0])]
            if values.dtype not in _WEIGHT_TYPES:
                raise self._damaged(f"{name} holds {values.dtype}, not floating-point numbers")
            yield values.astype(np.float32)

    @contextmanager
    def _open(self, path: Path) -> Iterator[Any]:
        try:
            with safe_open(path, "numpy") as file:
                yield file
        except (SafetensorError, OSError) as error:
            raise self._damaged(f"{path} is unreadable ({error})") from error

    def _damaged(self, problem: str) -> InputError:
        return InputError(f"Cannot convert {self._source}: {problem}. Get a whole copy of the model.")
