"""Markdown, read through the HTML that it stands for."""

import re

from markdown_it import MarkdownIt

from factwalk.sources.content import Block, Content, one_line
from factwalk.sources.readers.html import read_html

_FRONT_MATTER = re.compile(r"\s*---\n(\w[\w -]*:.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|$)", re.DOTALL)
_ENTRY = re.compile(r"^(\w[\w -]*):[ \t]*(.*(?:\n[ \t]*- .*)*)", re.MULTILINE)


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
    parser = MarkdownIt("commonmark", {"breaks": True, "maxNesting": 100}).enable(["table", "strikethrough"])
    content = read_html(f"<main>{parser.render(text)}</main>", base, wrapped=True)
    content.blocks[:0] = fields
    content.title = title or content.title
    return content


def _values(written: str) -> list[str]:
    """A scalar or a flat list of YAML, which is all that front matter commonly holds."""
    written = written.strip()
    if written.startswith("[") and written.endswith("]"):
        parts = written[1:-1].split(",")
    else:
        parts = re.split(r"(?:^|\n)\s*- ", written)
    return [value for part in parts if (value := one_line(part).strip("\"'"))]
