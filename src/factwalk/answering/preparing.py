"""From settings to a checked question and a loaded model."""

import atexit
import threading
from dataclasses import replace
from pathlib import Path

from factwalk.addresses import Address, open_model
from factwalk.answering.question import Question
from factwalk.models.base import Model
from factwalk.progress import OnProgress
from factwalk.settings import Settings
from factwalk.text import decoded

_models: dict[tuple[Address, Path], Model] = {}
_loading = threading.Lock()


def make_question(text: str, settings: Settings) -> Question:
    question = Question(decoded(text, "question"), strict=settings.strict)
    with settings.naming_source("depth"):
        question = replace(question, depth=settings.depth)
    with settings.naming_source("width"):
        return replace(question, width=settings.width)


def shared_model(address: Address, home: Path, progress: OnProgress) -> Model:
    """The model at `address`, loaded once for the process."""
    key = (address if isinstance(address, str) else Path(address).absolute(), home)
    with _loading:
        if key not in _models:
            _models[key] = open_model(address, progress=progress)
            atexit.register(_models[key].close)
        return _models[key]
