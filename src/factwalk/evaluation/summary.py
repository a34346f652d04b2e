"""Sums up results by variant. The question is the unit: its repeats are averaged first."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import combinations
from statistics import fmean
from typing import Any

from factwalk.evaluation import intervals
from factwalk.evaluation.curve import curve
from factwalk.evaluation.folder import Result
from factwalk.evaluation.metrics import ACCURACY, MISLEADING, is_unsure
from factwalk.evaluation.variants import Variant

_Reading = Callable[[Result], float | None]
_SCORES = (*ACCURACY, "grounded_right", *MISLEADING)
_COSTS = (
    "model_calls",
    "input_tokens",
    "uncached_tokens",
    "output_tokens",
    "graph_calls",
    "seconds",
)


def summarize(results: Sequence[Result]) -> dict[str, Any]:
    """One group for each variant, and the differences of groups that differ in one thing."""
    groups: dict[Variant, list[Result]] = defaultdict(list)
    for result in results:
        groups[Variant.of(result)].append(result)
    return {
        "results": len(results),
        "failed": sum(result["error"] is not None for result in results),
        "groups": [summarize_group(group) for group in groups.values()],
        "differences": [
            _difference(groups[a], groups[b])
            for a, b in combinations(groups, 2)
            if len(a.differences(b)) == 1
        ],
    }


def summarize_group(results: Sequence[Result]) -> dict[str, Any]:
    answerable = [result for result in results if result["gold"]]
    turns = [result for result in results if result.get("turn")]
    kinds = sorted({result["kind"] for result in results} - {""})
    peaks = [result["peak_memory_mb"] for result in results if result["peak_memory_mb"] is not None]
    return {
        **_names(results),
        "questions": len({result["id"] for result in results}),
        "failed": sum(result["error"] is not None for result in results),
        "missing_seeds": len({result["id"] for result in results if result["missing_seeds"]}),
        "scores": _means(results, _SCORES),
        "answerable": _means(answerable, ACCURACY),
        "kinds": {
            kind: _means(of_kind, (*ACCURACY, "grounded_right")) | _endings(of_kind)
            for kind in kinds
            for of_kind in [[result for result in results if result["kind"] == kind]]
        },
        **_endings(results),
        "curve": curve(results),
        "turns_right": _mean(turns, _turn_right),
        "follow_ups_right": _mean([result for result in turns if result["turn"] > 1], _turn_right),
        "support_recall": _mean(results, lambda result: result.get("support_recall")),
        "instruction_errors": sum(result["usage"]["instruction_errors"] for result in results),
        "instruction_error_rate": _mean(results, lambda result: result["usage"]["instruction_errors"] > 0),
        "cost": {
            name: {"mean": intervals.mean(spent), "median": intervals.median(spent)}
            for name in _COSTS
            for spent in [list(_by_question(results, _cost(name)).values())]
        },
        "peak_memory_mb": max(peaks, default=None),
    }


def _endings(results: Sequence[Result]) -> dict[str, intervals.Estimate | None]:
    """How often an answer is grounded or unsure, and how far each can be trusted."""
    grounded = [result for result in results if result["grounded"]]
    near_misses = [result for result in results if result["gold"] == [] and result["error"] is None]
    unsure = [result for result in results if result["gold"] and is_unsure(result)]
    return {
        "grounded": _mean(results, lambda result: result["grounded"]),
        "wrong_among_grounded": _mean(grounded, _score("grounded_inexact")),
        "near_misses_grounded": _mean(near_misses, lambda result: result["grounded"]),
        "unsure": _mean(results, is_unsure),
        "unsure_with_right_reading": _mean(unsure, lambda result: any(result.get("alternatives_right", ()))),
    }


def _turn_right(result: Result) -> float | None:
    return _score("grounded_right" if result["gold"] else "exact_match")(result)


def _difference(first: Sequence[Result], second: Sequence[Result]) -> dict[str, Any]:
    """First minus second, on the questions that both have."""

    def pairs(reading: _Reading) -> list[tuple[float, float]]:
        mine, theirs = _by_question(first, reading), _by_question(second, reading)
        return [(mine[question], theirs[question]) for question in mine if question in theirs]

    def gap(reading: _Reading) -> intervals.Estimate | None:
        return intervals.mean([mine - theirs for mine, theirs in pairs(reading)])

    seconds = pairs(_cost("seconds"))
    return {
        "first": _names(first),
        "second": _names(second),
        "scores": {name: gap(_score(name)) for name in _SCORES},
        "cost": {name: gap(_cost(name)) for name in _COSTS},
        "times_faster": intervals.ratio_of_medians([b for _, b in seconds], [a for a, _ in seconds]),
    }


def _names(results: Sequence[Result]) -> dict[str, Any]:
    return Variant.of(results[0])._asdict()


def _score(name: str) -> _Reading:
    if name == "grounded_right":
        return lambda r: r["scores"]["exact_match"] * bool(r["grounded"]) if r["gold"] else None
    return lambda result: result["scores"][name] if result["scores"] else None


def _cost(name: str) -> _Reading:
    def read(result: Result) -> float | None:
        # A question that failed at once would make its method look cheap.
        if result["error"] is not None:
            return None
        usage = result["usage"]
        return float(
            usage["input_tokens"] - usage["cached_tokens"] if name == "uncached_tokens" else usage[name]
        )

    return read


def _means(results: Sequence[Result], names: Iterable[str]) -> dict[str, intervals.Estimate | None]:
    return {name: _mean(results, _score(name)) for name in names}


def _mean(results: Sequence[Result], reading: _Reading) -> intervals.Estimate | None:
    return intervals.mean(list(_by_question(results, reading).values()))


def _by_question(results: Sequence[Result], reading: _Reading) -> dict[str, float]:
    """Sorted by id, so that a resumed run has the intervals of an unbroken one."""
    readings: dict[str, list[float]] = defaultdict(list)
    for result in results:
        if (value := reading(result)) is not None:
            readings[result["id"]].append(value)
    return {question: fmean(readings[question]) for question in sorted(readings)}
