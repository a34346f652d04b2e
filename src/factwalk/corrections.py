"""Corrects a graph's facts and adds synonyms, by names. The graph itself is never written to.

    correct("Tide Walk", "venue", "North Pier", graph="site.db")
    add_synonym("North Pier", "the old jetty", graph="site.db")

`graph` is an address, or a graph that `open_graph` gave. Every open graph of that address, in any process,
has the change from its next question on. Each record has `to_json()`, and `str` puts it in one line.
"""

from calendar import monthrange
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import NamedTuple, cast

from factwalk.addresses import Address
from factwalk.addresses.graphs import opened_graph
from factwalk.errors import InputError, ServiceError
from factwalk.graphs.base import Graph
from factwalk.graphs.curation.entries import (
    CORRECTIONS,
    SYNONYMS,
    Correction,
    CorrectionAction,
    Synonym,
    corrections_in,
    synonyms_in,
)
from factwalk.graphs.curation.live import LiveGraph, curation_of, live_in
from factwalk.graphs.curation.patch import is_same, table_of
from factwalk.graphs.curation.references import Reference, called, of_types, refer
from factwalk.graphs.curation_file import Curation
from factwalk.graphs.evidence import far_end
from factwalk.graphs.overlay import OverlaidGraph
from factwalk.graphs.overlay.config import bare, means
from factwalk.graphs.plans import Direction, Follow, OfType, Start
from factwalk.graphs.terms import Kind, Literal, Node, Relation, Term
from factwalk.graphs.vocabulary import INSTANCE_OF, TYPE_PROPERTIES
from factwalk.text import decoded, printable, search_key, shorten, spellings

__all__ = [
    "AmbiguousName",
    "Choice",
    "Correction",
    "Synonym",
    "add_synonym",
    "correct",
    "list_corrections",
    "list_synonyms",
    "remove_synonym",
    "undo_correction",
]

_BY_ID = "id:"
_LONGEST_TEXT = 10_000
_SAMPLED = 30
_CHOICES_SHOWN = 10
_EXAMPLES = {Kind.NUMBER: "1234.5", Kind.DATE: "2025-04-03 or 2025-04-03T18:30", Kind.BOOLEAN: "true"}


class Choice(NamedTuple):
    """Give `name` in place of the ambiguous one. `description` tells it from the others."""

    name: str
    description: str


class AmbiguousName(InputError):
    """`name`, as it was given for the subject, the relation or a value, fits all of `choices`."""

    def __init__(self, name: str, choices: Sequence[Choice]) -> None:
        lines = "".join(f"\n  {choice.name}  {choice.description}" for choice in choices[:_CHOICES_SHOWN])
        super().__init__(f"{name!r} fits {len(choices):,} things. Give one of these in its place:{lines}")
        self.name, self.choices = name, list(choices)


def correct(
    subject: str,
    relation: str,
    *values: str,
    action: str = "replace",
    new: str | None = None,
    graph: Graph | Address | None = None,
) -> Correction:
    """Replace the values of a node's relation, "add" to them, or "remove" some (without `values`, all).

    A node goes by its name, or by "id:ID". A value is read as the relation's other values are: as a node,
    a number, a date or text. Only "add" can bring in a new relation. With `new`, which is a type or "",
    the subject is a node that the graph lacks. Raises `AmbiguousName`, or another `InputError`.
    """
    if action not in list(CorrectionAction):
        raise InputError(f"The action {action!r} is unknown. Give replace, add or remove.")
    if not values and action != CorrectionAction.REMOVE:
        raise InputError("The value is missing. Give a subject, a relation and a value.")
    subject, relation = _text(subject, "subject"), _text(relation, "relation")
    texts = list(dict.fromkeys(_text(value, "value") for value in values))
    with _opened(graph) as (opened, live), opened.snapshot() as view:
        node = _node(view, subject) if new is None else _new_node(view, subject, new)
        step = _relation(view, node, relation, may_be_new=action == CorrectionAction.ADD)
        way = Direction.BOTH if (step, Direction.BOTH) in view.relations([node]) else Direction.OUT
        held = [far_end(fact, node) for fact in view.facts(Follow(Start((node,)), step, way))]
        if step.id in INSTANCE_OF or (step.id in TYPE_PROPERTIES and {*map(str, held)} & {*node.types}):
            raise InputError(f"{step} gives {node} its type, which only the graph's source can change.")
        if action == CorrectionAction.REMOVE:
            terms = _unwanted(node, step, held, texts)
        else:
            samples = held + _samples(view, node, step)
            terms = [_value(view, node, step, text, samples) for text in texts]
        made = Correction(
            0,
            "",
            CorrectionAction(action),
            _reference(opened, live, node, step),
            Relation(step.id, str(step)),
            tuple(t if isinstance(t, Literal) else _reference(opened, live, t, step) for t in terms),
            tuple(shorten(str(term), 200) for term in held[:_CHOICES_SHOWN]),
        )
        return Correction.of(curation_of(opened).add(CORRECTIONS, made.entry()))


def list_corrections(graph: Graph | Address | None = None) -> list[Correction]:
    """Oldest first. Where two are about one fact, the later prevails."""
    with _opened(graph) as (opened, live):
        found = corrections_in(curation_of(opened))
        waiting = live.patch().waiting if found else set()
        hides = opened.overlay.hides if isinstance(opened, OverlaidGraph) else lambda _: False
        return [replace(one, applies=one.number not in waiting) for one in found if not hides(one.relation)]


def undo_correction(number: int, graph: Graph | Address | None = None) -> Correction:
    """Take back the correction with this number, and give it."""
    with _curation(graph) as curation, curation.explained():
        return Correction.of(curation.remove(CORRECTIONS, number))


def add_synonym(name: str, synonym: str, graph: Graph | Address | None = None) -> Synonym:
    """Let questions say `synonym` for the relation, or else the node or text value, that is called `name`."""
    name, synonym = _text(name, "name"), _text(synonym, "synonym")
    if not search_key(synonym):
        raise InputError(f"The synonym {synonym!r} has no letter or digit, so no question can use it.")
    with _opened(graph) as (opened, _), opened.snapshot() as view:
        relations = [relation for relation in _all_relations(view) if _is_called(relation, name)]
        texts = [str(m.term) for m in view.search(name) if search_key(m.text) == search_key(name)]
        if not (relations or texts):
            raise InputError(f"No relation, node or value is called {name!r}.{_near(view, name, object)}")
        entry = {"name": str((relations or texts)[0]), "synonym": synonym, "is_relation": bool(relations)}
        curation = curation_of(opened)
        same = [one for one in synonyms_in(curation) if entry.items() <= vars(one).items()]
        return same[0] if same else Synonym(**curation.add(SYNONYMS, entry))


def list_synonyms(graph: Graph | Address | None = None) -> list[Synonym]:
    """Those that `add_synonym` added, oldest first. The overlay's own are in factwalk.toml."""
    with _curation(graph) as curation:
        return synonyms_in(curation)


def remove_synonym(number: int, graph: Graph | Address | None = None) -> Synonym:
    with _curation(graph) as curation, curation.explained():
        return Synonym(**curation.remove(SYNONYMS, number))


@contextmanager
def _opened(graph: Graph | Address | None) -> Iterator[tuple[Graph, LiveGraph]]:
    with opened_graph(graph) as opened:
        curation_of(opened)
        if not (live := live_in(opened)):
            raise InputError("A snapshot cannot be corrected. Give the graph that it was taken from.")
        yield opened, live


@contextmanager
def _curation(graph: Graph | Address | None) -> Iterator[Curation]:
    with opened_graph(graph) as opened:
        yield curation_of(opened)


def _text(given: str, what: str) -> str:
    text = decoded(given, what).strip()
    if not text or len(text) > _LONGEST_TEXT or printable(text) != text.replace("\r\n", "\n"):
        raise InputError(f"The {what} cannot be used. Give 1 to {_LONGEST_TEXT:,} printable characters.")
    return text


def _reference(opened: Graph, live: LiveGraph, node: Node, relation: Relation) -> Reference:
    """The node as it is stored, whatever the overlay and earlier corrections call it."""
    id = opened.stored_id(node.id) if isinstance(opened, OverlaidGraph) else node.id
    for stored in live.stored.nodes([id]) if id else ():
        return refer(live.stored, stored, relation)
    return Reference(str(live.patch().new.get(id, node)), node.types)


def _candidates(graph: Graph, name: str) -> list[Node]:
    by_id = graph.nodes([name.removeprefix(_BY_ID)])
    return by_id if by_id and name.startswith(_BY_ID) else called(graph, name) or by_id


def _node(graph: Graph, name: str) -> Node:
    if found := _candidates(graph, name):
        return _only(graph, name, found)
    advice = _near(graph, name) or " Check the spelling, or say that it is new."
    raise InputError(f"No node is called {name!r}.{advice}")


def _new_node(graph: Graph, name: str, type: str) -> Node:
    """It has no id until a correction makes it."""
    types = [known for known in graph.types() if means(type, known)]
    types = types or [table.type for table in graph.tables() if means(type, table.name)] or [type.strip()]
    found = called(graph, name)
    if of_types(found, types) if type.strip() else found:
        raise InputError(f"{name!r} is in the graph already, so it is not new.")
    return Node("", name, tuple(filter(None, types[:1])))


def _only(graph: Graph, name: str, found: Sequence[Node]) -> Node:
    if len(found) == 1:
        return found[0]
    described = [
        [f"{o.relation} {far_end(f, node)}" for o in graph.offers(Start((node,)), 1) for f in o.samples]
        for node in found[:_SAMPLED]
    ]
    shared = set(described[0]).intersection(*described)
    choices = [
        Choice(
            _BY_ID + node.id,
            shorten("; ".join([*node.types[:1], *(f for f in facts if f not in shared)]), 160),
        )
        for node, facts in zip(found, described, strict=False)
    ]
    raise AmbiguousName(name, choices + [Choice(_BY_ID + node.id, "") for node in found[_SAMPLED:]])


def _near(graph: Graph, name: str, kind: type = Node) -> str:
    terms = (match.term for match in graph.search(name, 5) if isinstance(match.term, kind))
    names = dict.fromkeys(repr(shorten(str(term), 60)) for term in terms)
    return f" The nearest are {', '.join(names)}." if names else ""


def _relation(graph: Graph, node: Node, name: str, *, may_be_new: bool) -> Relation:
    own = [relation for relation, way in graph.relations([node]) if way is not Direction.IN]
    if table := table_of(graph, node.types):
        own += [Relation(column.relation, aliases=(column.name, *column.aliases)) for column in table.columns]
    found = [r for r in own if _is_called(r, name)] or [
        r for r in _all_relations(graph) if _is_called(r, name)
    ]
    found = [r for r in found if r.id == name] or [r for r in found if means(name, r)] or found
    if len(found := list(dict.fromkeys(found))) > 1:
        raise AmbiguousName(name, [Choice(relation.id, str(relation)) for relation in found])
    if found or may_be_new or name == "name":
        return found[0] if found else Relation(name, name)
    names = ", ".join(list(dict.fromkeys(map(str, own)))[:_SAMPLED]) or "none"
    raise InputError(
        f"The graph has no relation {name!r}. Those of {node} are: {names}. To make one, add it."
    )


def _all_relations(graph: Graph) -> list[Relation]:
    found = [Relation(c.relation, aliases=(c.name, *c.aliases)) for t in graph.tables() for c in t.columns]
    with suppress(InputError, ServiceError):  # from a graph that is too large to list
        found += [use.relation for use in graph.uses()]
    return found


def _is_called(relation: Relation, name: str) -> bool:
    return means(name, relation) or bare(name) in map(bare, relation.aliases)


def _samples(graph: Graph, node: Node, relation: Relation) -> list[Term]:
    """What nodes of the same type have under the relation, or else any nodes."""
    for type in node.types:
        if facts := graph.facts(Follow(OfType(type), relation), _SAMPLED):
            return [fact.object for fact in facts]
    with suppress(InputError, ServiceError):
        others = graph.nodes_at(graph.subjects(relation, _SAMPLED).rows)
        return [fact.object for fact in graph.facts(Follow(Start(tuple(others)), relation), _SAMPLED)]
    return []


def _unwanted(node: Node, relation: Relation, held: Sequence[Term], texts: Sequence[str]) -> list[Term]:
    if not held:
        raise InputError(f"{node} has no {relation}, so there is nothing to remove.")
    terms = []
    for text in texts:
        readings = [Literal(read, kind) for kind in Kind for read in _readings(text, kind)]
        found = [term for term in held if text in (str(term), _BY_ID + getattr(term, "id", text))]
        found = found or [term for term in held if any(is_same(term, other) for other in readings)]
        found = found or [term for term in held if search_key(str(term)) == search_key(text)]
        if not found:
            values = ", ".join(repr(shorten(str(term), 60)) for term in held[:_CHOICES_SHOWN])
            raise InputError(f"{text!r} is no {relation} of {node}, which has {values}.")
        if len(nodes := {term.id: term for term in found if isinstance(term, Node)}) > 1:
            raise AmbiguousName(text, [Choice(_BY_ID + id, ", ".join(n.types)) for id, n in nodes.items()])
        terms.append(found[0])
    return terms


def _value(graph: Graph, node: Node, relation: Relation, text: str, samples: Sequence[Term]) -> Term:
    """A node where the relation leads to nodes, and else a literal of the kind that it has."""
    table = table_of(graph, node.types)
    column = next((c for c in table.columns if c.relation == relation.id), None) if table else None
    ends = [term for term in samples if isinstance(term, Node)]
    kinds = list(dict.fromkeys(term.kind for term in samples if isinstance(term, Literal)))
    if column and not column.target and column.kind is not Kind.TEXT:
        # A key is stored as text, though its column is of numbers.
        is_key = kinds == [Kind.TEXT] and not column.unread
        return _literal(text, relation, [column.kind], column.unit, Kind.TEXT if is_key else None)
    is_untried = not (kinds or column or relation.id == "name")
    if ends or is_untried or text.startswith(_BY_ID) or (column and column.target):
        types = [t.type for t in graph.tables() if column and t.name == column.target]
        types = types or [type for end in ends for type in end.types]
        found = _candidates(graph, text)
        if column and column.target:
            found = of_types([*found, *graph.nodes([text])], types) or _keyed(graph, text, column.target)
        if found := list(dict.fromkeys(of_types(found, types) or found)):
            return _only(graph, text, found)
        if (column and column.target) or text.startswith(_BY_ID):
            raise InputError(
                f"No {relation} is called {text!r}.{_near(graph, text)} A new one is added first."
            )
        if ends and not kinds:
            shared = [type for type in ends[0].types if all(type in end.types for end in ends)]
            return Node("", text, tuple(shared[:1]))
    if not kinds:
        kinds = [Kind.TEXT] if column or relation.id == "name" else [spellings.kind_of(text), Kind.TEXT]
    return _literal(text, relation, sorted(kinds, key=lambda kind: kind is Kind.TEXT), "")


def _keyed(graph: Graph, text: str, name: str) -> list[Node]:
    """The rows of a table that have this key. Their ids may differ from it, if two tables share keys."""
    table = next(table for table in graph.tables() if table.name == name)
    keys = [Relation(column.relation) for column in table.columns if (column.name,) == table.key]
    values = Start(tuple(Literal(text, kind) for kind in Kind))
    steps = [Follow(values, key, Direction.IN, OfType(table.type)) for key in keys]
    return [cast(Node, term) for step in steps for term in graph.evaluate(step).terms]


def _literal(
    text: str, relation: Relation, kinds: Sequence[Kind], unit: str, stored: Kind | None = None
) -> Literal:
    for kind in kinds:
        if kind is Kind.TEXT:
            return Literal(text)
        number = spellings.undress(text)
        # An extraction has the unit in the relation's name.
        has_its_unit = number.unit and (number.unit == unit or str(relation).endswith(f"({number.unit})"))
        readings = _readings(number.number if has_its_unit else text, kind)
        if len(readings) == 1:
            return Literal(readings[0], stored or kind)
    unit = f" in {unit}" if unit else ""
    raise InputError(
        f"{relation} takes a {kinds[0]}{unit}, and {text!r} is none, or can be read in two ways. "
        f"Write it like {_EXAMPLES[kinds[0]]}."
    )


def _readings(text: str, kind: Kind) -> list[str]:
    """What the text can stand for. One that is written as it would be stored stands for itself."""
    ways = [way for way in spellings.SPELLINGS[None] if way.kind is kind]
    readings = list(dict.fromkeys(filter(None, (way.read(text) for way in ways))))
    if kind is Kind.DATE:
        readings = list(filter(_is_on_the_calendar, readings))
    return [text] if text in readings else readings


def _is_on_the_calendar(moment: str) -> bool:
    """An import keeps a 30 February as its file has it, but one that is typed is a slip."""
    year, month, day = [*map(int, moment[:10].split("-")), 1, 1][:3]
    return day <= monthrange(year, month)[1]
