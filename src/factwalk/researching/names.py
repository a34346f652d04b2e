"""What the spellings of one name have in common."""

import re
from functools import lru_cache

from factwalk.text import without_qualifier, word_set, words
from factwalk.text.quantities import quantities
from factwalk.text.tokens import tokenize

TITLES = word_set(
    """mr mrs ms miss sir dame lord lady king queen prince princess duke duchess emperor empress count
    countess herr frau mme dr prof professor doctor captain president senator rev"""
)
_COMPANY_FORMS = word_set("inc incorporated ltd limited llc plc corp corporation co gmbh ag")
_SHORTENED = {"saint": "st", "mount": "mt", "center": "centre", "theater": "theatre", "univ": "university"}
_IN_A_NAME = (" ", "-", "'", "’")
_SIGNS = {"&": " and ", "+": " plus ", "#": " sharp ", "'": "", "’": ""}


@lru_cache(maxsize=100_000)
def name_words(name: str) -> tuple[str, ...]:
    """Without an article, titles and a company's legal form."""
    bare = re.sub(r"[&+'’]|#(?!\d)", lambda sign: _SIGNS[sign[0]], without_qualifier(name)[0])
    parts = [_SHORTENED.get(word, word) for word in words(bare)]
    while len(parts) > 1 and (parts[0] == "the" or parts[0] in TITLES):
        parts.pop(0)
    while len(parts) > 1 and parts[-1] in _COMPANY_FORMS:
        parts.pop()
    return tuple(parts)


def name_key(name: str) -> str:
    """The same for "St. Anne's Hall" and "Saint Annes hall", but not for "Room 1.12" and "Room 11.2"."""
    return re.sub(r"(?<!\d) | (?!\d)", "", " ".join(name_words(name))) or name


def is_short_for(short: str, full: str) -> bool:
    """Whether `short` can be a person's `full` name cut down: "Curie", "Marie" or "M. Curie"."""
    ours, theirs = name_words(short), name_words(full)
    if not ours or not 2 <= len(theirs) <= 3 or ours == theirs or not all(map(str.isalpha, theirs)):
        return False
    if len(ours) == 1:
        return ours[0] in (theirs[0], theirs[-1]) and len(ours[0]) > 2
    shorter = len(ours) <= len(theirs) and len("".join(ours)) < len("".join(theirs))
    given = all(a in (b, b[0]) for a, b in zip(ours[:-1], theirs[:-1], strict=False))
    return shorter and given and ours[-1] == theirs[-1] and len(ours[-1]) > 1


@lru_cache(maxsize=64)
def names_in(text: str) -> tuple[str, ...]:
    """What looks like a name or a date, in the text's order."""
    sentence = tokenize(text)
    tokens, spans = sentence.tokens, [one.span for one in quantities(sentence, frozenset()) if one.end]
    dated, runs = {at for span in spans for at in span}, list[range]()
    for at, token in enumerate(tokens):
        if at not in dated and (token.quoted or (token.text[0].isupper() and not token.function)):
            goes_on = runs and runs[-1].stop == at and text[tokens[at - 1].end : token.start] in _IN_A_NAME
            runs.append(range(runs.pop().start if goes_on else at, at + 1))
    spans += [run for run in runs if any(tokens[at].named for at in run)]
    return tuple(dict.fromkeys(map(sentence.quote, sorted(spans, key=lambda span: span.start))))


def initials(name: str) -> str:
    """What "World Health Organization" may be cut down to."""
    capitals = [
        word[0] for word in without_qualifier(name)[0].removeprefix("The ").split() if word[0].isupper()
    ]
    return "".join(capitals) if len(capitals) > 1 else ""
