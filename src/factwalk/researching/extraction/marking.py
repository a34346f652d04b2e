"""Finds the names and values in English prose, and puts one private character in the place of each.

Patterns over a sentence are then short: `f"{NAME} married {NAME}"`.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from factwalk.answering.language.lexicon import languages
from factwalk.researching.extraction.pieces import Piece
from factwalk.researching.extraction.spelling import TITLES, name_key
from factwalk.sources.sentences import split_sentences
from factwalk.sources.terms import STOP_WORDS, word_set

_FIRST_NAME, _FIRST_VALUE, _ROOM = 0xE000, 0xE400, 0x400
NAME, VALUE = "[\ue000-\ue3ff]", "[\ue400-\ue7ff]"
NAMES = rf"{NAME}(?:(?:, {NAME})*,? and {NAME})?"

_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(?:uary|ruary|ch|il|e|y|ust|tember|ober|ember)?"
_WEEKDAY = r"(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_CLOCK = r"(?:\d\d?(?:[:.]\d\d)? ?(?:[ap]m|[AP]M|[ap]\.m\.)|\d\d?:\d\d)"
TIME = re.compile(rf"{_CLOCK}(?: ?[-–] ?{_CLOCK})?")
DATE = re.compile(
    rf"(?:{_WEEKDAY},? )?(?:{_DAY} {_MONTH}|{_MONTH} {_DAY}\b)(?:,? \d{{4}})?|{_MONTH} \d{{4}}|{_WEEKDAY}|"
    r"\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{4}|(?:(?<=[Ii]n )|(?<=since ))(?:1\d|20)\d\d"
)
_AMOUNT = (
    r"[$€£]?\d+(?:[.,]\d+)*(?: (?:million|billion))?(?: ?[%€]| (?:euros|dollars|kg|km|metres|minutes|hours))?"
)
_VALUE = re.compile(rf"(?<![\w-])(?:{TIME.pattern}|{DATE.pattern}|{_AMOUNT})(?![\w-])")
_TOKEN = re.compile(
    r"(?:[A-Z]\.){2,}|(?:Dr|Mr|Mrs|Ms|Prof|St|Mt|[A-Z])\.(?= [A-Z])|[^\W_]+(?:(?:-|['’](?!s\b))[^\W_]+)*"
)
_JOINERS = re.compile(r" (?:(?:de|da|del|van|von|van der|bin|al|&) )?")
# After these, "of" and "'s" are part of the name, unlike in "Henry of Anjou's son".
_BODIES = word_set("university institute museum bank department school college house hall church republic")
_NO_NAMES = STOP_WORDS | word_set(
    """yes no not never oh well thus hence henceforth however although though after before while since until
    because once soon later today yesterday tomorrow next first second last many most some several few other
    another each every all either neither two three four five six seven eight nine ten without under over
    together meanwhile perhaps sometimes someday somewhere nobody nothing everyone everything someone here now
    only even let i'm i'll i've don't during despite yet still instead again"""
)
_QUOTE_MARKS = re.compile('["“”]')


@dataclass(frozen=True)
class Sentence:
    """`form` has a mark for each name and value, which `ends` explains. `told` is `form` without speech."""

    number: int
    text: str
    form: str
    told: str
    ends: dict[str, str]

    def names(self, form: str | None = None) -> list[str]:
        return [self.ends[mark] for mark in re.findall(NAME, self.form if form is None else form)]


def mark(piece: Piece, is_common: Callable[[str], bool]) -> list[Sentence]:
    """`is_common` says whether a word in lower case is an ordinary one, for those that start a sentence."""
    sentences, speaking, position = [], False, 0
    for number, text in enumerate(split_sentences(piece.text)):
        start = piece.text.index(text, position)
        speaking = speaking and "\n" not in piece.text[position:start]
        position = start + len(text)
        text = re.sub("[\ue000-\ue7ff]", " ", text)
        ends: dict[str, str] = {}
        form, done = "", 0
        for left, right, base in sorted(_spans(text, piece, is_common))[:_ROOM]:
            ends[symbol := chr(base + len(ends))] = text[left:right]
            form, done = form + text[done:left] + symbol, right
        form = " ".join((form + text[done:]).replace("’", "'").split())
        parts = _QUOTE_MARKS.split(form)
        # A quoted name is no speech.
        told = "".join(
            part if n % 2 == speaking or re.fullmatch(f"{NAME}[.,]?", part) else "; "
            for n, part in enumerate(parts)
        )
        speaking ^= len(parts) % 2 == 0
        sentences.append(Sentence(number, text, form, told, ends))
    return sentences


def distinct(names: list[str]) -> list[str]:
    """One spelling of each, in order."""
    return list({name_key(name): name for name in names[::-1]}.values())[::-1]


def _spans(text: str, piece: Piece, is_common: Callable[[str], bool]) -> Iterator[tuple[int, int, int]]:
    taken = [False] * len(text)

    def take(start: int, end: int, base: int) -> Iterator[tuple[int, int, int]]:
        if not any(taken[start:end]):
            taken[start:end] = [True] * (end - start)
            yield start, end, base

    for name in sorted({*piece.names, piece.subject}, key=lambda name: (-len(name), name)):
        for match in re.finditer(rf"(?<!\w){re.escape(name)}(?!\w)", text) if " " in name else ():
            yield from take(*match.span(), _FIRST_NAME)
    values = list(_VALUE.finditer(text))
    for match in values:
        if TIME.fullmatch(match[0]) or DATE.fullmatch(text, *match.span()):
            yield from take(*match.span(), _FIRST_VALUE)
    for run in _capitalised_runs(text, taken):
        if run := _without_plain_start(text, run, piece, is_common):
            yield from take(run[0].start(), run[-1].end(), _FIRST_NAME)
    for match in values:
        yield from take(*match.span(), _FIRST_VALUE)


def _capitalised_runs(text: str, taken: list[bool]) -> Iterator[list[re.Match[str]]]:
    run: list[re.Match[str]] = []
    for token in _TOKEN.finditer(text):
        if taken[token.start()] or token[0].islower():
            continue
        gap = text[run[-1].end() : token.start()] if run else ""
        if token[0][0].isdigit():
            joins = gap == " " and len(token[0]) < 4 and not _starts_clause(text, run[-1])  # "Room 12"
        else:
            of_body = gap == " of " and run[-1][0].lower() in _BODIES
            joins = (
                of_body
                or bool(_JOINERS.fullmatch(gap))
                or (gap in ("'s ", "’s ") and token[0].lower() in _BODIES)
            )
        if run and not joins:
            yield run
            run = []
        if joins or not token[0][0].isdigit():
            run.append(token)
    if run:
        yield run


def _starts_clause(text: str, token: re.Match[str]) -> bool:
    return not (before := text[: token.start()].rstrip(" -*•")) or before[-1] in '"“:!?.'


def _without_plain_start(
    text: str, run: list[re.Match[str]], piece: Piece, is_common: Callable[[str], bool]
) -> list[re.Match[str]]:
    """Any word is capitalised at the start of a sentence."""
    word = run[0][0]
    lower = word.lower().replace("’", "'")
    plain = lower in _NO_NAMES or lower in languages()[0].function_words
    if word == "I" or (len(run) == 1 and len(word) > 3 and re.fullmatch(_MONTH, word)):
        return run[1:]
    if word in piece.names or word == piece.subject or (lower.rstrip(".") in TITLES and len(run) > 1):
        return run
    if _starts_clause(text, run[0]):
        alone = len(run) == 1
        verb_like = lower.endswith(("ing", "ly")) or (lower.endswith("ed") and len(lower) > 5)
        plain = plain or verb_like or (alone and (word in piece.common or is_common(lower)))
    else:
        plain = plain and ((len(run) == 1 and not word.isupper()) or word == "The")
    return run[1:] if plain or (len(run) == 1 and lower in TITLES) else run
