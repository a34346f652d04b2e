"""ONNX Runtime, imported on first use and without its telemetry."""

import os
from importlib import import_module
from typing import Any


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
