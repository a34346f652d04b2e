"""Goes through the documents once, for their structure and for the prose that is left to the model."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from factwalk.graphs.base import Graph
from factwalk.metering import current_meter
from factwalk.progress import OnProgress, Progress
from factwalk.researching.extraction import prompts
from factwalk.researching.extraction.claims import PAGE_URL, Claim, NameMention
from factwalk.researching.extraction.from_graph import graph_claims
from factwalk.researching.extraction.material import Material
from factwalk.researching.extraction.page import Page, folder_of
from factwalk.researching.extraction.pieces import Piece, Wanted
from factwalk.researching.extraction.prose import claims_of
from factwalk.researching.extraction.structure import read_structure
from factwalk.researching.extraction.templates import read_alike
from factwalk.researching.extraction.values import in_parts
from factwalk.sources import Passage
from factwalk.sources.base import digest_of
from factwalk.sources.content import Block, Content, one_line
from factwalk.sources.corpus import Corpus
from factwalk.sources.passages import cut, document_from
from factwalk.text import without_qualifier

# A longer document is about more than its title names.
_LONGEST_ON_ONE_SUBJECT = 20_000
_FEWEST_WORDS_OF_PROSE = 10
_USUAL_LABELS = 8


@dataclass(frozen=True)
class Prose:
    """A piece in its document. `key` depends on little but the text, so that it is seldom read again."""

    key: str
    piece: Piece
    about: NameMention | None
    document: str
    # Its place in the document, from 1.
    number: int


@dataclass
class MaterialSurvey:
    documents: dict[str, str] = field(default_factory=dict)  # each one's source, by its id
    pages: list[tuple[NameMention, str]] = field(default_factory=list)
    structured: list[Claim] = field(default_factory=list)
    prose: list[Prose] = field(default_factory=list)
    # What a question falls back on where no fact fits, by document.
    passages: dict[str, Sequence[Passage]] = field(default_factory=dict)

    def claims(self, read: Mapping[str, Any], wanted: Wanted) -> list[Claim]:
        """Those of the structure, and of the prose that has been `read`."""
        done = [prose for prose in self.prose if prose.key in read]
        read = read_alike({prose.key: prose.piece for prose in done}, read)
        return self.structured + [
            c for p in done for c in claims_of(read[p.key], p.piece, p.about, p.document, wanted)
        ]


# A document's id, what a text in it is about, and that text.
_Unread = tuple[str, NameMention | None, str]


def survey(material: Material, progress: OnProgress) -> MaterialSurvey:
    found = MaterialSurvey()
    left = _in_documents(material.corpus, found, progress) if material.corpus else []
    if material.graph is not None:
        left += _in_graph(material.graph, found)
    found.prose = list(_pieces(left, found))
    return found


def _in_graph(graph: Graph, found: MaterialSurvey) -> list[_Unread]:
    """A graph counts as one document, whose prose is its long values."""
    id = f"graph {graph.name}"
    claims = graph_claims(graph, id)
    found.documents[id] = id
    found.structured += claims
    texts = [
        c for c in claims if isinstance(c.object, str) and len(c.object.split()) >= _FEWEST_WORDS_OF_PROSE
    ]
    return [
        (id, claim.subject, piece)
        for claim in texts
        for _, _, piece in cut(Content("", [Block("text", one_line(claim.value))]))
    ]


def _in_documents(corpus: Corpus, found: MaterialSurvey, progress: OnProgress) -> list[_Unread]:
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
        found.passages[info.id] = document_from(info, content).passages
        text = "\n".join(block.text for block in content.blocks if block.kind != "heading")
        for about, blocks in structure.prose:
            about = None if about is page.subject and len(text) > _LONGEST_ON_ONE_SUBJECT else about
            left += [(info.id, about, piece) for _, _, piece in cut(Content("", blocks))]
    progress(Progress("Reading the structure", len(documents), len(documents), "documents"))
    return left


def _pieces(left: list[_Unread], found: MaterialSurvey) -> Iterator[Prose]:
    """The fields of the pages in its folder tell the model what to call a piece's relations."""
    labels = defaultdict[tuple[str, ...], Counter[str]](Counter)
    parts = (part for claim in found.structured for part in in_parts(claim) if part.relation != PAGE_URL)
    for document, relation in dict.fromkeys(
        (part.document, part.relation) for part in parts if not part.weak
    ):
        labels[folder_of(found.documents[document])][relation] += 1
    turns = Counter[str]()
    for document, about, text in left:
        subject = without_qualifier(about.name)[0] if about else ""
        common = labels[folder_of(found.documents[document])].most_common(_USUAL_LABELS)
        piece = Piece(text, subject, [label for label, count in common if count > 1])
        turns[document] += 1
        yield Prose(digest_of(prompts.VERSION, subject, text), piece, about, document, turns[document])
