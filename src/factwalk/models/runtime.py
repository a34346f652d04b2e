"""ONNX Runtime, imported on first use and without its telemetry."""

import os
from importlib import import_module
from pathlib import Path
from typing import Any

from factwalk.errors import ServiceError


def onnxruntime() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    module = import_module("onnxruntime")
    module.disable_telemetry_events()
    return module


def genai() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    module = import_module("onnxruntime_genai")
    module.disable_telemetry_events()
    return module


def available_cores() -> int:
    """The cores that this process may run on."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def open_encoder(folder: Path, name: str, most_tokens: int) -> tuple[Any, Any]:
    """The session and the tokenizer of a small encoder."""
    from tokenizers import Tokenizer

    ort = onnxruntime()
    options = ort.SessionOptions()
    options.intra_op_num_threads = available_cores()
    options.log_severity_level = 4
    # Idle threads that spin would take cores from the language model.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    try:
        session = ort.InferenceSession(folder / "model.onnx", options, ["CPUExecutionProvider"])
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    except Exception as error:  # neither library has a narrower base class
        raise ServiceError(
            f"Could not load {name} ({error}). Delete {folder} to have it fetched again."
        ) from error
    tokenizer.no_padding()
    tokenizer.enable_truncation(most_tokens)
    tokenizer.encode_special_tokens = True  # "[SEP]" in a name or a passage is text
    return session, tokenizer
