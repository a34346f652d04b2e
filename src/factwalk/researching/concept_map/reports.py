"""A concept map as Markdown, or as one offline page with its pictures."""

from factwalk.events import Citation
from factwalk.researching.citations import Footnotes
from factwalk.researching.concept_map.picture import concept_picture, document_picture
from factwalk.researching.concept_map.result import ConceptMap
from factwalk.researching.pages import (
    markdown_cited,
    markdown_list,
    markdown_source,
    markdown_text,
    render_markdown,
    render_page,
    written,
)


def map_report(found: ConceptMap, format: str) -> bytes:
    """`format` is "md" or "html"."""
    return written(found, format, {"md": _markdown, "html": _html})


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
        return markdown_cited("", footnotes(citations))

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
    unresolved = markdown_list(one.text for one in found.unresolved)
    sections = {
        "Concepts": concepts,
        "Documents": documents,
        "Referred to, but not among the sources": unresolved,
    }
    return render_markdown(found.topic, sections.items(), footnotes.citations, found.outcome.remarks)
