"""The scores of an evaluation as the terminal shows them."""

from collections.abc import Iterator
from typing import Any

from rich import box
from rich.table import Table

from factwalk.cli.display.terminal import plain
from factwalk.evaluation.curve import furthest
from factwalk.evaluation.intervals import Estimate
from factwalk.evaluation.report import KIND_FIGURES, SHARE, figures, format_estimate
from factwalk.evaluation.variants import labels

_Group = dict[str, Any]
_NONE = format_estimate(None)
_LEVELS_OF_WRONG = (0.05, 0.1, 0.2, 0.3)
_GROUPS_SIDE_BY_SIDE = 3


def score_tables(groups: list[_Group]) -> Iterator[Table]:
    named = list(zip(labels(groups).values(), groups, strict=True))
    for start in range(0, len(named), _GROUPS_SIDE_BY_SIDE):
        yield _overview(named[start : start + _GROUPS_SIDE_BY_SIDE])
    for name, group in named:
        if len(group["kinds"]) > 1:
            yield _by_kind(name, group)
        # A method that gives no confidence has two points at most.
        if any(0 < point["confidence"] < 1 for point in group["curve"]):
            yield _thresholds(name, group)


def _overview(named: list[tuple[str, _Group]]) -> Table:
    """Measures run down the page, so that it fits a terminal."""
    table = _table("", *(name for name, _ in named), caption="95% intervals in brackets")
    columns = [_measures(group) for _, group in named]
    for measure in columns[0]:
        cells = [column[measure] for column in columns]
        if set(cells) != {_NONE}:
            table.add_row(measure, *cells)
    return table


def _measures(group: _Group) -> dict[str, str]:
    found = figures(group)
    return {
        "questions": f"{group['questions']:,}",
        "failed": f"{group['failed']:,}",
        **{title: format_estimate(found[key], SHARE) for key, title in KIND_FIGURES.items()},
        "turns right": format_estimate(found["turns_right"], SHARE),
        "follow-ups right": format_estimate(found["follow_ups_right"], SHARE),
        "token F1": format_estimate(found["token_f1"]),
        "set F1": format_estimate(found["set_f1"]),
        "exact match": format_estimate(found["exact_match"], SHARE),
        "first value right": format_estimate(found["first_right"], SHARE),
        "gold passages read": format_estimate(found["support_recall"], SHARE),
        "grounded": format_estimate(found["grounded"], SHARE),
        "grounded but wrong": format_estimate(found["grounded_wrong"], SHARE),
        "instruction errors": f"{group['instruction_errors']:,}",
        "median model calls": format_estimate(found["model_calls"], "{:.3g}"),
        "median uncached tokens": format_estimate(found["uncached_tokens"], "{:,.0f}"),
        "median seconds": format_estimate(found["seconds"], "{:,.1f}"),
    }


def _by_kind(name: str, group: _Group) -> Table:
    table = _table(f"{name}, by kind", *KIND_FIGURES.values())
    for kind, own in group["kinds"].items():
        table.add_row(plain(kind), *(_share_of(own[key]) for key in KIND_FIGURES))
    return table


def _thresholds(name: str, group: _Group) -> Table:
    table = _table(
        f"{name}, wrong at most", "confidence from", "answered", "wrong among grounded", "grounded and right"
    )
    for level in _LEVELS_OF_WRONG:
        cells = [_NONE] * 4
        if point := furthest(group["curve"], level):
            shares = (point["answered"], point["wrong_among_grounded"], point["grounded_right"] or 0)
            cells = [f"{point['confidence']:.4g}", *map(SHARE.format, shares)]
        table.add_row(SHARE.format(level), *cells)
    return table


def _share_of(estimate: Estimate | None) -> str:
    return f"{estimate['value']:.0%} of {estimate['n']:,}" if estimate else _NONE


def _table(*headings: str, caption: str | None = None) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, caption=caption, caption_justify="left")
    for heading in headings:
        table.add_column(plain(heading), overflow="fold")
    return table
