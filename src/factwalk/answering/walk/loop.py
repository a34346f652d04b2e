"""The walk's main loop."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace

from factwalk.answering.memory import from_memory
from factwalk.answering.question import Question
from factwalk.answering.walk.choosing import Candidate, choose
from factwalk.answering.walk.drafts import Draft
from factwalk.answering.walk.follow_ups import without_known
from factwalk.answering.walk.open_questions import connection, connection_ends, overview, overview_subject
from factwalk.answering.walk.results import result
from factwalk.answering.walk.search import Search
from factwalk.answering.walk.subjects import Subject, understand
from factwalk.answering.walk.survey import Survey
from factwalk.events import Answer, Chosen, Event, Linked, Offered, Option
from factwalk.graphs.base import Graph
from factwalk.graphs.plan_text import describe
from factwalk.graphs.terms import Node
from factwalk.models.base import Model

# Drafts cost no model call, so several stand behind each plan of the width.
_DRAFTS_PER_PLAN = 3
_OFFERS_SHOWN = 20


def walk(question: Question, graph: Graph, model: Model) -> Iterator[Event]:
    """The path way alone: link, propose, choose, compute. Or say that the graph has no answer."""
    survey = Survey(graph)
    subject = understand(question, survey, model)
    yield Linked(subject.links)
    told = yield from described(question, subject, survey, model)
    found = told or (yield from by_path(question, subject, survey, model))
    if isinstance(found, Answer):
        yield found
    else:
        yield from from_memory(question, model, found)


def described(
    question: Question, subject: Subject, survey: Survey, model: Model
) -> Generator[Event, None, Answer | None]:
    """An overview or a connection, if that is what the question asks for."""
    if about := overview_subject(subject):
        return (yield from overview(question, about, survey, model))
    if ends := connection_ends(subject):
        return (yield from connection(question, ends, survey, model))
    return None


def by_path(
    question: Question, subject: Subject, survey: Survey, model: Model
) -> Generator[Event, None, Answer | str]:
    """The answer, or the reason why there is none."""
    if not subject.starts:
        return "Nothing that the question mentions is in the graph."
    verdicts: list[Candidate | str] = []
    for part in subject.parts:
        search = Search(part, subject.starts, survey, model.embedder, question.width * _DRAFTS_PER_PLAN)
        yield from _explore(search, question)
        verdict = yield from choose(search, model)
        if isinstance(verdict, Candidate):
            verdict = replace(verdict, draft=without_known(verdict.draft, part, question.history, survey))
        verdicts.append(verdict)
    chosen = [verdict for verdict in verdicts if isinstance(verdict, Candidate)]
    reasons = [verdict for verdict in verdicts if isinstance(verdict, str)]

    if not chosen:
        return reasons[0]
    if subject.reading.find("overview") and _is_one_node(chosen[0].draft):
        return (yield from overview(question, chosen[0].draft, survey, model))
    return (yield from result(question, chosen, reasons, survey.graph, model))


def _explore(search: Search, question: Question) -> Generator[Event, None, None]:
    frontier = search.begin()
    for depth in range(1, question.depth + 1):
        if not (proposed := search.propose(frontier)):
            return
        yield Offered(depth, _options(proposed, _OFFERS_SHOWN))
        frontier = search.keep(proposed)
        yield Chosen(depth, _options(frontier, question.width))


def _options(drafts: Sequence[Draft], most: int) -> tuple[Option, ...]:
    """Drafts that reach one plan by different words are shown once."""
    options: dict[str, Option] = {}
    for draft in drafts:
        text = describe(draft.plan)
        options.setdefault(text, Option(text, draft.hops[-1].facts if draft.hops else None, draft.sample))
        if len(options) == most:
            break
    return tuple(options.values())


def _is_one_node(draft: Draft) -> bool:
    return len(draft.members) == 1 and isinstance(draft.members[0], Node) and not draft.ending
