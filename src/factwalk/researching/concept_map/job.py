"""Builds a concept map, or reads one from its run."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from rapidfuzz import process, utils

from factwalk.errors import InputError
from factwalk.models.base import Model
from factwalk.researching.concept_map import board
from factwalk.researching.concept_map.references import Resolver
from factwalk.researching.concept_map.relations import Connect, Relate
from factwalk.researching.concept_map.result import ConceptMap, map_of
from factwalk.researching.concept_map.rounds import DocumentSearch, Expand, Note, Reach, Visit
from factwalk.researching.pace import Ahead, Course, noted
from factwalk.researching.runs import (
    OnEvent,
    ResearchJob,
    RunOptions,
    checked_topic,
    open_job_run,
    refuse_empty_failure,
    run_job,
)
from factwalk.sources import Source
from factwalk.tasks import Nodes, UnitDone, View

KIND = "map"

_LINKS_A_DOCUMENT, _USUAL_LINKS = 10, 80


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
        DocumentSearch(topic, source),
        Visit(topic, source, resolver),
        Note(),
        Expand(topic, reach or Reach(), searches=not ids),
        Connect(),
        Relate(),
    ]
    course = Course(_ahead, _results)
    job = ResearchJob(KIND, topic, tasks, board.start(topic, ids), course, {"starts": ids}, shortlists=False)
    status = run_job(job, source, model, options or RunOptions(), on_event)
    found = read_map(status.path)
    if not found.documents:
        refuse_empty_failure(status)
    return found


def read_map(run: str | os.PathLike[str]) -> ConceptMap:
    """The map of a run as it stands. Any thread or process may call this while the run goes on."""
    with open_job_run(run, KIND) as graph:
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


def _ahead(graph: View) -> list[Ahead]:
    """The documents of a later round are not known yet."""
    documents, read = graph.count(Nodes(board.VISIT)), graph.count(board.NOTED)
    links = graph.count(Nodes(board.LINK).having("_job").lacking("_said"))
    if board.board(graph).get("_concepts", {}).get("version") != read:
        links = min(_LINKS_A_DOCUMENT * documents, _USUAL_LINKS)
    return [Ahead(Note.name, documents - read), Ahead(Relate.name, links, 0.15)]


def _results(done: UnitDone) -> Iterator[str]:
    if terms := noted(done, "_terms"):
        yield ", ".join(term["name"] for term in terms)
    if link := (noted(done, "_said") or {}).get("link"):
        yield " ".join(link)
