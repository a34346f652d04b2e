"""Parts that other packages supply through entry points."""

import inspect
from collections.abc import Callable
from importlib.metadata import entry_points
from typing import Any, TypeVar

from factwalk.errors import ServiceError

_Part = TypeVar("_Part")


def plugin_names(group: str) -> list[str]:
    return sorted(entry_points(group=group).names)


def load_plugin(group: str, name: str) -> Callable[..., Any] | None:
    """The class or function registered under `name`, if any. No other plugin is imported."""
    for entry in entry_points(group=group, name=name):
        try:
            plugin: Callable[..., Any] = entry.load()
        except Exception as error:
            raise ServiceError(
                f"The plugin {name!r} ({entry.value}) failed to load: {error}. Reinstall or remove it."
            ) from error
        return plugin
    return None


def call_opener(opener: Callable[..., _Part], address: str, kind: type, **offered: object) -> _Part:
    """Calls it with the address, and with those of the offered keywords that it declares."""
    declared = inspect.signature(opener).parameters
    keywords = {key: value for key, value in offered.items() if key in list(declared)[1:]}
    part = opener(address, **keywords)
    if not isinstance(part, kind):
        raise ServiceError(
            f"A plugin returned a {type(part).__name__}, not a factwalk.{kind.__name__}. Tell its author."
        )
    return part
