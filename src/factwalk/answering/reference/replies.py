"""Reading a model's replies generously: a slip of form should not cost a method its answer."""

import re
from collections.abc import Sequence

from rapidfuzz import fuzz

from factwalk.text import search_key, spoken

# Nothing over 100 is a score: it is more likely a year in a name.
_NUMBER = r"(\d{0,2}[.,]\d+|100|\d{1,2})\s*(%?)"
_NAMED_SCORE = re.compile(rf"score[\s:=*\"']*\{{?{_NUMBER}", re.IGNORECASE)
_BARE_SCORE = re.compile(rf"(?:[:={{(]|\s-\s)\s*{_NUMBER}(?=\s*(?:[)}},;]|$))", re.MULTILINE)
_BRACED = re.compile(r"\{+([^{}]*)(?:\}|$)")
_ANSWER_CUE = re.compile(r"answers?(?: is| are|\s*:):?\s*", re.IGNORECASE)
_LIST_MARK = re.compile(r"^(?:[-*•]|\d{1,2}[.)])\s+")
_CLOSE_ENOUGH = 88
# A copy that breaks off after this many characters still stands for the whole text.
_TELLING_PREFIX = 40


def contains(text: str, part: str) -> bool:
    """Whether one search key has another as a run of whole words."""
    return bool(part) and f" {part} " in f" {text} "


def likeness(copy: str, original: str) -> float:
    """From 0 to 100, and 0 unless `copy` is `original` but for spelling slips or a cut-off end."""
    copy, original = search_key(copy), search_key(original)
    if copy == original:
        return 100 if copy else 0
    if len(copy) >= _TELLING_PREFIX and original.startswith(copy):
        return 99
    if re.findall(r"\d+", copy) != re.findall(r"\d+", original):
        return 0
    return fuzz.ratio(copy, original, score_cutoff=_CLOSE_ENOUGH)


def match_label(pick: str, labels: Sequence[str]) -> int | None:
    """Which label a pick was copied from. Labels may have fields, which " | " separates."""
    if pick.strip() in labels:
        return labels.index(pick.strip())
    for normal in (search_key, _spoken_key, _sorted_words):
        if (key := normal(pick)) and key in (keys := [normal(label) for label in labels]):
            return keys.index(key)
    key, keys = search_key(pick), [search_key(label) for label in labels]
    if inside := [i for i, label in enumerate(keys) if contains(key, label)]:
        return max(inside, key=lambda i: len(keys[i]))
    if len(around := [i for i, label in enumerate(keys) if contains(label, key)]) == 1:
        return around[0]
    scores = [_likeness_by_field(pick, label) for label in labels]
    return scores.index(max(scores)) if any(scores) else None


def read_scores(reply: str, labels: Sequence[str]) -> dict[int, float]:
    """The score that a reply gives each label, by index, normalised. Empty if it gives none."""
    for pattern in (_NAMED_SCORE, _BARE_SCORE):
        scores: dict[int, float] = {}
        start = 0
        for found in pattern.finditer(reply):
            index = _label_before(reply[start : found.start()], labels)
            start = found.end()
            if index is not None:
                scores.setdefault(index, float(found[1].replace(",", ".")) / (100 if found[2] else 1))
        if scores:
            break
    else:
        numbers = re.findall(r"\d*\.?\d+", reply)
        if len(numbers) == len(labels) and all(float(number) <= 1 for number in numbers):
            scores = dict(enumerate(map(float, numbers)))
    total = sum(scores.values())
    return {index: score / total for index, score in scores.items() if score}


def read_verdict(reply: str) -> bool | None:
    """Yes or no, from the braces if it is there. None if the reply has neither."""
    found = re.search(r"\{\W*(yes|no)\b", reply, re.IGNORECASE) or re.search(
        r"\b(yes|no|not|cannot|insufficient|sufficient|enough)\b", reply, re.IGNORECASE
    )
    return found[1].lower() in ("yes", "sufficient", "enough") if found else None


def marked_answers(reply: str) -> list[str]:
    """What a reply marks as its answer: in curly braces, else after "the answer is"."""
    cued = _ANSWER_CUE.split(reply)
    for text in (cued[-1], reply):
        if braced := [part.strip() for part in _BRACED.findall(text) if part.strip()]:
            return braced
    return [cued[-1].strip().partition("\n\n")[0]] if len(cued) > 1 and cued[-1].strip() else []


def split_values(text: str) -> list[str]:
    """The items of a list written with semicolons or line breaks."""
    items = (_LIST_MARK.sub("", item.strip()).strip(' *"{}').rstrip(".") for item in re.split(r"[;\n]", text))
    return list(dict.fromkeys(item for item in items if item))


def without_braces(reply: str) -> str:
    return _BRACED.sub(r"\1", reply).strip()


def _label_before(text: str, labels: Sequence[str]) -> int | None:
    """The label nearest the end of `text`, which may begin with remarks on the label before it."""
    for part in reversed(re.split(r"[{\n]", text)):
        name = _LIST_MARK.sub("", part.strip())
        if search_key(name) and (index := match_label(name, labels)) is not None:
            return index
    return None


def _likeness_by_field(pick: str, label: str) -> float:
    # Compared whole, a long head would hide an invented tail.
    picked, listed = pick.split("|"), label.split("|")
    return min(map(likeness, picked, listed)) if len(picked) >= len(listed) else 0


def _spoken_key(text: str) -> str:
    return search_key(spoken(text))


def _sorted_words(text: str) -> str:
    return " ".join(sorted(search_key(text).split()))
