"""Cuts text into sentences without changing a character, so that each can be quoted."""

import re

from factwalk.text import word_set

_CLOSERS = "\"'”’»)\\]"
_END = re.compile(
    rf"[.!?…।؟]+[{_CLOSERS}]*(?:\[\d+(?:[,–-] ?\d+)*\])*(?=\s)|[。！？]+[」』{_CLOSERS}]*|\n",
)
_LAST_WORD = re.compile(r"[\w.]+$")
_SPEAKER = re.compile(
    r" (?:[A-Z]\w+ ){1,2}(?:said|asked|cried|shouted|yelled|replied|exclaimed)(?: \w+)?[.,]"
)
_NEXT_WORD = re.compile(r"\s*[\"'“‘«(\[]*(\w*)(\.?)")
# These come before a name or a number, so a capital after them starts no sentence.
_TITLES = word_set(
    "mr mrs ms dr prof st mt ft gen col lt sgt capt maj adm rev hon sen rep gov pres vs v cf e.g i.e "
    "z.b bzw ca mme mlle sra messrs fr"
)
_BEFORE_NUMBER = word_set(
    "no nos nr vol pp p fig figs eq ch sec art op approx est c b d al jan feb mar apr jun jul aug sep sept "
    "oct nov dec"
)
# These end a sentence about as often as not.
_EITHER = word_set("inc ltd co corp bros jr sr etc al dept univ ave")
_OPENERS = word_set(
    "the a an it its he she they we i you his her their this that these those there in on at as after "
    "before when while however but although by for from since with"
)
_MONTHS = word_set(
    "januar februar märz april mai juni juli august september oktober november dezember jahrhundert"
)
# A letter after one of these is a unit, not an initial.
_BEFORE_UNIT = re.compile(r"(?:\d(?<![Ii]n \d{4}) ?|[/°])$")
_INITIALS = re.compile(r"(?:[^\W\d]{1,2}\.)+[^\W\d]|[^\W\d]")


def split_sentences(text: str) -> list[str]:
    """Every sentence is an exact substring of `text`. A line break always ends one."""
    sentences, start = [], 0
    for end in _END.finditer(text):
        if end[0] == "\n" or _ends_sentence(text, start, end):
            sentences.append(text[start : end.end()].strip())
            start = end.end()
    sentences.append(text[start:].strip())
    return [sentence for sentence in sentences if sentence]


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Where each sentence starts and ends."""
    spans, end = [], 0
    for sentence in split_sentences(text):
        start = text.index(sentence, end)
        spans.append((start, end := start + len(sentence)))
    return spans


def _ends_sentence(text: str, start: int, end: re.Match[str]) -> bool:
    if end[0][0] in "。！？":
        return True
    following = _NEXT_WORD.match(text, end.end())
    assert following is not None  # every part of it is optional
    after = following[1]
    if after[:1].islower() and after.islower():
        return False
    if end[0][0] in "!?" and end[0][-1] in '"”’' and _SPEAKER.match(text, end.end()):
        return False
    last = _LAST_WORD.search(text, max(start, end.start() - 30), end.start())
    if end[0] != "." or last is None:
        return True
    word = last[0].lower()
    if word in _TITLES or (word in _BEFORE_NUMBER and after[:1].isdigit()):
        return False
    if word.isdigit():
        numbers_an_item = not text[start : last.start()].strip()
        return not numbers_an_item and not (len(word) <= 2 and after.lower() in _MONTHS)
    if "." not in word and _BEFORE_UNIT.search(text[max(start, last.start() - 10) : last.start()]):
        return True
    if word in _EITHER or _INITIALS.fullmatch(word):
        return after.lower() in _OPENERS and not following[2]
    return True
