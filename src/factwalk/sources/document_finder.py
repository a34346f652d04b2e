"""Says which document a link or an entry of a bibliography stands for."""

import json
import re
from pathlib import PurePath

from rapidfuzz import fuzz

from factwalk.sources.base import DocumentInfo
from factwalk.sources.index import Index
from factwalk.sources.terms import named_spans, query_terms, title_key
from factwalk.text import search_key

_ADDRESS = re.compile(r"(?:https?://|/|[A-Za-z]:\\)\S*|/.*\.\w{2,8}")
_FILE_NAME = re.compile(r"[\w.-]+\.(?:md|markdown|rst|txt|html?|pdf|docx)\b")
_PARTS = re.compile(r"[.,;?!]\s|[\"“”«»()\[\]*]")
_SAME_TITLE = 92


def find_document(index: Index, reference: str) -> DocumentInfo | None:
    reference = reference.strip().encode("utf-8", "replace").decode()
    if _ADDRESS.fullmatch(reference):
        return _at(index, reference)
    if found := index.documents("id = ?", reference):
        return found[0]
    return _titled(index, reference) or _named_file(index, reference) or _misspelled(index, reference)


def _at(index: Index, address: str) -> DocumentInfo | None:
    """Sites and wikis leave out the extension, or link to the page that a source file will become."""
    bare = re.sub(r"(?:/index)?\.(?:html?|md|rst)$|/$", "", address.partition("#")[0])
    endings = (
        "",
        "/",
        ".html",
        ".md",
        ".htm",
        ".rst",
        "/index.html",
        "/index.md",
        "/index.rst",
        "/README.md",
    )
    for candidate in (address, *(bare + ending for ending in endings)):
        if found := index.documents("id = ?", candidate):
            return found[0]
    # A Sphinx label holds for a whole project, so a link to one has no folder to go by.
    label = "" if "://" in address else PurePath(address).name
    labelled = index.documents("number in (select document from labels where name = ?)", label)
    return labelled[0] if len(labelled) == 1 else None


def _titled(index: Index, reference: str) -> DocumentInfo | None:
    whole = search_key(reference)
    spans = [whole, title_key(reference), *named_spans(reference, longest=40)]
    found = index.documents("title_key in (select value from json_each(?))", json.dumps(spans))
    if exact := [document for document in found if search_key(document.title) == whole]:
        return exact[0]
    # "Graphs" is in many a title, so a title counts only where punctuation sets it off or it is long.
    parts = [search_key(part) for part in _PARTS.split(reference)]
    runs = {" ".join(filter(None, parts[i:j])) for i in range(len(parts)) for j in range(i + 1, i + 6)}
    cited = [d for d in found if title_key(d.title) in runs or len(title_key(d.title).split()) >= 5]
    return max(cited, key=lambda d: (search_key(d.title) in whole, len(d.title)), default=None)


def _named_file(index: Index, reference: str) -> DocumentInfo | None:
    for name in _FILE_NAME.findall(reference):
        ending = index.documents("substr(id, -length(?1)) = ?1", name)
        if len(found := [document for document in ending if PurePath(document.id).name == name]) == 1:
            return found[0]
    return None


def _misspelled(index: Index, reference: str) -> DocumentInfo | None:
    """A title with a slip in it. Other numbers or whole other words make another title."""
    terms = [f"title : {term}" for term in query_terms(reference)]
    parts = [key for part in (reference, *_PARTS.split(reference)) if len(key := search_key(part)) > 15]
    for passage in index.passages(list(index.matching(terms, 20))).values() if parts else ():
        title = search_key(passage.title)
        if any(fuzz.ratio(part, title) >= _SAME_TITLE and _only_slips(part, title) for part in parts):
            return index.documents("id = ?", passage.document)[0]
    return None


def _only_slips(one: str, other: str) -> bool:
    if one.replace(" ", "") == other.replace(" ", ""):
        return True
    ours, theirs = one.split(), other.split()
    differing = [(a, b) for a, b in zip(ours, theirs, strict=False) if a != b]
    return len(ours) == len(theirs) and all(
        a.isalpha() and len(a) > 4 and fuzz.ratio(a, b) >= 80 for a, b in differing
    )
