"""A question tree in the terminal: as it grows, and what it came to."""

from pathlib import Path

from rich.console import Console, Group, RenderableType
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text
from rich.tree import Tree as Drawing

from factwalk.cli.display.run_status import cost
from factwalk.cli.display.terminal import console, line, plain, print_rows, print_wrapped
from factwalk.researching.citations import place_of
from factwalk.researching.runs import OnEvent
from factwalk.researching.tree.job import budget_of
from factwalk.researching.tree.outcome import State, TreeOutcome, brief, state_of, title_of
from factwalk.researching.tree.state import Tree
from factwalk.researching.tree.work import Retrieve
from factwalk.sources.places import short_source
from factwalk.tasks import Progressed, RunEvent, UnitDone, UnitStarted, open_run

_MARKS: dict[State, tuple[str, str]] = {
    "waiting": ("·", "dim"),
    "open": ("○", "dim"),
    "explored": ("●", "cyan"),
    "answered": ("✓", "green"),
    "unanswered": ("✗", "yellow"),
    "merged": ("=", "dim"),
}


def tree_view(path: Path) -> RenderableType:
    """The tree so far, for a run that is under way."""
    with open_run(path) as graph:
        tree, budget = Tree.of(graph), budget_of(graph)
    spent = Table.grid(padding=(0, 2))
    amount = Text(f"{tree.looked_up} of at most {budget} questions looked up", "dim")
    spent.add_row(ProgressBar(budget, min(tree.looked_up, budget), width=24), amount)
    return Group(spent, drawing(tree))


def logging_lookups(budget: int, listener: OnEvent) -> OnEvent:
    """Where the tree cannot be drawn, each question gets a line."""
    screen, looked_up = console(stderr=True), 0

    def listen(event: RunEvent) -> None:
        nonlocal looked_up
        if isinstance(event, Progressed):
            looked_up = sum(task.done for task in event.status.tasks if task.name == Retrieve.name)
        elif isinstance(event, UnitDone) and event.task == Retrieve.name:
            looked_up += 1
        elif isinstance(event, UnitStarted) and event.task == Retrieve.name and not screen.is_interactive:
            screen.print(line(f"Looking up {looked_up + 1} of at most {budget}: {event.unit.input[0]}", 300))
        listener(event)

    return listen


def drawing(tree: Tree) -> Drawing:
    drawn: dict[str | None, Drawing] = {}
    for inquiry in tree.inquiries.values():
        mark, style = _MARKS[state_of(tree, inquiry)]
        label = Text.assemble(
            (f"{mark} ", style), line(title_of(tree, inquiry), 200, "" if inquiry.retrieval else "dim")
        )
        merged = tree.merged(inquiry)
        if merged.verdict and merged.verdict.finding:
            label.append(" ").append_text(line(f"→ {brief(merged)}", 120, style))
        parent = drawn.get(inquiry.branch.parent)
        drawn[inquiry.id] = parent.add(label) if parent else Drawing(label, guide_style="dim")
    return drawn[tree.root.id]


def show_outcome(result: TreeOutcome, screen: Console) -> None:
    answer = result.answer
    screen.print(drawing(result.tree))
    screen.print()
    if answer.grounded:
        screen.print(Text("✓ From the sources", "bold green"))
    elif answer.values:
        screen.print(Text("! NOT GROUNDED. This is a guess, and may be wrong.", "bold yellow"))
    else:
        screen.print(Text("✗ NO ANSWER from the sources", "bold red"))
    for section in result.sections:
        if section.heading:
            screen.print(line(section.heading, 300, "bold cyan"))
        text = " ".join(map(str, section.sentences))
        print_wrapped(screen, plain(text, "" if section.heading else "bold" if answer.grounded else "yellow"))
        screen.print()
    if any(value not in answer.answer for value in answer.values):
        print_rows(screen, "Values", [line("; ".join(answer.values), 2000)])
    print_rows(screen, "Open", [line(question, 300) for question in answer.open_questions])
    print_rows(screen, "Notes", [line(note, 1000, "yellow") for note in result.remarks])
    sources = [
        Text.assemble(
            f"[{number}] “",
            line(c.quote, 400),
            "” ",
            line(f"{place_of(c)} ({short_source(c.source)})", 400, "dim"),
        )
        for number, c in enumerate(answer.citations, 1)
    ]
    print_rows(screen, "Sources", sources)
    print_rows(screen, "Cost", [plain(cost(answer.usage), "dim")])
