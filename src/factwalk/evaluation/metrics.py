"""Scores one answer. docs/evaluation.md defines each score."""

import re
import string
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from decimal import Decimal

from factwalk.evaluation.questions import Case
from factwalk.text import search_key

ACCURACY = ("token_f1", "exact_match", "set_f1", "first_right")
MISLEADING = ("grounded_wrong", "grounded_inexact")
FAILED_SCORES = dict.fromkeys((*ACCURACY, *MISLEADING), 0.0)

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
_ARTICLES = re.compile(r"\b(a|an|the|der|die|das|den|dem|des|ein|eine|einem|einen|einer|eines)\b")
# With a leading zero it is a code.
_NUMBER = re.compile(r"[+-]?(0|[1-9]\d*|[1-9]\d{0,2}(,\d{3})+)(\.\d+)?([eE][+-]?\d{1,3})?")
_MIDNIGHT = re.compile(r"(?<=\d-\d\d-\d\d)T00:00:00Z?$")
_TELLING_SIGNS = re.compile(r"(?<=\w)[+#]+(?!\w)")


def score(case: Case, values: Sequence[str], grounded: bool) -> dict[str, float] | None:
    """Each score from 0 to 1, or None for a question without answers."""
    if case.answers is None:
        return None
    if not case.answers:
        return dict.fromkeys(ACCURACY, float(not grounded)) | dict.fromkeys(MISLEADING, float(grounded))
    expected = {_identity(answer) for answer in case.answers}
    aliases = {_identity(alias): _identity(case.answers[0]) for alias in case.aliases}
    given = [aliases.get(key, key) for key in map(_identity, values)]
    shared = expected.intersection(given)
    exact = expected == set(given)
    return {
        "token_f1": max(
            token_f1("; ".join(values), gold) for gold in ("; ".join(case.answers), *case.aliases)
        ),
        "exact_match": float(exact),
        "set_f1": 2 * len(shared) / (len(expected) + len(set(given))),
        "first_right": float(bool(given) and given[0] in expected),
        "grounded_wrong": float(grounded and not shared),
        "grounded_inexact": float(grounded and not exact),
    }


def support_recall(case: Case, titles: Iterable[str]) -> float:
    """The share of the question's gold passages, by title, among those that were read."""
    gold = set(map(search_key, case.support))
    return len(gold.intersection(map(search_key, titles))) / len(gold)


def token_f1(given: str, gold: str) -> float:
    """SQuAD's F1 over bags of words, with German articles removed too."""
    mine, theirs = Counter(_tokens(given)), Counter(_tokens(gold))
    return 2 * (mine & theirs).total() / ((mine.total() + theirs.total()) or 1)


def _tokens(text: str) -> list[str]:
    lower = unicodedata.normalize("NFC", text).lower()
    bare = lower.translate(_NO_PUNCTUATION)
    # An answer may be nothing but an article or a sign, such as the grade "A".
    return _ARTICLES.sub(" ", bare).split() or bare.split() or lower.split()


def _identity(value: str) -> Decimal | str:
    """What two spellings of one value share."""
    text = _MIDNIGHT.sub("", value.strip())
    if _NUMBER.fullmatch(text):
        return Decimal(text.replace(",", ""))
    return " ".join(_tokens(text) + _TELLING_SIGNS.findall(text))
