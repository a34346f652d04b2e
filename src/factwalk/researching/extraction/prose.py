"""Reads a piece of prose in the way that suits the model, and keeps only what its quote bears out."""

from collections.abc import Iterator
from typing import Any

from factwalk.models.base import Model
from factwalk.researching.extraction.choosing import Chooser
from factwalk.researching.extraction.claims import Claim, Mention
from factwalk.researching.extraction.filling import fill
from factwalk.researching.extraction.pieces import Finding, Piece, Wanted, quote_for
from factwalk.researching.extraction.spelling import name_key
from factwalk.sources.terms import word_set
from factwalk.text import search_key, words

_ENGLISH = word_set("the of and is was to with for by that he she it his her are from at")
_OTHER_LANGUAGES = word_set(
    "der die das und ist von mit le la les et est du une el los y es una que il di en het"
)
_PRONOUNS = word_set("he she it they him her them his their its i you we this that who")


def read_piece(model: Model, piece: Piece, wanted: Wanted) -> dict[str, Any]:
    """What a run keeps of a piece, as JSON."""
    chooses = not model.profile.fluent and _is_english(piece.text)
    findings, types = Chooser(model, piece, wanted).read() if chooses else fill(model, piece, wanted)
    return {"findings": list(dict.fromkeys(findings)), "types": types}


def claims_of(
    read: dict[str, Any], piece: Piece, about: Mention | None, document: str, wanted: Wanted
) -> Iterator[Claim]:
    types = read["types"]

    def mention(name: str) -> Mention:
        if about and name_key(name) == name_key(about.name):
            return Mention(name, about.identity, about.place, types.get(name, ""), about.hint)
        return Mention(name, type=types.get(name, ""))

    for finding in (Finding(*row) for row in read["findings"]):
        names = [finding.subject] if finding.literal else [finding.subject, finding.object]
        if name_key(finding.subject) == name_key(finding.object) or _PRONOUNS.intersection(
            map(search_key, names)
        ):
            continue
        if not wanted.types or all(types.get(name) for name in names):
            end = finding.object if finding.literal else mention(finding.object)
            quote = quote_for(finding, piece)
            yield Claim(
                mention(finding.subject),
                finding.relation,
                end,
                quote,
                document,
                finding.literal,
                finding.weak,
                from_prose=True,
            )


def _is_english(text: str) -> bool:
    every = words(text)
    latin = sum(map(str.isascii, every)) > len(every) / 2
    return latin and sum(word in _ENGLISH for word in every) >= sum(
        word in _OTHER_LANGUAGES for word in every
    )
