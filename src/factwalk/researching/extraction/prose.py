"""Has the model list a piece's facts, and keeps those that their sentences bear out."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from factwalk.researching.extraction import prompts
from factwalk.researching.extraction.claims import IS_A, Claim, NameMention
from factwalk.researching.extraction.page import relation_name
from factwalk.researching.extraction.pieces import Piece, ProseFinding, Wanted, quote_for
from factwalk.researching.names import name_key, names_in
from factwalk.researching.reader import Excerpt, Quote, Reader, Record
from factwalk.researching.reader.forms import spelling
from factwalk.researching.reader.judge import language_of, terms
from factwalk.researching.reader.reader import holders
from factwalk.sources import Passage
from factwalk.text import mentions
from factwalk.text.amounts import day_in

_MOST_FACTS, _FACTS_A_SENTENCE = 24, 4
_MOST_MISSING, _SEPARATORS = 6, 8
# The least belief in a fact, and in one that the model had to give for a missing name.
_STATED, _SURELY_STATED = 0.66, 0.85
_LONGEST_RELATION = 6  # words
_QUOTED = re.compile(r'^["“„]([^"“”]+)["”“]$')


def read_piece(reader: Reader, piece: Piece, wanted: Wanted) -> dict[str, Any]:
    """What a run keeps of a piece, as JSON."""
    passage = Passage(piece.text, piece.subject, "")
    sentences = passage.sentences()
    excerpt = Excerpt((Quote(passage.id, text) for text in sentences), {passage.id: passage})
    request = prompts.relations_request(wanted.relations, piece.usual)
    most = min(_MOST_FACTS, _FACTS_A_SENTENCE * (len(sentences) + 1))
    records = list(_itemised(reader.records(prompts.FACTS, excerpt, request, most), excerpt, reader))

    def checked(records: Iterable[Record], least: float) -> dict[ProseFinding, None]:
        return dict.fromkeys(
            filter(None, (_finding(one, excerpt, piece, wanted, reader, least) for one in records))
        )

    findings = checked(records, _STATED)
    # A model stops early, and the names that no fact has show where.
    if findings and not wanted.relations and (missing := _unused(piece, findings)[:_MOST_MISSING]):
        further = reader.records(
            prompts.FURTHER_FACTS, excerpt, f"Missing: {'; '.join(missing)}", len(missing)
        )
        further = [one for one in further if any(mentions(one.fields[2], name) for name in missing)]
        findings |= checked(further, _SURELY_STATED)
        records += further
    names = (end for one in findings for end in (one.subject, *[one.object] * (not one.literal)))
    types = {name: _type(name, excerpt, wanted, reader) for name in dict.fromkeys(names) if wanted.types}
    return {"findings": list(findings), "types": types, "dropped": len(records) - len(findings)}


def _itemised(records: Iterable[Record], excerpt: Excerpt, reader: Reader) -> Iterator[Record]:
    """An object with several names in it may be a list, or a description of one thing."""
    text = excerpt.text(numbered=False)
    for record in records:
        subject, relation, value = record.fields
        items: list[str] = []
        if len([name for name in names_in(text) if mentions(value, name) and name[0].isalpha()]) > 1:
            reply = reader.write(
                prompts.items(relation, value), reader.model.count_tokens(value) + _SEPARATORS
            )
            items = [item for item in map(str.strip, reply.text.split(";")) if spelling(item, value)]
        yield from (Record((subject, relation, item), record.quote) for item in items or [value])


def _unused(piece: Piece, findings: Iterable[ProseFinding]) -> list[str]:
    said = " | ".join([piece.subject, *(part for one in findings for part in one[:3])])
    return [name for name in names_in(piece.text) if not mentions(said, name)]


def _finding(
    record: Record, excerpt: Excerpt, piece: Piece, wanted: Wanted, reader: Reader, least: float
) -> ProseFinding | None:
    """The record in the text's own spelling, if the text has both ends and states it."""
    relation = relation_name(record.fields[1])
    first, last = (_QUOTED.sub(r"\1", record.fields[at]) for at in (0, 2))
    subject = spelling(first, piece.text) or spelling(first, piece.subject)
    ends = holders(last, record, excerpt)
    # A pronoun that the model left in place names nothing.
    named = subject and terms(subject, language_of(piece.text))
    allowed = (
        relation in wanted.relations if wanted.relations else 0 < len(relation.split()) <= _LONGEST_RELATION
    )
    if not (subject and named and ends and allowed):
        return None
    # The model miscounts sentences. Yet the object may be the name, and the sentence about it a later one.
    quote, end = next(iter(ends.items()))
    later = record.quote and excerpt.quotes.index(record.quote) > excerpt.quotes.index(quote)
    quotes = [quote, record.quote] if record.quote and later and spelling(end, piece.subject) else [quote]
    if reader.belief(f"{subject} | {relation} | {end}", excerpt, quotes) < least:
        return None
    is_name = relation != IS_A and end[0].isalpha() and not end[0].islower() and not _is_date(end)
    sentences = excerpt.passages[quote.passage].sentences()
    return ProseFinding(subject, relation, end, sentences.index(quotes[-1].text), not is_name)


def _is_date(value: str) -> bool:
    return "-" in day_in(value) and len(value.split()) <= 4


def _type(name: str, excerpt: Excerpt, wanted: Wanted, reader: Reader) -> str:
    shares = reader.choose(
        prompts.kind(excerpt.text(numbered=False), name, wanted.types), [prompts.OTHER, *wanted.types]
    )
    return ["", *wanted.types][shares.index(max(shares))]


def claims_of(
    read: dict[str, Any], piece: Piece, about: NameMention | None, document: str, wanted: Wanted
) -> Iterator[Claim]:
    types = read["types"]

    def mention(name: str) -> NameMention:
        if about and name_key(name) == name_key(about.name):
            return NameMention(name, about.identity, about.place, types.get(name, ""), about.hint)
        return NameMention(name, type=types.get(name, ""))

    for finding in (ProseFinding(*row) for row in read["findings"]):
        names = [finding.subject] if finding.literal else [finding.subject, finding.object]
        if name_key(finding.subject) == name_key(finding.object):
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
