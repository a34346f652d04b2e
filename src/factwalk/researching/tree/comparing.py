"""Questions that compare two named things. Each gets a question of its own, and code compares the answers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from factwalk.answering.language.lexicon import languages
from factwalk.researching.judging import language_of
from factwalk.researching.tree.kinds import alternatives, is_closed, joiner
from factwalk.researching.tree.names import name_spans, subject_of
from factwalk.text import search_key, words

_SAME = re.compile(r"\bsame ((?:(?:type|kind) of )?[a-z]+)")
_EARLIER = re.compile(r"\b(?:first|earlier|earliest|older|oldest|elder|before|longer ago)\b")
_LATER = re.compile(r"\b(?:last|later|latest|younger|youngest|newer|newest|recent(?:ly)?|second|after)\b")
_EVENT = re.compile(r"\b(?:born|died?|released|founded|formed|established|opened|published|built|created)\b")
_COUNT = re.compile(r"\b(more|most|fewer|fewest|less) ([a-z]+s|people)\b")
_MEASURE = re.compile(
    r"\b(?:(tall|high|long|deep|wide|larg|bigg|heavi)|(short|low|small|light))(?:er|est)\b(?: (population))?"
)
_ADJECTIVES = {
    "larg": "large",
    "bigg": "large",
    "small": "large",
    "heavi": "heavy",
    "light": "heavy",
    "short": "long",
    "low": "high",
}
_KIND_OF = re.compile(r"\b(?:types?|kinds?|species|considered|located)\b")
_YEAR = re.compile(r"\b(\d{4})\b")
_FIGURE = re.compile(r"(\d[\d,]*(?:\.\d+)?)\s*(million|billion)?\s*([^\W\d]*)")
_FACTORS = {"million": 1e6, "billion": 1e9}


@dataclass(frozen=True)
class Comparison:
    """`question` has a blank for a subject. `rule` is same, least, greatest, earliest, latest or ""."""

    subjects: tuple[str, str]
    question: str
    rule: str = ""
    # What a yes-or-no question says of both.
    predicate: str = ""

    def decide(self, first: str, second: str) -> str | None:
        """The answer, from the answers about the two subjects. None where they cannot be compared."""
        if self.rule == "same":
            one, other = set(words(first)), set(words(second))
            return "yes" if one <= other or other <= one else "no"
        measure = _date if self.rule in ("earliest", "latest") else _amount
        sizes = measure(first), measure(second)
        if not self.rule or sizes[0] is None or sizes[1] is None:
            return None
        (size, unit), (other_size, other_unit) = sizes[0], sizes[1]
        if size == other_size or (unit and other_unit and unit != other_unit):
            return None
        return self.subjects[(size > other_size) == (self.rule in ("earliest", "least"))]


def comparison(question: str, titles: Sequence[str] = ()) -> Comparison | None:
    """How an English question compares, if it does. `titles` help to tell where its names end."""
    either = bool(alternatives(question))
    if not language_of(question).is_english or not (either or is_closed(question)):
        return None
    if (subjects := _subjects(question, titles, joiner(question) if either else "and")) is None:
        return None
    rest = question.replace(subjects[0], " ").replace(subjects[1], " ").lower()
    if not either:
        if same := _SAME.search(rest):
            return Comparison(subjects, f"What is the {same[1]} of {{}}?", "same")
        return Comparison(subjects, "What is {}?", predicate=_KIND_OF.sub(" ", rest))
    if count := _COUNT.search(rest):
        rule = "greatest" if count[1] in ("more", "most") else "least"
        return Comparison(subjects, f"How many {count[2]} does {{}} have?", rule)
    if (earlier := _EARLIER.search(rest)) or _LATER.search(rest):
        event = found[0] if (found := _EVENT.search(rest)) else "born or founded"
        asked = "When did {} die?" if event.startswith("die") else f"When was {{}} {event}?"
        return Comparison(subjects, asked, "earliest" if earlier else "latest")
    if measure := _MEASURE.search(rest):
        adjective = measure[1] or measure[2]
        asked = (
            "What is the population of {}?"
            if measure[3]
            else f"How {_ADJECTIVES.get(adjective, adjective)} is {{}}?"
        )
        return Comparison(subjects, asked, "greatest" if measure[1] else "least")
    return Comparison(subjects, "What is {}?")


def _subjects(question: str, titles: Sequence[str], word_between: str) -> tuple[str, str] | None:
    """The names on either side of the joining word."""
    spans = [found.span() for title in titles if (found := re.search(_pattern(subject_of(title)), question))]
    spans = [a for a in spans if not any(b != a and b[0] <= a[0] and a[1] <= b[1] for b in spans)]
    for start, end in name_spans(question):
        overlapping = [span for span in spans if span[0] < end and start < span[1]]
        if all(start <= a and b <= end for a, b in overlapping):
            spans = [span for span in spans if span not in overlapping] + [(start, end)]
    spans.sort()
    for word in re.finditer(rf"\b{word_between}\b", question):
        before = [span for span in spans if span[1] <= word.start()]
        after = [span for span in spans if span[0] >= word.end()]
        if before and after and len(before) + len(after) == len(spans):
            first, second = question[slice(*before[-1])], question[slice(*after[0])]
            return (first, second) if search_key(first) != search_key(second) else None
    return None


def _pattern(title: str) -> str:
    return rf"(?<!\w){re.escape(title)}(?!\w)" if title else "$^"


def _date(text: str) -> tuple[float, str] | None:
    if not (year := _YEAR.search(text)):
        return None
    keys, months = words(text), languages()[0].months
    month = next((months.index(key) + 1 for key in keys if key in months), 0)
    day = next((int(key) for key in keys if key.isdecimal() and len(key) <= 2), 0) if month else 0
    return int(year[1]) * 10_000 + month * 100 + day, ""


def _amount(text: str) -> tuple[float, str] | None:
    if figure := _FIGURE.search(text):
        # The first letter is enough to tell feet from metres, and lets "m" be "metres".
        return float(figure[1].replace(",", "")) * _FACTORS.get(figure[2], 1), figure[3][:1].lower()
    numbers = languages()[0].numbers
    return next(((numbers.index(key), "") for key in words(text) if key in numbers), None)
