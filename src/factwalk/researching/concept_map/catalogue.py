"""Tells which documents a sentence or an entry of a bibliography refers to. A near miss is no match."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import PurePosixPath

from rapidfuzz import fuzz

from factwalk.researching.concept_map.cards import CODE, YEAR, Card, card_of, code_key, is_title_case
from factwalk.sources import Document, DocumentInfo
from factwalk.sources.copies import Copies
from factwalk.sources.readers.plain import URL
from factwalk.sources.series import Numbering
from factwalk.text import WORD, fold, search_key, words

_NAME = r"[^\W\da-z_][\w'’-]+"
AUTHOR_YEAR = re.compile(
    rf"(?P<first>{_NAME})(?:(?P<more> et al\.?| and (?:colleagues|co-?workers|others))|"
    rf"(?P<others>(?:, {_NAME})*,? (?:and|&) {_NAME}))?"
    r"(?:['’]s?)?(?:,? [(\[]?| in |)(?P<year>(?:1[5-9]|20)\d\d)[a-z]?\b"
)
_FILE = re.compile(r"[\w%+-]+(?:\.[\w-]+)*\.[A-Za-z]\w{1,7}\b")
_WIKI_LINK = re.compile(r"\[\[([^\]|#]+)")
_AFTER_A_TITLE = re.compile(r" (?:by\b|et al|in [\dA-Z]|\d{4}\b)")
_OPENS, _CLOSES = tuple("\"“„‘'«*_["), tuple("\"”“’'»*_]")


class Catalogue:
    def __init__(self, listed: Sequence[DocumentInfo], read: Callable[[str], Document | None]) -> None:
        """A document that `read` does not give is known by its title and file name alone."""
        self.cards: dict[str, Card] = {}
        self._copies = Copies(listed)
        self.numbering = Numbering(listed, self._copies)
        for info in listed:
            document = read(info.id)
            self.cards[info.id] = card_of(document or info)
            if document:
                self.numbering.learn(document)
                for link in document.links:
                    self._copies.note(link.target)
        self.numbering.settle()
        self._titles: dict[tuple[str, ...], list[Card]] = defaultdict(list)
        self._lengths: dict[str, set[int]] = defaultdict(set)
        self._names: dict[str, list[Card]] = defaultdict(list)
        self._authors: dict[tuple[str, int], list[Card]] = defaultdict(list)
        for card in self.cards.values():
            for title in {tuple(words(title)) for title in card.titles} - {()}:
                self._titles[title].append(card)
                self._lengths[title[0]].add(len(title))
            for name in {fold(card.file), *card.codes}:
                self._names[name].append(card)
            for word in card.authors[0] if card.authors else ():
                for year in card.years:
                    self._authors[word, year].append(card)

    def named(self, name: str) -> list[Card]:
        """The documents that have this as their whole title, file name, code or number."""
        key = search_key(name)
        exact = (
            self._titles.get(tuple(key.split()))
            or self._names.get(fold(name))
            or self._names.get(code_key(name))
            or [self.cards[id] for id in self.numbering.named(name)]
        )
        return exact or [
            c for c in self.cards.values() if key and search_key(PurePosixPath(c.file).stem) == key
        ]

    def at(self, target: str) -> Card | None:
        """The document that an address elsewhere stands for, by its file name or its number."""
        id = self._copies.at(target) or self.numbering.at(target)
        return self.cards[id] if id else None

    def by_label(self, text: str, citing: str = "") -> list[Card]:
        """Those whose file name, code, number or address the text holds, if no other has the same."""
        located = [card for url in URL.findall(text) if (card := self.at(url))]
        bare = URL.sub(" ", text)
        numbered = [self.cards[id] for id in self.numbering.mentioned(bare, citing)]
        keys = [fold(name) for name in _FILE.findall(bare)]
        for code in CODE.findall(text):
            keys += [code_key(code), code_key(code.partition(":")[2])]
        found = [self._names.get(key, []) for key in keys] + [self.named(n) for n in _WIKI_LINK.findall(text)]
        return [*(cards[0] for cards in found if len(cards) == 1), *numbered, *located]

    def by_title(self, text: str, *, entry: bool = False) -> Iterator[Card]:
        """Those whose whole title the text holds, set off as a title. Of nested titles the longest counts."""
        tokens = list(WORD.finditer(text))
        keys, first = [fold(token[0]) for token in tokens], 0
        while first < len(keys):
            lengths = sorted(self._lengths.get(keys[first], ()), reverse=True)
            title = next((t for n in lengths if (t := tuple(keys[first : first + n])) in self._titles), ())
            if title and _is_set_off(
                text, tokens[first].start(), tokens[first + len(title) - 1].end(), entry
            ):
                cards = [card for card in self._titles[title] if not (entry and _contradicts(text, card))]
                cards = [card for card in cards if _bears_out(text, card)] if len(cards) > 1 else cards
                yield from cards if len(cards) == 1 else ()
            first += len(title) or 1

    def by_author(self, mention: re.Match[str]) -> Card | None:
        """The one document that a match of `AUTHOR_YEAR` stands for."""
        surname = words(re.sub("['’]s$", "", mention["first"]))[-1]
        cards = self._authors.get((surname, int(mention["year"])), [])
        others = set(words(mention["others"] or "")) - {"and"}
        if others and not cards:
            # In "However, Adler and Birch (2019)" the first name is the second word.
            again = AUTHOR_YEAR.search(mention.string, mention.start("others"), mention.end())
            return self.by_author(again) if again and again["others"] else None
        cards = [c for c in cards if len(c.authors) < 2 or others <= set[str]().union(*c.authors)]
        if len(cards) > 1:
            cards = [c for c in cards if (len(c.authors) > 1) == bool(mention["more"] or others)]
        if len(cards) > 1 and mention["more"]:
            cards = [c for c in cards if len(c.authors) > 2]
        return cards[0] if len(cards) == 1 else None

    def entry(self, text: str, citing: str = "") -> list[Card]:
        """What an entry of a bibliography stands for. Its title may be cut short or misspelt."""
        if found := [*self.by_label(text, citing), *self.by_title(text, entry=True)]:
            return found
        said = words(text)
        signed = {
            card.id: card
            for year in YEAR.findall(text)
            for word in said[:4]
            for card in self._authors.get((word, int(year)), ())
        }
        parts = [search_key(part) for part in re.split(r"[.?!\"“”]|\d{4}", text)]
        titled = [
            card
            for card in signed.values()
            if any(
                fuzz.ratio(part, search_key(form)) >= 90
                for part in parts
                for form in (card.titles[0], card.titles[0].partition(":")[0])
            )
        ]
        # An entry that gives authors and a year alone has no title to differ.
        bare = [
            c
            for c in signed.values()
            if len({w for w in said if len(w) > 2 and w.isalpha() and w != "and"}.difference(*c.authors)) <= 1
        ]
        return titled if len(titled) == 1 else bare if len(bare) == 1 else []


def _is_set_off(text: str, start: int, end: int, entry: bool) -> bool:
    """Whether these words are given as a title, rather than being part of one or of a sentence."""
    before, after, title = text[:start].rstrip(), text[end:].lstrip(".,?!)"), text[start:end]
    count = len(title.split())
    if text[:start].endswith(_OPENS) and not text[: max(start - 1, 0)][-1:].isalnum():
        return after.startswith(_CLOSES) and (count > 1 or entry or title[0].isupper())
    ends = not re.match(r" ?-?\w", text[end:]) or bool(_AFTER_A_TITLE.match(text, end))
    if entry:
        return ends and (not before[-1:].isalpha() or before.endswith((" and", "See", "see", " al")))
    in_capitals = count > 1 and is_title_case(title)
    if not any(map(str.isalpha, before + after)):
        # A line to itself is an item of a list, unless it is a sentence.
        return (count > 1 and not text.endswith(".")) or (count > 2 and in_capitals)
    if re.match(r":? [^\W\da-z_]", text[end:]) or re.search(r"\w [^\W\da-z_]\w*$", before):
        return False  # part of a longer title
    if not any(map(str.isalpha, before)):
        return in_capitals and count > 2
    return in_capitals or (title[0].isupper() and (count > 3 or (count > 2 and ends)))


def _bears_out(entry: str, card: Card) -> bool:
    years = {int(year) for year in YEAR.findall(entry)}
    return bool(
        card.years & years if card.years and years else card.authors and card.authors[0] & set(words(entry))
    )


def _contradicts(entry: str, card: Card) -> bool:
    """Another work of the same title: both its year and its authors differ."""
    years = {int(year) for year in YEAR.findall(entry)}
    same_author = any(author & set(words(entry)) for author in card.authors)
    return bool(years and card.years and card.authors) and not years & card.years and not same_author
