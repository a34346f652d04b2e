"""An extraction's facts with their quotes, as Markdown or as one offline page."""

from itertools import groupby

from factwalk.researching.extraction.result import ExtractedFact, Extraction
from factwalk.researching.pages import (
    markdown_table,
    markdown_text,
    render_markdown,
    render_page,
    written,
)
from factwalk.sources.places import short_source

_COLUMNS = ("subject", "relation", "object", "quote")


def extraction_report(result: Extraction, format: str) -> bytes:
    """`format` is "md" or "html"."""
    return written(result, format, {"md": _markdown, "html": _html})


def _markdown(result: Extraction) -> str:
    sections = [("", [str(result)])]
    for source, facts in _by_document(result):
        rows = ([markdown_text(getattr(fact, column)) for column in _COLUMNS] for fact in facts)
        sections.append((source, markdown_table(_COLUMNS, rows)))
    return render_markdown(_title(result), sections, (), _notes(result))


def _html(result: Extraction) -> str:
    return render_page(
        "extraction/report.html",
        title=_title(result),
        kind="extract",
        notes=_notes(result),
        summary=str(result),
        columns=_COLUMNS,
        documents=_by_document(result),
    )


def _title(result: Extraction) -> str:
    return f"Facts from {', '.join(map(short_source, result.status.title.split(', ')))}"


def _notes(result: Extraction) -> list[str]:
    ending = [] if result.status.complete else [str(result.status)]
    return [*result.notes, *(f"Skipped {entry}" for entry in result.skipped), *ending]


def _by_document(result: Extraction) -> list[tuple[str, list[ExtractedFact]]]:
    groups = groupby(result.facts, lambda fact: fact.source)
    return [(short_source(source), list(facts)) for source, facts in groups]
