"""The default method. It restates a message, and takes it along paths, through a query, or by steering."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace

from factwalk.answering.connections import asks_for_a_link, connection
from factwalk.answering.endings import Proposal, awaiting_support, ending, weighed_together
from factwalk.answering.intent import COMPUTED, Ask, Intent
from factwalk.answering.memory import from_memory
from factwalk.answering.mentions import link
from factwalk.answering.overviews import overview
from factwalk.answering.paths import prompts
from factwalk.answering.paths.beam import Beam
from factwalk.answering.paths.scene import Scene
from factwalk.answering.paths.way import by_path
from factwalk.answering.picks import picked
from factwalk.answering.plan_answers import as_alternative
from factwalk.answering.query.way import by_query
from factwalk.answering.question import Question
from factwalk.answering.replies import framed
from factwalk.answering.restatement import carries_a_guess, restated
from factwalk.answering.small_talk import is_small_talk, small_talk
from factwalk.answering.steering.way import by_steering
from factwalk.answering.stock import unsure
from factwalk.answering.survey import Survey
from factwalk.events import Answer, Event, Link, Linked, Remark, Restated
from factwalk.graphs.base import Graph
from factwalk.models.base import Model
from factwalk.text import search_key

# The least belief in an overview or a connection, and in small talk.
_WORTH_WEIGHING, _SURELY_CHAT = 0.3, 0.7
_LIKELY = 0.5
# An overview is weighed against this many paths. They may explain the question better by this much.
_RIVALS, _LEEWAY = 2, 3.0
# A path with less confidence gets a query as a second opinion.
_BEYOND_DOUBT = 0.85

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
        if isinstance(event, Answer):
            yield replace(_unless_misread(event, whole, question), question=question.text, restated=whole)
        else:
            yield event


def _unless_misread(answer: Answer, whole: str, question: Question) -> Answer:
    """A follow-up that comes to the very look-up before it has been misread."""
    last = question.history[-1]
    is_repeated = last.grounded and answer.plan == last.plan and answer.values == last.values
    if answer.grounded and (is_repeated or carries_a_guess(whole, question)):
        return unsure(answer.question, [as_alternative(answer)], 0.0)
    return answer


def _whole(question: Question, graph: Graph, model: Model) -> Iterator[Event]:
    """Answers a question that stands on its own. Its history only tells which of some namesakes is meant."""
    scene = Scene(question, link(question.text, graph), Survey(graph), model, None)
    links = [Link(mention.text, mention.terms) for mention in scene.mentions]
    yield Linked((*(Link("", (seed,)) for seed in question.seeds), *links))
    found = (yield from by_steering(Beam(scene))) if model.profile.steers else None
    if not found:
        intent = Intent(question, model)
        found = yield from _decided(Beam(replace(scene, intent=intent)), intent)
    if isinstance(found, Answer):
        yield found
    else:
        yield from from_memory(question, model, found)


def _decided(beam: Beam, intent: Intent) -> _Search:
    scene = beam.scene
    sounds_so = intent.belief[Ask.CHAT] > _SURELY_CHAT and not scene.names
    if sounds_so and is_small_talk(scene.text, scene.survey, scene.model):
        return small_talk(scene.question, scene.survey, scene.model)
    if told := (yield from _described(beam, intent)):
        return told
    found = yield from (_on_tables if beam.scene.survey.is_all_tables else _on_graph)(beam, intent)
    return framed(found, beam.scene.model) if isinstance(found, Answer) else found


def _described(beam: Beam, intent: Intent) -> Generator[Event, None, Answer | None]:
    """An overview or a connection, if that is what is asked for and the question names just what it takes."""
    scene, named = beam.scene, beam.named_nodes()
    question, survey, model = scene.question, scene.survey, scene.model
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
                scene.sentence.quote(range(min(start.positions), max(start.positions) + 1)), letter
            )
        if not asks_for_a_link(masked, model):
            return None
        return (yield from connection(question, named[0], named[1], survey, model))
    if model.profile.weighs and not _is_open(named[0].name(0), scene):
        return None
    return (yield from overview(question, named[0].origin[0], named[0], survey, model))


def _is_open(name: str, scene: Scene) -> bool:
    """Whether all the facts explain the question better than some do, and nearly as well as any path."""
    beam = Beam(scene)
    paths = beam.best([*beam.begin(), *beam.advance(), *beam.advance()], _RIVALS)
    rivals = [prompts.names_alone(name), *(prompts.question_after(path.sample()) for path in paths)]
    open_, some, *others = map(sum, scene.model.weigh([prompts.all_about(name), *rivals], scene.text))
    return open_ >= max([some, *(other - _LEEWAY for other in others)])


def _on_tables(beam: Beam, intent: Intent) -> _Search:
    if not (found := (yield from _queried(beam.scene, intent))):
        yield Remark("No query can be used. Following the facts instead.")
        found = yield from by_path(beam)
    return (yield from ending(beam.scene.question.text, found))


def _on_graph(beam: Beam, intent: Intent) -> _Search:
    """The path comes first, since a small model reads such a view less well. In doubt it takes both."""
    path, scene = (yield from by_path(beam)), beam.scene
    if path.confidence < _BEYOND_DOUBT and is_worth_a_query(path, scene, intent):
        yield Remark("Checking with a query." if path.settle else "No path gives this. Trying a query.")
        if query := (yield from _queried(scene, intent, awaiting_support(path))):
            return (yield from ending(scene.question.text, *weighed_together(path, query)))
    return (yield from ending(scene.question.text, path))


def is_worth_a_query(path: Proposal, scene: Scene, intent: Intent) -> bool:
    """The view of a graph without types has no links, so it only serves what is to be computed."""
    computed = sum(map(intent.belief.__getitem__, COMPUTED)) > _LIKELY or scene.bounds
    return bool((computed or len(scene.survey.labels) > 1 or not path.settle) and scene.survey.view)


def _queried(
    scene: Scene, intent: Intent, expected: Sequence[str] = ()
) -> Generator[Event, None, Proposal | None]:
    if not (view := scene.survey.view):
        return None
    question, model = scene.question, scene.model
    return (yield from by_query(question, scene.mentions, view, model, intent, expected))
