"""The sentences that a model is shown, since reading is the cost."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import dropwhile, takewhile

from factwalk.researching.reader.judge import PassageJudge
from factwalk.sources import Passage
from factwalk.sources.base import HEADING_SEPARATOR
from factwalk.sources.relevance import rank_texts
from factwalk.text import shorten
from factwalk.text.sentences import sentence_spans

_LONGEST_SHOWN = 600
_LONGEST_PLACE = 120
_RERANKED = 24
_LONGEST_ITEM, _MOST_ITEMS = 40, 8


@dataclass(frozen=True)
class Quote:
    """A sentence of the passage with that id."""

    passage: str
    text: str


def prose_of(passages: Iterable[Passage]) -> list[Quote]:
    """Every sentence that is not code."""
    quotes = (Quote(id, text) for passage in passages for id in [passage.id] for text in passage.prose())
    return list(dict.fromkeys(quote for quote in quotes if any(map(str.isalnum, quote.text))))


def place_of(passage: Passage) -> str:
    """What a passage's sentences are about where they do not say: its title and nearest heading."""
    return shorten(HEADING_SEPARATOR.join(filter(None, (passage.title, passage.section))), _LONGEST_PLACE)


def stretch(quote: Quote, passage: Passage) -> Quote:
    """The quote with as many of the sentences around it as a model is shown of one."""
    first = own = passage.text.find(quote.text)
    last = first + len(quote.text)
    for start, end in sorted(sentence_spans(passage.text), key=lambda span: abs(span[0] - own)):
        if max(last, end) - min(first, start) <= _LONGEST_SHOWN:
            first, last = min(first, start), max(last, end)
    return Quote(quote.passage, passage.text[first:last])


def shortlist(
    query: str, quotes: Sequence[Quote], passages: Mapping[str, Passage], judge: PassageJudge
) -> dict[Quote, float]:
    """The sentences that bear most on the query, best first, with their relevance."""
    texts = [_in_context(quote, passages[quote.passage]) for quote in quotes]
    best = rank_texts(query, texts, judge.embedder)[:_RERANKED] if texts[_RERANKED:] else range(len(texts))
    scores = dict(zip(best, judge.relevance(query, [texts[at] for at in best]), strict=True))
    return {quotes[at]: scores[at] for at in sorted(best, key=lambda at: -scores[at])}


class Excerpt:
    """Some sentences, numbered from 1. Each passage's stand together, in their own order."""

    def __init__(self, quotes: Iterable[Quote], passages: Mapping[str, Passage]) -> None:
        chosen = list(dict.fromkeys(quotes))
        order = list(dict.fromkeys(quote.passage for quote in chosen))
        self.quotes = sorted(
            chosen,
            key=lambda quote: (order.index(quote.passage), passages[quote.passage].text.find(quote.text)),
        )
        self.passages = passages

    @classmethod
    def within(cls, tokens: float, quotes: Iterable[Quote], passages: Mapping[str, Passage]) -> "Excerpt":
        """The first sentences that fit. Each brings the line that it leans on, and the list that it opens."""
        chosen: dict[Quote, None] = {}
        room = 4 * tokens
        for quote in quotes:
            passage = passages[quote.passage]
            for one in (quote, *_lead_in(quote, passage), *_items(quote, passage)):
                if one not in chosen:
                    chosen[one] = None
                    room -= min(len(one.text), _LONGEST_SHOWN) + 12
            if room <= 0:
                break
        return cls(chosen, passages)

    def around(self, quotes: Sequence[Quote]) -> "Excerpt":
        """These sentences, and those of the excerpt that say who "she" or "it" is."""
        leaned_on = []
        for quote in quotes:
            passage = self.passages[quote.passage]
            own = [one for one in self.quotes if one.passage == quote.passage]
            before = own[: own.index(quote)] if quote in own else []
            leaned_on += [*before[-1:], *_lead_in(quote, passage)]
        return Excerpt([*quotes, *leaned_on], self.passages)

    def place(self, quote: Quote) -> str:
        return place_of(self.passages[quote.passage])

    def text(self, *, numbered: bool = True) -> str:
        lines, above = [], ""
        for number, quote in enumerate(self.quotes, 1):
            if (place := self.place(quote)) != above:
                lines.append(f"# {(above := place)}".strip())
            lines.append(f"[{number}] " * numbered + shorten(quote.text, _LONGEST_SHOWN))
        return "\n".join(lines)


def _in_context(quote: Quote, passage: Passage) -> str:
    return " ".join([f"{place_of(passage)}:", *(one.text for one in (*_lead_in(quote, passage), quote))])


def _lead_in(quote: Quote, passage: Passage) -> list[Quote]:
    """The line that opens the list that a sentence is in, or the first row of its table."""
    before = list(takewhile(quote.text.__ne__, passage.prose()))
    if " | " in quote.text:
        first = [line for line in before if line.count("|") == quote.text.count("|")][:1]
    else:
        first = [line for line in before if line.endswith((":", "."))][-1:]
        first = [line for line in first if line.endswith(":")] or [*filter(_is_label, before[-1:])]
    return [Quote(quote.passage, line) for line in first]


def _items(quote: Quote, passage: Passage) -> list[Quote]:
    """What follows a colon or a bare label."""
    after = list(dropwhile(quote.text.__ne__, passage.prose()))[1:]
    if quote.text.endswith(":"):
        items = list(takewhile(lambda line: len(line) <= _LONGEST_ITEM, after))[:_MOST_ITEMS]
    else:
        items = after[:1] if _is_label(quote.text) else []
    return [Quote(quote.passage, line) for line in items]


def _is_label(line: str) -> bool:
    return len(line.split()) <= 3 and line[0].isupper() and line[-1].isalnum()
