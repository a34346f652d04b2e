"""HTML: a page's title, its main part as blocks, and its links."""

import re
from collections.abc import Callable
from dataclasses import replace

import lxml.html
from lxml import etree
from lxml.html import HtmlElement

from factwalk.sources.content import Block, Content, Unreadable, one_line
from factwalk.sources.readers.html_blocks import BlockWriter, link_target
from factwalk.sources.readers.html_data import embedded_data
from factwalk.sources.readers.html_panels import unfold
from factwalk.sources.readers.html_surroundings import surroundings
from factwalk.sources.readers.superscripts import settled
from factwalk.text import search_key
from factwalk.text.charsets import as_text

_NEVER_TEXT = (
    "//script|//style|//template|//noscript|//svg|//iframe|//object|//select|//textarea|//button|//dialog|"
    "//nav|//*[@role='navigation' or @role='search' or @role='dialog']"
)
_AROUND = "(//header|//footer|//aside)[not(ancestor::main|ancestor::article|ancestor::section)]"
_LANDMARKS = "//*[@role='banner' or @role='contentinfo']"
_FURNITURE = re.compile(
    r"(?:site-|main-|top-|page-)?(?:nav|navbar|navigation|footer|breadcrumbs?|pagination|skip-link)|"
    r"cookie-?(?:banner|notice|consent|bar)|headerlink|mw-editsection|advert(?:isement)?"
)
_TITLE_PARTS = re.compile(r" [|·•–—»:-]+ ")
# A shorter page has no surroundings worth the risk of losing text.
_CLUTTERED_FROM = 2000
_SCRIPTS = "//script[not(@type) or @type='' or @type='module' or contains(@type, 'script')]"
_EMPTY_PLACES = (
    "(.//div|.//section|.//ul|.//ol|.//dl|.//table|.//tbody)[@id][not(normalize-space() or .//img)]"
)
_BARE, _SPARSE = 200, 1000  # characters
_REFRESH = re.compile(r"\s*(\d{1,6})[\d.]*\s*[;,]\s*(?:url\s*=)?(.+)", re.IGNORECASE | re.DOTALL)
# After a longer wait, the page has been there to be read.
_LONGEST_DELAY = 10  # seconds


def read_html(
    text: str,
    base: str,
    *,
    main_text: bool = False,
    wrapped: bool = False,
    title_of: Callable[[list[Block]], str] | None = None,
) -> Content:
    """`wrapped` says that a line break may be an editor's rather than the author's."""
    parser = _parser()
    try:
        root = lxml.html.document_fromstring(text.encode("utf-8", "replace"), parser)
    except etree.ParserError:
        return Content("", [])
    if any("depth" in error.message for error in parser.error_log):
        raise Unreadable("it is nested too deeply to be read.")
    for declared in root.xpath("//base/@href")[:1]:
        base = link_target(base, declared, as_url=True) or base
    robots = " ".join(root.xpath("//meta[@name='robots' or @name='ROBOTS']/@content")).lower()
    hrefs = [] if "nofollow" in robots else root.xpath("//a/@href|//area/@href|//frame/@src|//iframe/@src")
    exits = [target for href in hrefs if (target := link_target(base, href))]
    data = embedded_data(root, base)
    tab_title = one_line(root.findtext(".//title") or "")
    has_scripts = bool(root.xpath(_SCRIPTS))
    around = _drop_furniture(root)
    mains = root.xpath("//main|//*[@role='main']")
    blocks = BlockWriter(base, wrapped).blocks_of(part := mains[0] if len(mains) == 1 else root)
    if main_text and not mains and sum(len(block.text) for block in blocks) > _CLUTTERED_FROM:
        blocks = _main_text(text, blocks)
    blocks = settled(blocks)
    title = title_of(blocks) if title_of else _title(tab_title, blocks, first_is_title=wrapped)
    blocks = [replace(b, level=0) if b.kind == "heading" and b.text == title else b for b in blocks]
    content = Content(title, blocks, data, list(dict.fromkeys(exits)), indexable="noindex" not in robots)
    if part is not root and part.getparent() is not None:
        part.drop_tree()
        around.insert(0, root)
    content.surroundings = surroundings(around, base, title)
    if has_scripts:
        content.scripts = "fill" if _awaits_text(part, content) else "some"
    return content


def refresh_target(page: bytes, charset: str, base: str) -> str:
    """Where a `meta` refresh leads at once, or "". One for browsers without scripts leads to no content."""
    if not re.search(rb"(?i)http-equiv\s*=\s*\W?refresh", page):
        return ""
    root = etree.HTML(as_text(page, charset).encode("utf-8", "replace"), _parser())
    for meta in () if root is None else root.xpath("//meta[@http-equiv][not(ancestor::noscript)]"):
        found = _REFRESH.fullmatch(meta.get("content", ""))
        if found and meta.get("http-equiv").lower() == "refresh" and int(found[1]) <= _LONGEST_DELAY:
            target = link_target(base, found[2].strip("'\" "))
            return "" if target == base else target
    return ""


def _parser() -> lxml.html.HTMLParser:
    return lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)


def _awaits_text(main: HtmlElement, content: Content) -> bool:
    """It says next to nothing, or little and has an empty place that a script can find."""
    said = [block for block in content.blocks if block.kind != "heading"]
    length = sum(len(block.text) for block in said)
    has_facts = content.data or any(block.kind in ("field", "row", "item") for block in said)
    return (length < _BARE and not has_facts) or (length < _SPARSE and bool(main.xpath(_EMPTY_PLACES)))


def _drop_furniture(root: HtmlElement) -> list[HtmlElement]:
    """Gives those of the dropped parts that may say something about the site."""
    unwanted = unfold(root) + root.xpath(_NEVER_TEXT)
    around = [e for e in root.xpath(_AROUND) if e.find(".//h1") is None and e.find(".//dl") is None]
    around += root.xpath(_LANDMARKS)
    for element in root.xpath("//body//*[@class or @id][not(self::main or .//h1 or .//main)]"):
        names = f"{element.get('class', '')} {element.get('id', '')}".lower().split()
        if element.tag not in ("section", "h1", "h2", "h3") and (
            found := list(filter(_FURNITURE.fullmatch, names))
        ):
            is_footer = all(name.endswith("footer") for name in found)
            (around if is_footer else unwanted).append(element)
    _drop(unwanted)
    shown = [
        element
        for element in dict.fromkeys(around)
        if root in element.iterancestors()
        and not element.xpath("self::body|ancestor::main|ancestor::article")
    ]
    _drop(around)
    return shown


def _drop(elements: list[HtmlElement]) -> None:
    for element in elements:
        if element.getparent() is not None and element.tag != "body":
            element.drop_tree()


def _main_text(page: str, blocks: list[Block]) -> list[Block]:
    """Keeps the prose that trafilatura keeps, and all tables and fields, which it tends to lose."""
    import trafilatura

    kept = search_key(trafilatura.extract(page, favor_recall=True, include_comments=False, fast=True) or "")
    if not kept:
        return blocks
    return [b for b in blocks if b.kind not in ("text", "item") or search_key(b.text)[:80] in kept]


def _title(tab_title: str, blocks: list[Block], first_is_title: bool) -> str:
    """The page's own name: the heading that the tab's title repeats, without the site's name."""
    headings = [block for block in blocks if block.kind == "heading"]
    parts = _TITLE_PARTS.split(tab_title)
    repeated = [
        h.text
        for h in headings[:3]
        if h.text in parts or (h.level == 1 and len(h.text) > 2 and h.text in tab_title)
    ]
    if repeated:
        # A site's name heads every page, so the page's own heading comes after it.
        return next((text for text in repeated if tab_title.startswith(text)), repeated[-1])
    main = [heading.text for heading in headings if heading.level == 1]
    if len(main) == 1 and (not tab_title or blocks[0].text == main[0]):
        return main[0]
    if not tab_title and first_is_title and main and blocks[0].text == main[0]:
        return main[0]
    return tab_title
