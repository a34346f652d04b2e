"""Takes a question along the paths of the graph."""

from collections.abc import Generator
from dataclasses import replace
from functools import cache, partial

from factwalk.answering.endings import Proposal
from factwalk.answering.fact_text import wording
from factwalk.answering.intent import Ask
from factwalk.answering.paths import verdict
from factwalk.answering.paths.beam import Beam
from factwalk.answering.paths.namesakes import separate
from factwalk.answering.paths.path import Path
from factwalk.answering.paths.scene import Scene
from factwalk.answering.paths.search import Search, explore, first_depth
from factwalk.answering.paths.verdict import Verdict, named_share
from factwalk.answering.plan_answers import plan_alternative, plan_answer
from factwalk.answering.stock import unsure
from factwalk.events import Answer, Chosen, Event, Offered

_LIKELY, _UNRANKED = 0.4, 0.5
_UNCOMPUTED = "This needs a figure for each group, and no query was found that gives it."


def by_path(beam: Beam) -> Generator[Event, None, Proposal]:
    """It has no readings where only a query could answer."""
    scene = beam.scene
    depth, graph = scene.question.depth, scene.survey.graph
    if not (found := (yield from judged(beam))):
        return Proposal(lambda: "Nothing that the question mentions is in the graph.")
    if found.paths and found.paths[0].ask is Ask.CALCULATE:
        return Proposal(lambda: _UNCOMPUTED)
    paths = [path for path in found.paths if path.ask is not Ask.CALCULATE]
    found = replace(found, paths=paths)
    yield Offered(depth, tuple(path.option() for path in found.paths), final=True)
    if not found.paths:
        return Proposal(partial(_lack, found, beam))
    return Proposal(
        partial(_lack, found, beam),
        cache(lambda: [plan_alternative(path.program, graph) for path in paths]),
        min(found.confidence, _UNRANKED) if _lacks_ranking(paths[0], scene) else found.confidence,
        partial(_settled, found.paths[0], scene),
        # Yes and no agree by chance.
        ceiling=found.confidence if found.paths[0].ask is Ask.WHETHER else named_share(found.signals),
        depth=depth,
    )


def _lacks_ranking(path: Path, scene: Scene) -> bool:
    """A list where one was asked for. No path ranks by text, such as times of day, but a query can."""
    return scene.belief(Ask.RANK) > _LIKELY and path.ask is Ask.LOOK_UP and len(path.members) > 1


def _settled(best: Path, scene: Scene) -> Generator[Event, None, Answer]:
    question = scene.question
    if readings := separate(best, scene):
        yield Chosen(question.depth, (), f"Several things are called {best.name(0)}.")
        return unsure(question.text, readings, 1 / len(readings))
    yield Chosen(question.depth, (best.option(),))
    return plan_answer(question.text, best.program, scene.survey.graph, best.premises, best.notes)


def judged(beam: Beam) -> Generator[Event, None, Verdict | None]:
    """None if the graph has no path to offer."""
    scene = beam.scene
    if not (beam.starts or scene.survey.types):
        return None
    weighs = scene.model.profile.weighs
    pool = yield from explore(beam, first_depth(scene) if weighs else scene.question.depth)
    if not pool:
        return None
    if not weighs:
        return verdict.of_reading(pool, beam)
    return (yield from Search(beam).run(pool))


def _lack(found: Verdict, beam: Beam) -> str:
    """Names what the graph does not have."""
    scene = beam.scene
    linked = {position for start in beam.starts for position in start.positions}
    strangers = [t.text for i, t in enumerate(scene.sentence.tokens) if t.named and i not in linked]
    if strangers and not linked.intersection(i for mention in scene.names for i in mention.span):
        return f"The graph has nothing called “{' '.join(strangers)}”."
    topics = found.paths[0].topics + found.paths[0].kinds if found.paths else ()
    met = scene.likeness.of(topics)[1].max(axis=0, initial=0)
    need = f"“{scene.likeness.needs[met.argmin()]}”" if len(met) else "what was asked"
    start = next((start for start in beam.starts if start.origin and not start.from_code), None)
    if not start:
        return f"No fact of the graph was found to give {need}."
    recorded = list(dict.fromkeys(wording(offer.relation) for offer in scene.survey.offers(start.plan)))
    others = ", ".join(recorded[:12]) + (" and more" if recorded[12:] else "")
    return (
        f"No fact of the graph was found to give {need}. For {start.name(0)} it has: {others or 'nothing'}."
    )
