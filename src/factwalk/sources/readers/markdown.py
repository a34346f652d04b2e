"""Markdown, read through the HTML that it stands for."""

import re
from itertools import pairwise

from markdown_it import MarkdownIt
from markdown_it.rules_block import reference
from markdown_it.token import Token

from factwalk.sources.content import Block, Content, one_line
from factwalk.sources.readers.html import read_html
from factwalk.sources.readers.markup import FULL_LINE, read_markup
from factwalk.sources.readers.plain import runs_on
from factwalk.text import VOWEL_SIGNS

_FRONT_MATTER = re.compile(rf"\s*---\n(\w[\w{VOWEL_SIGNS} -]*:.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|$)", re.DOTALL)
_ENTRY = re.compile(rf"^(\w[\w{VOWEL_SIGNS} -]*):[ \t]*(.*(?:\n[ \t]*- .*)*)", re.MULTILINE)
_ANCHOR = re.compile(r"\{#[\w-]+\}$")


def read_markdown(text: str, base: str) -> Content:
    fields: list[Block] = []
    title = ""
    if front := _FRONT_MATTER.match(text):
        text = text[front.end() :]
        for label, written in _ENTRY.findall(front[1]):
            values = _values(written)
            if label.lower() == "title":
                title = ", ".join(values)
            elif values:
                fields.append(Block("field", f"{label}: {', '.join(values)}", cells=(label, *values)))
    content = read_markup(_html(text), base)
    content.identity = read_html(f"<main>{_parser(breaks=True).render(text)}</main>", base, wrapped=True)
    for version in (content, content.identity):
        version.blocks[:0] = fields
        version.title = title or version.title
    return content


def _parser(*, breaks: bool) -> MarkdownIt:
    return MarkdownIt("commonmark", {"breaks": breaks, "maxNesting": 100}).enable(["table", "strikethrough"])


def _html(text: str) -> str:
    parser = _parser(breaks=False)
    # Older dialects need no blank line before a link's definition.
    parser.block.ruler.at("reference", reference, {"alt": ["paragraph"]})
    tokens = parser.parse(text)
    for opening, token in pairwise(tokens):
        if token.children:
            _settle_breaks(token.children)
            if opening.type == "heading_open" and token.children[-1].type == "text":
                token.children[-1].content = _ANCHOR.sub("", token.children[-1].content)
    return str(parser.renderer.render(tokens, parser.options, {}))


def _settle_breaks(tokens: list[Token]) -> None:
    """A break within a sentence becomes a space. Others stay, since authors put a field on each line."""
    breaks = [n for n, token in enumerate(tokens) if token.type in ("softbreak", "hardbreak")]
    lines = [tokens[start + 1 : end] for start, end in pairwise([-1, *breaks, len(tokens)])]
    texts = ["".join(t.content for t in line if t.type in ("text", "code_inline")).strip() for line in lines]
    for n, place in enumerate(breaks):
        # Addresses take room too, and one that starts the next line did not fit on this one.
        addresses = "".join(str(token.attrs.get("href", "")) for token in (*lines[n], *lines[n + 1][:1]))
        full = tokens[place].type == "softbreak" and len(texts[n] + addresses) >= FULL_LINE
        tokens[place].type = "softbreak" if runs_on(texts[n], texts[n + 1], full=full) else "hardbreak"


def _values(written: str) -> list[str]:
    """A scalar or a flat list of YAML, which is all that front matter commonly holds."""
    written = written.strip()
    if written.startswith("[") and written.endswith("]"):
        parts = written[1:-1].split(",")
    else:
        parts = re.split(r"(?:^|\n)\s*- ", written)
    return [value for part in parts if (value := one_line(part).strip("\"'"))]
