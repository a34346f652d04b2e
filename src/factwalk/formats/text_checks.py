"""The first pass over a text file: whether it is whole text, in which encoding, and its digest."""

import codecs
import gzip
import hashlib
import io
import re
import stat
import zlib
from functools import partial
from pathlib import Path

from factwalk.formats.textfile import MAX_HEAD, MAX_LINE, TextFile, bad_file, unpacked
from factwalk.text import composed
from factwalk.text.charsets import known_encoding, legacy_encoding, unicode_encoding

MAX_PACKING = 500  # how many times its own size a gzip file may unpack to
_ALWAYS_UNPACKED = 20_000_000
_CHUNK = 1 << 20

_NOT_TEXT = (
    (b"PK\x03\x04", "a zip archive or a workbook. Unpack it, or save the sheet as CSV"),
    (b"\xd0\xcf\x11\xe0", "an old or password-protected Office document. Save it as plain xlsx or CSV"),
    (
        b"SQLite format 3\0",
        "a store or a damaged SQLite database, not a text file. A store is opened with --graph X.db",
    ),
    (b"%PDF-", "a PDF document, not a text file. Pass a text file instead"),
    (b"BZh91AY", "packed with bzip2. Unpack it, or pack it with gzip"),
    (b"\xfd7zXZ", "packed with xz. Unpack it, or pack it with gzip"),
    (b"\x28\xb5\x2f\xfd", "packed with zstd. Unpack it, or pack it with gzip"),
)
_XML_ENCODING = re.compile(rb"""\s*<\?xml[^>]*encoding=["']([\w.-]+)["']""")
_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")
# Leaves out what Windows-1252 forms by chance: "ß" or "É" before punctuation, "é" before a no-break space.
_DECODED = re.compile("[^\0-\x7f\udc80-\udcff\u07c0-\u07ff\u0240-\u027f\u9800-\u983f]")


def check_text(path: Path, given: str = "") -> TextFile:
    """Reads the whole file, since its last byte can decide the encoding. Unicode wins over a `given` one."""
    try:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            raise bad_file(path, "this is a folder. Name the files in it.")
        if not stat.S_ISREG(status.st_mode):
            raise bad_file(path, "a pipe or device cannot be read twice. Save its content to a file first.")
        with unpacked(path) as stream:
            start = stream.read(4096)
        _refuse_known_binary(path, start)
        encoding = given if given.startswith(("utf-16", "utf-32")) else unicode_encoding(start)
        try:
            return _scan(path, status.st_size, encoding)
        except UnicodeError as error:
            if encoding.startswith(("utf-16", "utf-32")):
                problem = f"the {encoding.upper()} text is damaged or cut off. Copy or export the file again."
                raise bad_file(path, problem) from error
        return _scan_legacy(path, status.st_size, start, given)
    except (FileNotFoundError, NotADirectoryError) as error:
        raise bad_file(path, "there is no such file. Check the path.") from error
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise bad_file(path, "the gzip data is cut off or damaged. Copy or download it again.") from error
    except OSError as error:
        problem = f"the file cannot be read ({error.strerror}). Check the path and its permissions."
        raise bad_file(path, problem) from error


def _refuse_known_binary(path: Path, start: bytes) -> None:
    for signature, what in _NOT_TEXT:
        if start.startswith(signature):
            raise bad_file(path, f"this is {what}.")
    if 0 in start and unicode_encoding(start).startswith("utf-8"):
        raise bad_file(path, "this is binary data, not text. Export it as a text file.")


def _scan(path: Path, size: int, encoding: str) -> TextFile:
    digest = hashlib.sha256()
    head, blank = "", True
    line, line_length, overlong_line, length = 1, 0, 0, 0
    with unpacked(path) as stream:
        text = io.TextIOWrapper(stream, encoding)
        while chunk := text.read(_CHUNK) + text.readline(_CHUNK):
            if (zero := chunk.find("\0")) >= 0:
                problem = "there is binary data in the text. Copy or export the file again."
                raise bad_file(path, problem, line + chunk.count("\n", 0, zero))
            length += len(chunk)
            if length > max(_ALWAYS_UNPACKED, size * MAX_PACKING):
                problem = (
                    f"it unpacks to over {MAX_PACKING} times its size. If that is right, unpack it first."
                )
                raise bad_file(path, problem)
            first_end = chunk.find("\n")
            line_length += len(chunk) if first_end < 0 else first_end
            if line_length > MAX_LINE:
                overlong_line = overlong_line or line
            if first_end >= 0:
                line_length = len(chunk) - chunk.rfind("\n") - 1
                line += chunk.count("\n")
            head = head or chunk[:MAX_HEAD]
            blank = blank and chunk.isspace()
            digest.update(composed(chunk).encode())
    if blank:
        raise bad_file(path, "the file is empty. Check the path, or export it again.")
    return TextFile(path, size, encoding, digest.hexdigest(), head, overlong_line)


def _scan_legacy(path: Path, size: int, start: bytes, given: str) -> TextFile:
    """Text that is not UTF-8: as the user or its XML declaration says, or else as it looks."""
    declared = _XML_ENCODING.match(start)
    encoding = given or (known_encoding(declared[1].decode()) if declared else "")
    line, sample = _foreign_lines(path)
    if not given and (not encoding or encoding.startswith("utf")):
        encoding = legacy_encoding(sample)
        if start.startswith(codecs.BOM_UTF8) or _is_damaged_utf_8(sample, encoding):
            problem = (
                "the UTF-8 text is cut off, damaged or mixed with another encoding. Save it again as UTF-8."
            )
            raise bad_file(path, problem, line)
    try:
        return _scan(path, size, encoding)
    except UnicodeError as error:
        problem = f"the text is not in {encoding}. Give its --encoding, or save it as UTF-8."
        raise bad_file(path, problem, line) from error


def _foreign_lines(path: Path) -> tuple[int, bytes]:
    """The first line that is not UTF-8, and the first lines that are not ASCII."""
    first, sample = 0, bytearray()
    with unpacked(path) as stream:
        text = io.TextIOWrapper(stream, "utf-8", "surrogateescape")
        for number, line in enumerate(iter(partial(text.readline, _CHUNK), ""), 1):
            if not line.isascii():
                first = first or number * bool(_ESCAPED_BYTE.search(line))
                sample += (
                    line.encode(errors="surrogateescape") if len(sample) < _CHUNK or first == number else b""
                )
            if first and len(sample) >= _CHUNK:
                break
    return first, bytes(sample)


def _is_damaged_utf_8(sample: bytes, otherwise: str) -> bool:
    text = sample.decode(errors="surrogateescape")
    stray = len(_ESCAPED_BYTE.findall(text))
    # A lone "é" at the end may be whole Windows-1252 or half a character.
    if stray <= 3 and (end := re.search(rb"[\xc2-\xf4][\x80-\xbf]{0,2}\Z", sample)) and len(end[0]) == stray:
        return end[0].decode("latin-1") not in set("Éßàáäçèéêëìíîïñòóô")
    # Western letters hardly ever pair up into valid UTF-8 by chance, while those of other scripts often do.
    return len(_DECODED.findall(text)) > (stray / 20 if otherwise == "cp1252" else stray)
