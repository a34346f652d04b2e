"""A matrix as Markdown, one offline page, CSV or a workbook. A cell stays text in each."""

import io
from collections.abc import Sequence

from factwalk.outputs.spreadsheets import set_xlsx_text, spreadsheet_csv
from factwalk.researching.citations import Footnotes
from factwalk.researching.matrix.result import CellValue, Matrix
from factwalk.researching.pages import (
    markdown_cited,
    markdown_table,
    markdown_text,
    render_markdown,
    render_page,
    written,
)
from factwalk.sources.places import short_source

FORMATS = ("md", "html", "csv", "xlsx")


def matrix_report(matrix: Matrix, format: str) -> bytes:
    """`format` is one of `FORMATS`."""
    return written(matrix, format, {"md": _markdown, "html": _html, "csv": _csv, "xlsx": _workbook})


def _markdown(matrix: Matrix) -> str:
    footnotes = Footnotes()

    def cited(findings: Sequence[CellValue]) -> str:
        return " or ".join(markdown_cited(markdown_text(f.value), footnotes(f.citations)) for f in findings)

    rows = [
        [markdown_text(solution), *(cited(cell.findings[:1]) or "*unknown*" for cell in matrix.row(solution))]
        for solution in matrix.solutions
    ]
    disputes = [
        f"- {markdown_text(cell.solution)}, {markdown_text(cell.feature)}: {cited(cell.findings)}"
        for cell in matrix.cells
        if cell.others
    ]
    table = markdown_table(["Solution", *matrix.features], rows) if rows else []
    sections = [("", table), ("Where sources disagree", disputes)]
    return render_markdown(matrix.topic, sections, footnotes.citations, matrix.outcome.remarks)


def _html(matrix: Matrix) -> str:
    return render_page(
        "matrix/report.html",
        title=matrix.topic,
        kind="matrix",
        notes=matrix.outcome.remarks,
        matrix=matrix,
        footnotes=Footnotes(),
    )


def _csv(matrix: Matrix) -> bytes:
    return spreadsheet_csv(_grid(matrix))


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
