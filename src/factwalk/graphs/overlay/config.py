"""The `[overlay]` table of factwalk.toml."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property, lru_cache
from typing import Any

from factwalk.errors import InputError
from factwalk.graphs.terms import Node, Relation
from factwalk.graphs.vocabulary import last_part
from factwalk.settings import Settings
from factwalk.text import fold, spoken


@dataclass(frozen=True)
class Overlay:
    """Relations, properties and types go by their id, name or IRI's last part, in any case or spacing."""

    hidden: tuple[str, ...] = ()
    # A relation → the words that people use for it.
    wording: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # A name or value as stored → what else it is called.
    synonyms: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # A type → the properties that name its nodes, best first.
    names: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    @classmethod
    def of(cls, settings: Settings) -> "Overlay":
        return cls() if settings.overlay is None else cls.from_table(settings.overlay, str(settings.file))

    @classmethod
    def from_table(cls, table: object, source: str) -> "Overlay":
        """Check a parsed table. `source` is the file, for messages."""
        if not isinstance(table, dict):
            raise InputError(f"The overlay in {source} is not a table. Start it with the line [overlay].")
        known = [part.name for part in fields(cls)]
        parts = {}
        for key, value in table.items():
            if key not in known:
                raise InputError(
                    f"[overlay] in {source} has the unknown key {key!r}. Use {', '.join(known)}."
                )
            if key == "hidden":
                continue
            if not isinstance(value, dict):
                raise InputError(f"overlay.{key} in {source} is not a table. Start it with [overlay.{key}].")
            if "hidden" in value:
                # TOML puts a key in the last table above it, where this one would silently hide nothing.
                raise InputError(
                    f"`hidden` is under [overlay.{key}] in {source}. Move it up under [overlay]."
                )
            parts[key] = {
                name: _texts(v, f"{name!r} under [overlay.{key}]", source) for name, v in value.items()
            }
        overlay = cls(_texts(table.get("hidden", []), "overlay.hidden", source), **parts)
        for type, properties in overlay.names.items():
            if clash := [name for name in properties if overlay.hides(name)]:
                raise InputError(
                    f"{clash[0]!r} both names {type!r} and is hidden in {source}. Drop one of them."
                )
        return overlay

    def hides(self, relation: Relation | str) -> bool:
        return not self._hidden.isdisjoint(spellings(relation))

    def aliases(self, relation: Relation) -> list[str]:
        found = sorted(entry for name in spellings(relation) for entry in self._worded.get(name, ()))
        return [text for _, texts in found for text in texts]

    def naming(self, node: Node) -> list[str]:
        return [
            key
            for type, keys in self.names.items()
            if any(means(type, t) for t in node.types)
            for key in keys
        ]

    @cached_property
    def _hidden(self) -> set[str]:
        return set(map(bare, self.hidden))

    @cached_property
    def _worded(self) -> dict[str, list[tuple[int, tuple[str, ...]]]]:
        """The entries by their bare names, each with its place, since the model reads the first."""
        found: dict[str, list[tuple[int, tuple[str, ...]]]] = {}
        for at, (name, texts) in enumerate((*self.wording.items(), *self.synonyms.items())):
            found.setdefault(bare(name), []).append((at, texts))
        return found


def means(name: str, relation: Relation | str) -> bool:
    """Whether a name in the overlay stands for a relation, or for a key or type given as text."""
    return bare(name) in spellings(relation)


def spellings(relation: Relation | str) -> set[str]:
    id, label = (relation, relation) if isinstance(relation, str) else (relation.id, str(relation))
    return {bare(id), bare(label), bare(last_part(id))}


@lru_cache(maxsize=4096)
def bare(name: str) -> str:
    """A header, its relation and its name in SQL differ in case, accents and punctuation alone."""
    return fold(spoken(name)).replace(" ", "")


def _texts(value: object, what: str, source: str) -> tuple[str, ...]:
    texts: list[Any] = value if isinstance(value, list) else [value]
    if not all(isinstance(text, str) and text.strip() for text in texts):
        raise InputError(f"{what} in {source} cannot be used. Give text in quotes, or a list of such texts.")
    return tuple(texts)
