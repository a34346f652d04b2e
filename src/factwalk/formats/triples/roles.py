"""Which columns of a table are the subject, the relation and the object."""

import re

from factwalk.text import words

# In order of preference: beside "subject", a column named "source" is a qualifier.
_SUBJECTS = words("subject subjekt sujet sujeto subj head entity1 node1 from src source start s h")
_OBJECTS = words("object objekt objet objeto obj tail entity2 node2 to dst target destination end o t")
_SURELY_RELATIONS = words("relation predicate pradikat predicat predicado relationship relationtype pred rel")
_RELATIONS = [*_SURELY_RELATIONS, "property", "attribute", "edge", "edgetype", "label", "type", "p", "r"]
_FILLER = re.compile(r"(?<=..)(?:id|name|node|entity)$|(?<=relationship)type$")  # as in "source_id"


def named_roles(header: list[str]) -> tuple[int, int | None, int] | None:
    """Where a header puts the subject, the relation and the object."""
    names = ["".join(words(cell)) for cell in header]
    stems = [_FILLER.sub("", name) for name in names]
    subject, relation, target = (
        next((found.index(name) for found in (names, stems) for name in known if name in found), None)
        for known in (_SUBJECTS, _RELATIONS, _OBJECTS)
    )
    if subject is not None and target is not None:
        if relation is None and (subject, target) == (0, 2):
            # Either the middle column is the relation, or this is a fact such as "S|follows|T".
            return (0, 1, 2) if len(names[0]) > 1 else None
        return subject, relation, target
    if len(names) > 2 and (names[1] in _SURELY_RELATIONS or (relation == 1 and names[2] == "value")):
        return 0, 1, 2
    return None


def roles(header: list[str]) -> tuple[int, int | None, int]:
    """As the header names them, and otherwise the first three."""
    return named_roles(header) or (0, 1, 2)
