"""Builds a concept map, or reads one from its run."""

import os
from collections.abc import Sequence
from pathlib import Path

from rapidfuzz import process, utils

from factwalk.errors import InputError
from factwalk.models.base import Model
from factwalk.researching.concept_map import board
from factwalk.researching.concept_map.references import Resolver
from factwalk.researching.concept_map.relations import Connect, Relate
from factwalk.researching.concept_map.result import ConceptMap, map_of
from factwalk.researching.concept_map.rounds import Expand, Note, Reach, Search, Visit
from factwalk.researching.outcome import OnEvent, refuse_empty_failure, require_kind, run_to_end
from factwalk.researching.runs import RunOptions, checked_topic, orchestrate
from factwalk.sources import Source
from factwalk.tasks import open_run

KIND = "map"


def build_map(
    topic: str,
    source: Source,
    model: Model,
    options: RunOptions | None = None,
    *,
    starts: Sequence[str] = (),
    reach: Reach | None = None,
    on_event: OnEvent | None = None,
) -> ConceptMap:
    """Concepts, their links, and the documents that refer to each other. The same call again resumes.

    `starts` names documents of the source by path, URL, file name or title, and the map then holds only what
    their references lead to. Without any, it starts from a search for the topic.
    """
    topic = checked_topic(topic)
    resolver = Resolver(source, topic, model.embedder)
    ids = sorted(
        {_document(name, source, resolver) for name in ([starts] if isinstance(starts, str) else starts)}
    )
    tasks = [
        Search(topic, source),
        Visit(topic, source, resolver),
        Note(),
        Expand(topic, reach or Reach(), searches=not ids),
        Connect(),
        Relate(),
    ]
    orchestrator = orchestrate(
        KIND,
        topic,
        tasks,
        source,
        model,
        options or RunOptions(),
        start=board.start(topic, ids),
        identity={"starts": ids},
    )
    run_to_end(orchestrator, on_event)
    with open_run(orchestrator.path) as graph:
        found = map_of(graph)
        if not found.documents:
            refuse_empty_failure(graph)
    return found


def read_map(run: str | os.PathLike[str]) -> ConceptMap:
    """The map of a run as it stands. Any thread or process may call this while the run goes on."""
    with open_run(Path(run)) as graph:
        require_kind(graph, KIND, Path(run))
        return map_of(graph)


def _document(name: str, source: Source, resolver: Resolver) -> str:
    name = checked_topic(name, "starting document")
    cards = resolver.catalogue.named(name)
    if len(cards) == 1:
        return cards[0].id
    if len(cards) > 1:
        places = ", ".join(card.source for card in cards[:3])
        raise InputError(
            f"{len(cards)} documents are called {name!r}. Give --start the path of one: {places}."
        )
    if found := source.find(name) or (source.read(name) if "://" in name else None):
        return found.id
    if skipped := next((s for s in source.skipped() if s.source.endswith(Path(name).name or name)), None):
        raise InputError(f"Cannot start from {skipped}")
    titles = [card.titles[0] for card in resolver.catalogue.cards.values()]
    near = process.extractOne(name, titles, processor=utils.default_process, score_cutoff=80)
    hint = (
        f"Did you mean {near[0]!r}?" if near else "Give --start a document's path, URL, file name or title."
    )
    raise InputError(f"The sources hold no document {name!r}. {hint}")
