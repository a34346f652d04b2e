"""The relations that carry names, aliases and types, and how an id reads when there are none."""

import re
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
USUAL_WORDINGS = {
    "http://www.w3.org/2000/01/rdf-schema#subClassOf": ("subclass of", "kind of"),
    "http://www.w3.org/2000/01/rdf-schema#subPropertyOf": ("subproperty of",),
}
ALIAS_PROPERTIES = ("alias", "aliases")
TYPE_PROPERTIES = ("entity_type", "type")
UNTYPED_RELATION = "related to"


_IRI = re.compile(r"(?:[a-z][a-z0-9+.-]*://|urn:)\S+", re.IGNORECASE)
# A short cut, since an import may name millions.
_USUAL_IRI = re.compile(r"https?://[!-~]*[/#]([\w.-]+)", re.ASCII)


def is_unicode(text: str) -> bool:
    """False for text with a lone surrogate, which no database holds."""
    return text.isascii() or text.encode(errors="replace").decode() == text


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
