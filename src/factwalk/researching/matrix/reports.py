"""A matrix as Markdown, one offline page, CSV or a workbook. A cell stays text in each."""

import io
from collections.abc import Callable

from factwalk.errors import InputError
from factwalk.outputs import REPORT_MARK
from factwalk.outputs.spreadsheets import set_xlsx_text, spreadsheet_csv
from factwalk.researching.matrix.result import Matrix
from factwalk.researching.outcome import Footnotes
from factwalk.researching.pages import markdown_source, markdown_text, render_page
from factwalk.sources.places import short_source

FORMATS = ("md", "html", "csv", "xlsx")


def matrix_report(matrix: Matrix, format: str) -> bytes:
    """`format` is one of `FORMATS`."""
    writers: dict[str, Callable[[Matrix], str]] = {"md": _markdown, "html": _html}
    if format not in FORMATS:
        raise InputError(f"A matrix has no report in {format!r}. Use one of: {', '.join(FORMATS)}.")
    if format == "csv":
        return spreadsheet_csv(_grid(matrix))
    return _workbook(matrix) if format == "xlsx" else writers[format](matrix).encode("utf-8", "replace")


def _markdown(matrix: Matrix) -> str:
    footnotes = Footnotes()

    def cited(value: str, numbers: list[int]) -> str:
        return f"{markdown_text(value)} " + "".join(f"\\[{number}\\]" for number in numbers)

    rows = [["Solution", *map(markdown_text, matrix.features)], ["---"] * (len(matrix.features) + 1)]
    for solution in matrix.solutions:
        cells = (
            cited(c.value, footnotes(c.citations)) if c.value else "*unknown*" for c in matrix.row(solution)
        )
        rows.append([markdown_text(solution), *cells])
    lines = [REPORT_MARK, f"# {markdown_text(matrix.topic)}", ""]
    lines += [f"| {' | '.join(row)} |" for row in rows] if matrix.solutions else []
    disputes = [
        f"- {markdown_text(cell.solution)}, {markdown_text(cell.feature)}: "
        + " or ".join(cited(one.value, footnotes(one.citations)) for one in cell.findings)
        for cell in matrix.cells
        if cell.others
    ]
    sources = [
        f"{number}. “{markdown_text(c.quote)}” {markdown_source(c.title, c.source)}"
        for c, number in footnotes.numbers.items()
    ]
    notes = [f"- {markdown_text(note)}" for note in matrix.outcome.remarks]
    for heading, entries in (("Where sources disagree", disputes), ("Sources", sources), ("Notes", notes)):
        lines += ["", f"## {heading}", "", *entries] if entries else []
    return "\n".join(lines) + "\n"


def _html(matrix: Matrix) -> str:
    return render_page(
        "matrix/report.html",
        title=matrix.topic,
        kind="matrix",
        notes=matrix.outcome.remarks,
        matrix=matrix,
        footnotes=Footnotes(),
    )


def _grid(matrix: Matrix) -> list[list[str]]:
    """An unknown value is an empty cell."""
    rows = [[solution, *(cell.value or "" for cell in matrix.row(solution))] for solution in matrix.solutions]
    return [["Solution", *matrix.features], *rows]


def _workbook(matrix: Matrix) -> bytes:
    from openpyxl import Workbook
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    sources = [
        [
            cell.solution,
            cell.feature,
            one.value,
            citation.quote,
            citation.title,
            short_source(citation.source),
        ]
        for cell in matrix.cells
        for one in cell.findings
        for citation in one.citations
    ]
    sheets = {
        "Matrix": _grid(matrix),
        "Sources": [["Solution", "Feature", "Value", "Quote", "Title", "Source"], *sources],
        "Notes": [["Notes"], [f"Topic: {matrix.topic}"], *([note] for note in matrix.outcome.remarks)],
    }
    book = Workbook()
    book.remove(book.worksheets[0])
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.freeze_panes = "B2"
        for column, texts in enumerate(zip(*rows, strict=True), 1):
            sheet.column_dimensions[get_column_letter(column)].width = min(max(map(len, texts)) + 2, 60)
            for row, text in enumerate(texts, 1):
                if text:
                    cell = sheet.cell(row, column)
                    set_xlsx_text(cell, text)
                    cell.number_format, cell.font = "@", Font(bold=row == 1)
    data = io.BytesIO()
    book.save(data)
    return data.getvalue()
