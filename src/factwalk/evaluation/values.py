"""When two spellings are one value."""

import re
import string
import unicodedata
from bisect import bisect
from collections.abc import Iterable
from decimal import Decimal

from factwalk.text.spellings import DATES

Identity = Decimal | str

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
_ARTICLES = re.compile(r"\b(a|an|the|der|die|das|den|dem|des|ein|eine|einem|einen|einer|eines)\b")
# With a leading zero it is a code.
_NUMBER = re.compile(r"[+-]?(0|[1-9]\d*|[1-9]\d{0,2}(,\d{3})+)(\.\d+)?([eE][+-]?\d{1,3})?")
_MIDNIGHT = re.compile(r"(?<=\d-\d\d-\d\d)[T ]00:00(:00)?Z?$")
_TIME_MARK = re.compile(r"(?<=\d-\d\d-\d\d)T(?=\d\d:)")
# As in C++, -5 °C and 1.5 km. Three digits after a mark may be thousands.
_TELLING_SIGNS = re.compile(r"(?<=\w)[+#]+(?!\w)|(?<!\S)-(?=\d)|(?<=\d)\.(?!\d{3}(?!\d))\d+")
# "20.0" and "583.9" are what programs print for 20.00 and 583.90.
_FEWEST_PLACES = 2
_NOISE = Decimal("1e-11")


def tokens(text: str) -> list[str]:
    lower = unicodedata.normalize("NFC", text).lower()
    bare = lower.translate(_NO_PUNCTUATION)
    # An answer may be nothing but an article or a sign, such as the grade "A".
    return _ARTICLES.sub(" ", bare).split() or bare.split() or lower.split()


def identity(value: str | None) -> Identity:
    """What two spellings of one value share."""
    text = (value or "").strip()
    # 03/04/2025 is left as it is, since only a convention says which is the month.
    dates = (spelling.read(text) for spelling in DATES if not spelling.convention and len(text) > 7)
    text = _TIME_MARK.sub(" ", _MIDNIGHT.sub("", next(filter(None, dates), text)))
    if _NUMBER.fullmatch(text):
        return Decimal(text.replace(",", ""))
    return " ".join(tokens(text) + _TELLING_SIGNS.findall(text.replace(",", ".")))


def matching(given: Iterable[str | None], expected: Iterable[str | None]) -> list[Identity]:
    """Each given value's identity, or that of the expected decimal that it rounds to."""
    known = {text: identity(text) for text in expected}
    slack = {
        key: max(Decimal(5).scaleb(-max(len(text.partition(".")[2]), _FEWEST_PLACES) - 1), abs(key) * _NOISE)
        for text, key in known.items()
        if isinstance(key, Decimal) and text and "." in text and "e" not in text.lower()
    }
    exact, rounded, found = set(known.values()), sorted(slack), []
    for key in map(identity, given):
        if isinstance(key, Decimal) and key not in exact:
            at = bisect(rounded, key)
            near = [(abs(gold - key), gold) for gold in rounded[max(at - 1, 0) : at + 1]]
            key = min((pair for pair in near if pair[0] <= slack[pair[1]]), default=(0, key))[1]
        found.append(key)
    return found
