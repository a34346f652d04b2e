"""An answer as the terminal shows it."""

import re

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from factwalk.cli.display.terminal import line, listed, plain, print_rows, print_wrapped
from factwalk.events import Alternative, Answer, Citation, with_units
from factwalk.graphs.terms import Fact
from factwalk.metering import Usage
from factwalk.sources.places import short_source
from factwalk.text import counted, printable, shorten

_MOST_VALUES = 30
_MOST_FACTS = 12
_MOST_ROWS = 50
_NUMBER = re.compile(r"-?\d+(\.\d+)?")


def show_answer(answer: Answer, screen: Console) -> None:
    screen.print(_verdict(answer))
    print_wrapped(screen, plain(answer.answer.strip(), "bold" if answer.grounded else "yellow"))
    screen.print()
    if answer.rows and (len(answer.columns) > 1 or (answer.query and (answer.rows[1:] or not answer.values))):
        _show_table(answer, screen)
    elif any(value not in answer.answer for value in answer.values):
        values = listed([line(value, 300).plain for value in answer.values], _MOST_VALUES, "; ")
        print_rows(screen, "Values", [plain(values)])
    print_rows(screen, "Notes", [line(note, 1000, "yellow") for note in answer.notes])
    if answer.query:
        print_rows(screen, "Reading", [line(answer.reading, 2000)])
        print_rows(screen, "Query", [line(answer.query, 2000, "cyan")])
    else:
        print_rows(screen, "Plan", [line(answer.plan, 1000, "cyan")] if answer.plan else [])
    others = [_alternative(*numbered) for numbered in enumerate(answer.alternatives, 1)]
    print_rows(screen, "Or" if answer.grounded else "Perhaps", others)
    # Facts that an ungrounded answer passed on its way must not look like its support.
    print_rows(screen, "Facts" if answer.grounded else "Checked", _facts(answer.evidence))
    print_rows(screen, "Sources", [_citation(*numbered) for numbered in enumerate(answer.citations, 1)])
    print_rows(screen, "Cost", [_cost(answer.usage)])


def _verdict(answer: Answer) -> Text:
    """Each kind differs in its words as well as its colour, since a pipe has no colour."""
    if answer.grounded:
        basis = "sources" if answer.citations and not answer.evidence else "graph"
        verdict = Text.assemble((f"✓ From the {basis}", "bold green"))
    elif answer.values:
        warning = " This is the model's memory, and may be wrong."
        verdict = Text.assemble(("! NOT FROM THE GRAPH.", "bold black on yellow"), (warning, "yellow"))
    elif answer.alternatives:
        verdict = Text.assemble(("? UNSURE what is meant", "bold yellow"))
    else:
        verdict = Text.assemble(("✗ NO ANSWER from the graph", "bold red"))
    if not answer.complete:
        verdict.append(" · INCOMPLETE: a limit cut the result, so there may be more", "bold yellow")
    return verdict


def _show_table(answer: Answer, screen: Console) -> None:
    """A pipe gets every row, since nobody has to scroll through it."""
    shown = answer.rows[:_MOST_ROWS] if screen.is_terminal else answer.rows
    headings = [printable(shorten(heading, 80)) for heading in with_units(answer.columns, answer.units)]
    rows = [[printable(shorten(cell or "", 300)) for cell in row] for row in shown]
    numeric = [all(_NUMBER.fullmatch(row[at] or "0") for row in rows) for at in range(len(headings))]
    if screen.is_terminal:
        screen.print(_fitted_table(headings, rows, numeric))
    else:
        screen.out(_aligned_table(headings, rows, numeric, "-" if screen.options.ascii_only else "─"))
    if (hidden := len(answer.rows) - len(rows)) > 0:
        screen.print(plain(f"… and {hidden:,} more (--json gives all {len(answer.rows):,})", "dim"))
    screen.print()


def _fitted_table(headings: list[str], rows: list[list[str]], numeric: list[bool]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for heading, right in zip(headings, numeric, strict=True):
        table.add_column(Text(heading), justify="right" if right else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(Text, row))
    return table


def _aligned_table(headings: list[str], rows: list[list[str]], numeric: list[bool], rule: str) -> str:
    """Without a width to fit, padding is enough. Rich's layout takes seconds for thousands of rows."""
    columns = []
    for cells, right in zip(zip(headings, *rows, strict=True), numeric, strict=True):
        width = max(map(cell_len, cells))
        pad = str.rjust if right else str.ljust
        columns.append([pad(cell, width + len(cell) - cell_len(cell)) for cell in cells])
    head, *body = map("   ".join, zip(*columns, strict=True))
    return "\n".join([head, rule * cell_len(head), *body])


def _alternative(number: int, other: Alternative) -> Text:
    values = listed([line(value, 80).plain for value in other.values], 5, "; ") or "nothing"
    return Text.assemble(f"{number}. ", line(other.reading, 1000), (" → ", "dim"), plain(values, "bold"))


def _facts(facts: list[Fact]) -> list[Text]:
    rows = [_fact(fact) for fact in facts[:_MOST_FACTS]]
    if (hidden := len(facts) - len(rows)) > 0:
        rows.append(plain(f"… and {hidden:,} more (--json gives all {len(facts):,})", "dim"))
    return rows


def _fact(fact: Fact) -> Text:
    row = Text.assemble(
        line(fact.subject, 120), (" ─", "dim"), line(fact.relation, 120, "cyan"), ("→ ", "dim")
    ).append_text(line(fact.object, 300))
    if fact.qualifiers:
        qualifiers = [f"{line(key, 40)}: {line(value, 120)}" for key, value in fact.qualifiers]
        row.append(f"  ({listed(qualifiers, 8)})", "dim")
    return row


def _citation(number: int, citation: Citation) -> Text:
    row = Text.assemble(f"[{number}] ", line(citation.title, 120))
    if (source := short_source(citation.source)) != citation.title:
        row.append(f" ({line(source, 300)})", "dim")
    return Text.assemble(row, ": “", line(citation.quote, 300), "”")


def _cost(usage: Usage) -> Text:
    parts = [
        f"{usage.seconds:.1f} s",
        counted(usage.model_calls, "model call"),
        counted(usage.input_tokens + usage.output_tokens, "token"),
        counted(usage.graph_calls, "graph call"),
    ]
    return plain(" · ".join(parts), "dim")
