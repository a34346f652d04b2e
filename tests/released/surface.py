"""Lists what programs may rely on, one item a line. Run it to put additions on record in surface.txt."""

import dataclasses
import inspect
import re
import tempfile
from collections import ChainMap
from enum import Enum
from functools import cache
from importlib import import_module
from itertools import takewhile
from pathlib import Path
from pkgutil import resolve_name

import typer

from factwalk.cli.app import app
from factwalk.events import Answer, Citation
from factwalk.graphs.memory import MemoryGraph
from factwalk.graphs.terms import Fact, Node, Relation
from factwalk.researching.answers import ResearchAnswer
from factwalk.server import create_app
from factwalk.settings import SETTING_TYPES, Settings

SNAPSHOT = Path(__file__).with_name("surface.txt")
ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"


def recorded():
    return SNAPSHOT.read_text(encoding="utf-8").splitlines()


def surface():
    # A name stays public when the docs stop showing it.
    names = {*documented_names(), *filter(is_in_a_module, (line.partition("(")[0] for line in recorded()))}
    python = (line for name in names for line in described(name, resolve_name(name)))
    return sorted({*python, *flags(), *routes(), *json_keys(), *(f"setting {s}" for s in SETTING_TYPES)})


def broken(before, now):
    """The lines of `before` that `now` has lost, or whose calls it no longer takes."""
    signatures = dict(line.partition("(")[::2] for line in now)

    def holds(name, old):
        return name in signatures and (not old or takes_the_calls(signatures[name], old))

    return [line for line in before if not holds(*line.partition("(")[::2])]


def takes_the_calls(new, old):
    if not new:
        return False
    (order, names, required), (old_order, old_names, old_required) = map(parsed, (new, old))
    return order[: len(old_order)] == old_order and names >= old_names and required <= old_required


def parsed(signature):
    """The positional parameters in order, the names of all, and the names of those without a default."""
    parts = [part for part in signature.removesuffix(")").split(", ") if part and part != "/"]
    order = [part.removesuffix("=…") for part in takewhile(lambda part: part[0] != "*", parts)]
    names = {part.removesuffix("=…") for part in parts} - {"*"}
    return order, names, {part for part in parts if part.isidentifier()}


@cache
def manual():
    return "\n".join(page.read_text(encoding="utf-8") for page in (ROOT / "README.md", *DOCS.glob("*.md")))


@cache
def is_shown(name):
    return re.search(rf"[`.]{name}\b", manual()) is not None


def is_in_a_module(name):
    parent, _, own = name.rpartition(".")
    try:
        module = resolve_name(parent)
    except (ImportError, AttributeError, ValueError):
        return False
    return inspect.ismodule(module) and hasattr(module, own)


def documented_names():
    """Those in the table of public names, in an example's imports, or written out in full."""
    table = (DOCS / "python.md").read_text(encoding="utf-8").partition("## What is public")[2]
    for path, listed in re.findall(r"^\| `([\w.]+)` \| (.*) \|$", table, re.MULTILINE):
        names = getattr(import_module(path), "__all__", ())
        if "`__all__`" not in listed:
            names = [*re.findall(r"`(\w+)`", listed), *filter(is_shown, names)]
        yield from (f"{path}.{name}" for name in names)
    for path, names in re.findall(r"^ *from (factwalk[\w.]*) import ([\w, ]+)$", manual(), re.MULTILINE):
        yield from (f"{path}.{name}" for name in names.split(", "))
    for name in re.findall(r"`(factwalk(?:\.\w+){2,})", manual()):
        if is_in_a_module(name) and not inspect.ismodule(resolve_name(name)):
            yield name


def described(name, value):
    yield name + (parameters(value) if inspect.isfunction(value) else "")
    if not inspect.isclass(value) or not value.__module__.startswith("factwalk"):
        return
    if dataclasses.is_dataclass(value):
        yield from (f"{name}.{field.name}" for field in dataclasses.fields(value) if field.name[0] != "_")
    if issubclass(value, Enum):
        yield from (f"{name}.{member.name}" for member in value)
        return
    if inspect.isabstract(value):  # one more would break every subclass
        yield f"{name} needs {', '.join(sorted(value.__abstractmethods__))}"
    ours = [vars(base) for base in value.__mro__ if base.__module__.startswith("factwalk")]
    for key, member in ChainMap(*ours).items():
        member = getattr(member, "__func__", member)
        if key.startswith(("_", "test_")) and key != "__init__":
            continue
        if inspect.isfunction(member):
            yield f"{name}.{key}{parameters(member)}"
        elif isinstance(member, property) or is_shown(key):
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
    current = surface()
    if lost := broken(recorded(), current):
        raise SystemExit("\n".join(["Keep these working, or take them out of surface.txt by hand:", *lost]))
    SNAPSHOT.write_text("\n".join(current) + "\n", encoding="utf-8", newline="\n")
