"""ONNX Runtime, imported on first use and without its telemetry."""

import os
from importlib import import_module
from pathlib import Path
from typing import Any


class _RawPath(os.PathLike[bytes]):
    """The runtime takes a path in text for UTF-8 whatever the locale, and plain bytes for a whole model."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def __fspath__(self) -> bytes:
        return os.fsencode(self._path)


def imported(name: str) -> Any:
    """onnxruntime or onnxruntime_genai."""
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    module = import_module(name)
    module.disable_telemetry_events()
    return module


def session(model: Path) -> Any:
    ort = imported("onnxruntime")
    options = ort.SessionOptions()
    options.intra_op_num_threads = available_cores()
    options.log_severity_level = 4
    # Spinning threads halve the speed as soon as anything else wants a core.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return ort.InferenceSession(_RawPath(model), options, ["CPUExecutionProvider"])


def available_cores() -> int:
    """The cores that this process may run on."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
