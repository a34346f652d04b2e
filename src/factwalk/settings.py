"""Settings: a flag wins over a FACTWALK_* variable, that over factwalk.toml, and that over the default."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from factwalk.charsets import as_text
from factwalk.errors import InputError
from factwalk.paths import user_path

DEFAULT_MODEL = "local:HuggingFaceTB/SmolLM3-3B"
# It was the default until this one, so runs that were begun without naming a model may have it.
SMALLER_MODEL = "local:HuggingFaceTB/SmolLM2-1.7B-Instruct"
SETTINGS_FILE = Path("factwalk.toml")

_TEXTS = tuple[str, ...]
_EXPECTED = {int: "a whole number", bool: "true or false", Path: "a folder's path"}


def _default_home() -> Path:
    import platformdirs

    return platformdirs.user_data_path("factwalk", appauthor=False)


@dataclass(frozen=True)
class Settings:
    """A new setting is one more field here and one more row in docs/settings.md."""

    graph: str = "demo"
    name: str | None = None
    dates: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    map: str | None = None
    graph_timeout: int = 60
    language: str = "en"
    wikidata_endpoint: str | None = None
    wikidata_api: str | None = None
    wikidata_contact: str | None = None
    wikidata_cache_hours: int = 24
    model: str = DEFAULT_MODEL
    model_context: int | None = None
    model_concurrency: int | None = None
    model_profile: tuple[str, ...] = ()
    model_timeout: int = 120
    method: str = "walk"
    depth: int = 3
    width: int = 3
    strict: bool = False
    searxng: str | None = None
    allow_hosts: tuple[str, ...] = ()
    site_pages: int = 1000
    home: Path = field(default_factory=_default_home)
    # The [overlay] table as it was parsed. Only the file can give it.
    overlay: object = field(default=None, compare=False, repr=False)
    # The variable or file behind each value that came from one.
    sources: Mapping[str, str] = field(default_factory=dict, compare=False, repr=False)

    @contextmanager
    def naming_source(self, setting: str) -> Iterator[None]:
        """Add to an `InputError` where `setting` was set, since the user may have forgotten it."""
        try:
            yield
        except InputError as error:
            if setting not in self.sources:
                raise
            raise InputError(f"{error} (The {setting} is set by {self.sources[setting]}.)") from error


SETTING_TYPES: dict[str, Any] = {
    f.name: f.type for f in fields(Settings) if f.name not in ("overlay", "sources")
}


def load_settings(**flags: object) -> Settings:
    """The settings in force. A flag that is None counts as not given, and so does an empty variable."""
    if unknown := flags.keys() - SETTING_TYPES.keys():
        raise TypeError(f"Unknown settings: {', '.join(sorted(unknown))}")
    in_file = _read_file(SETTINGS_FILE)
    values: dict[str, Any] = {}
    sources: dict[str, str] = {}
    for setting in SETTING_TYPES:
        variable = f"FACTWALK_{setting.upper()}"
        if (value := flags.get(setting)) in (None, [], ()):
            if value := os.environ.get(variable):
                sources[setting] = variable
            elif (value := in_file.get(setting)) is not None:
                sources[setting] = str(SETTINGS_FILE.absolute())
            else:
                continue
        values[setting] = _checked(setting, value, sources.get(setting))
    return Settings(**values, overlay=in_file.get("overlay"), sources=sources)


def _checked(setting: str, value: object, source: str | None) -> object:
    kind = int if SETTING_TYPES[setting] == int | None else SETTING_TYPES[setting]
    what = f"The {setting} setting" + (f" from {source}" if source else "")
    if setting == "map" and isinstance(value, list | tuple):
        value = "; ".join(_texts(value, what))
    if kind == _TEXTS:
        return _texts(value, what)
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if isinstance(value, str) and not value.strip():
        raise InputError(f"{what} is empty. Give a value, or leave it out for the default.")
    if kind is Path and isinstance(value, str):
        return user_path(value).absolute()
    if isinstance(value, kind) and not (kind is int and isinstance(value, bool)):
        return value

    # Only text for a number or a switch gets this far, so most runs do not pay for this import.
    from pydantic import TypeAdapter, ValidationError

    try:
        return TypeAdapter(kind).validate_python(value, strict=not isinstance(value, str))
    except ValidationError:
        # An address in the wrong form may still hold a password.
        shown = repr(value) if kind in _EXPECTED else f"of type {type(value).__name__}"
        raise InputError(f"{what} is {shown}. Give {_EXPECTED.get(kind, 'text in quotes')}.") from None


def _texts(value: object, what: str) -> tuple[str, ...]:
    """A list, which a variable gives with commas."""
    items = value.split(",") if isinstance(value, str) else value
    if not isinstance(items, list | tuple) or not all(isinstance(item, str) for item in items):
        raise InputError(f'{what} is of type {type(value).__name__}. Give a list such as ["a", "b"].')
    return tuple(item.strip() for item in items if item.strip())


def _read_file(path: Path) -> dict[str, Any]:
    if not path.exists():
        return {}
    import tomllib

    try:
        written = tomllib.loads(re.sub(r"\r\n?", "\n", as_text(path.read_bytes())))
    except OSError as error:
        raise InputError(f"Cannot read {path.absolute()}: {error.strerror}. Fix or remove it.") from error
    except (ValueError, RecursionError) as error:
        hint = (
            "Write a Windows path in single quotes."
            if re.search(r"\\|hex", str(error))
            else "Fix or remove it."
        )
        raise InputError(f"{path.absolute()} is not TOML: {error}. {hint}") from error
    values = {re.sub(r"[- ]", "_", key.strip().lower()): value for key, value in written.items()}
    if len(values) < len(written):
        raise InputError(f"{path.absolute()} gives one setting twice, in different spellings. Remove one.")
    for key in values:
        if key not in SETTING_TYPES and key != "overlay":
            raise InputError(
                f"{path.absolute()} has the unknown setting {key!r}. Use one of: {', '.join(SETTING_TYPES)}."
            )
    return values
