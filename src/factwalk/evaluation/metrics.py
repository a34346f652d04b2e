"""Scores one answer. docs/evaluation.md defines each score."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from factwalk.evaluation.questions import Case
from factwalk.evaluation.rows import Row, best_match
from factwalk.evaluation.values import identity, matching, tokens
from factwalk.text import search_key

ACCURACY = ("token_f1", "exact_match", "set_f1", "first_right")
MISLEADING = ("grounded_wrong", "grounded_inexact")
FAILED_SCORES = dict.fromkeys((*ACCURACY, *MISLEADING), 0.0)


def score(
    case: Case, values: Sequence[str], grounded: bool, rows: Sequence[Row] = ()
) -> dict[str, float] | None:
    """Each score from 0 to 1, or None for a question without answers."""
    if case.answers is None:
        return None
    if not case.answers:
        return dict.fromkeys(ACCURACY, float(not grounded)) | dict.fromkeys(MISLEADING, float(grounded))
    if case.rows:
        return _row_scores(case.rows, rows or [[value] for value in values], grounded)
    expected = {identity(answer) for answer in case.answers}
    aliases = {identity(alias): identity(case.answers[0]) for alias in case.aliases}
    given = [aliases.get(key, key) for key in matching(values, (*case.answers, *case.aliases))]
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


def _row_scores(expected: Sequence[Row], rows: Sequence[Row], grounded: bool) -> dict[str, float]:
    shown, right = best_match(rows, expected)
    exact = sum(right) == len(rows) == len(expected)
    given, gold = ("; ".join(cell or "" for row in table for cell in row) for table in (shown, expected))
    return {
        "token_f1": 1.0 if exact else token_f1(given, gold),
        "exact_match": float(exact),
        "set_f1": 2 * sum(right) / (len(expected) + len(rows)),
        "first_right": float(right[:1] == [True]),
        "grounded_wrong": float(grounded and not any(right)),
        "grounded_inexact": float(grounded and not exact),
    }


def is_unsure(answer: Mapping[str, Any]) -> bool:
    return not answer["grounded"] and not answer["values"] and bool(answer.get("alternatives"))


def alternatives_right(case: Case, answer: Mapping[str, Any]) -> list[bool]:
    """Whether each of the answer's alternatives would be exactly right, if it were picked."""
    scores = (score(case, one["values"], True, one["rows"]) for one in answer["alternatives"])
    return [bool(one["exact_match"]) for one in scores if one]


def support_recall(case: Case, titles: Iterable[str]) -> float:
    """The share of the question's gold passages, by title, among those that were read."""
    gold = set(map(search_key, case.support))
    return len(gold.intersection(map(search_key, titles))) / len(gold)


def token_f1(given: str, gold: str) -> float:
    """SQuAD's F1 over bags of words, with German articles removed too."""
    mine, theirs = Counter(tokens(given)), Counter(tokens(gold))
    return 2 * (mine & theirs).total() / ((mine.total() + theirs.total()) or 1)
