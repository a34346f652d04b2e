"""Words as they are compared and shown. Beside this are sentences, numbers, dates and encodings."""

import re
import unicodedata
from functools import partial

from factwalk.errors import InputError

_UNDECOMPOSED = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "æ": "ae", "œ": "oe", "ı": "i"}
)
_ACCENTS = re.compile("[\u0300-\u036f]")
# Scripts written without spaces are compared character by character.
UNSPACED = "\u3040-\u30ff\u3400-\u9fff\u0e00-\u0e7f"
# The vowel signs of Arabic, Indian scripts and Thai, which are parts of words that `\w` lacks.
VOWEL_SIGNS = "\u064b-\u065f\u0900-\u0963\u0966-\u0dff\u0e31-\u0e3a\u0e47-\u0e4e"
WORD = re.compile(rf"[{UNSPACED}]|(?:(?![{UNSPACED}])[^\W_]|[\u0300-\u036f\u0900-\u0963\u0966-\u0dff])+")
_CAMEL_BOUNDARY = re.compile(r"(?<=[a-z0-9])(?=[A-Z][a-z])|(?<=[a-z]{2})(?=[A-Z])")
_QUALIFIER = re.compile(r"\s*\(([^()]*)\)$")
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")

# Text with its accents in one piece, as most systems write them and macOS often does not.
composed = partial(unicodedata.normalize, "NFC")


def fold(text: str) -> str:
    """Lower case without accents: "Zürich" and "ZURICH" fold alike."""
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text)).casefold()
    return composed(bare).translate(_UNDECOMPOSED)


def words(text: str) -> list[str]:
    """The folded runs of letters and digits."""
    return [fold(word) for word in WORD.findall(text)]


def search_key(text: str) -> str:
    """What two spellings of a name share: `words` joined by spaces."""
    return " ".join(words(text))


def mentions(text: str, name: str) -> bool:
    """Whether `text` has the words of `name` in a row, whatever their case and accents."""
    key = search_key(name)
    return f" {key} " in f" {search_key(text)} " if key else bool(name.strip()) and name in text


def without_qualifier(name: str) -> tuple[str, str]:
    """The name and the qualifier of "Mercury (planet)"."""
    match = _QUALIFIER.search(name)
    return (name[: match.start()], match[1]) if match and match.start() else (name, "")


def spoken(identifier: str) -> str:
    """A relation or type as lower-case words: "HAS_URL" and "hasUrl" give "has url"."""
    return " ".join(WORD.findall(_CAMEL_BOUNDARY.sub(" ", identifier))).lower() or identifier


def printable(text: str) -> str:
    """Text without the control codes that a terminal would obey. Line feeds and tabs stay."""
    return _CONTROLS.sub("\ufffd", text.replace("\r\n", "\n"))


def shorten(text: str, length: int) -> str:
    """One line of at most `length` characters, cut at a word where there is one."""
    line = " ".join(text.split())
    if len(line) <= length:
        return line
    head = line[: length - 1]
    return (head.rpartition(" ")[0] if " " in head[length // 2 :] else head) + "…"


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.{1 if seconds < 10 else 0}f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def decoded(text: str, what: str) -> str:
    """Under an ASCII locale, Python hands over typed bytes as surrogates, which nothing downstream takes."""
    try:
        return text.encode("utf-8", "surrogateescape").decode("utf-8")
    except UnicodeError:
        raise InputError(f"The {what} has bytes that are not valid text. Give it in UTF-8.") from None


def word_set(listed: str) -> frozenset[str]:
    return frozenset(listed.split())
