"""Goes through the documents once, for their structure and for the prose that is left to the model."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from factwalk.graphs.base import Graph
from factwalk.metering import current_meter
from factwalk.progress import OnProgress, Progress
from factwalk.researching.extraction import prompts
from factwalk.researching.extraction.claims import Claim, Mention
from factwalk.researching.extraction.from_graph import graph_claims
from factwalk.researching.extraction.marking import TIME
from factwalk.researching.extraction.material import Material
from factwalk.researching.extraction.page import Page, folder_of
from factwalk.researching.extraction.pieces import OCCASION, Piece, Vocabulary, Wanted
from factwalk.researching.extraction.prose import claims_of
from factwalk.researching.extraction.relations import usual_name
from factwalk.researching.extraction.spelling import without_qualifier
from factwalk.researching.extraction.structure import read_structure
from factwalk.researching.extraction.values import in_parts
from factwalk.sources.base import digest_of
from factwalk.sources.content import Block, Content, one_line
from factwalk.sources.corpus import Corpus
from factwalk.sources.passages import cut
from factwalk.text import search_key

# A longer document is about more than its title names.
_LONGEST_ON_ONE_SUBJECT = 20_000
_FEWEST_WORDS_OF_PROSE = 10


@dataclass(frozen=True)
class Prose:
    """A piece in its document. `key` depends on little but the text, so that it is seldom read again."""

    key: str
    piece: Piece
    about: Mention | None
    document: str


@dataclass
class Survey:
    documents: dict[str, str] = field(default_factory=dict)  # each one's source, by its id
    pages: list[tuple[Mention, str]] = field(default_factory=list)
    structured: list[Claim] = field(default_factory=list)
    prose: list[Prose] = field(default_factory=list)

    def claims(self, read: Mapping[str, Any], wanted: Wanted) -> list[Claim]:
        """Those of the structure, and of the prose that has been `read`."""
        done = (prose for prose in self.prose if prose.key in read)
        return self.structured + [
            c for p in done for c in claims_of(read[p.key], p.piece, p.about, p.document, wanted)
        ]


# A document's id and its words, what a text in it is about, and that text.
_Unread = tuple[str, Vocabulary, Mention | None, str]


def survey(material: Material, progress: OnProgress) -> Survey:
    found = Survey()
    left = _in_documents(material.corpus, found, progress) if material.corpus else []
    if material.graph is not None:
        left += _in_graph(material.graph, found)
    found.prose = list(_pieces(left, found))
    return found


def _in_graph(graph: Graph, found: Survey) -> list[_Unread]:
    """A graph counts as one document, whose prose is its long values."""
    id = f"graph {graph.name}"
    claims = graph_claims(graph, id)
    found.documents[id] = id
    found.structured += claims
    texts = [
        c for c in claims if isinstance(c.object, str) and len(c.object.split()) >= _FEWEST_WORDS_OF_PROSE
    ]
    return [
        (id, Vocabulary.of(claim.value), claim.subject, piece)
        for claim in texts
        for _, _, piece in cut(Content("", [Block("text", one_line(claim.value))]))
    ]


def _in_documents(corpus: Corpus, found: Survey, progress: OnProgress) -> list[_Unread]:
    find = cache(corpus.find)
    documents = corpus.documents()
    folders = [folder_of(info.source) for info in documents]
    sizes = Counter(folders)
    top = min(sizes, key=len)
    left: list[_Unread] = []
    for done, (info, folder) in enumerate(zip(documents, folders, strict=True)):
        progress(Progress("Reading the structure", done, len(documents), "documents"))
        current_meter().check()
        content = corpus.content(info.id) or Content(info.title, [])
        is_root = len(folder) == len(top) and all(other[: len(top)] == top for other in sizes)
        page = Page(info, content, find, folder[-1] if sizes[folder] > 1 and not is_root else "")
        structure = read_structure(page)
        found.documents[info.id] = info.source
        found.pages += [(page.subject, info.id)] if page.is_titled else []
        found.structured += structure.claims
        text = "\n".join(block.text for block in content.blocks if block.kind != "heading")
        vocabulary = Vocabulary.of(text)
        for about, blocks in structure.prose:
            about = None if about is page.subject and len(text) > _LONGEST_ON_ONE_SUBJECT else about
            left += [(info.id, vocabulary, about, piece) for _, _, piece in cut(Content("", blocks))]
    progress(Progress("Reading the structure", len(documents), len(documents), "documents"))
    return left


def _pieces(left: list[_Unread], found: Survey) -> Iterator[Prose]:
    names = [mention.name for mention, _ in found.pages] + [claim.subject.name for claim in found.structured]
    known = {key for name in names if " " in (key := search_key(without_qualifier(name)[0]))}
    parts = (part for claim in found.structured for part in in_parts(claim))
    stated = {(part.subject.identity or part.subject.place, usual_name(part.relation)) for part in parts}
    for document, vocabulary, about, text in left:
        subject = without_qualifier(about.name)[0] if about else ""
        thing = about and (about.identity or about.place)
        given = (
            [relation for relation in OCCASION if (thing, relation) in stated] if TIME.search(text) else []
        )
        piece = replace(vocabulary.piece(text, subject, known), stated=given)
        yield Prose(digest_of(prompts.VERSION, subject, text, *given), piece, about, document)
