"""A question tree in the terminal: as it grows, and what it came to."""

from rich.console import Console, Group, RenderableType
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text
from rich.tree import Tree as Drawing

from factwalk.cli.display.run_status import cost, watch
from factwalk.cli.display.terminal import console, line, plain, print_rows, print_wrapped
from factwalk.researching.tree.outcome import Outcome, State, brief, state_of, title_of
from factwalk.researching.tree.state import Tree
from factwalk.sources.places import short_source
from factwalk.tasks import Orchestrator, RunEvent, Status, UnitDone, UnitStarted, open_run

_MARKS: dict[State, tuple[str, str]] = {
    "waiting": ("·", "dim"),
    "open": ("○", "dim"),
    "explored": ("●", "cyan"),
    "answered": ("✓", "green"),
    "unanswered": ("✗", "yellow"),
    "merged": ("=", "dim"),
}


def watch_tree(run: Orchestrator, budget: int) -> Status:
    """Draw the tree on a terminal while it grows. Anywhere else, write a line for each question."""
    screen, tree = console(stderr=True), None

    def follow(event: RunEvent) -> None:
        nonlocal tree
        if tree is None or isinstance(event, UnitDone):
            with open_run(run.path) as graph:
                tree = Tree.of(graph)
        if isinstance(event, UnitStarted) and event.task == "retrieve" and not screen.is_interactive:
            screen.print(
                line(f"Looking up {tree.looked_up + 1} of at most {budget}: {event.unit.input[0]}", 300)
            )

    def frame() -> RenderableType | None:
        if tree is None:
            return None
        spent = Table.grid(padding=(0, 2))
        amount = Text(f"{tree.looked_up} of at most {budget} questions looked up", "dim")
        spent.add_row(ProgressBar(budget, min(tree.looked_up, budget), width=24), amount)
        return Group(spent, drawing(tree))

    return watch(run, frame, follow)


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


def show_outcome(result: Outcome, screen: Console) -> None:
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
            line(f"{c.place} ({short_source(c.source)})", 400, "dim"),
        )
        for number, c in enumerate(result.citations, 1)
    ]
    print_rows(screen, "Sources", sources)
    print_rows(screen, "Cost", [plain(cost(answer.usage), "dim")])
