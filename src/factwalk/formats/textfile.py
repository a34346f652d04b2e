"""Opens text as people save it: gzipped, with a byte-order mark, in any encoding, with CRLF."""

import gzip
import hashlib
import io
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import BinaryIO, Protocol, TextIO, cast

from factwalk.errors import InputError
from factwalk.formats.options import ReadOptions

MAX_LINE = 16_000_000  # characters in a line, a cell or an XML value
MAX_HEAD = 1 << 18  # characters by which a format is recognised
_NOT_ASCII_WORD = re.compile(r"(?<!\w)\w*?[^\0-\x7f]\w*", re.UNICODE)


def bad_file(path: Path, problem: str, line: int = 0) -> InputError:
    """The error for a file that cannot be used. `problem` ends with what to do."""
    return InputError(f"{path}, line {line}: {problem}" if line else f"{path}: {problem}")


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
    size: int = 0
    encoding: str = ""
    digest: str = ""  # of the text, so neither packing, encoding nor line ends change it
    head: str = ""
    overlong_line: int = 0  # the first line beyond MAX_LINE, or 0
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
                words = _NOT_ASCII_WORD.findall(" ".join(islice(lines, 20))[:MAX_HEAD])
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

        with unpacked(self.path, report) as stream:
            try:
                yield io.TextIOWrapper(stream, self.encoding)
            except (UnicodeDecodeError, EOFError, zlib.error) as error:
                raise self.error(
                    "the file changed while it was read. Try again when it is complete."
                ) from error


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
def unpacked(path: Path, report: Callable[[int], None] = _ignore) -> Iterator[BinaryIO]:
    """The bytes, gzipped or not. `report` hears how much of the file has been read."""
    with path.open("rb") as file:
        packed = file.peek(2).startswith(b"\x1f\x8b")
        with io.BufferedReader(_Watched(file, report), 1 << 16) as stream:
            yield cast(BinaryIO, gzip.GzipFile(fileobj=stream)) if packed else stream
