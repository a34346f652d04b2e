"""What a steering model has before it: the results so far, and the steps that lead on from some."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from factwalk.answering.fact_text import name_of
from factwalk.answering.paths.path import Path
from factwalk.answering.paths.scene import Scene
from factwalk.answering.paths.steps import onto_qualifiers, steps
from factwalk.events import Option
from factwalk.graphs.plan_text import describe
from factwalk.graphs.plans import Count, Direction, Follow, Qualifier, Subtract
from factwalk.graphs.terms import Node, Term
from factwalk.graphs.view import Rows
from factwalk.graphs.view.sentence import headings
from factwalk.text import spoken

_ROWS_SHOWN = 6
_CELL_LENGTH = 80
# A provider takes an enum of up to 100 values.
_FEWEST_STEPS, _MOST_STEPS = 12, 90
_STEP_TOKENS = 40
_ARROWS = {Direction.OUT: "→", Direction.IN: "←", Direction.BOTH: "↔"}


@dataclass(frozen=True)
class QueryResult:
    """A query's result. `advice` is what binding mended or doubts."""

    rows: Rows
    answer: int | None = None
    advice: Sequence[str] = ()
    notes: Sequence[str] = ()


class Board:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.results: dict[str, Path | QueryResult] = {}
        self.steps: dict[str, Path] = {}
        self._steps_text: list[str] = []

    def add(self, found: Iterable[Path | QueryResult]) -> list[str]:
        """Their names. A plan that is there already keeps its own."""
        names = []
        for one in found:
            same = (
                n
                for n, r in self.results.items()
                if isinstance(r, Path) and isinstance(one, Path) and r.program == one.program
            )
            names.append(name := next(same, f"r{len(self.results) + 1}"))
            self.results.setdefault(name, one)
        return list(dict.fromkeys(names))

    def open(self, names: Sequence[str], hope: str = "") -> None:
        """Put the steps from these results on offer, those most like `hope` or the question first."""
        scene = self.scene
        sets = {name: r for name in names if isinstance(r := self.results[name], Path) and not r.figure}
        if not (sets := {name: path for name, path in sets.items() if scene.survey.result(path.plan).terms}):
            return
        room = min(
            max(scene.model.profile.reading_budget // _STEP_TOKENS, _FEWEST_STEPS), _MOST_STEPS
        ) // len(sets)
        self.steps, self._steps_text = {}, []
        for name, path in sets.items():
            if path.hops >= scene.question.depth:
                self._steps_text.append(f"{name} is as many steps from its start as are allowed.")
            further = [
                *onto_qualifiers(path, scene),
                *(steps(path, scene) if path.hops < scene.question.depth else ()),
            ]
            order = scene.likeness.closest([step.topics[-1] for step in further], room, hope)
            for step in (further[index] for index in order):
                self.steps[label := f"s{len(self.steps) + 1}"] = step
                self._steps_text.append(f"{label}: {name} {_step_text(step)}")
            if len(further) > room:
                self._steps_text.append(
                    f"{name} has {len(further) - room} more steps, which `look` can bring up."
                )

    def text(self) -> str:
        results = [f"{name}: {self._result_text(result)}" for name, result in self.results.items()]
        return "\n".join(
            ["Results:", *(results or ["(none yet)"]), "", "Steps:", *(self._steps_text or ["(none)"])]
        )

    def option(self, name: str) -> Option:
        result = self.results[name]
        return (
            result.option()
            if isinstance(result, Path)
            else Option(result.rows.statement.sql, len(result.rows.rows))
        )

    def seen(self) -> str:
        """The text that the model may take a query's values from."""
        return f"{self.scene.question.text} {self.text()}"

    def _result_text(self, result: Path | QueryResult) -> str:
        if isinstance(result, QueryResult):
            rows = result.rows
            table: list[Sequence[str | None]] = [headings(rows.statement), *rows.texts[:_ROWS_SHOWN]]
            cells = (" | ".join(name_of(cell or "NULL", _CELL_LENGTH) for cell in row) for row in table)
            head = f"{name_of(rows.statement.sql, 1500)}\n    {len(rows.rows)} rows"
            return "\n    ".join([head, *cells, *(f"Advice: {name_of(one, 300)}" for one in result.advice)])
        survey = self.scene.survey
        found = survey.result(result.program)
        size = len(found.terms) if found.complete else survey.result(Count(result.plan)).terms[0]
        members = "; ".join(map(_typed, found.terms[:_ROWS_SHOWN]))
        unused = [mention.text for mention in self.scene.names if result.positions.isdisjoint(mention.span)]
        advice = [
            *result.notes,
            *(f"It does not use “{name_of(name, 60)}”." for name in unused if result.hops),
        ]
        lines = [
            name_of(describe(result.program), 600),
            members if result.figure else f"{size} in all: {members}",
        ]
        return "\n    ".join([*lines, *(f"Advice: {one}" for one in advice)])


def _typed(term: Term) -> str:
    types = ", ".join(map(spoken, term.types[:2])) if isinstance(term, Node) else ""
    return name_of(term, _CELL_LENGTH) + f" ({name_of(types, 40)})" * bool(types)


def _step_text(step: Path) -> str:
    plan = step.plan.left if isinstance(step.plan, Subtract) else step.plan
    samples = "; ".join(map(_typed, step.members[:2]))
    if isinstance(plan, Qualifier):
        return f"→ the {step.topics[-1]} of the facts last followed, such as {samples}"
    arrow = _ARROWS[plan.direction] if isinstance(plan, Follow) else "→"
    return f"{arrow} {step.topics[-1]} ({step.count} facts), such as {samples}"
