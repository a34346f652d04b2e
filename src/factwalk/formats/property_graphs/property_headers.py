"""The header cells of Gremlin (`~id`) and neo4j-admin (`:ID`) tables."""

import re
from dataclasses import dataclass

from factwalk.graphs.terms import Kind

GREMLIN_ROLES = {"~id": "id", "~label": "label", "~from": "start_id", "~to": "end_id"}
_ROLES = {"id": "id", "label": "label", "type": "label", "start_id": "start_id", "end_id": "end_id"}
_KINDS = {
    **dict.fromkeys(("byte", "short", "int", "integer", "long", "float", "double"), Kind.NUMBER),
    **dict.fromkeys(("date", "datetime", "localdatetime"), Kind.DATE),
    **dict.fromkeys(("bool", "boolean"), Kind.BOOLEAN),
    **dict.fromkeys(("string", "char", "time", "localtime", "duration", "point", "vector"), Kind.TEXT),
}
_HEADER = re.compile(
    r"(?P<name>.*?)(?<!\\):\s*+(?P<word>\w++)\s*+(?:\((?P<space>[^)]*+)\))?\s*+"
    r"(?P<array>\[\])?\s*+(?:\{(?P<options>[^}]*+)\})?\s*+(?P<late_array>\[\])?",
    re.S,
)
_LABEL_OPTION = re.compile(r"""\blabel\s*:\s*['"]?([^,'"]+)""", re.I)


@dataclass(frozen=True)
class HeaderCell:
    """Such as `born:int`, `tags:string[]` or `code:ID(Airport){label:Airport}`."""

    name: str
    role: str = ""
    kind: Kind | None = None
    space: str = ""
    array: bool = False
    label: str = ""

    @classmethod
    def parse(cls, cell: str) -> "HeaderCell":
        if role := GREMLIN_ROLES.get(cell.lower()):
            return cls("", role)
        if match := _HEADER.fullmatch(cell):
            name, word = match["name"].strip().replace("\\:", ":"), match["word"].lower()
            if word == "ignore":
                return cls(name, "ignore")
            if word in _KINDS:
                return cls(name, kind=_KINDS[word], array=bool(match["array"] or match["late_array"]))
            # "dc:type" is a property with a prefix, while "kind:TYPE" and ":type" are the role.
            if word in _ROLES and (word not in ("label", "type") or not name or match["word"].isupper()):
                label = _LABEL_OPTION.search(match["options"] or "")
                space = (match["space"] or "").strip()
                name = name if word == "id" else ""
                return cls(name, _ROLES[word], Kind.TEXT, space, label=label[1].strip() if label else "")
        return cls(cell.replace("\\:", ":"))


def is_property_header(cells: list[str]) -> bool:
    return any(HeaderCell.parse(cell).role in ("id", "start_id", "end_id") for cell in cells)
