"""Answers a question that a site's FAQ puts in other words."""

from factwalk.answering.plan_answers import plan_answer
from factwalk.events import Answer
from factwalk.graphs.base import Graph
from factwalk.graphs.plans import Direction, Follow, OfType, Start
from factwalk.models.base import Prompt
from factwalk.researching.extraction.questions import ANSWER, FAQ
from factwalk.researching.likeness import likeness
from factwalk.researching.reader import BELIEVED, Reader

# Well under what the embedder remembers, so that a later question embeds only itself.
_MOST_READ, _TRIED = 2000, 2
# Offered yes and no, a small model answers the visitor's question.
_COVERED, _NOT = "covered", "another matter"
_TASK = f"Say whether the entry of the FAQ deals with what the visitor asks: {_COVERED}, or {_NOT}."
_REQUEST = "FAQ: {} {}\nVisitor: {}"
_BIKES = ("Can I take a bicycle on board?", "Bicycles travel free outside the rush hour.")
_LOST = ("I lost something. What now?", "Ask at the harbour office within a month.")
_EXAMPLES = (
    (_REQUEST.format(*_BIKES, "are bikes ok on the ferry"), _COVERED),
    (_REQUEST.format(*_BIKES, "How much is it for a car?"), _NOT),
    (_REQUEST.format(*_LOST, "When does the harbour office open?"), _NOT),
    (_REQUEST.format("May I smoke?", "Only on the upper deck.", "Is smoking permitted?"), _COVERED),
    (_REQUEST.format(*_LOST, "Who do I see about the bag I left behind?"), _COVERED),
)


def covers(asked: str, answer: str, question: str) -> tuple[Prompt, list[str]]:
    return Prompt(_REQUEST.format(asked, answer, question), _TASK, _EXAMPLES), [_COVERED, _NOT]


def from_faq(question: str, graph: Graph, reader: Reader) -> Answer | None:
    """The entry's own answer, word for word."""
    every = OfType(FAQ)
    offers = graph.offers(every, 1) if FAQ in graph.types() else ()
    relation = next((o.relation for o in offers if o.relation.id == ANSWER), None)
    entries = graph.facts(Follow(every, relation, Direction.OUT), _MOST_READ) if relation else []
    if not entries:
        return None
    texts = [f"{one.subject} {one.object}" for one in entries]
    [scores] = likeness(reader.model.embedder, [question], texts)
    for entry in (entries[at] for at in (-scores).argsort(kind="stable")[:_TRIED].tolist()):
        if reader.choose(*covers(str(entry.subject), str(entry.object), question))[0] >= BELIEVED:
            return plan_answer(
                question, Follow(Start((entry.subject,)), entry.relation, Direction.OUT), graph
            )
    return None
