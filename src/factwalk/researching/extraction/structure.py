"""The facts that need no model: labelled fields, definition lists, tables, lists of links, embedded data."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby

from factwalk.researching.extraction.claims import GAP, PAGE_URL, Claim, NameMention, quote_about
from factwalk.researching.extraction.linked_data import linked_data_claims
from factwalk.researching.extraction.page import Page, relation_name
from factwalk.researching.extraction.questions import FAQ, in_blocks
from factwalk.researching.extraction.tables import NAMING, table_claims
from factwalk.sources.content import Block
from factwalk.sources.readers.plain import ITEM, LABEL
from factwalk.text import search_key, word_set

LISTED_UNDER = "listed under"

_BETWEEN_FIELDS = re.compile(r"\s+[|·•]\s+|(?<=[.;,])\s+(?=[A-Z][a-z]+:\s)")
_NO_LABELS = word_set("note notes warning tip example caution hint q a question answer todo nb ps update see")
# A line such as "She had two sons: A and B" is a sentence.
_CLAUSE_WORDS = word_set("is was are were had has have said says he she they we i you it this there")
_LONGEST_PLAIN_VALUE = 20  # words


@dataclass
class _Section:
    headings: tuple[Block, ...]
    blocks: list[Block] = field(default_factory=list)


@dataclass(frozen=True)
class Structure:
    """`prose` is what is left to read: runs of paragraphs, each with what its section is about, if known."""

    claims: list[Claim]
    prose: list[tuple[NameMention | None, list[Block]]]


def read_structure(page: Page) -> Structure:
    claims = list(linked_data_claims(page))
    prose: list[tuple[NameMention | None, list[Block]]] = []
    sections = _sections(page.content.blocks)
    marked = [claim for claim in claims if claim.subject.type == FAQ]
    headed = [(section.headings[-1].text, section.blocks) for section in sections if section.headings]
    # A page often shows what its markup says, and each question has one answer.
    questions = {claim.subject.place: claim for claim in [*marked, *in_blocks(page, headed)][::-1]}
    claims = [claim for claim in claims if claim.subject.type != FAQ] + [*questions.values()][::-1]
    quoted = f" {search_key(' '.join(claim.quote for claim in marked))} "
    records = _record_headings(page, sections)
    for number, section in enumerate(sections):
        subject = next((records[id(h)] for h in section.headings[::-1] if id(h) in records), None)
        about = subject or (page.subject if page.is_titled else None)
        subject, left = subject or page.subject, []
        for table, group in groupby(
            section.blocks, lambda b: b.level if b.cells and b.kind != "field" else 0
        ):
            if table:
                claims += table_claims(page, list(group), subject)
                continue
            for row, block in enumerate(group):
                is_asked = block.kind == "field" and any(
                    c.subject.name == block.cells[0] for c in questions.values()
                )
                if is_asked or (marked and block.kind != "field" and f" {search_key(block.text)} " in quoted):
                    continue
                if fields := _fields(block):
                    for label, value in fields:
                        if relation_name(label) in NAMING and _starts_record(page, subject, section):
                            subject = page.mention(value, block.links, f"{number}.{row}")
                        else:
                            claims += page.claims(subject, label, value, block.links, block.text)
                elif listed := list(_listed(page, block)):
                    claims += listed
                elif block.kind != "code":
                    left.append(block)
        prose.append((about, left))
    for record in records.values():
        claims += _membership(page, record) if record.identity else ()
    if page.is_titled and "://" in page.info.source and (claims or page.content.blocks):
        quote = page.subject.name + GAP + page.info.source
        claims.append(Claim(page.subject, PAGE_URL, page.info.source, quote, page.info.id, literal=True))
    return Structure(claims, [(about, blocks) for about, blocks in prose if blocks])


def _sections(blocks: list[Block]) -> list[_Section]:
    sections = [_Section(())]
    for block in blocks:
        if block.kind == "heading":
            above = (heading for heading in sections[-1].headings if heading.level < block.level)
            sections.append(_Section((*above, block)))
        else:
            sections[-1].blocks.append(block)
    return sections


def _record_headings(page: Page, sections: list[_Section]) -> dict[int, NameMention]:
    """The headings that name a thing, as "Details" does not: they link to it, or share labels with others."""
    headed = [
        section for section in sections if section.headings and section.headings[-1].text != page.info.title
    ]
    titles = Counter(section.headings[-1].text for section in headed)
    owners: dict[str, dict[int, Block]] = {}
    for section in headed:
        # A heading that every record repeats, such as "Contact", belongs to the one above it.
        repeated = len(section.headings) > 1 and titles[section.headings[-1].text] > 1
        under_others = repeated and section.headings[-2].text != page.info.title
        heading = section.headings[-2 if under_others else -1]
        for block in section.blocks:
            pairs = (
                [(block.cells[0], "")] if block.kind == "row" and len(block.cells) == 2 else _fields(block)
            )
            for label, _ in pairs:
                owners.setdefault(relation_name(label), {})[id(heading)] = heading
    shared = {key for headings in owners.values() if len(headings) > 1 for key in headings}
    records = {}
    for number, section in enumerate(headed):
        heading = section.headings[-1]
        mention = page.mention(heading.text, heading.links, f"h{number}")
        if id(heading) in shared or (mention.identity and heading.links):
            records[id(heading)] = mention
    return records


def _starts_record(page: Page, subject: NameMention, section: _Section) -> bool:
    """Whether "Name: …" begins an entry, or is just one more field of what the heading names."""
    names = sum(
        relation_name(label) in NAMING for block in section.blocks[:200] for label, _ in _fields(block)
    )
    return names > 1 or (subject is page.subject and not page.is_titled)


def _fields(block: Block) -> list[tuple[str, str]]:
    """The labels and values of a line such as "Time: 19:00 | Place: Hall B"."""
    if block.kind not in ("field", "text", "item"):
        return []
    text = block.text[mark.end() :] if (mark := ITEM.match(block.text)) else block.text
    parts = _BETWEEN_FIELDS.split(text)
    if len(parts) > 1 and all(map(LABEL.match, parts)):
        pairs = [(part.partition(":")[0], part.partition(":")[2].strip(" .;,")) for part in parts]
    elif block.kind == "field":
        return [
            (block.cells[0], value) for value in block.cells[1:] if block.cells[0].lower() not in _NO_LABELS
        ]
    elif LABEL.match(text):
        label, _, value = text.partition(":")
        pairs = [(label, value.strip())]
    else:
        return []
    for label, value in pairs:
        sentence = (
            len(value.split()) > _LONGEST_PLAIN_VALUE or value.startswith(('"', "“")) or value[-1:] in "?!"
        )
        if sentence or label.lower() in _NO_LABELS or _CLAUSE_WORDS & set(label.lower().split()):
            return []
    return [(label, re.sub(r"(?<=[^\W\d]{4})\.$|(?<=\d)\.$", "", value)) for label, value in pairs]


def _listed(page: Page, block: Block) -> Iterator[Claim]:
    """An item that starts with a link to a thing's page."""
    if block.kind == "item" and block.links and block.text.startswith(block.links[0].text or "\0"):
        member = page.mention(block.links[0].text, block.links[:1])
        if member.identity:
            yield from _membership(page, member)


def _membership(page: Page, member: NameMention) -> list[Claim]:
    """What a page under categories/ lists has that category."""
    quote = quote_about(page.info.title, member.name)
    claim = Claim(member, page.kind or LISTED_UNDER, page.subject, quote, page.info.id, weak=True)
    return [replace(claim, subject=replace(member, place=""))] if member.identity != page.info.id else []
