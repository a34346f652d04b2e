"""One outline of a document, written as Markdown, HTML, text or PDF."""

import random
import re
import textwrap
from collections.abc import Sequence
from html import escape
from pathlib import Path

# ("heading" | "paragraph", text), ("list", items), ("terms", pairs) or ("table", rows with the header first).
Block = tuple[str, object]

_LINK = re.compile(r"\[([^\]]+)\]\(([^)]+)\)")
_SYLLABLES = textwrap.wrap("bracordalfengrihaljunkellummornixorbpelquorissoltavulmverwynyarzed", 3)
_ENDINGS = ["a", "o", "ix", "on", "ia", "en", "ar", "us", "ora", "ent"]


def made_up_words(rng: random.Random, count: int) -> list[str]:
    """Capitalised words that differ from each other in their first syllables."""
    pairs = rng.sample([(a, b) for a in _SYLLABLES for b in _SYLLABLES if a != b], count)
    return [(a + b + rng.choice(_ENDINGS)).capitalize() for a, b in pairs]


def write(path: Path, title: str, blocks: Sequence[Block]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".pdf":
        path.write_bytes(_pdf(title, blocks))
    else:
        render = {".md": _markdown, ".html": html_page, ".txt": _text}[path.suffix]
        path.write_text(render(title, blocks), encoding="utf-8")


def _markdown(title, blocks):
    parts = [f"# {title}"]
    for kind, body in blocks:
        if kind == "table":
            rows = [body[0], ["---"] * len(body[0]), *body[1:]]
            parts.append("\n".join(f"| {' | '.join(row)} |" for row in rows))
        elif kind == "terms":
            parts.append("\n".join(f"- **{term}:** {value}" for term, value in body))
        elif kind == "list":
            parts.append("\n".join(f"- {item}" for item in body))
        else:
            parts.append(f"## {body}" if kind == "heading" else body)
    return "\n\n".join(parts) + "\n"


def html_page(title, blocks):
    def tag(name, text):
        linked = _LINK.sub(r'<a href="\2">\1</a>', escape(text))
        return f"<{name}>{linked}</{name}>"

    parts = [tag("h1", title)]
    for kind, body in blocks:
        if kind == "table":
            rows = ("".join(tag("td" if i else "th", cell) for cell in row) for i, row in enumerate(body))
            parts.append(f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>")
        elif kind == "terms":
            parts.append(f"<dl>{''.join(tag('dt', term) + tag('dd', value) for term, value in body)}</dl>")
        elif kind == "list":
            parts.append(f"<ul>{''.join(tag('li', item) for item in body)}</ul>")
        else:
            parts.append(tag("h2" if kind == "heading" else "p", body))
    menu = '<nav><a href="/">Home</a> <a href="/about">About us</a></nav>'
    return (
        f'<!doctype html><html><head><meta charset="utf-8">{tag("title", title)}</head>'
        f"<body>{menu}<main>{''.join(parts)}</main><footer>All rights reserved.</footer></body></html>"
    )


def _text(title, blocks):
    parts = [title]
    for kind, body in blocks:
        if kind == "table":
            parts.append("\n".join(" | ".join(row) for row in body))
        elif kind == "terms":
            parts.append("\n".join(f"{term}: {value}" for term, value in body))
        elif kind == "list":
            parts.append(
                "\n".join(item if item[0] == "[" or item[0].isdigit() else f"* {item}" for item in body)
            )
        else:
            parts.append(body)
    return _LINK.sub(r"\1 (\2)", "\n\n".join(parts)) + "\n"


def _pdf(title, blocks):
    """Wrapped lines of Helvetica, with no title among the metadata."""
    lines = [part for line in _text(title, blocks).splitlines() for part in textwrap.wrap(line, 95) or [""]]
    font = b"<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>"
    objects = [b"<< /Type /Catalog /Pages 2 0 R >>", b"", font]
    pages = []
    for first in range(0, len(lines), 52):
        shown = (re.sub(r"([\\()])", r"\\\1", line) for line in lines[first : first + 52])
        stream = ("BT /F1 10 Tf 14 TL 50 790 Td " + " ".join(f"({s}) Tj T*" for s in shown) + " ET").encode(
            "cp1252", "replace"
        )
        objects.append(b"<< /Length %d >>\nstream\n%s\nendstream" % (len(stream), stream))
        objects.append(
            b"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents %d 0 R "
            b"/Resources << /Font << /F1 3 0 R >> >> >>" % len(objects)
        )
        pages.append(b"%d 0 R" % len(objects))
    objects[1] = b"<< /Type /Pages /Count %d /Kids [%s] >>" % (len(pages), b" ".join(pages))
    data, table = b"%PDF-1.4\n", b""
    for number, body in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(data)
        data += b"%d 0 obj\n%s\nendobj\n" % (number, body)
    size = len(objects) + 1
    return data + (
        b"xref\n0 %d\n0000000000 65535 f \n%strailer\n<< /Size %d /Root 1 0 R >>\nstartxref\n%d\n%%%%EOF\n"
        % (size, table, size, len(data))
    )
