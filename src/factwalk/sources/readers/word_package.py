"""The parts of a Word file as trees, in the usual or the Strict spelling, at a cost that its size allows."""

import posixpath
import zipfile
from typing import Any
from urllib.parse import unquote

from lxml import etree

from factwalk.sources.content import Unreadable

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
R = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"

_STRICT = {
    b'"http://purl.oclc.org/ooxml/wordprocessingml/main"': W,
    b'"http://purl.oclc.org/ooxml/officeDocument/relationships"': R,
    b'"http://purl.oclc.org/ooxml/officeDocument/math"': M,
}
_MAX_XML = 100_000_000
# Each element or attribute takes up to 200 bytes in a tree. Real files have a few for each packed byte.
_MOST_NODES, _NODES_PER_BYTE, _NODES_OF_ANY_FILE = 4_000_000, 20, 500_000
_CHUNK = 1 << 20


def setting(element: Any, path: str) -> str | None:
    """The value of the child at a path such as "pPr/pStyle". One that is only present is "true"."""
    child = None if element is None else element.find("/".join(W + name for name in path.split("/")))
    return None if child is None else str(child.get(f"{W}val", "true"))


class Package:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        members = archive.infolist()
        if any(member.flag_bits & 1 for member in members):
            raise Unreadable("it is encrypted. Save it without a password.")
        markup = [member for member in members if member.filename.endswith((".xml", ".rels"))]
        if sum(member.file_size for member in markup) > _MAX_XML:
            raise Unreadable(
                f"it unpacks to more than the limit of {_MAX_XML // 1_000_000} MB of text. Split it."
            )
        self._archive, self._members = archive, {member.filename.lower(): member for member in markup}
        packed = sum(member.compress_size for member in markup)
        self._room = min(_NODES_OF_ANY_FILE + _NODES_PER_BYTE * packed, _MOST_NODES)

    def tree(self, name: str) -> Any:
        """A part that is missing is empty."""
        if (member := self._members.get(name.lower())) is None:
            return etree.Element("missing")
        chunks = []
        with self._archive.open(member) as stream:
            while chunk := stream.read(_CHUNK):
                self._room -= chunk.count(b"<") - chunk.count(b"</") + chunk.count(b'="')
                if self._room < 0:
                    raise Unreadable("it holds far more markup than text. Split it, or save it as text.")
                chunks.append(chunk)
        xml = b"".join(chunks)
        for strict, usual in _STRICT.items():
            xml = xml.replace(strict, f'"{usual[1:-1]}"'.encode())
        return etree.fromstring(
            xml, etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
        )

    def relations(self, name: str = "") -> list[tuple[str, str, str]]:
        """The id, kind and target of all that a part refers to, or else the package."""
        folder, file = posixpath.split(name)
        found = []
        for one in self.tree(posixpath.join(folder, "_rels", f"{file}.rels")):
            target = one.get("Target", "")
            if one.get("TargetMode") != "External":
                target = posixpath.normpath(posixpath.join("/", folder, unquote(target))).lstrip("/")
            found.append((one.get("Id"), one.get("Type", "").rpartition("/")[2], target))
        return found
