"""The default method, which takes a question along a path of facts, through a query, or both."""

from collections.abc import Generator, Iterator

from factwalk.answering.memory import from_memory
from factwalk.answering.query import judgements
from factwalk.answering.query.way import NEARLY_ALL, by_query
from factwalk.answering.question import Question
from factwalk.answering.walk.loop import by_path, described
from factwalk.answering.walk.open_questions import overview_subject
from factwalk.answering.walk.results import is_partial
from factwalk.answering.walk.subjects import Subject, understand
from factwalk.answering.walk.survey import Survey
from factwalk.errors import InputError, InvalidReply
from factwalk.events import Answer, Event, Linked, Remark
from factwalk.graphs.base import Graph
from factwalk.graphs.view import View
from factwalk.models.base import Model

# Finding the columns of more types than this takes too long for one question.
_MOST_TYPES = 200

# It ends in the answer, or in the reason why there is none.
_Search = Generator[Event, None, Answer | str]


def walk(question: Question, graph: Graph, model: Model) -> Iterator[Event]:
    survey = Survey(graph)
    subject = understand(question, survey, model)
    yield Linked(subject.links)
    tables, told = _is_all_tables(graph), None
    way = _way(question, model) if tables else None
    if not (tables and overview_subject(subject)) or way == judgements.DESCRIBE:
        told = yield from described(question, subject, survey, model)
    search = (
        _on_tables(question, subject, survey, model, way)
        if way
        else _on_graph(question, subject, survey, model)
    )
    found = told or (yield from search)
    if isinstance(found, Answer):
        yield found
    else:
        yield from from_memory(question, model, found)


def _on_tables(question: Question, subject: Subject, survey: Survey, model: Model, way: str) -> _Search:
    if view := _view_of(survey.graph):
        if found := (yield from by_query(question, subject.mentions, view, model, way == judgements.WHETHER)):
            return found
        yield Remark("No query can be used. Following the facts instead.")
    return (yield from by_path(question, subject, survey, model))


def _on_graph(question: Question, subject: Subject, survey: Survey, model: Model) -> _Search:
    """The path comes first, since it costs little, and since a small model reads such a view less well."""
    path = yield from by_path(question, subject, survey, model)
    if not _may_have_tables(survey.graph):
        return path
    settled = isinstance(path, Answer) and not is_partial(path)
    way = _way(question, model)
    computed = way == judgements.COMPUTE
    if not (computed or (subject.starts and not settled)) or not (view := _view_of(survey.graph)):
        return path
    yield Remark("This has to be computed." if computed else "No path answers all of this. Trying a query.")
    if computed and not settled:
        return (yield from by_query(question, subject.mentions, view, model)) or path
    # To overrule a path, or to answer what no path did, the queries have to be surer.
    found = yield from by_query(
        question, subject.mentions, view, model, way == judgements.WHETHER, NEARLY_ALL
    )
    return found if isinstance(found, Answer) and found.grounded else path


def _is_all_tables(graph: Graph) -> bool:
    imported = {table.type for table in graph.tables()}
    return bool(imported) and imported >= graph.types().keys()


def _way(question: Question, model: Model) -> str:
    prompt, ways = judgements.pick_the_way(question.text)
    try:
        way = ways[model.choose(prompt, ways).index]
    except InvalidReply:  # which has been counted as an instruction error
        return judgements.LOOK_UP
    if way == judgements.WHETHER and model.profile.weighs:
        # A small model also says so of "which boat has never been out?". Weighing errs on other questions.
        closed, open_ = map(sum, model.weigh(judgements.kinds_of_answer(), question.text))
        return way if closed > open_ else judgements.LOOK_UP
    return way


def _may_have_tables(graph: Graph) -> bool:
    sizes = graph.types()
    return len(sizes) <= _MOST_TYPES and max(sizes.values(), default=0) <= graph.most_rows


def _view_of(graph: Graph) -> View | None:
    """None for a graph that cannot be listed."""
    try:
        return view if (view := View(graph)).schema.tables else None
    except InputError:
        return None
