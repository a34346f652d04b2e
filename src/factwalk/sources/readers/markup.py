"""What Markdown and reStructuredText share: both are read through the HTML that they stand for."""

from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from factwalk.sources.content import Block, Content
from factwalk.sources.readers.html import read_html
from factwalk.text import words

# Editors wrap at more than this, so the author has ended a shorter line.
FULL_LINE = 40


def read_markup(html: str, base: str, *, title_leads: bool = False) -> Content:
    """`title_leads` says that a heading after some text is a section's, as in reStructuredText."""
    content = read_html(f"<main>{html}</main>", base, title_of=lambda b: _title(b, base, title_leads))
    # A row of badges leaves the marks that stood between them.
    content.blocks = [b for b in content.blocks if b.kind != "text" or b.text.strip(" |·•-–—/")]
    return content


def _title(blocks: list[Block], base: str, title_leads: bool) -> str:
    """The first heading, if it is the only one of the top level or has the file's or the folder's name."""
    headings = [block for block in blocks if block.kind == "heading"]
    if not headings or headings[0].level != 1:
        return ""
    first, path = headings[0], PurePosixPath(unquote(urlsplit(base).path))
    alone = all(other.level > 1 for other in headings[1:]) and (blocks[0] is first or not title_leads)
    names = filter(None, (words(path.stem), words(path.parent.name)))
    return first.text if alone or any(words(first.text)[: len(name)] == name for name in names) else ""
