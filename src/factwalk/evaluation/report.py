"""report.html: one file that needs no network. The template escapes all data."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import jinja2

from factwalk.evaluation.folder import REPORT, SUMMARY, Folder, Result
from factwalk.evaluation.intervals import Estimate
from factwalk.evaluation.metrics import is_unsure
from factwalk.evaluation.variants import Variant, labels
from factwalk.text import printable, shorten

_Group = dict[str, Any]


SHARE, _SCORE = "{:.0%}", "{:.2f}"


@dataclass(frozen=True)
class _Chart:
    # Among a group's `figures`.
    key: str
    title: str
    explanation: str
    form: str = SHARE
    # The end of the axis. Costs have none, and are drawn to the largest.
    top: float | None = 1.0


def _median(cost: str, title: str, form: str) -> _Chart:
    return _Chart(cost, title, "median per question", form, None)


# The columns of the tables by kind of question.
KIND_FIGURES = {
    "grounded_right": "grounded and exactly right",
    "wrong_among_grounded": "wrong among grounded",
    "near_misses_grounded": "near misses grounded",
    "unsure": "unsure",
    "unsure_with_right_reading": "unsure with the right reading",
}
_SECTIONS = {
    "Accuracy": (
        _Chart("grounded_right", "Grounded and exactly right", "of the questions that have an answer"),
        _Chart("token_f1", "Token F1", "overlap of words with the expected answers", _SCORE),
        _Chart("set_f1", "Set F1", "overlap of whole values", _SCORE),
        _Chart("exact_match", "Exact match", "all expected values and no other"),
        _Chart("first_right", "First value right", "the best value is expected"),
        _Chart("turns_right", "Turns right", "of all turns of conversations"),
        _Chart("follow_ups_right", "Follow-ups right", "of the turns after the first"),
        _Chart("support_recall", "Gold passages read", "of those that the answer needs"),
    ),
    "Reliability": (
        _Chart("grounded", "Grounded", "answered from the graph or the documents"),
        _Chart("wrong_among_grounded", "Wrong among grounded", "not exactly right, near misses included"),
        _Chart("grounded_wrong", "Grounded but wrong", "with no right value, of all scored questions"),
        _Chart("unsure", "Unsure", "offered readings to choose from"),
        _Chart(
            "unsure_with_right_reading",
            "Unsure with the right reading",
            "of the unsure answers to answerable questions",
        ),
        _Chart("instruction_error_rate", "Instruction errors", "questions with one or more"),
        _Chart("near_misses_grounded", "Near misses grounded", "the graph has no answer"),
    ),
    "Cost": (
        _median("seconds", "Seconds", "{:,.2f}"),
        _median("model_calls", "Model calls", "{:,.3g}"),
        _median("uncached_tokens", "Uncached input tokens", "{:,.0f}"),
        _median("output_tokens", "Output tokens", "{:,.0f}"),
    ),
}


def write_report(
    folder: Folder, summary: dict[str, Any], results: Sequence[Result], *, blind: bool = False
) -> None:
    """Write summary.json and report.html. A `blind` report has no questions."""
    folder.write_json(SUMMARY, summary)
    folder.write(REPORT, _render(summary, () if blind else results))


def _render(summary: dict[str, Any], results: Sequence[Result]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("factwalk.evaluation"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    groups, manifest = summary["groups"], summary["manifest"]
    names = labels(groups)
    places_of_groups = {variant: place for place, variant in enumerate(names)}
    environment.filters |= {
        "estimate": format_estimate,
        "shorten": shorten,
        "outcome": _outcome,
        "label": lambda record: names[Variant.of(record)],
        "place": lambda record: places_of_groups[Variant.of(record)],
    }
    environment.tests["unsure"] = is_unsure
    sections = {
        title: [drawn for chart in charts if (drawn := _draw(chart, groups))]
        for title, charts in _SECTIONS.items()
    }
    # The answers to one question go together, to be compared.
    places = {id: place for place, id in enumerate(dict.fromkeys(result["id"] for result in results))}
    page = environment.get_template("report.html").render(
        summary=summary,
        runs=manifest.get("runs", [manifest]),
        kind_figures=KIND_FIGURES,
        sections=sections,
        results=sorted(results, key=lambda result: places[result["id"]]),
    )
    return printable(page)


def figures(group: _Group) -> dict[str, Any]:
    """A group's own figures, its scores and its median costs, by their names."""
    return dict(group | group["scores"] | {name: cost["median"] for name, cost in group["cost"].items()})


def format_estimate(estimate: Estimate | None, form: str = _SCORE) -> str:
    """Such as "0.71 (0.58 to 0.83)"."""
    if estimate is None:
        return "–"
    return f"{form} ({form} to {form})".format(estimate["value"], estimate["low"], estimate["high"])


def _outcome(result: Result) -> str:
    if result["error"] is not None:
        return "failed"
    if result["scores"] is None:
        return "unscored"
    if result["scores"]["exact_match"]:
        return "right"
    return "partly" if result["scores"]["set_f1"] else "wrong"


def _draw(chart: _Chart, groups: Sequence[_Group]) -> dict[str, Any] | None:
    """A bar for each group that has the figure, with lengths in percent of the axis."""
    drawn = [(group, figure) for group in groups if (figure := figures(group)[chart.key])]
    if not drawn:
        return None
    top = chart.top or max(figure["high"] for _, figure in drawn) or 1
    bars = [
        {
            "group": group,
            "text": chart.form.format(figure["value"]),
            "detail": f"{format_estimate(figure, chart.form)}, n = {figure['n']}",
            "length": round(100 * figure["value"] / top, 2),
            "low": round(100 * figure["low"] / top, 2),
            "high": round(100 * figure["high"] / top, 2),
        }
        for group, figure in drawn
    ]
    return {"chart": chart, "bars": bars, "axis": (chart.form.format(0), chart.form.format(top))}
