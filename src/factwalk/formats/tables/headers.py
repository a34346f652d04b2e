"""What the names of columns and tables say."""

import re
from functools import lru_cache
from itertools import chain, count
from pathlib import Path

from factwalk.formats.textfile import TextFile
from factwalk.text import fold, words

_CAMEL_BOUNDARY = re.compile(
    r"(?<=[a-z]{2})(?=[A-Z])|(?<=[a-z][A-Z][a-z])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})"
)
_ID_ENDINGS = words("id ids key code no nr num number ref reference uuid guid pk fk nummer numero")
_ID_BEGINNINGS = words("id code codigo numero ref")
_CODES = words("id ids uuid guid sku isbn ean code codigo zip zipcode postcode plz phone telephone tel fax")
_GLUED_ENDINGS = re.compile(r"(?<=[a-z]{4})(?:nummer|nr)$")
_NAMES = words("name nom nombre nome naam title titel titre titulo label bezeichnung")
_FILLER = words(
    """sheet tabelle feuil feuille hoja table tbl data dataset export list liste copy final new old all my
    clean raw sample file book mappe classeur records rows items results values input output untitled dim v"""
)
_COLUMN_WORDS = frozenset(
    _NAMES
    + _CODES
    + _ID_ENDINGS
    + words(
        """firstname lastname surname vorname nachname prenom apellido date datum fecha year jahr annee month
        day time age city town stadt ort ville ciudad country land pays pais state region address street email
        customer client kunde cliente product produkt produit producto item article artikel order employee
        company supplier vendor department team manager author director category genre status type price preis
        prix precio amount betrag montant total cost salary revenue quantity qty count population capital
        currency language description notes comment rating score size weight colour color role owner project
        course student teacher brand model"""
    )
)
_IRREGULAR = {"people": "person", "children": "child", "men": "man", "women": "woman", "indices": "index"}
_UNCHANGED = words("series species news")
_ENDS_IN_IE = words("movies cookies calories pies ties zombies")


def relation_name(header: str) -> str:
    """One spelling for "Unit Price", "unit_price" and "UnitPrice", so that saving anew changes nothing."""
    return " ".join(_CAMEL_BOUNDARY.sub(" ", header).replace("_", " ").lower().split())


def unused_name(name: str, taken: set[str]) -> str:
    """The name, with a number after it if it is taken in any letter case. It is then taken."""
    numbered = (f"{name} {number}" for number in count(2))
    free = next(choice for choice in chain([name], numbered) if choice.casefold() not in taken)
    taken.add(free.casefold())
    return free


@lru_cache(maxsize=2**14)
def comparable(text: str) -> str:
    return "".join(words(text)) or text.strip()


def is_id(name: str) -> bool:
    """Whether a column's name calls it an identifier."""
    parts = words(name)
    if not parts or name.endswith("#"):
        return name.endswith("#")
    ends = parts[-1] in (*_ID_ENDINGS, "sku", "isbn", "ean") or _GLUED_ENDINGS.search(parts[-1])
    return bool(ends) or parts[0] in _ID_BEGINNINGS


def is_code(name: str) -> bool:
    """Whether a column's digits are no quantity."""
    parts = words(name)
    return bool(parts) and (
        parts[-1] in _CODES or parts[0] in ("id", "code", "codigo") or parts[-2:] == ["phone", "number"]
    )


def is_flag(name: str) -> bool:
    """Whether 0 and 1 under this name say no and yes, as under "is active" or "retired"."""
    parts = words(name) or [""]
    is_state = len(parts) == 1 and re.search(r"(?:..[^e]ed|ive|able|paid)$", parts[0])
    return bool(is_state) or parts[0] in ("is", "has", "can") or parts[-1] in ("flag", "yn")


def is_name(name: str) -> bool:
    return fold(name) in _NAMES


def is_column_word(cell: str) -> bool:
    parts = words(relation_name(cell))
    return 0 < len(parts) <= 3 and parts[-1] in _COLUMN_WORDS


def subject_of(name: str) -> str:
    """What an id or a name is of: "customer" for "customer id", and nothing for "id"."""
    parts = name.removesuffix("#").replace("-", " ").replace(".", " ").split()
    if parts and fold(parts[-1]) in (*_ID_ENDINGS, "name", "title"):
        return " ".join(parts[:-1])
    if parts and fold(parts[0]) in (*_ID_BEGINNINGS, "nom", "nombre"):
        return " ".join(parts[1:])
    return _GLUED_ENDINGS.sub("", " ".join(parts))


def file_name(path: Path) -> str:
    return Path(re.sub(r"(?i)\.gz$", "", path.name)).stem


def table_name(file: TextFile) -> str:
    """What `--map` calls a table: its sheet or list, else its file. A lone "Sheet1" says too little."""
    says_little = file.is_only_part and not topic(file.part) and topic(file_name(file.path))
    return file.part if file.part and not says_little else file_name(file.path)


def unnumbered(name: str) -> str:
    """Without the "(1)" that a browser adds to a second download."""
    return re.sub(r"\s*\(\d{1,2}\)$", "", name) or name


@lru_cache(maxsize=2**14)
def original_name(name: str) -> str:
    """What a name and those of its copies share."""
    return re.sub(r"^copy of |(?: - | |_)\(?copy\)?(?: \d+)?$", "", unnumbered(name).casefold())


def topic(name: str) -> str:
    """What a table lists: "orders" for "Orders_2025 (copy)", and nothing for "Sheet1"."""
    parts = re.findall(r"[^\W\d_]+", relation_name(re.sub(r"\(.*?\)|\b[Qq]\d\b", " ", name)))
    telling = [part for part in parts if fold(part) not in _FILLER]
    # "items" says little by itself, but "order items" are not orders.
    return " ".join(telling + [part for part in parts[-1:] if part == "items"])


def singular(plural: str) -> str:
    """English only. The words of other languages mostly pass unchanged."""
    head, space, word = plural.rpartition(" ")
    if word in _IRREGULAR:
        word = _IRREGULAR[word]
    elif word.endswith("ies") and word not in (*_UNCHANGED, *_ENDS_IN_IE):
        word = word[:-3] + "y"
    elif re.search(r"(?:ss|x|[^a]ch|[eo]ach|sh|(?:stat|camp|b|vir)us)es$", word):
        word = word[:-2]
    elif len(word) > 3 and word not in _UNCHANGED and not word.endswith(("ss", "us", "is")):
        word = word.removesuffix("s")
    return head + space + word
