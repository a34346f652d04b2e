"""The frame of every report: one offline page, or Markdown in sections, and which of them is asked for."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote

import jinja2

from factwalk.errors import InputError
from factwalk.events import Citation
from factwalk.outputs import REPORT_MARK
from factwalk.researching.citations import place_of
from factwalk.sources.places import short_source
from factwalk.text import printable, shorten

_Result = TypeVar("_Result")

_MARKUP = re.compile(r"[\\`*_\[\]<>|~$]|&(?=#?\w+;)|^[#+=-]|(?<=^\d)[.)](?= )|(?<=^\d\d)[.)](?= )")
_WEB_ADDRESS = re.compile(r"https?://[^\s/]", re.IGNORECASE)
_FORMATS = {".markdown": "md", ".htm": "html"}


def written(result: _Result, format: str, writers: Mapping[str, Callable[[_Result], str | bytes]]) -> bytes:
    """What the writer of that format makes of the result."""
    if format not in writers:
        raise InputError(f"This run has no report in {format!r}. Use one of: {', '.join(writers)}.")
    report = writers[format](result)
    return report if isinstance(report, bytes) else report.encode("utf-8", "replace")


def render_page(template: str, **values: Any) -> str:
    """A template of this package, by its path, that extends "templates/page.html". All data is escaped.

    The shell needs `title`, `kind` and `notes`, and has the blocks `style` and `body`. It loads nothing and
    runs no script, so a picture is inline SVG.
    """
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("factwalk.researching", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["shorten"] = shorten
    environment.filters["short_source"] = short_source
    environment.filters["place"] = place_of
    environment.tests["web_address"] = is_web_address
    return printable(environment.get_template(template).render(**values))


def is_web_address(source: str) -> bool:
    """Whether a source may be a link. Any other scheme could run code when clicked."""
    return bool(_WEB_ADDRESS.match(source))


def render_markdown(
    title: str,
    sections: Iterable[tuple[str, Sequence[str]]],
    citations: Sequence[Citation],
    notes: Sequence[str],
) -> str:
    """A section is a heading, which may be empty, and its lines. One without lines is left out."""
    sources = [
        f"{number}. “{markdown_text(one.quote)}” {markdown_source(place_of(one), one.source)}"
        for number, one in enumerate(citations, 1)
    ]
    lines = [REPORT_MARK, f"# {markdown_text(title)}"]
    for heading, body in (*sections, ("Sources", sources), ("Notes", markdown_list(notes))):
        if body:
            lines += ["", f"## {markdown_text(heading)}", "", *body] if heading else ["", *body]
    return "\n".join(lines) + "\n"


def markdown_list(texts: Iterable[str]) -> list[str]:
    return [f"- {markdown_text(text)}" for text in texts]


def markdown_table(header: Sequence[str], rows: Iterable[Iterable[str]]) -> list[str]:
    """The cells of `rows` are Markdown already."""
    top = (map(markdown_text, header), ["---"] * len(header))
    return [f"| {' | '.join(row)} |" for row in (*top, *rows)]


def markdown_cited(text: str, marks: Iterable[int]) -> str:
    """`text` is Markdown already."""
    return (f"{text} " + "".join(f"\\[{mark}\\]" for mark in marks)).rstrip()


def markdown_text(text: object) -> str:
    """One line that shows as written, also in a table's cell."""
    return _MARKUP.sub(r"\\\g<0>", " ".join(printable(str(text)).split()))


def markdown_source(title: str, source: str) -> str:
    """A title with where it is from: a link for a web page, and otherwise text."""
    if is_web_address(source):
        return f"[{markdown_text(title or source)}]({quote(source, safe=':/?#@&=+,;%~', errors='replace')})"
    place = markdown_text(short_source(source))
    return f"{markdown_text(title)} ({place})" if title else place


def report_format(path: Path, formats: Sequence[str] = ("md", "html")) -> str:
    """Which of `formats` the file's extension asks for."""
    suffix = path.suffix.lower()
    if (format := _FORMATS.get(suffix, suffix[1:])) not in formats:
        endings = ", ".join(f".{name}" for name in formats)
        raise InputError(f"Cannot tell the report's format from {path}. End --out in one of: {endings}.")
    return format
