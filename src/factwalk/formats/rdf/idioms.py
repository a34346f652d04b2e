"""What RDF says in a roundabout way, said directly: lists, OWL's restrictions and SKOS-XL's labels."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import compress

from factwalk.formats.rdf.iris import RDF
from factwalk.graphs.blocks import MARK, FactBlock
from factwalk.graphs.records import FactRecord, NodeRecord, Record, Ref
from factwalk.graphs.terms import Kind, Literal

_OWL = "http://www.w3.org/2002/07/owl#"
_SKOS, _XL = "http://www.w3.org/2004/02/skos/core#", "http://www.w3.org/2008/05/skos-xl#"
_SUBCLASS = "http://www.w3.org/2000/01/rdf-schema#subClassOf"
_FIRST, _REST, _NIL = RDF + "first", RDF + "rest", Ref(RDF + "nil")
_SCAFFOLDS = (Ref(RDF + "List"), Ref(_OWL + "Restriction"))
_ON_PROPERTY, _FORM = _OWL + "onProperty", _XL + "literalForm"
_LABELS = {_XL + name: _SKOS + name for name in ("prefLabel", "altLabel", "hiddenLabel")}
# What a restriction leads to, the first that it has.
_FILLERS = [_OWL + name for name in ("someValuesFrom", "hasValue", "allValuesFrom", "onClass", "onDataRange")]
_COUNTS = [
    _OWL + name
    for stem in ("Cardinality", "QualifiedCardinality")
    for name in (stem[0].lower() + stem[1:], "min" + stem, "max" + stem)
]
_HELD = {_FIRST, _REST, _ON_PROPERTY, _FORM, *_LABELS, *_FILLERS, *_COUNTS}
_BLANK_KEY = MARK + "_:"


def said_directly(items: Iterable[FactRecord | FactBlock]) -> Iterator[Record | FactBlock]:
    """The parts of an idiom come in any order, so those that may be one wait for the end."""
    held: list[FactRecord] = []
    for item in items:
        if isinstance(item, FactBlock) and _HELD.isdisjoint(item.relations) and not _has_blanks(item):
            yield item
            continue
        for fact in item.records() if isinstance(item, FactBlock) else (item,):
            end = fact.object
            if fact.relation in _HELD or (
                isinstance(end, Ref) and (_is_blank(end) or end == _NIL or end in _SCAFFOLDS)
            ):
                held.append(fact)
            else:
                yield from _declared(fact)
    for fact in _resolved(held):
        yield from _declared(fact)


def _has_blanks(block: FactBlock) -> bool:
    return _BLANK_KEY in "".join([*block.subjects, *block.objects]) or _NIL.id in block.objects


def _is_blank(node: Ref) -> bool:
    return node.local and node.id.startswith("_:")


def _declared(fact: FactRecord) -> Iterator[Record]:
    """RDF declares a node by using it."""
    for end in (fact.subject, fact.object):
        if isinstance(end, Ref) and end.local:
            yield NodeRecord(end)
    yield fact


def _resolved(held: list[FactRecord]) -> Iterator[FactRecord]:
    parts = defaultdict[Ref | Literal, dict[str, FactRecord]](dict)
    for fact in held:
        parts[fact.subject][fact.relation] = fact
    used: set[Ref | Literal] = set()
    direct, kept = [], []
    for fact in held:
        about = parts.get(fact.object, {})
        if fact.relation in _LABELS and _FORM in about:
            direct.append(about[_FORM]._replace(subject=fact.subject, relation=_LABELS[fact.relation]))
        replacement = None
        if fact.relation not in (_FIRST, _REST) and (_FIRST in about or fact.object == _NIL):
            replacement = _members(fact, parts, used)
        elif fact.relation == _SUBCLASS and _ON_PROPERTY in about:
            replacement = _restricted(fact, about, used)
        direct += replacement or ()
        kept.append(replacement is None)
    yield from direct
    yield from (fact for fact in compress(held, kept) if fact.subject not in used)


def _members(
    fact: FactRecord, parts: dict[Ref | Literal, dict[str, FactRecord]], used: set[Ref | Literal]
) -> list[FactRecord] | None:
    """One fact for each member of a list, with its position. None if the list is broken."""
    cells: dict[Ref | Literal, FactRecord] = {}
    cell = fact.object
    while cell != _NIL:
        if cell in cells or not {_FIRST, _REST} <= parts.get(cell, {}).keys():
            return None
        cells[cell], cell = parts[cell][_FIRST], parts[cell][_REST].object
    used.update(cells)
    return [
        fact._replace(
            object=first.object, tag=first.tag, qualifiers=(("position", Literal(str(at), Kind.NUMBER)),)
        )
        for at, first in enumerate(cells.values(), 1)
    ]


def _restricted(
    fact: FactRecord, about: dict[str, FactRecord], used: set[Ref | Literal]
) -> list[FactRecord] | None:
    """A class whose members all have some mast is no subclass of a nameless node. It has a mast."""
    relation = about[_ON_PROPERTY].object
    stated = [about[name] for name in (*_FILLERS, *_COUNTS) if name in about]
    if not (stated and isinstance(relation, Ref)) or _is_blank(relation):
        return None
    used.add(fact.object)
    qualifiers = [("restriction", Literal(stated[0].relation.removeprefix(_OWL)))]
    qualifiers += [
        (f.relation.removeprefix(_OWL), f.object) for f in stated[1:] if isinstance(f.object, Literal)
    ]
    return [
        stated[0]._replace(
            subject=fact.subject, relation=relation.id, qualifiers=tuple(sorted(qualifiers, key=str))
        )
    ]
