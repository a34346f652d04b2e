"""Facts as they are saved in conversations and runs. Unlike an answer's JSON, this keeps kinds and types."""

from typing import Any, cast

from factwalk.graphs.terms import Fact, Kind, Literal, Node, Relation, Term


def saved_fact(fact: Fact) -> list[Any]:
    relation = [fact.relation.id, fact.relation.name]
    qualifiers = ([key, _saved_term(value)] for key, value in fact.qualifiers)
    return [_saved_term(fact.subject), relation, _saved_term(fact.object), *qualifiers]


def restored_fact(saved: list[Any]) -> Fact:
    subject, relation, end, *qualifiers = saved
    restored = tuple((key, _term(value)) for key, value in qualifiers)
    return Fact(cast(Node, _term(subject)), Relation(*relation), _term(end), restored)


def _saved_term(term: Term) -> list[Any]:
    return [term.id, term.name, list(term.types)] if isinstance(term, Node) else [term.text, term.kind.value]


def _term(saved: list[Any]) -> Term:
    return Node(saved[0], saved[1], tuple(saved[2])) if len(saved) == 3 else Literal(saved[0], Kind(saved[1]))
