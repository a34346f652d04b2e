"""Says, without a model, which solution each field and clause of a page is about."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace

from factwalk.researching.matrix.clauses import Paragraph
from factwalk.researching.matrix.layout import BULLET, Field, blocks, line_fields, table_fields
from factwalk.researching.matrix.names import Names, is_distinctive, proper_names
from factwalk.researching.matrix.quantities import measure
from factwalk.researching.matrix.wording import NOT_A_FACT, RIVAL
from factwalk.sources import Passage, split_sentences
from factwalk.sources.passages import HEADING_SEPARATOR

_COMPARES = re.compile(r"\b(?:vs|versus|compar\w+|against|than)\b", re.IGNORECASE)
_ABOUT_OTHERS = re.compile(r"\b(?:related|also (?:like|consider|bought|viewed))\b", re.IGNORECASE)


@dataclass(frozen=True)
class Claim:
    """What a page says of a solution. `quote` is cut from the passage with the id `passage`.

    `clause` is the part of the quote that is about the solution, and empty for a table's cell or a field.
    Without a `label` the clause has not been understood. `unless` and `likely` are those of the `Clause`.
    """

    solution: str
    label: str
    value: str
    quote: str
    passage: str
    page: str
    clause: str = ""
    unless: str | None = None
    likely: bool = True


@dataclass(frozen=True)
class Page:
    """`subject` is None for a page about several solutions. `strangers` are names of other things."""

    id: str
    subject: str | None
    names: Names
    strangers: Collection[str] = ()

    def claims(self, passage: Passage) -> Iterator[Claim]:
        heading = passage.heading.rpartition(HEADING_SEPARATOR)[2]
        owner = (
            None if self._names_a_stranger(heading, passage) else self._owner(passage.heading, self.subject)
        )
        if headed := self._headed_value(heading, passage.text):
            yield from self._stated(headed, owner, passage)
            return
        question = heading if heading.endswith("?") else ""
        for is_table, lines in blocks(passage.text):
            if is_table and not any(": " in line for line in lines[:1]):
                yield from self._stated(table_fields(lines, self.names), owner, passage)
                continue
            for line in lines:
                if (fields := line_fields(line, self.names)) is not None:
                    own = [field for field in fields if not self.subject or field.solution in (None, owner)]
                    yield from self._stated(own, owner, passage)
                elif line.endswith(":") or self._is_a_name(line):
                    # It heads the lines that follow.
                    owner = self._owner(line, self.subject or owner)
                else:
                    yield from self._said(line, question, owner, passage)
                question = line if line.endswith("?") and len(split_sentences(line)) == 1 else ""

    def _owner(self, headings: str, default: str | None) -> str | None:
        """Whom the text under these headings is about, where it names nobody."""
        for heading in reversed(headings.split(HEADING_SEPARATOR)):
            if named := {mention.solution for mention in self.names.mentions(heading)}:
                if len(named) == 1 and not _COMPARES.search(heading):
                    return named.pop()
                return self.subject
            if RIVAL.search(heading) or _ABOUT_OTHERS.search(heading):
                return None
        return default

    def _names_a_stranger(self, heading: str, passage: Passage) -> bool:
        name = BULLET.sub("", heading)
        if list(proper_names(name)) != [(0, len(name))] or self.names.known(name):
            return False
        return name in self.strangers or (
            is_distinctive(name) and not name.isupper() and f"{name} " in passage.text
        )

    def _is_a_name(self, line: str) -> bool:
        mentions = self.names.known(line)
        rest = line[: mentions[0].start] + line[mentions[0].end :] if mentions else line
        return bool(mentions) and not any(map(str.isalpha, rest))

    def _headed_value(self, heading: str, text: str) -> list[Field]:
        """A heading with nothing under it but a few words is a label with its value."""
        short = "\n" not in text and len(text.split()) <= 4 and ":" not in text and "|" not in text
        if not heading or not short or text == heading or (text.endswith(".") and not measure(text)):
            return []
        fields = None if self.names.known(heading) else line_fields(f"{heading}: {text}", self.names)
        return [replace(field, line=text) for field in fields or ()]

    def _stated(self, fields: Iterable[Field], owner: str | None, passage: Passage) -> Iterator[Claim]:
        for field in fields:
            if solution := field.solution or owner:
                yield Claim(solution, field.label, field.value, field.line, passage.id, self.id)

    def _said(self, line: str, question: str, owner: str | None, passage: Passage) -> Iterator[Claim]:
        paragraph = Paragraph(self.names, owner, self.strangers)
        asked = paragraph.clauses(question) if question else []
        for sentence in split_sentences(line):
            clauses = paragraph.clauses(BULLET.sub("", sentence))
            fields = line_fields(sentence, self.names) if ": " in sentence else None
            if fields is not None and [(c.solution, c.unless) for c in clauses] == [(owner, None)]:
                yield from self._stated(fields, owner, passage)
                continue
            for clause in [] if sentence.endswith("?") else clauses:
                # What a page says of a rival in passing is not a passage about that rival.
                its_own = clause.solution == owner if owner or self.subject else True
                if its_own and not NOT_A_FACT.search(clause.text):
                    # A short answer says little without its question.
                    lead = [a.text.rstrip(".") for a in asked if a.solution == clause.solution][:1]
                    short = len(clause.text.split()) <= 5 and not any(map(str.isdigit, "".join(lead)))
                    text = " ".join([*lead, clause.text]) if short else clause.text
                    where = (sentence, passage.id, self.id)
                    yield Claim(clause.solution, "", "", *where, text, clause.unless, clause.likely)
            asked = clauses if sentence.endswith("?") else []
