"""An extraction's facts with their quotes, as Markdown or as one offline page."""

from itertools import groupby

from factwalk.outputs import REPORT_MARK
from factwalk.researching.extraction.result import ExtractedFact, Extraction
from factwalk.researching.pages import markdown_text, render_page
from factwalk.sources.places import short_source

_COLUMNS = ("subject", "relation", "object", "quote")


def extraction_report(result: Extraction, format: str) -> str:
    """`format` is "md" or "html"."""
    title = f"Facts from {', '.join(map(short_source, result.status.title.split(', ')))}"
    notes = [*result.notes, *(f"Skipped {entry}" for entry in result.skipped)]
    notes += [] if result.status.complete else [str(result.status)]
    documents = [
        (short_source(source), list(facts))
        for source, facts in groupby(result.facts, lambda fact: fact.source)
    ]
    if format == "html":
        values = {"summary": str(result), "columns": _COLUMNS, "documents": documents}
        page = render_page("extraction/report.html", title=title, kind="extract", notes=notes, **values)
        return page if REPORT_MARK in page else f"{REPORT_MARK}\n{page}"
    lines = [REPORT_MARK, f"# {markdown_text(title)}", "", str(result)]
    for source, facts in documents:
        lines += ["", f"## {markdown_text(source)}", "", f"| {' | '.join(_COLUMNS)} |", "| --- " * 4 + "|"]
        lines += map(_row, facts)
    if notes:
        lines += ["", "## Notes", "", *(f"- {markdown_text(note)}" for note in notes)]
    return "\n".join(lines) + "\n"


def _row(fact: ExtractedFact) -> str:
    return f"| {' | '.join(markdown_text(getattr(fact, column)) for column in _COLUMNS)} |"
