"""report.html: one file that needs no network. The template escapes all data."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import jinja2

from factwalk.evaluation.folder import REPORT, SUMMARY, Folder, Result
from factwalk.evaluation.intervals import Estimate
from factwalk.evaluation.metrics import is_unsure
from factwalk.evaluation.variants import Variant, labels
from factwalk.text import printable, shorten

_Group = dict[str, Any]


@dataclass(frozen=True)
class _Chart:
    title: str
    explanation: str
    read: Callable[[_Group], Estimate | None]
    form: str = "{:.2f}"
    # The end of the axis. Costs have none, and are drawn to the largest.
    top: float | None = 1.0


def _median(cost: str, title: str, form: str) -> _Chart:
    return _Chart(title, "median per question", lambda group: group["cost"][cost]["median"], form, None)


_SHARE = "{:.0%}"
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
        _Chart(
            "Grounded and exactly right",
            "of the questions that have an answer",
            lambda g: g["scores"]["grounded_right"],
            _SHARE,
        ),
        _Chart("Token F1", "overlap of words with the expected answers", lambda g: g["scores"]["token_f1"]),
        _Chart("Set F1", "overlap of whole values", lambda g: g["scores"]["set_f1"]),
        _Chart(
            "Exact match", "all expected values and no other", lambda g: g["scores"]["exact_match"], _SHARE
        ),
        _Chart(
            "First value right", "the best value is expected", lambda g: g["scores"]["first_right"], _SHARE
        ),
        _Chart("Turns right", "of all turns of conversations", lambda g: g["turns_right"], _SHARE),
        _Chart("Follow-ups right", "of the turns after the first", lambda g: g["follow_ups_right"], _SHARE),
        _Chart("Gold passages read", "of those that the answer needs", lambda g: g["support_recall"], _SHARE),
    ),
    "Reliability": (
        _Chart("Grounded", "answered from the graph or the documents", lambda g: g["grounded"], _SHARE),
        _Chart(
            "Wrong among grounded",
            "not exactly right, near misses included",
            lambda g: g["wrong_among_grounded"],
            _SHARE,
        ),
        _Chart(
            "Grounded but wrong",
            "with no right value, of all scored questions",
            lambda g: g["scores"]["grounded_wrong"],
            _SHARE,
        ),
        _Chart("Unsure", "offered readings to choose from", lambda g: g["unsure"], _SHARE),
        _Chart(
            "Unsure with the right reading",
            "of the unsure answers to answerable questions",
            lambda g: g["unsure_with_right_reading"],
            _SHARE,
        ),
        _Chart(
            "Instruction errors", "questions with one or more", lambda g: g["instruction_error_rate"], _SHARE
        ),
        _Chart(
            "Near misses grounded", "the graph has no answer", lambda g: g["near_misses_grounded"], _SHARE
        ),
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


def format_estimate(estimate: Estimate | None, form: str = "{:.2f}") -> str:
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
    figures = [(group, figure) for group in groups if (figure := chart.read(group))]
    if not figures:
        return None
    top = chart.top or max(figure["high"] for _, figure in figures) or 1
    bars = [
        {
            "group": group,
            "text": chart.form.format(figure["value"]),
            "detail": f"{format_estimate(figure, chart.form)}, n = {figure['n']}",
            "length": round(100 * figure["value"] / top, 2),
            "low": round(100 * figure["low"] / top, 2),
            "high": round(100 * figure["high"] / top, 2),
        }
        for group, figure in figures
    ]
    return {"chart": chart, "bars": bars, "axis": (chart.form.format(0), chart.form.format(top))}
