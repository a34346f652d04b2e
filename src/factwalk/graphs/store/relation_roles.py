"""Which of a store's relations carry names and aliases."""

import json
import sqlite3
from collections.abc import Iterable

from factwalk.graphs.vocabulary import (
    ALIAS_PROPERTIES,
    ALTERNATIVE_LABELS,
    LABELS,
    NAME_PROPERTIES,
    last_part,
    no_such_property,
)
from factwalk.text import spoken

# Before "name", these say whose it is, and these that it is only a part of one.
_OWN_NAMES = ("entity", "node", "display", "full", "common", "official", "canonical", "preferred", "pref")
_NO_NAMES = ("first", "last", "given", "family", "middle", "file", "alt", "alternate", "hidden", "job")

# SQL for how well the language of fact `f` suits a name: 0 is best.
LANGUAGE_RANK = """CASE WHEN NOT EXISTS (SELECT 1 FROM tags) THEN 3 ELSE (SELECT min(CASE
        WHEN g.key = '@en' THEN 0 WHEN g.key LIKE '@en-%' THEN 1 WHEN g.key = '@mul' THEN 2
        WHEN g.key LIKE '@%' THEN 4 ELSE 3 END)
    FROM origins o LEFT JOIN tags g ON g.id = o.tag WHERE o.fact = f.id) END"""


class RelationRoles:
    """A store's relations, by what they are called. Each method gives row ids."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._rows = db.execute("SELECT id, key, name, properties FROM relations ORDER BY id").fetchall()

    def keyed(self, keys: Iterable[str]) -> list[int]:
        return [row for wanted in keys for row, key, _, _ in self._rows if key == wanted]

    def called(self, names: Iterable[str], *, iris: bool = True) -> list[int]:
        """Properties with one of these lower-case names, in any letter case or namespace."""
        return [
            row
            for wanted in names
            for row, key, _, properties in self._rows
            if properties and (last_part(key) if iris else key).lower() == wanted
        ]

    def naming_otherwise(self) -> list[int]:
        """Properties such as `entity_name` and `companyName`, the likeliest first."""
        worded = [(spoken(name).split(), row) for row, _, name, properties in self._rows if properties]
        found = [(words[-2], row) for words, row in worded if words[1:] and words[-1] in NAME_PROPERTIES]
        found += [
            (_OWN_NAMES[0], row)
            for words, row in worded
            if words in (["fn"], ["caption"], ["displayname"], ["fullname"])
        ]
        return [
            row
            for word, row in sorted(found, key=lambda pair: pair[0] not in _OWN_NAMES)
            if word not in _NO_NAMES
        ]

    def aliases(self) -> str:
        """The relations whose values all find their subject, as JSON."""
        return json.dumps(self.keyed(LABELS + ALTERNATIVE_LABELS) + self.called(ALIAS_PROPERTIES))

    def chosen(self, name_property: str) -> list[int]:
        """The property that a user means: spelled exactly, else by its label, last part or words."""
        properties = [(row, key, name) for row, key, name, count in self._rows if count]
        wanted = name_property.casefold()
        return (
            [row for row, key, _ in properties if key == name_property]
            or [
                row for row, key, name in properties if wanted in (name.casefold(), last_part(key).casefold())
            ]
            or [row for row, _, name in properties if spoken(name) == spoken(name_property)]
        )

    def required(self, name_property: str) -> list[int]:
        if found := self.chosen(name_property):
            return found
        commonest = sorted(self._rows, key=lambda row: -row[3])
        raise no_such_property(name_property, (name for _, _, name, count in commonest if count))
