"""The relations that carry names, aliases and types, and how an id reads when there are none."""

import json
import re
import sqlite3
from collections.abc import Iterable
from urllib.parse import unquote

from factwalk.errors import InputError
from factwalk.graphs.terms import Relation
from factwalk.text import printable, spoken

_SKOS = "http://www.w3.org/2004/02/skos/core#"

LABELS = (
    "http://www.w3.org/2000/01/rdf-schema#label",
    _SKOS + "prefLabel",
    "http://schema.org/name",
    "https://schema.org/name",
    "http://xmlns.com/foaf/0.1/name",
)
ALTERNATIVE_LABELS = (
    _SKOS + "altLabel",
    "http://schema.org/alternateName",
    "https://schema.org/alternateName",
)
INSTANCE_OF = ("http://www.w3.org/1999/02/22-rdf-syntax-ns#type", "http://www.wikidata.org/prop/direct/P31")
DIRECT_CLAIM = "http://wikiba.se/ontology#directClaim"

NAME_PROPERTIES = ("name", "title", "label")
# Before "name", these say whose it is, and these that it is only a part of one.
_OWN_NAMES = ("entity", "node", "display", "full", "common", "official", "canonical", "preferred", "pref")
_NO_NAMES = ("first", "last", "given", "family", "middle", "file", "alt", "alternate", "hidden", "job")
USUAL_WORDINGS = {
    "http://www.w3.org/2000/01/rdf-schema#subClassOf": ("subclass of", "kind of"),
    "http://www.w3.org/2000/01/rdf-schema#subPropertyOf": ("subproperty of",),
}
ALIAS_PROPERTIES = ("alias", "aliases")
TYPE_PROPERTIES = ("entity_type", "type")

# SQL for how well the language of fact `f` suits a name: 0 is best.
LANGUAGE_RANK = """CASE WHEN NOT EXISTS (SELECT 1 FROM tags) THEN 3 ELSE (SELECT min(CASE
        WHEN g.key = '@en' THEN 0 WHEN g.key LIKE '@en-%' THEN 1 WHEN g.key = '@mul' THEN 2
        WHEN g.key LIKE '@%' THEN 4 ELSE 3 END)
    FROM origins o LEFT JOIN tags g ON g.id = o.tag WHERE o.fact = f.id) END"""

_IRI = re.compile(r"(?:[a-z][a-z0-9+.-]*://|urn:)\S+", re.IGNORECASE)
# A short cut, since an import may name millions.
_USUAL_IRI = re.compile(r"https?://[!-~]*[/#]([\w.-]+)", re.ASCII)


def is_iri(text: str) -> bool:
    return _IRI.fullmatch(text) is not None


def last_part(key: str) -> str:
    """What follows an IRI's namespace, decoded. Other text stays as it is."""
    if not is_iri(key):
        return key
    separators = "[:/#]" if key.lower().startswith("urn:") else "[/#]"
    return unquote(re.split(separators, key.rstrip("/#"))[-1]) or key


def gives_type(relation: Relation) -> bool:
    return relation.id in INSTANCE_OF or spoken(str(relation)) in map(spoken, TYPE_PROPERTIES)


def gives_name(relation: Relation) -> bool:
    return (
        relation.id in LABELS + ALTERNATIVE_LABELS
        or spoken(str(relation)) in NAME_PROPERTIES + ALIAS_PROPERTIES
    )


def unquoted(text: str) -> str:
    return text[1:-1] if len(text) > 2 and text[0] == text[-1] == '"' else text


def name_from_id(id: str) -> str:
    if ":" not in id:
        return unquoted(id)
    if usual := _USUAL_IRI.fullmatch(id):
        return usual[1].replace("_", " ")
    return last_part(id).replace("_", " ") if is_iri(id) else unquoted(id)


def tells_apart(nodes: int, values: int, *, strict: bool) -> bool:
    """Whether so many different values can name so many nodes. `strict` is for what may hold a type."""
    return nodes - values <= 1 or values >= nodes * (0.7 if strict else 0.5)


def no_such_property(name_property: str, known: Iterable[str]) -> InputError:
    names = list(dict.fromkeys(map(printable, known)))
    listed = ", ".join(names[:40]) + (", …" if len(names) > 40 else "")
    advice = f"Give --name one of: {listed}." if names else "This graph has no properties: leave --name out."
    return InputError(f"No node has the property {name_property!r}. {advice}")


class Vocabulary:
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
