"""Lists what programs may rely on, one item a line. Run it to rewrite surface.txt after adding to that."""

import dataclasses
import inspect
import re
import tempfile
from enum import Enum
from importlib import import_module
from pathlib import Path

import typer

from factwalk.cli.app import app
from factwalk.events import Answer, Citation
from factwalk.graphs.memory import MemoryGraph
from factwalk.graphs.terms import Fact, Node, Relation
from factwalk.researching.answers import ResearchAnswer
from factwalk.server import create_app
from factwalk.settings import SETTING_TYPES, Settings

SNAPSHOT = Path(__file__).with_name("surface.txt")
DOCS = Path(__file__).parents[2] / "docs"


def surface():
    return sorted(
        {*python_names(), *flags(), *routes(), *json_keys(), *(f"setting {s}" for s in SETTING_TYPES)}
    )


def python_names():
    table = (DOCS / "python.md").read_text(encoding="utf-8").partition("## What is public")[2]
    for path, listed in re.findall(r"^\| `([\w.]+)` \| (.*) \|$", table, re.MULTILINE):
        module = import_module(path)
        for name in module.__all__ if "`__all__`" in listed else re.findall(r"`(\w+)`", listed):
            yield from described(f"{path}.{name}", getattr(module, name))


def described(name, value):
    yield name + (parameters(value) if inspect.isfunction(value) else "")
    if not inspect.isclass(value) or not value.__module__.startswith("factwalk"):
        return
    if dataclasses.is_dataclass(value):
        yield from (f"{name}.{field.name}" for field in dataclasses.fields(value) if field.name[0] != "_")
    if issubclass(value, Enum):
        yield from (f"{name}.{member.name}" for member in value)
        return
    for key, member in vars(value).items():
        member = getattr(member, "__func__", member)
        if inspect.isfunction(member) and (key == "__init__" or not key.startswith(("_", "test_"))):
            yield f"{name}.{key}{parameters(member)}"
        elif isinstance(member, property) and key[0] != "_":
            yield f"{name}.{key}"


def parameters(function):
    """Names, order and which are optional. Annotations print differently from one Python to the next."""
    bare = [
        p.replace(annotation=p.empty, default=p.empty if p.default is p.empty else ...)
        for p in inspect.signature(function).parameters.values()
        if not p.name.startswith("_")
    ]
    return str(inspect.Signature(bare)).replace("=Ellipsis", "=…")


def flags():
    for name, command in typer.main.get_command(app).commands.items():
        for parameter in command.params:
            yield from (f"factwalk {name} {flag}" for flag in (*parameter.opts, *parameter.secondary_opts))


def routes():
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        api = create_app(graphs=[MemoryGraph([])], settings=Settings(home=Path(home))).openapi()
    for path, methods in api["paths"].items():
        for method, route in methods.items():
            yield f"http {method.upper()} {path}"
            yield from (f"http {method.upper()} {path} {p['name']}" for p in route.get("parameters", ()))
    for name, schema in api["components"]["schemas"].items():
        yield from (f"http {name}.{key}" for key in schema.get("properties", ()))


def json_keys():
    node = Node("a", "A")
    parts = {"evidence": [Fact(node, Relation("r"), node)], "citations": [Citation("t", "s", "q")]}
    for kind in (Answer, ResearchAnswer):
        for key, value in kind("q", "a", **parts).to_json().items():
            inner = value[0] if isinstance(value, list) and value else value
            yield f"json {kind.__name__}.{key}"
            yield from (f"json {kind.__name__}.{key}.{k}" for k in (inner if isinstance(inner, dict) else ()))


if __name__ == "__main__":
    SNAPSHOT.write_text("\n".join(surface()) + "\n", encoding="utf-8", newline="\n")
