"""A concept map as Markdown, or as one offline page with its pictures."""

from factwalk.errors import InputError
from factwalk.events import Citation
from factwalk.outputs import REPORT_MARK
from factwalk.researching.concept_map.picture import concept_picture, document_picture
from factwalk.researching.concept_map.result import ConceptMap
from factwalk.researching.outcome import Footnotes
from factwalk.researching.pages import markdown_source, markdown_text, render_page

FORMATS = ("md", "html")


def map_report(found: ConceptMap, format: str) -> bytes:
    """`format` is one of `FORMATS`."""
    if format not in FORMATS:
        raise InputError(f"A map has no report in {format!r}. Use one of: {', '.join(FORMATS)}.")
    return (_markdown(found) if format == "md" else _html(found)).encode("utf-8", "replace")


def _html(found: ConceptMap) -> str:
    return render_page(
        "concept_map/report.html",
        title=found.topic,
        kind="map",
        notes=found.outcome.remarks,
        map=found,
        names=_names(found),
        concept_picture=concept_picture(found),
        document_picture=document_picture(found),
        footnotes=Footnotes(),
    )


def _names(found: ConceptMap) -> dict[str, str]:
    return {c.id: c.name for c in found.concepts} | {d.id: d.title for d in found.documents}


def _markdown(found: ConceptMap) -> str:
    footnotes, names = Footnotes(), {id: markdown_text(name) for id, name in _names(found).items()}

    def marks(citations: list[Citation]) -> str:
        return " " + "".join(f"\\[{number}\\]" for number in footnotes(citations)) if citations else ""

    concepts = []
    for concept in found.concepts:
        also = f" (also {markdown_text(', '.join(concept.aliases))})" if concept.aliases else ""
        count = f"{len(concept.documents)} of {len(found.documents)} documents"
        concepts.append(f"- **{names[concept.id]}**{also}, in {count}{marks(concept.citations)}")
        concepts += [
            f"  - {markdown_text(link.relation)} **{names[link.target]}**{marks(link.citations)}"
            for link in found.links
            if link.source == concept.id
        ]
    documents = []
    for document in found.documents:
        reached = f"round {document.round}" if document.round else "start"
        aside = ", off the subject" if document.aside else ""
        documents.append(f"- {markdown_source(document.title, document.source)}: {reached}{aside}")
        documents += [
            f"  - cites {names[link.target]}{marks(link.citations)}"
            for link in found.references
            if link.source == document.id
        ]
    sections = {
        "Concepts": concepts,
        "Documents": documents,
        "Referred to, but not among the sources": [
            f"- {markdown_text(one.text)}" for one in found.unresolved
        ],
        "Sources": [
            f"{number}. “{markdown_text(c.quote)}” {markdown_source(c.title, c.source)}"
            for c, number in footnotes.numbers.items()
        ],
        "Notes": [f"- {markdown_text(note)}" for note in found.outcome.remarks],
    }
    lines = [REPORT_MARK, f"# {markdown_text(found.topic)}"]
    for heading, entries in sections.items():
        lines += ["", f"## {heading}", "", *entries] if entries else []
    return "\n".join(lines) + "\n"
