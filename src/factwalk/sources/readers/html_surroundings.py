"""What stands around a page's main part, and so on every page of its site: header, sidebars and footer."""

from collections.abc import Iterable
from urllib.parse import unquote

from lxml.html import HtmlElement

from factwalk.sources.content import Block
from factwalk.sources.readers.html_blocks import BlockWriter
from factwalk.text import search_key


def surroundings(parts: Iterable[HtmlElement], base: str, title: str) -> list[Block]:
    """Their text without menus. Each part begins with `title`, so that it falls under no other heading."""
    found: list[Block] = []
    for part in parts:
        for link in part.xpath(".//a[starts-with(@href, '#')]"):
            link.drop_tree()
        for link in part.xpath(".//a[starts-with(@href, 'mailto:') or starts-with(@href, 'tel:')]"):
            _spell_out(link)
        found += [Block("heading", title), *filter(_says_more, BlockWriter(base).blocks_of(part))]
    kept: list[Block] = []
    for block in reversed(found):
        # A menu leaves its heading behind.
        if block.kind != "heading" or (kept and (kept[-1].kind != "heading" or kept[-1].level > block.level)):
            kept.append(block)
    return kept[::-1]


def _spell_out(link: HtmlElement) -> None:
    """A link that reads "Write to us", or is an icon, has its address in the markup alone."""
    address = unquote(link.get("href").partition(":")[2].partition("?")[0])
    words = link.text_content().strip()
    if address and "@" not in words and not any(map(str.isdigit, words)):
        link.clear(keep_tail=True)
        link.text = f"{words}: {address}" if words else address


def _says_more(block: Block) -> bool:
    """Whether it has any word besides those of its links."""
    rest = block.text
    for link in block.links:
        rest = rest.replace(link.text, "", 1)
    return bool(search_key(rest))
