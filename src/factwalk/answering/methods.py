"""Finds a method by its name."""

from pkgutil import resolve_name

from factwalk.answering.question import Method
from factwalk.errors import InputError
from factwalk.external.plugins import load_plugin, plugin_names

_BUILT_IN = {
    "walk": "factwalk.answering.ways:walk",
    "io": "factwalk.answering.reference:io",
    "cot": "factwalk.answering.reference:cot",
    "tog": "factwalk.answering.reference:tog",
    "formatog": "factwalk.answering.reference:formatog",
    "formatog-context": "factwalk.answering.reference:formatog_with_context",
    "sql": "factwalk.answering.reference:sql",
}


def method_names() -> list[str]:
    return list(dict.fromkeys([*_BUILT_IN, *plugin_names("factwalk.methods")]))


def find_method(name: str) -> Method:
    """A built-in method, else one from the entry points `factwalk.methods`."""
    method = resolve_name(_BUILT_IN[name]) if name in _BUILT_IN else load_plugin("factwalk.methods", name)
    if method is None:
        raise InputError(f"Unknown method {name!r}. Use one of: {', '.join(method_names())}.")
    return method
