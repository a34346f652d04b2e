"""Opens text as people save it: gzipped, with a byte-order mark, in any encoding, with CRLF."""

import codecs
import gzip
import hashlib
import io
import re
import stat
import unicodedata
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import BinaryIO, Protocol, TextIO, cast

from factwalk.errors import InputError
from factwalk.formats.options import ReadOptions
from factwalk.text.charsets import known_encoding, legacy_encoding, unicode_encoding

MAX_LINE = 16_000_000  # characters in a line, a cell or an XML value
MAX_PACKING = 500  # how many times its own size a gzip file may unpack to
_ALWAYS_UNPACKED = 20_000_000
_CHUNK = 1 << 20
_HEAD = 1 << 18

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
_NOT_ASCII_WORD = re.compile(r"(?<!\w)\w*?[^\0-\x7f]\w*", re.UNICODE)
_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")
# Leaves out what Windows-1252 forms by chance: "ß" or "É" before punctuation, "é" before a no-break space.
_DECODED = re.compile("[^\0-\x7f\udc80-\udcff\u07c0-\u07ff\u0240-\u027f\u9800-\u983f]")


def bad_file(path: Path, problem: str, line: int = 0) -> InputError:
    """The error for a file that cannot be used. `problem` ends with what to do."""
    return InputError(f"{path}, line {line}: {problem}" if line else f"{path}: {problem}")


# Text with its accents in one piece, as most systems write them and macOS often does not.
composed = partial(unicodedata.normalize, "NFC")


def tidy(text: str) -> str:
    """A cell's text as it would have been typed. A no-break space comes with pasting, and looks like any."""
    return text if text.isascii() else composed(text).replace("\xa0", " ")


def _is_as_in_western(word: str, encoding: str) -> bool:
    return word.encode(encoding, "replace").decode("cp1252", "replace") == word


def _foreign_letters(word: str) -> int:
    return sum(not letter.isascii() for letter in word[:40])


def _ignore(_: object) -> None:
    """The default listener."""


class ReadColumn(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def convention(self) -> str:
        """The value of --dates or --decimal that its cells have shown, if any."""


@dataclass
class TextFile:
    """A file that has been read through once and found to be whole text.

    A workbook or a Parquet file has no `encoding`: its text is in its cells, which its own reader unpacks.
    """

    path: Path
    size: int
    encoding: str
    digest: str  # of the text, so neither packing, encoding nor line ends change it
    head: str
    overlong_line: int  # the first line beyond MAX_LINE, or 0
    on_read: Callable[[float], None] = _ignore
    on_notice: Callable[[str], None] = _ignore
    options: ReadOptions = field(default_factory=ReadOptions)
    in_folder: bool = False  # found in a folder, not named
    part: str = ""  # the sheet or list, in a file with several
    is_only_part: bool = False
    url: str = field(default="", repr=False)  # of a database on a server, with its password
    counting: str = "line"  # what a place in it is called
    # One column's "12,5" tells how to read another's "1,234".
    columns: list[ReadColumn] = field(default_factory=list, repr=False, compare=False)

    # The items that could not be read, by line. A reader may meet each in more than one pass.
    skipped: dict[tuple[int, int], str] = field(default_factory=dict, repr=False, compare=False)

    @property
    def label(self) -> str:
        return f"{self.path.name} [{self.part}]" if self.part else self.path.name

    def piece(self, part: str, counting: str, content: str) -> "TextFile":
        """One table of this file, known by its own `content`."""
        digest = hashlib.sha256(content.encode(errors="surrogatepass")).hexdigest()
        return replace(self, part=part, counting=counting, digest=digest, columns=[], skipped={})

    @property
    def scope(self) -> str:
        """What tells this file's local ids from another file's."""
        return self.digest[:12]

    def error(self, problem: str, line: int = 0) -> InputError:
        place = f"{self.path} [{self.part}]" if self.part else str(self.path)
        return InputError(f"{place}, {self.counting} {line}: {problem}" if line else f"{place}: {problem}")

    def notice(self, remark: str, line: int = 0) -> None:
        self.on_notice(str(self.error(remark, line)))

    def skip(self, problem: str, line: int, place: int = 0) -> None:
        """Leave out one bad item. `problem` ends with what to do. `place` tells apart those of a line."""
        self.skipped.setdefault((line, place), problem)

    def settle_skipped(self, good: int) -> None:
        """Reports the bad items, or refuses the file if they outnumber the good ones."""
        count = len(self.skipped)
        for (line, _), problem in islice(self.skipped.items(), 1):
            if count > good:
                raise self.error(
                    f"{problem} {count - 1:,} more items are bad too." if count > 1 else problem, line
                )
            self.notice(
                f"skipped {count:,} bad item{'s, of which the first is here' * (count > 1)}: {problem}", line
            )

    def mention_encoding(self) -> None:
        """A guess can be wrong, so the user gets a word to judge it by."""
        if self.encoding and not self.encoding.startswith("utf-8"):
            with self.open(0.0, 0.0) as stream:
                lines = (line for line in stream if not line.isascii())
                words = _NOT_ASCII_WORD.findall(" ".join(islice(lines, 20))[:_HEAD])
            if not self.encoding.startswith("utf"):
                # A word that reads the same in Windows-1252 cannot show that this guess is wrong.
                words = [w for w in words if not _is_as_in_western(w, self.encoding)] or words
            example = f", as in {max(words, key=_foreign_letters)[:40]!r}" if words else ""
            name = re.sub(r"^cp(?=125)", "Windows-", self.encoding).replace("utf", "UTF")
            advice = "" if self.options.encoding or "UTF" in name else " If that is wrong, give --encoding."
            self.notice(f"the text is read as {name}{example}.{advice}")

    def require_short_lines(self) -> None:
        if self.overlong_line:
            problem = f"the line is longer than the limit of {MAX_LINE:,} characters. Split or shorten it."
            raise self.error(problem, self.overlong_line)

    @contextmanager
    def open(self, start: float = 0.0, end: float = 1.0) -> Iterator[TextIO]:
        """The text, with "\\n" for every line end. Reading it takes `on_read` from `start` to `end`."""

        def report(position: int) -> None:
            self.on_read(start + (end - start) * min(position / self.size, 1.0))

        with _unpacked(self.path, report) as stream:
            try:
                yield io.TextIOWrapper(stream, self.encoding)
            except (UnicodeDecodeError, EOFError, zlib.error) as error:
                raise self.error(
                    "the file changed while it was read. Try again when it is complete."
                ) from error


def check_text(path: Path, given: str = "") -> TextFile:
    """Reads the whole file, since its last byte can decide the encoding. Unicode wins over a `given` one."""
    try:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            raise bad_file(path, "this is a folder. Name the files in it.")
        if not stat.S_ISREG(status.st_mode):
            raise bad_file(path, "a pipe or device cannot be read twice. Save its content to a file first.")
        with _unpacked(path) as stream:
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


class _Watched(io.RawIOBase):
    """A file that tells how far it has been read."""

    def __init__(self, file: io.BufferedReader, report: Callable[[int], None]) -> None:
        self._file = file
        self._report = report

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        count = self._file.readinto(buffer)
        self._report(self._file.tell())
        return count


@contextmanager
def _unpacked(path: Path, report: Callable[[int], None] = _ignore) -> Iterator[BinaryIO]:
    with path.open("rb") as file:
        packed = file.peek(2).startswith(b"\x1f\x8b")
        with io.BufferedReader(_Watched(file, report), 1 << 16) as stream:
            yield cast(BinaryIO, gzip.GzipFile(fileobj=stream)) if packed else stream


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
    with _unpacked(path) as stream:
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
            head = head or chunk[:_HEAD]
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
    with _unpacked(path) as stream:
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
