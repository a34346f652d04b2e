"""The tasks that widen the map, a round at a time: search, visit, note concepts, and decide how to go on."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from factwalk.errors import InputError
from factwalk.models.encoders.embedder import Embedder
from factwalk.researching.concept_map import board
from factwalk.researching.concept_map.cards import card_of
from factwalk.researching.concept_map.links import pooled
from factwalk.researching.concept_map.references import References, Resolver
from factwalk.researching.concept_map.terms import ConceptTerm, lead_of, term_key, terms_of
from factwalk.researching.kept import keep, kept
from factwalk.researching.likeness import likeness, stems
from factwalk.researching.outcome import note_skipped
from factwalk.researching.reader import Reader
from factwalk.researching.search import SourceSearch
from factwalk.sources import Document, Passage, Source
from factwalk.sources.base import digest_of, rank
from factwalk.sources.places import short_source
from factwalk.tasks import Changes, Nodes, Task, Unit, View, current_model

DOCUMENT = "Document"

_HITS, _STARTS = 10, 3
# A folder's documents cost no fetch, so a map starts from more of them.
_FOLDER_HITS, _FOLDER_STARTS = 200, 20
# Of a longer document, its opening and the passages nearest to the topic are read for concepts.
_MOST_PASSAGES = 60
# Likeness to the topic, and to a starting document, from which a document is on the subject.
_ON_TOPIC, _LIKE_A_START = 0.3, 0.4
# A concept is important from this share of the main concept's weight.
_IMPORTANT = 0.3
_SEARCHES_A_ROUND = 5


@dataclass(frozen=True)
class Reach:
    """How far a map may grow. A larger one on the same run goes on."""

    documents: int = 200
    rounds: int | None = None

    def __post_init__(self) -> None:
        if self.documents < 1 or (self.rounds is not None and self.rounds < 0):
            raise InputError("A map needs room for one document at least, and its rounds cannot be negative.")


def document_node(changes: Changes, id: str, title: str) -> str:
    return changes.node(DOCUMENT, title.strip() or "untitled", id=f"{DOCUMENT}/{digest_of(id)}")


def _nearness(topic: str, texts: Sequence[str], embedder: Embedder | None) -> list[float]:
    wanted = stems(topic)
    scores = likeness(embedder, [topic], texts)[0]
    shared = (len(wanted & stems(text)) / (len(wanted) or 1) for text in texts)
    return [max(float(score), _ON_TOPIC * (share > 0.6)) for score, share in zip(scores, shared, strict=True)]


class DocumentSearch(SourceSearch):
    """Finds documents to start from, and then those on each important concept."""

    queries = Nodes(board.QUERY)

    def search(self, query: Mapping[str, Any], changes: Changes) -> None:
        text, round = query["text"], query["round"]
        wide = not round and bool(self._source.documents())
        hits = self._source.search(text, _FOLDER_HITS if wide else _HITS)
        texts = [f"{hit.title}. {hit.text}" for hit in hits]
        scores = _nearness(self._topic, texts, current_model().embedder)
        least = min(_ON_TOPIC, max(max(scores, default=0) - 0.05, 0.2)) if not round else 0.15
        found: dict[str, Passage] = {}
        for hit, said, score in zip(hits, texts, scores, strict=True):
            names_it = not round or f" {term_key(text)} " in f" {term_key(said)} "
            # A term of several words is rarely another subject's too.
            if (names_it and (score >= least or (round and " " in text))) or not hit.document:
                found.setdefault(hit.document or hit.id, hit)
        for id, hit in list(found.items())[: _FOLDER_STARTS if wide else _STARTS]:
            board.add_visit(changes, id, round, None if hit.document else hit)


class Visit(Task):
    """Reads a document from the source, and finds the documents that it refers to."""

    name = "visit"
    local = True
    after = (SourceSearch.name,)
    despite_failures = True

    def __init__(self, topic: str, source: Source, resolver: Resolver) -> None:
        self._topic, self._source, self._resolver = topic, source, resolver

    def due(self, graph: View) -> Iterator[Unit]:
        for visit in graph.find(Nodes(board.VISIT).unvisited()):
            yield Unit(visit.id, visit["_job"])

    def work(self, unit: Unit) -> Changes:
        id, changes = unit.input["document"], Changes()
        if given := unit.input["passage"]:
            passage = Passage.from_json(given)
            document, found = Document(id, passage.title, passage.source, passages=(passage,)), References()
        elif read := self._source.read(id):
            document, found = read, self._resolver.references(read)
        else:
            note_skipped(changes, self._source)
            return changes
        card, passages = card_of(document), list(document.passages)
        if len(passages) > _MOST_PASSAGES:
            nearest = {*passages[:5], *rank(self._topic, passages)[: _MOST_PASSAGES - 5]}
            passages = (
                [p for p in passages if p in nearest] if len(nearest) > 5 else passages[:_MOST_PASSAGES]
            )
        node = document_node(changes, id, card.titles[0])
        changes.set(node, "location", short_source(document.source), source=document.source)
        changes.set(node, "year", min(card.years, default=None), source=document.source)
        references = []
        for target, reference in found.found.items():
            cited = document_node(changes, target, reference.card.titles[0])
            changes.edge(node, "cites", cited, source=document.source, quote=reference.quote)
            quote = reference.passage and [keep(changes, [reference.passage])[0], reference.quote]
            references.append({"target": target, "quote": quote})
        note_skipped(changes, self._source)
        read_as = {
            "title": card.titles[0],
            "source": document.source,
            "passages": keep(changes, passages),
            "lead": lead_of(
                card.titles[0], [s for _, s in board.prose_of(passages[:5], document.references)]
            ),
            "bibliography": document.references,
            "references": references,
            "unresolved": found.unresolved,
        }
        return changes.set(unit.key, "_read", read_as)


class Note(Task):
    """Notes a document's concepts."""

    name = "note"

    def due(self, graph: View) -> Iterator[Unit]:
        for visit in graph.find(Nodes(board.VISIT).having("_read").unvisited()):
            yield Unit(visit.id, [passage.to_json() for passage in kept(graph, visit["_read"]["passages"])])

    def work(self, unit: Unit) -> Changes:
        terms = terms_of([Passage.from_json(note) for note in unit.input], Reader(current_model()))
        return Changes().set(unit.key, "_terms", [asdict(term) for term in terms])


class Expand(Task):
    """Ends a round. What is important is an unread document that one on the subject refers to, and for a map
    from a topic also a weighty concept that has not been searched for. With neither, the map is done."""

    name = "expand"
    after = (SourceSearch.name, Visit.name, Note.name)
    despite_failures = True
    concurrency = 1

    def __init__(self, topic: str, reach: Reach, searches: bool) -> None:
        self._topic, self._reach, self._searches = topic, reach, searches

    def due(self, graph: View) -> Iterator[Unit]:
        noted, last = graph.count(board.NOTED), board.board(graph).get("_round", {})
        planned, asked = graph.count(Nodes(board.VISIT)), graph.count(Nodes(board.QUERY))
        key = f"{noted} of {planned} read, {asked} searches, {self._reach}"
        if noted and not graph.finished(self.name, key):
            ids = sorted(visit["_job"]["document"] for visit in graph.find(Nodes(board.VISIT)))
            searched = sorted(query["_query"]["text"] for query in graph.find(Nodes(board.QUERY)))
            wanted = ("document", "round", "lead", "terms", "references")
            visits = [{name: visit[name] for name in wanted} for visit in board.visits(graph)]
            yield Unit(
                key, {"visits": visits, "planned": ids, "searched": searched, "turn": last.get("turn", 0) + 1}
            )

    def work(self, unit: Unit) -> Changes:
        visits, changes, reach = unit.input["visits"], Changes(), self._reach
        on_subject = self._on_subject(visits)
        # One document off the subject may still lead back to it. Two in a row end the trail.
        followed = on_subject | {
            r["target"]
            for v in visits
            if v["document"] in on_subject
            for r in v["references"]
            if "://" not in r["target"]
        }
        unread: dict[str, list[int]] = {}
        for visit in visits:
            for reference in visit["references"] if visit["document"] in followed else ():
                if reference["target"] not in unit.input["planned"]:
                    unread.setdefault(reference["target"], []).append(visit["round"] + 1)
        near = [id for id in unread if reach.rounds is None or min(unread[id]) <= reach.rounds]
        room = max(reach.documents - len(unit.input["planned"]), 0)
        chosen = sorted(near, key=lambda id: (min(unread[id]), -len(unread[id])))[:room]
        for id in chosen:
            board.add_visit(changes, id, min(unread[id]))
        round = max(visit["round"] for visit in visits) + 1
        if self._searches and (reach.rounds is None or round <= reach.rounds):
            terms = {
                v["document"]: [ConceptTerm(**t) for t in v["terms"] or ()]
                for v in visits
                if v["document"] in on_subject
            }
            searched = set(map(term_key, unit.input["searched"]))
            new = [c for c in pooled(terms) if c.weight >= _IMPORTANT and c.key not in searched]
            for concept in new[: min(_SEARCHES_A_ROUND, (room - len(chosen)) // _STARTS)]:
                board.add_query(changes, concept.name, round)
        aside = sorted(visit["document"] for visit in visits if visit["document"] not in on_subject)
        state = {"turn": unit.input["turn"], "aside": aside, "unread": len(unread) - len(chosen)}
        return changes.set(board.BOARD_ID, "_round", state, rank=unit.input["turn"])

    def _on_subject(self, visits: Sequence[Mapping[str, Any]]) -> set[str]:
        """The starts, what is like them or the topic, and what shares a main concept with one of those."""
        embedder, leads = current_model().embedder, [visit["lead"] for visit in visits]
        starts = [visit["lead"] for visit in visits if not visit["round"]]
        like_a_start = likeness(embedder, leads, starts).max(axis=1, initial=0)
        found = {
            visit["document"]
            for visit, near, like in zip(
                visits, _nearness(self._topic, leads, embedder), like_a_start, strict=True
            )
            if not visit["round"] or near >= _ON_TOPIC or like >= _LIKE_A_START
        }
        main = {
            visit["document"]: {term_key(t["name"]) for t in visit["terms"] or () if t["score"] >= _IMPORTANT}
            for visit in visits
        }
        known = set[str]().union(*(main[id] for id in found))
        for visit in visits:
            shared = main[visit["document"]] & known
            if len(shared) > 1 or any(" " in key for key in shared):
                found.add(visit["document"])
                known |= main[visit["document"]] if "://" not in visit["document"] else set()
        return found
