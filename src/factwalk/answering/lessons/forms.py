"""A query or a plan as a form: its names can be exchanged for others of their kind, and so can its values."""

from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import asdict
from typing import Any

from sqlglot import exp

from factwalk.answering.lessons.lesson import Json
from factwalk.errors import InputError
from factwalk.events import Alternative
from factwalk.graphs.base import Graph
from factwalk.graphs.curation.references import Reference, refer, referent
from factwalk.graphs.plan_json import plan_from_json
from factwalk.graphs.terms import Kind, Literal, Node, Relation, Term
from factwalk.graphs.view import Holder, TableView, column_of, sql_of
from factwalk.text import search_key

_TERMS_A_NAME = 12


class Cells:
    """Where the view holds the terms of a question's names, looked up once for all lessons."""

    def __init__(self, graph: Graph) -> None:
        self.view = TableView(graph)
        self._known: dict[Term, list[Holder]] = {}

    def holding(self, terms: Sequence[Term]) -> list[Holder]:
        for term in terms[:_TERMS_A_NAME]:
            if term not in self._known:
                self._known[term] = self.view.holders(term)
        return [holder for term in terms[:_TERMS_A_NAME] for holder in self._known[term]]


class QueryForm:
    """A slot lists the cells that a name stands for, as (column, value)."""

    def __init__(self, sql: str, cells: Cells) -> None:
        self._cells = cells
        self._tree = cells.view.resolve(sql).tree
        self._open = [node for node in self._tree.find_all(exp.Literal) if not _is_position(node)]

    def slot(self, text: str, terms: Sequence[Term]) -> Json | None:
        held = {(str(holder.column), search_key(str(holder.value))) for holder in self._cells.holding(terms)}
        held |= {(column, search_key(text)) for column, _ in held}
        found = [n for n in self._open if (_column(n), search_key(n.name)) in held]
        self._close(found)
        return {"cells": [[_column(node), node.name] for node in found]} if found else None

    def filling(self, slot: Json, terms: Sequence[Term]) -> dict[tuple[str, str], Any] | None:
        """None unless the terms have just one value in each of the slot's columns, or the very same ones."""
        holders, filled = self._cells.holding(terms), {}
        for column, was in slot["cells"]:
            values = list(dict.fromkeys(holder.value for holder in holders if str(holder.column) == column))
            same = [value for value in values if str(value) == was]
            if len(values := same or values) != 1:
                return None
            filled[column, was] = values[0]
        return filled

    def fill(self, filling: Mapping[tuple[str, str], Any]) -> None:
        found = [node for node in self._open if (_column(node), node.name) in filling]
        for node in found:
            value = filling[_column(node), node.name]
            # A pattern that was a name between wildcards goes on matching longer texts.
            wild = ["%" * (isinstance(node.parent, exp.Like) and node.name[i] == "%") for i in (0, -1)]
            node.replace(exp.convert(str(value).join(wild) if any(wild) else value))
        self._close(found)

    def values(self) -> list[str]:
        return [node.name for node in self._open]

    def reading(self, values: Sequence[str]) -> Alternative:
        for node, value in zip(self._open, values, strict=True):
            if value != node.name:
                node.replace(exp.Literal.string(value) if node.is_string else exp.Literal.number(value))
        return Alternative("", query=sql_of(self._tree))

    def _close(self, nodes: Sequence[exp.Literal]) -> None:
        self._open = [node for node in self._open if not any(node is other for other in nodes)]


class PlanForm:
    """A slot lists a name's terms, with the types and the steps that one in their place must share."""

    def __init__(self, program: Json, graph: Graph, nodes: Mapping[str, Json]) -> None:
        self._plan, self._graph, self._nodes = deepcopy(program), graph, nodes
        self._open = [part for part in _parts(self._plan) if part["is"] in ("Node", "Literal", "Top")]

    def references(self) -> dict[str, Json]:
        ids = [part["id"] for part in _parts(self._plan) if part["is"] == "Node"]
        return {node.id: asdict(refer(self._graph, node, Relation(""))) for node in self._graph.nodes(ids)}

    def slot(self, text: str, terms: Sequence[Term]) -> Json | None:
        used = {_key(part) for part in self._open}
        if not (found := [term for term in terms if _key(_json(term)) in used]):
            return None
        self._open = [part for part in self._open if _key(part) not in map(_key, map(_json, found))]
        taken = {part["id"] for part in _parts(self._plan) if part["is"] == "Relation"}
        steps = [[relation.id, way.value] for relation, way in self._graph.relations(found)]
        types = [type for term in found if isinstance(term, Node) for type in term.types[:1]]
        return {
            "terms": list(map(_json, found)),
            "types": types,
            "steps": [s for s in steps if s[0] in taken] or steps,
        }

    def filling(self, slot: Json, terms: Sequence[Term]) -> dict[tuple[str, str], Any] | None:
        """The very same terms, or else those of one name that are of the slot's kind."""
        own = [self._found_again(part) for part in slot["terms"]]
        fitting = [term for term in terms if term in own]
        fitting = fitting or [term for term in terms[:_TERMS_A_NAME] if self._fits(slot, term)]
        if len({search_key(str(term)) for term in fitting}) != 1:
            return None
        return dict.fromkeys(map(_key, slot["terms"]), fitting)

    def fill(self, filling: Mapping[tuple[str, str], Any]) -> None:
        def standing_for(part: Json) -> list[Json]:
            is_filled = _key(part) in filling and any(part is other for other in self._open)
            return list(map(_json, filling[_key(part)])) if is_filled else [part]

        for part in list(_parts(self._plan)):
            if part["is"] == "Start":
                part["terms"] = [term for old in part["terms"] for term in standing_for(old)]
            elif part["is"] == "Condition":
                part["value"] = standing_for(part["value"])[0]
        self._open = [part for part in self._open if _key(part) not in filling]

    def values(self) -> list[str]:
        return [str(part.get("text", part.get("n", ""))) for part in self._open]

    def reading(self, values: Sequence[str]) -> Alternative:
        for part, value in zip(self._open, values, strict=True):
            if part["is"] == "Node":
                if not (node := self._found_again(part)):
                    raise InputError(f"The graph no longer has {part['name']}.")
                part.update(_json(node))
            else:
                part.update(
                    {"n": int(value) if value.isdecimal() else value} if "n" in part else {"text": value}
                )
        return Alternative("", program=plan_from_json(self._plan))

    def _found_again(self, part: Json) -> Term | None:
        if part["is"] == "Literal":
            return Literal(part["text"], Kind(part["kind"]))
        saved = self._nodes.get(part["id"])
        return referent(self._graph, Reference.of(saved)) if saved else None

    def _fits(self, slot: Json, term: Term) -> bool:
        if _json(term)["is"] != slot["terms"][0]["is"]:
            return False
        if slot["types"] and isinstance(term, Node):
            return not set(term.types).isdisjoint(slot["types"])
        return any(
            [relation.id, way.value] in slot["steps"] for relation, way in self._graph.relations([term])
        )


def _is_position(node: exp.Literal) -> bool:
    """As in ORDER BY 2, or the digits to round to."""
    return isinstance(node.parent, exp.Ordered | exp.Group | exp.Round | exp.Substring)


def _column(node: exp.Literal) -> str:
    """The column that a literal is compared with."""
    test = node.parent
    if not isinstance(test, exp.EQ | exp.NEQ | exp.In | exp.Like):
        return ""
    return str(column_of(test.expression if test.this is node else test.this) or "")


def _parts(saved: Any) -> Iterator[Json]:
    if isinstance(saved, dict):
        yield saved
    for inner in saved.values() if isinstance(saved, dict) else saved if isinstance(saved, list) else ():
        yield from _parts(inner)


def _json(term: Term) -> Json:
    if isinstance(term, Node):
        return {"is": "Node", "id": term.id, "name": term.name}
    return {"is": "Literal", "text": term.text, "kind": term.kind.value}


def _key(part: Json) -> tuple[str, str]:
    return str(part.get("kind", part["is"])), str(part.get("id", part.get("text", "")))
