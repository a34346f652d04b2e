"""`io` and `cot`: the model answers from memory, and the graph is not asked."""

from collections.abc import Generator, Iterator

from factwalk.answering.memory import from_memory
from factwalk.answering.question import Question
from factwalk.answering.reference import prompts
from factwalk.answering.reference.replies import marked_answers, split_values, without_braces
from factwalk.events import Answer, Event, Wrote
from factwalk.graphs.base import Graph
from factwalk.metering import current_meter
from factwalk.models.base import Model, Prompt

_NO_GRAPH = "This method does not read the graph."
_NOTICE = f"{_NO_GRAPH} The answer is from the model's memory and may be wrong."


def io(question: Question, graph: Graph, model: Model) -> Iterator[Event]:
    """The question alone."""
    if question.strict:
        yield from from_memory(question, model, _NO_GRAPH)
        return
    reply = yield from _write(model, prompts.posed(prompts.IO, question), 320)
    yield _answer(question, reply, marked_answers(reply) or [reply])


def cot(question: Question, graph: Graph, model: Model) -> Iterator[Event]:
    """The question with a few worked examples, reasoned step by step."""
    if question.strict:
        yield from from_memory(question, model, _NO_GRAPH)
        return
    reply = yield from _write(model, prompts.posed(prompts.COT, question), 512)
    marked = marked_answers(reply)
    if reply and not marked:
        current_meter().usage.instruction_errors += 1
        marked = [reply.splitlines()[-1].rpartition(". ")[2]]
    yield _answer(question, reply, marked)


def _write(model: Model, prompt: Prompt, max_tokens: int) -> Generator[Event, None, str]:
    pieces = []
    for piece in model.stream(prompt, max_tokens):
        pieces.append(piece)
        yield Wrote(piece)
    return "".join(pieces).strip()


def _answer(question: Question, reply: str, marked: list[str]) -> Answer:
    if not reply:
        current_meter().usage.instruction_errors += 1
        return Answer(question.text, "The model gave no answer.", notes=[_NO_GRAPH])
    return Answer(question.text, without_braces(reply), split_values("\n".join(marked)), notes=[_NOTICE])
