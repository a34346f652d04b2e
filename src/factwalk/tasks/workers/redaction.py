"""Keeps keys and passwords out of what a run records about itself."""

import json
import os
import re
from collections.abc import Iterable
from typing import Any

_HIDDEN = "[hidden]"
# Anything shorter would be cut out of ordinary words.
_SHORTEST = 8

_VARIABLE = re.compile(r"(?:KEY|TOKEN|SECRET|PASS(?:WORD|WD)?|CREDENTIALS?|AUTH)(?:$|_)", re.IGNORECASE)
_FIELD = r"(?:(?:api|access|secret|private)[_-]?key|token|secret|passw(?:or)?d|authorization)"
_SECRET_FIELD = re.compile(rf"{_FIELD}$", re.IGNORECASE)
# The first group of each stays.
_FORMS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"()\b(?:sk-[\w.-]{12,}|AIza[\w-]{20,}|(?:hf|gh[opsu])_[a-z0-9]{20,})",
        r"(\bBearer )(?=[a-z]*[\d_=-])[\w.~+/=-]{8,}",
        r"(://[^\s/:@]*:)[^\s/@]+(?=@)",
        rf"""({_FIELD}\\?["']: ?\\?["'])[^"'\\]+""",
        rf"""((?:{_FIELD}|[?&]key)=["']?)[^\s&"',)]+""",
    )
]

_known: set[str] = set()


def keep_secret(values: Iterable[str]) -> None:
    """Hide these too, for the rest of the process."""
    _known.update(value for value in values if len(value) >= _SHORTEST)


def secrets_among(variables: Iterable[tuple[str, str]]) -> list[str]:
    return [value.strip() for name, value in variables if _VARIABLE.search(name)]


def redacted(value: Any) -> Any:
    """Text or JSON without the secrets of the environment, and without what has the form of one."""
    found = {secret for secret in (*_known, *secrets_among(os.environ.items())) if len(secret) >= _SHORTEST}
    spellings = found | {json.dumps(secret, ensure_ascii=False)[1:-1] for secret in found}
    return _without(value, sorted(spellings, key=len, reverse=True))


def _without(value: Any, secrets: list[str]) -> Any:
    if isinstance(value, dict):
        return {
            _without(key, secrets): _HIDDEN
            if isinstance(part, str) and _SECRET_FIELD.search(str(key))
            else _without(part, secrets)
            for key, part in value.items()
        }
    if isinstance(value, list | tuple):
        return [_without(part, secrets) for part in value]
    if isinstance(value, str):
        for secret in secrets:
            value = value.replace(secret, _HIDDEN)
        for form in _FORMS:
            value = form.sub(rf"\1{_HIDDEN}", value)
    return value
