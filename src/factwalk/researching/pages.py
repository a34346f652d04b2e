"""What every report shares: the shell of the HTML page, and text made safe for Markdown."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2

from factwalk.errors import InputError
from factwalk.sources.places import short_source
from factwalk.text import printable, shorten

_MARKUP = re.compile(r"[\\`*_\[\]<>|~$]|&(?=#?\w+;)|^[#+=-]|(?<=^\d)[.)](?= )|(?<=^\d\d)[.)](?= )")
_WEB_ADDRESS = re.compile(r"https?://[^\s/]", re.IGNORECASE)
_FORMATS = {".markdown": "md", ".htm": "html"}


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
    environment.tests["web_address"] = is_web_address
    return printable(environment.get_template(template).render(**values))


def is_web_address(source: str) -> bool:
    """Whether a source may be a link. Any other scheme could run code when clicked."""
    return bool(_WEB_ADDRESS.match(source))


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
