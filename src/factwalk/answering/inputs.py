"""From settings to a checked question and a loaded model."""

import atexit
import re
import threading
from dataclasses import replace
from datetime import date, datetime
from pathlib import Path
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from factwalk.addresses import Address
from factwalk.addresses.models import open_model
from factwalk.answering.question import Assistant, Question
from factwalk.errors import InputError
from factwalk.models.base import Model
from factwalk.progress import OnProgress
from factwalk.settings import Settings
from factwalk.text import decoded

_models: dict[tuple[Address, Path], Model] = {}
_loading = threading.Lock()


def make_question(text: str, settings: Settings) -> Question:
    question = Question(
        decoded(text, "question"),
        strict=settings.strict,
        today=_today(settings),
        assistant=_assistant(settings),
    )
    with settings.naming_source("depth"):
        question = replace(question, depth=settings.depth)
    with settings.naming_source("width"):
        return replace(question, width=settings.width)


def _today(settings: Settings) -> date:
    with settings.naming_source("time_zone"):
        try:
            return datetime.now(ZoneInfo(settings.time_zone) if settings.time_zone else None).date()
        except (ZoneInfoNotFoundError, ValueError, OSError):
            message = f"The time zone {settings.time_zone!r} is unknown. Give one such as Europe/Lisbon."
            raise InputError(message) from None


def _assistant(settings: Settings) -> Assistant:
    language = settings.assistant_language or ""
    with settings.naming_source("assistant_language"):
        if language and not re.fullmatch("[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8})*", language):
            raise InputError(f"The language {language!r} is no code. Give one such as de or fr.")
    return Assistant(
        settings.assistant_name or "",
        settings.assistant_greeting or "",
        settings.assistant_examples,
        language.partition("-")[0].lower(),
        settings.assistant_notes or "",
    )


def shared_model(address: Address, home: Path, progress: OnProgress) -> Model:
    """The model at `address`, loaded once for the process."""
    key = (address if isinstance(address, str) else Path(address).absolute(), home)
    with _loading:
        if key not in _models:
            _models[key] = open_model(address, progress=progress)
            atexit.register(_models[key].close)
        return _models[key]
