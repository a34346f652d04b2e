"""The default method. It restates a message, and takes it along paths, through a query, or by steering."""

from collections.abc import Generator, Iterator
from dataclasses import replace

from factwalk.answering.connections import asks_for_a_link, connection
from factwalk.answering.intent import COMPUTED, Ask, Intent
from factwalk.answering.memory import from_memory
from factwalk.answering.mentions import link
from factwalk.answering.overviews import overview
from factwalk.answering.paths import prompts
from factwalk.answering.paths.beam import Beam
from factwalk.answering.paths.setting import Setting
from factwalk.answering.paths.way import by_path
from factwalk.answering.picks import picked
from factwalk.answering.plan_answers import as_alternative
from factwalk.answering.query.way import by_query
from factwalk.answering.question import Question
from factwalk.answering.replies import framed
from factwalk.answering.restatement import restated
from factwalk.answering.small_talk import small_talk
from factwalk.answering.steering.way import by_steering
from factwalk.answering.stock import unsure
from factwalk.answering.survey import Survey
from factwalk.events import Alternative, Answer, Event, Link, Linked, Remark, Restated
from factwalk.graphs.base import Graph
from factwalk.models.base import Model
from factwalk.text import search_key

# The least belief in an overview or a connection, and in small talk.
_WORTH_WEIGHING, _SURELY_CHAT = 0.3, 0.7
_LIKELY = 0.5
# The confidence that a query needs where no path is worth offering.
_SURE_ALONE = 0.5
_UNCOMPUTED = "This needs a figure for each group, and no query was found that gives it."

# It ends in the answer, or in the reason why there is none.
_Search = Generator[Event, None, Answer | str]


def walk(question: Question, graph: Graph, model: Model) -> Iterator[Event]:
    if answer := picked(question, graph):
        yield answer
        return
    whole = restated(question, model)
    if search_key(whole) == search_key(question.text):
        yield from _whole(replace(question, history=()), graph, model)
        return
    yield Restated(whole)
    for event in _whole(replace(question, text=whole), graph, model):
        yield replace(event, question=question.text, restated=whole) if isinstance(event, Answer) else event


def _whole(question: Question, graph: Graph, model: Model) -> Iterator[Event]:
    """Answers a question that stands on its own. Its history only tells which of some namesakes is meant."""
    setting = Setting(question, link(question.text, graph), Survey(graph), model, None)
    links = [Link(mention.text, mention.terms) for mention in setting.mentions]
    yield Linked((*(Link("", (seed,)) for seed in question.seeds), *links))
    found = (yield from by_steering(Beam(setting))) if model.profile.steers else None
    if not found:
        intent = Intent(question.text, model)
        found = yield from _decided(Beam(replace(setting, intent=intent)), intent)
    if isinstance(found, Answer):
        yield found
    else:
        yield from from_memory(question, model, found)


def _decided(beam: Beam, intent: Intent) -> _Search:
    setting = beam.setting
    if intent.belief[Ask.CHAT] > _SURELY_CHAT and not setting.names:
        return small_talk(setting.question, setting.survey, setting.model)
    if told := (yield from _described(beam, intent)):
        return told
    found = yield from (_on_tables if beam.setting.survey.is_all_tables else _on_graph)(beam, intent)
    return framed(found, beam.setting.model) if isinstance(found, Answer) else found


def _described(beam: Beam, intent: Intent) -> Generator[Event, None, Answer | None]:
    """An overview or a connection, if that is what is asked for and the question names just what it takes."""
    setting, named = beam.setting, beam.named_nodes()
    question, survey, model = setting.question, setting.survey, setting.model
    ask = (
        Ask.DESCRIBE
        if len(named) == 1 and not named[0].origin[1:]
        else Ask.CONNECT
        if len(named) == 2
        else None
    )
    if not ask or intent.belief[ask] < _WORTH_WEIGHING:
        return None
    if ask is Ask.CONNECT:
        masked = question.text
        for start, letter in zip([one for one in named if one.positions], "AB", strict=False):
            masked = masked.replace(
                setting.sentence.quote(range(min(start.positions), max(start.positions) + 1)), letter
            )
        if not asks_for_a_link(masked, model):
            return None
        return (yield from connection(question, named[0], named[1], survey, model))
    if model.profile.weighs:
        name = named[0].name(0)
        open_, other = map(
            sum, model.weigh([prompts.all_about(name), prompts.names_alone(name)], setting.text)
        )
        if open_ < other:
            return None
    return (yield from overview(question, named[0].origin[0], named[0], survey, model))


def _on_tables(beam: Beam, intent: Intent) -> _Search:
    if found := (yield from _queried(beam.setting, intent)):
        return found
    yield Remark("No query can be used. Following the facts instead.")
    return (yield from by_path(beam)) or _UNCOMPUTED


def _on_graph(beam: Beam, intent: Intent) -> _Search:
    """The path comes first, since a small model reads such a view less well. In doubt it takes both."""
    path, setting = (yield from by_path(beam)), beam.setting
    # A graph without types has no path for a question that names nothing.
    pathless = path is None or not (beam.starts or setting.survey.types)
    computed = pathless or sum(map(intent.belief.__getitem__, COMPUTED)) > _LIKELY or setting.bounds
    path = path or _UNCOMPUTED
    # The view of a graph without types is only worth a query where no path could do the job.
    worth_trying = computed or setting.survey.types
    if not worth_trying or (isinstance(path, Answer) and not path.alternatives) or not setting.survey.view:
        return path
    yield Remark("No path can be trusted. Trying a query.")
    query = yield from _queried(beam.setting, intent)
    if not isinstance(query, Answer) or not (query.grounded or query.alternatives):
        return path
    paths = _readings(path)
    agreed = any(set(one.values) == set(query.values) for one in paths)
    if query.grounded and (agreed or pathless or (not paths and (query.confidence or 0) >= _SURE_ALONE)):
        return query
    if not paths:
        return unsure(query.question, _readings(query), 0.0) if query.grounded else path
    queries = _readings(query)
    return unsure(
        query.question,
        [paths[0], queries[0], *paths[1:], *queries[1:]],
        query.confidence and query.confidence / 2,
    )


def _readings(found: Answer | str) -> list[Alternative]:
    if isinstance(found, str):
        return []
    return [as_alternative(found)] if found.grounded else found.alternatives


def _queried(setting: Setting, intent: Intent) -> Generator[Event, None, Answer | str | None]:
    if not (view := setting.survey.view):
        return None
    return (yield from by_query(setting.question, setting.mentions, view, setting.model, intent.is_closed))
