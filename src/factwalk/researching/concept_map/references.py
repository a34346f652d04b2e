"""Finds the documents that one document refers to, each with the sentence that does so."""

import re
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field

from factwalk.models.encoders.embedder import Embedder
from factwalk.researching.concept_map.cards import Card, card_of, code_key
from factwalk.researching.concept_map.catalogue import AUTHOR_YEAR, Catalogue
from factwalk.researching.likeness import likeness
from factwalk.sources import Document, Hyperlink, Passage, Source, split_sentences
from factwalk.sources.series import serial_of
from factwalk.text import fold, search_key, shorten

# Up to this many documents, the first lines of all are read. Beyond it, a search proposes which to read.
_READ_WHOLE = 2000
# Of more, this many numbered ones are read, to learn what their series is called.
_SERIES_SAMPLE = 200
# Each of these costs a search or a fetch, so only those nearest to the topic are tried.
_MOST_LOOKUPS = 8
_WORTH_A_FETCH = 0.2
_NUMBERS = re.compile(r"\[(\d{1,4}(?:, ?\d{1,4})*)\]")
_CITED_BY = re.compile(r"(?:cited|referenced) by\b|backlinks\b", re.IGNORECASE)
_REFERENCE_LIST = re.compile(
    r"\b(?:cites|cited|references|related (?:work|papers|reading)|builds on|reading)\b", re.I
)
_BULLET = re.compile(r"^(?:[-*•]|\[\w{1,12}\]|\d{1,3}[.)])\s+")


@dataclass(frozen=True)
class DocumentReference:
    """`quote` is cut from `passage`. A hyperlink without words has neither."""

    card: Card
    passage: Passage | None = None
    quote: str = ""


@dataclass
class References:
    """`found` is by the id of the document referred to. `unresolved` are the entries that match none."""

    found: dict[str, DocumentReference] = field(default_factory=dict)
    unresolved: list[str] = field(default_factory=list)


class Resolver:
    """Threads may share it."""

    def __init__(self, source: Source, topic: str, embedder: Embedder | None) -> None:
        self._source, self._topic, self._embedder = source, topic, embedder
        self._catalogue: Catalogue | None = None
        self._lock = threading.Lock()

    @property
    def catalogue(self) -> Catalogue:
        with self._lock:
            if self._catalogue is None:
                listed = self._source.documents()
                whole = len(listed) <= _READ_WHOLE
                read = {
                    d.id for d in (listed if whole else list(filter(serial_of, listed))[-_SERIES_SAMPLE:])
                }
                self._catalogue = Catalogue(listed, lambda id: self._source.read(id) if id in read else None)
            return self._catalogue

    def references(self, document: Document) -> References:
        result, catalogue = References(), self.catalogue
        lines = [
            (p, line) for p in document.passages for line in p.text.splitlines() if not _is_backlink(p, line)
        ]
        searches: dict[str, tuple[Passage, str]] = {}
        linked = list(self._linked(document))
        # The words "RFC 12" mean another series' wherever the document links them to one.
        mistaken = {id for link in document.links for id in catalogue.numbering.mistaken_for(link)}
        excluded = {document.id, *mistaken.difference(card.id for _, card in linked)}

        def note(cards: list[Card], passage: Passage | None, quote: str) -> None:
            for card in cards:
                if card.id not in excluded:
                    result.found.setdefault(card.id, DocumentReference(card, passage, quote))

        for entry in document.references:
            passage = next((p for p, line in lines if entry in line), None)
            note(cards := catalogue.entry(entry, document.id), passage, entry if passage else "")
            if not cards and passage:
                searches[entry] = (passage, entry)
        listed = [fold(entry) for entry in document.references]
        for passage, line in lines:
            if any(entry in line and len(entry) > 0.6 * len(line) for entry in document.references):
                continue
            if _REFERENCE_LIST.search(passage.heading) and len(line) < 300:
                note(list(catalogue.by_title(_BULLET.sub("", line), entry=True)), passage, line)
            for sentence in split_sentences(line):
                note(catalogue.by_label(sentence, document.id), passage, sentence)
                note(list(catalogue.by_title(sentence)), passage, sentence)
                note([] if listed else list(self._by_number(sentence, document)), passage, sentence)
                for mention in AUTHOR_YEAR.finditer(sentence):
                    # The bibliography says more exactly which work is meant.
                    if not any(
                        fold(mention["first"]) in entry and mention["year"] in entry for entry in listed
                    ):
                        card = catalogue.by_author(mention)
                        note([card] if card else [], passage, sentence)
                        if not card and len(catalogue.cards) > _READ_WHOLE:
                            searches[mention[0]] = (passage, sentence)
            # A title with a question mark or a full stop in it spans sentences.
            note(list(catalogue.by_title(_BULLET.sub("", line))), passage, line)
        for link, card in linked:
            if card.id not in excluded and card.id not in result.found:
                note([card], *_place_of(link, document))
        looked_up = self._nearest(list(searches), 0) if self._needs_search(document) else []
        for text, (passage, quote) in searches.items():
            note(cards := self._searched(text) if text in looked_up else [], passage, quote)
            is_linked = any(
                (reference.quote and reference.quote in text) or text in reference.quote
                for reference in result.found.values()
            )
            result.unresolved += [] if cards or is_linked else [shorten(text, 300)]
        return result

    def _needs_search(self, document: Document) -> bool:
        """Whether the source holds documents that the catalogue does not describe."""
        return (
            document.id not in self.catalogue.cards
            or len(self.catalogue.cards) > _READ_WHOLE
            or self._has_web()
        )

    def _has_web(self) -> bool:
        return any(not part.documents() for part in getattr(self._source, "parts", ()))

    def _by_number(self, sentence: str, document: Document) -> Iterator[Card]:
        """With no bibliography, "[12]" in paper-3 can only mean paper-12."""
        own = self.catalogue.cards.get(document.id)
        prefixes = {code.rpartition(".")[0] for code in own.codes} if own else set()
        for numbers in _NUMBERS.findall(sentence):
            for number in numbers.split(","):
                cards = {c.id: c for p in prefixes for c in self.catalogue.named(code_key(f"{p} {number}"))}
                yield from cards.values() if len(cards) == 1 else ()

    def _linked(self, document: Document) -> Iterator[tuple[Hyperlink, Card]]:
        cards = self.catalogue.cards
        may_fetch = document.id not in cards or self._has_web()
        remote: dict[str, Hyperlink] = {}
        for link in document.links:
            is_remote = may_fetch and "://" in link.target and link.target not in cards
            found = None if is_remote else self._source.find(link.target)
            if card := cards.get(found.id) if found else self.catalogue.at(link.target):
                yield link, card
            elif is_remote:
                # An address that is only written in the text is data, and starts no fetch.
                remote.setdefault(link.text if link.text != link.target else "", link)
        remote.pop("", None)
        many = len(remote) > _MOST_LOOKUPS
        for text in self._nearest(list(remote), _WORTH_A_FETCH) if many else remote:
            if (found := self._source.find(remote[text].target)) and (page := self._source.read(found.id)):
                yield remote[text], card_of(page)

    def _nearest(self, texts: list[str], least: float) -> list[str]:
        scores = likeness(self._embedder, [self._topic], texts[:500])[0]
        ranked = sorted(zip(scores, texts, strict=False), key=lambda pair: -pair[0])
        return [text for score, text in ranked[:_MOST_LOOKUPS] if score >= least or not least]

    def _searched(self, text: str) -> list[Card]:
        hits = dict.fromkeys(
            hit.document for hit in self._source.search(shorten(text, 200), 8) if hit.document
        )
        nearby = {document.id: document for id in hits if (document := self._source.read(id))}
        return Catalogue(list(nearby.values()), nearby.get).entry(text)


def _is_backlink(passage: Passage, line: str) -> bool:
    return bool(_CITED_BY.match(line) or _CITED_BY.match(passage.heading.rpartition(" › ")[2]))


def _place_of(link: Hyperlink, document: Document) -> tuple[Passage | None, str]:
    """The sentence that holds the link's words."""
    if not search_key(link.text):
        return None, ""
    # A source of someone else's may not say which line has the link.
    lines = [link.line] if link.line else [line for p in document.passages for line in p.text.splitlines()]
    holding = [text for line in lines for text in (*split_sentences(line), line) if link.text in text]
    whole_words = re.compile(rf"(?<!\w){re.escape(link.text)}(?!\w)")
    for text in sorted(holding, key=lambda text: not whole_words.search(text)):
        if passage := next((p for p in document.passages if text in p.text), None):
            return passage, text
    return None, ""
