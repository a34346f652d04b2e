"""Parts that other packages supply through entry points."""

from collections.abc import Callable
from importlib.metadata import entry_points
from typing import Any

from factwalk.errors import ServiceError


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
