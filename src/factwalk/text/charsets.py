"""Which encoding bytes are in. Every reader of files, pages and settings asks here."""

import codecs
import json
import re

from factwalk.errors import InputError

_WESTERN = "cp1252"
# What Windows saves text as, around the world.
_LATIN = (_WESTERN, "cp1250", "cp1254", "cp1257")
_OTHER_SCRIPTS = ("cp1251", "cp1253", "cp1255", "cp1256", "cp874", "cp932", "cp949", "gb18030", "big5")
_RUN = re.compile(rb"[\x81-\xff]{3}")  # accented letters come singly, and those of other scripts in runs
# On a few lines the scores are close, and the commonest encoding gets the benefit of the doubt.
_CLEARLY_WORSE = 0.8
# Names from several countries fit no language, and score below this in every encoding.
_LEAST_SCORE = 0.04
# Signs by themselves, as in "£5" or "€€", say nothing of a language, and neither does one accented letter.
_FIRST_LETTER = 0xC0
_FOREIGN_WORD = re.compile(rb"[A-Za-z][\x81-\xff]|([\x81-\xff])(?!\1)[A-Za-z\x81-\xff]")
# Browsers and spreadsheets mean these supersets.
_WIDER = {"iso8859-1": "cp1252", "ascii": "cp1252", "shift_jis": "cp932", "euc_kr": "cp949", "gbk": "gb18030"}


def known_encoding(name: str) -> str:
    """Python's name for it, or "" if it is none."""
    try:
        b"text".decode(name, "ignore")  # refuses codecs that are not for text
        found = codecs.lookup(name).name
    except (LookupError, ValueError):
        return ""
    return _WIDER.get(found, found)


def given_encoding(name: str) -> str:
    if found := known_encoding(name.strip()):
        return found
    raise InputError(f"--encoding cannot be {name!r}. Give a name such as utf-8, windows-1250 or shift-jis.")


def unicode_encoding(start: bytes) -> str:
    """By the byte-order mark or the zero bytes of an ASCII start, else UTF-8. JSON's test suits any text."""
    return json.detect_encoding(start)


def legacy_encoding(sample: bytes) -> str:
    """The likeliest encoding of text that is not Unicode."""
    import chardet

    foreign = set(sample) - set(range(0x81))
    if not _FOREIGN_WORD.search(sample) or (len(foreign) == 1 and min(foreign) >= _FIRST_LETTER):
        return _WESTERN
    usual = _LATIN + _OTHER_SCRIPTS if _RUN.search(sample) else _LATIN
    guesses = chardet.detect_all(sample, ignore_threshold=True, include_encodings=usual)
    scores = {known_encoding(guess["encoding"] or ""): guess["confidence"] for guess in reversed(guesses)}
    best = max(scores, key=scores.__getitem__)
    clear = scores[best] >= _LEAST_SCORE and scores.get(_WESTERN, 0) < _CLEARLY_WORSE * scores[best]
    return best if best and clear else _WESTERN


def as_text(data: bytes, declared: str = "") -> str:
    """Files are often saved again in another encoding than they declare, so valid Unicode wins."""
    try:
        return data.decode(unicode_encoding(data))
    except UnicodeDecodeError:
        return data.decode(known_encoding(declared) or legacy_encoding(data), "replace")
