"""The scores of an evaluation as the terminal shows them."""

from typing import Any

from rich import box
from rich.table import Table

from factwalk.cli.terminal import plain
from factwalk.evaluation.report import format_estimate


def score_table(groups: list[dict[str, Any]]) -> Table:
    """Measures run down the page, so that it fits a terminal."""
    share = "{:.0%}"
    several_models = len({group["model"] for group in groups}) > 1
    table = Table(
        "", box=box.SIMPLE_HEAD, pad_edge=False, caption="95% intervals in brackets", caption_justify="left"
    )
    columns = []
    for group in groups:
        table.add_column(
            plain(group["method"] + (f"\n{group['model']}" if several_models else "")), overflow="fold"
        )
        scores, cost = group["scores"], group["cost"]
        columns.append(
            {
                "questions": f"{group['questions']:,}",
                "failed": f"{group['failed']:,}",
                "grounded and exactly right": format_estimate(scores["grounded_right"], share),
                "token F1": format_estimate(scores["token_f1"]),
                "set F1": format_estimate(scores["set_f1"]),
                "exact match": format_estimate(scores["exact_match"], share),
                "first value right": format_estimate(scores["first_right"], share),
                "gold passages read": format_estimate(group["support_recall"], share),
                "grounded": format_estimate(group["grounded"], share),
                "grounded but wrong": format_estimate(scores["grounded_wrong"], share),
                "near misses grounded": format_estimate(group["near_misses_grounded"], share),
                "instruction errors": f"{group['instruction_errors']:,}",
                "median model calls": format_estimate(cost["model_calls"]["median"], "{:.3g}"),
                "median uncached tokens": format_estimate(cost["uncached_tokens"]["median"], "{:,.0f}"),
                "median seconds": format_estimate(cost["seconds"]["median"], "{:,.1f}"),
            }
        )
    for measure in columns[0]:
        cells = [column[measure] for column in columns]
        if set(cells) != {format_estimate(None)}:
            table.add_row(measure, *cells)
    return table
