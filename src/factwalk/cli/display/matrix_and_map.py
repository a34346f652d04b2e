"""A matrix and a concept map in the terminal."""

from collections.abc import Sequence

from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text

from factwalk.cli.display.terminal import line, listed
from factwalk.researching.concept_map import ConceptMap
from factwalk.researching.matrix import Matrix
from factwalk.text import counted

_CELL, _LIVE_COLUMNS = 36, 6
_CONCEPTS_SHOWN = _LINKS_SHOWN = 15


def matrix_view(matrix: Matrix) -> RenderableType:
    """The fullest columns, for a run that is under way."""
    return _table(matrix, matrix.features[:_LIVE_COLUMNS]) if matrix.solutions else Text()


def show_matrix(matrix: Matrix, screen: Console) -> None:
    """Columns that do not fit the screen go on in another table below."""
    if not matrix.solutions:
        return
    room = screen.width - min(max(map(len, matrix.solutions)), _CELL)
    groups: list[list[str]] = [[]]
    used = 0
    for feature in matrix.features:
        texts = [feature, *(cell.value or "" for cell in matrix.cells if cell.feature == feature)]
        width = min(max(map(len, texts)), _CELL) + 3
        if groups[-1] and used + width > room:
            groups.append([])
            used = 0
        groups[-1].append(feature)
        used += width
    for features in groups:
        screen.print(_table(matrix, features))
        screen.print()
    filled = sum(cell.value is not None for cell in matrix.cells)
    disputed = ", * sources disagree" if any(cell.others for cell in matrix.cells) else ""
    summary = f"{filled:,} of {counted(len(matrix.cells), 'cell')} filled (? unknown{disputed})."
    screen.print(Text(f"{summary} The quotes are in --out and --json.", "dim"))


def _table(matrix: Matrix, features: Sequence[str]) -> Table:
    table = Table(box=None, pad_edge=False, header_style="bold")
    for heading in ("", *features):
        table.add_column(line(heading, _CELL))
    for solution in matrix.solutions:
        cells = (
            line(cell.value, _CELL).append("*" if cell.others else "", "yellow")
            if cell.value
            else Text("?", "dim")
            for cell in matrix.row(solution)
            if cell.feature in features
        )
        table.add_row(line(solution, _CELL, "bold"), *cells)
    return table


def map_view(found: ConceptMap) -> RenderableType:
    """The newest documents and the main concepts, for a run that is under way."""
    newest = [
        line(f"round {document.round}: {document.title}", 100, "dim") for document in found.documents[-6:]
    ]
    return Group(line(listed([concept.name for concept in found.concepts], 8), 200), *newest, _counts(found))


def show_map(found: ConceptMap, screen: Console) -> None:
    if not found.documents:
        return
    names = {concept.id: concept.name for concept in found.concepts}
    numbers = {document.id: number for number, document in enumerate(found.documents, 1)}
    screen.print(Text("Concepts", "bold"))
    screen.print(line(listed(list(names.values()), _CONCEPTS_SHOWN), 1000))
    for link in found.links[:_LINKS_SHOWN]:
        ends = line(names[link.source], 60), line(names[link.target], 60)
        screen.print(Text.assemble("  ", ends[0], " ", line(link.relation, 60, "cyan"), " ", ends[1]))
    table = Table(box=None, pad_edge=False, header_style="bold")
    for heading in ("", "Documents", "round", "cites"):
        table.add_column(heading)
    for document in found.documents:
        cited = sorted(numbers[link.target] for link in found.references if link.source == document.id)
        title = line(document.title, 80, "dim" if document.aside else "")
        table.add_row(str(numbers[document.id]), title, str(document.round), listed(list(map(str, cited)), 8))
    screen.print(Text(), table, Text(), _counts(found))


def _counts(found: ConceptMap) -> Text:
    parts: dict[str, Sequence[object]] = {
        "concept": found.concepts,
        "link": found.links,
        "document": found.documents,
        "reference": found.references,
    }
    return Text(", ".join(counted(len(items), noun) for noun, items in parts.items()) + ".", "dim")
