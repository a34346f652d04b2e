"""Earlier answers in the form that a follow-up builds on."""

from collections.abc import Sequence
from dataclasses import replace

from factwalk.answering.mentions import link
from factwalk.events import ANSWER_KEYS, Alternative, Answer
from factwalk.graphs.base import Graph
from factwalk.graphs.plan_json import plan_from_json
from factwalk.graphs.plans import Start
from factwalk.graphs.saved_facts import restored_fact, saved_fact
from factwalk.graphs.terms import Fact, Literal, Node, Relation
from factwalk.server.failures import Json

_MOST_FACTS = 1000
_MOST_ROWS = 100
_LONGEST_TEXT = 600
# No follow-up builds on these.
_FORGOTTEN = ("complete", "plan", "notes", "citations", "usage", "confidence")
_MENTIONED = Relation("mentioned in")


def memory_of(answer: Answer) -> Json:
    brief = replace(
        answer,
        values=answer.values[:_MOST_FACTS],
        rows=answer.rows[:_MOST_ROWS],
        evidence=[],
        alternatives=[replace(one, values=one.values[:_MOST_ROWS], rows=[]) for one in answer.alternatives],
    ).to_json()
    evidence = [saved_fact(fact) for fact in answer.evidence[:_MOST_FACTS]]
    return {key: brief[key] for key in ANSWER_KEYS if key not in _FORGOTTEN} | {"evidence": evidence}


def recalled(memory: Json) -> Answer:
    """A conversation of format 1 lacks some keys, which take their defaults."""
    return replace(
        Answer(**{key: memory[key] for key in ANSWER_KEYS if key in memory}),
        evidence=[restored_fact(saved) for saved in memory["evidence"]],
        program=plan_from_json(memory["program"]) if memory["program"] else None,
        alternatives=[Alternative.from_json(saved) for saved in memory.get("alternatives", ())],
    )


def inferred(question: str, reply: str, graph: Graph) -> Answer:
    """An exchange known only as text. The nodes that the reply adds to the question's are its values."""
    question, reply = question[:_LONGEST_TEXT], reply.strip().partition("\n\n")[0][:_LONGEST_TEXT]
    asked = _named(question, graph)
    values = tuple(node for node in _named(reply, graph) if node not in asked)
    # A follow-up looks for what was talked about among the evidence. These facts are never shown.
    mentions = [Fact(node, _MENTIONED, Literal(question)) for node in (*asked, *values)]
    program = Start(values) if values else None
    return Answer(question, reply, [str(node) for node in values], evidence=mentions, program=program)


def _named(text: str, graph: Graph) -> Sequence[Node]:
    nodes: list[Node] = []
    taken: set[int] = set()
    for mention in link(text, graph):
        if mention.firm and taken.isdisjoint(mention.span):
            taken.update(mention.span)
            if isinstance(term := mention.terms[0], Node):
                nodes.append(term)
            else:
                offers = graph.offers(Start((term,)), 1)
                nodes += [fact.subject for offer in offers if offer.count == 1 for fact in offer.samples][:1]
    return list(dict.fromkeys(nodes))
