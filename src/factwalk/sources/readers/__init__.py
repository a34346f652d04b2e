"""One reader for each format. `read_file` picks it by the file's first bytes, and then by its name."""

import re
from pathlib import Path

from factwalk.errors import InputError
from factwalk.files.paths import extension
from factwalk.formats.text_checks import check_text
from factwalk.sources.content import MAX_FILE, FileReading, Unreadable, one_line
from factwalk.text.charsets import as_text, known_encoding

MAX_MARKUP = 30_000_000  # markup takes many times its size as a tree

FORMATS = {
    **dict.fromkeys((".txt", ".text", ".adoc", ".org"), "text"),
    **dict.fromkeys((".md", ".markdown", ".mdown", ".mdx"), "markdown"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "records"),
    ".rst": "rst",
    ".pdf": "pdf",
    ".docx": "word",
}
_HTML_START = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html|head|body)\b", re.IGNORECASE)
_DECLARED = re.compile(rb"""<meta[^>]{0,200}charset\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE)
_OFFICE = b"\xd0\xcf\x11\xe0"


def format_of(name: str) -> str | None:
    return FORMATS.get(extension(name))


def read_file(
    path: Path, *, url: str = "", format: str | None = None, charset: str = "", main_text: bool = False
) -> FileReading:
    """Raises `Unreadable`. For a download, `url` is where it came from and `charset` what the server said.

    With `main_text`, a page that does not mark its main part loses what looks like its surroundings.
    """
    try:
        reading = _read(path, url, format or format_of(path.name), charset, main_text)
    except InputError as error:
        raise Unreadable(str(error).removeprefix(str(path)).lstrip(":, ")) from error
    except OSError as error:
        raise Unreadable(f"it cannot be read ({error.strerror}).", passing=True) from error
    except RecursionError as error:
        raise Unreadable("it is nested too deeply to be read.") from error
    name = url.rstrip("/").rpartition("/")[2] if url else Path(path.name.removesuffix(".gz")).stem
    for content in reading.contents:
        for version in filter(None, (content, content.identity)):
            version.title = version.title or one_line(name)
    if not url and all(content.is_empty() for content in reading.contents):
        raise Unreadable(reading.problems[0] if reading.problems else "it holds no text.")
    return reading


def _read(path: Path, url: str, format: str | None, charset: str, main_text: bool) -> FileReading:
    with path.open("rb") as file:
        start = file.read(2048)
    if format != "records":
        _require_size(path.stat().st_size, MAX_FILE)
    if start.lstrip().startswith(b"%PDF-") or (format == "pdf" and start):
        from factwalk.sources.readers.pdf import read_pdf

        return read_pdf(path)
    if start.startswith(_OFFICE):
        raise Unreadable("it is encrypted, or in an old Office format. Save it as .docx without a password.")
    if start.startswith(b"PK\x03\x04") or (format == "word" and start):
        from factwalk.sources.readers.word import read_word

        return read_word(path, url or path.as_uri())
    if start.startswith(b"{\\rtf"):
        raise Unreadable("it is RTF. Save it as .docx or as text.")
    if format == "records" or (format is None and start.lstrip(b"\xef\xbb\xbf \r\n").startswith(b'{"')):
        from factwalk.sources.readers.records import read_records

        return read_records(check_text(path))
    declared = _DECLARED.search(start) if format not in ("text", "rst") else None
    text = _decoded(path, charset or (declared[1].decode() if declared else ""), download=bool(url))
    if format == "html" or _HTML_START.match(text):
        from factwalk.sources.readers.html import read_html

        _require_size(len(text), MAX_MARKUP)
        return FileReading([read_html(text, url or path.as_uri(), main_text=main_text)])
    if format == "markdown":
        from factwalk.sources.readers.markdown import read_markdown

        _require_size(len(text), MAX_MARKUP)
        return FileReading([read_markdown(text, url or path.as_uri())])
    if format == "rst":
        from factwalk.sources.readers.rst import read_rst

        return read_rst(text, url or path.as_uri())
    from factwalk.sources.readers.plain import read_plain

    return FileReading([read_plain(text)])


def _require_size(size: int, limit: int) -> None:
    if size > limit:
        raise Unreadable(f"it is larger than the limit of {limit // 1_000_000} MB. Split it.")


def _decoded(path: Path, declared: str, download: bool) -> str:
    encoding = known_encoding(declared)
    try:
        with check_text(path, "" if encoding.startswith("utf") else encoding).open() as stream:
            text = stream.read(MAX_FILE + 1)
    except InputError:
        if not (download and encoding) or b"\0" in path.read_bytes():
            raise
        # Browsers forgive a page its stray bytes, so such pages exist.
        text = as_text(path.read_bytes(), encoding).replace("\r\n", "\n")
    _require_size(len(text), MAX_FILE)
    return text
