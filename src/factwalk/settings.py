"""Settings: a flag wins over a FACTWALK_* variable, that over factwalk.toml, and that over the default."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from factwalk.errors import InputError
from factwalk.external.plugins import plugin_names
from factwalk.files import approvals
from factwalk.files.paths import user_path
from factwalk.text.charsets import as_text

DEFAULT_MODEL = "local:HuggingFaceTB/SmolLM3-3B"
# It was the default until this one, so runs that were begun without naming a model may have it.
SMALLER_MODEL = "local:HuggingFaceTB/SmolLM2-1.7B-Instruct"
SETTINGS_FILE = "factwalk.toml"
# The limits of a query, unless its caller gives others.
QUERY_ROWS, QUERY_SECONDS = 10_000, 30

_TEXTS = tuple[str, ...]
# Whatever their value, these say where data goes or what is fetched.
_DIRECTING = ("home", "searxng", "allow_hosts", "wikidata_endpoint", "wikidata_api")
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
    time_zone: str | None = None
    assistant_name: str | None = None
    assistant_greeting: str | None = None
    assistant_examples: tuple[str, ...] = ()
    assistant_language: str | None = None
    assistant_notes: str | None = None
    searxng: str | None = None
    allow_hosts: tuple[str, ...] = ()
    site_pages: int = 1000
    site_include: tuple[str, ...] = ()
    site_exclude: tuple[str, ...] = ()
    site_render: str = "auto"
    home: Path = field(default_factory=_default_home)
    # The [overlay] table as it was parsed. Only the file can give it.
    overlay: object = field(default=None, compare=False, repr=False)
    file: Path | None = field(default=None, compare=False, repr=False)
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
    f.name: f.type for f in fields(Settings) if f.name not in ("overlay", "file", "sources")
}


def load_settings(**flags: object) -> Settings:
    """The settings in force. A flag that is None counts as not given, and so does an empty variable."""
    if unknown := flags.keys() - SETTING_TYPES.keys():
        raise TypeError(f"Unknown settings: {', '.join(sorted(unknown))}")
    file = find_settings_file()
    in_file = _read_file(file) if file else {}
    values: dict[str, Any] = {}
    sources: dict[str, str] = {}
    for setting in SETTING_TYPES:
        variable = f"FACTWALK_{setting.upper()}"
        if (value := flags.get(setting)) in (None, [], ()):
            if value := os.environ.get(variable):
                sources[setting] = variable
            elif file and setting in in_file:
                sources[setting] = str(file)
                value = _if_approved(setting, _from_file(setting, in_file[setting], file), file)
            else:
                continue
        values[setting] = _checked(setting, value, sources.get(setting))
    return Settings(**values, overlay=in_file.get("overlay"), file=file, sources=sources)


def find_settings_file() -> Path | None:
    """The nearest factwalk.toml, in the working folder or above it."""
    try:
        here = Path.cwd()
    except FileNotFoundError:
        return None
    files = (folder / SETTINGS_FILE for folder in (here, *here.parents))
    return next(filter(os.path.exists, files), None)


def approve_file(file: Path, *, revoke: bool = False) -> dict[str, str]:
    """Approves the values in it that need that, and gives them without passwords."""
    written = {} if revoke else _read_file(file)
    values = {key: _from_file(key, value, file) for key, value in written.items() if key in SETTING_TYPES}
    texts = {
        key: _approved_as(key, value)
        for key, value in values.items()
        if _needs_approval(key, value, file) or (key == "graph" and _is_store_elsewhere(_text(value), file))
    }
    approvals.approve(file, _own_home(), texts)
    return {key: re.sub("//[^/]*@", "//…@", text) for key, text in texts.items()}


def check_destination(settings: Settings) -> None:
    """To import into a store outside its folder, a file needs approval, though it needs none to read one."""
    file, graph = settings.file, settings.graph
    named = file and settings.sources.get("graph") == str(file) and _is_store_elsewhere(graph, file)
    if file and named and not _is_approved("graph", graph, file):
        raise approvals.refusal(file, "graph")


def _is_store_elsewhere(graph: str, file: Path) -> bool:
    is_store = graph.lower().endswith(".db") and _is_file_address(graph)
    return is_store and not user_path(graph).resolve().is_relative_to(file.parent)


def _from_file(setting: str, value: object, file: Path) -> object:
    """A relative path starts at the file, from whichever folder below it the command is given."""
    if isinstance(value, str) and value.strip():
        if setting == "home":
            value = file.parent / user_path(value)
        elif file.parent != Path.cwd():
            scheme = re.match(r"(?i)(local:|sqlite(\+\w+)?:///)?", value)[0]  # type: ignore[index]
            path = file.parent / user_path(value.removeprefix(scheme))
            is_model = setting == "model" and scheme and os.path.isdir(path)  # noqa: PTH112 (it never raises)
            if is_model or (setting == "graph" and _is_file_address(value)):
                value = f"{scheme}{path}"
    return _checked(setting, value, str(file))


def _is_file_address(graph: str) -> bool:
    scheme, colon, _ = graph.lower().partition(":")
    if colon and re.fullmatch(r"[a-z][a-z0-9+._-]+", scheme):
        return scheme.partition("+")[0] == "sqlite"
    return graph.lower() not in ("demo", "wikidata", *plugin_names("factwalk.graphs"))


def _needs_approval(setting: str, value: object, file: Path) -> bool:
    text = _text(value)
    if setting == "graph":
        # Somebody else's file, such as one in /tmp, could name a store of theirs to import into.
        foreign = hasattr(os, "geteuid") and file.lstat().st_uid not in (0, os.geteuid())
        return text.lower() != "demo" and (foreign or not _is_file_address(text))
    if setting == "model":
        scheme, _, name = text.partition(":")
        is_here = scheme.lower() == "local" and os.path.isdir(user_path(name))  # noqa: PTH112
        return not (is_here or scheme.lower() == "ollama" or text in (DEFAULT_MODEL, SMALLER_MODEL))
    return setting in _DIRECTING and bool(text)


def _if_approved(setting: str, value: object, file: Path) -> object:
    if not _needs_approval(setting, value, file) or _is_approved(setting, value, file):
        return value
    if setting in _DIRECTING:
        raise approvals.refusal(file, setting)
    return approvals.withheld(file)


def _is_approved(setting: str, value: object, file: Path) -> bool:
    return approvals.holds(file, _own_home(), setting, _approved_as(setting, value))


def _approved_as(setting: str, value: object) -> str:
    """A path is approved for where it leads, from whichever folder the command is given."""
    text = _text(value)
    is_path = setting == "home" or (setting == "graph" and _is_file_address(text) and "://" not in text)
    return os.path.realpath(user_path(text)) if is_path else text


def _text(value: object) -> str:
    return ", ".join(value) if isinstance(value, tuple) else str(value)


def _own_home() -> Path:
    given = os.environ.get("FACTWALK_HOME")
    return user_path(given).absolute() if given else _default_home()


def _checked(setting: str, value: object, source: str | None) -> object:
    kind = int if SETTING_TYPES[setting] == int | None else SETTING_TYPES[setting]
    what = f"The {setting} setting" + (f" from {source}" if source else "")
    if setting == "map" and isinstance(value, list | tuple):
        value = "; ".join(_texts(value, what))
    if setting == "assistant_examples" and isinstance(value, str):
        value = value.split("|")  # a question may hold commas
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
    import tomllib

    try:
        written = tomllib.loads(re.sub(r"\r\n?", "\n", as_text(path.read_bytes())))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Fix or remove it.") from error
    except (ValueError, RecursionError) as error:
        hint = (
            "Write a Windows path in single quotes."
            if re.search(r"\\|hex", str(error))
            else "Fix or remove it."
        )
        raise InputError(f"{path} is not TOML: {error}. {hint}") from error
    values = {re.sub(r"[- ]", "_", key.strip().lower()): value for key, value in written.items()}
    if len(values) < len(written):
        raise InputError(f"{path} gives one setting twice, in different spellings. Remove one.")
    for key in values:
        if key not in SETTING_TYPES and key != "overlay":
            raise InputError(
                f"{path} has the unknown setting {key!r}. Use one of: {', '.join(SETTING_TYPES)}."
            )
    return values
