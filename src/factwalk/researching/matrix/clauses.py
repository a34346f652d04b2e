"""Cuts a sentence into clauses and says whom each is about. A clause that could be a rival's is nobody's."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise

from factwalk.researching.matrix.names import Mention, Names, is_distinctive, opens_sentence, proper_names
from factwalk.researching.matrix.wording import BEFORE_RIVAL, NO_RIVAL, RIVAL, SELF, YARDSTICK

MASK = "X"

_JOINS = "while|whilst|whereas|but|although|though|yet|where"
_BOUNDARY = re.compile(rf",(?!\d{{3}})|[;:()—]| [–-] |(?=\b(?:{_JOINS}|which|whose|{YARDSTICK})\b)", re.I)
_JOIN = re.compile(rf"[\s,;:()—–-]*(?:(?:{_JOINS}|and|so|however|meanwhile)\b[\s,]*)*", re.IGNORECASE)
_COMPARES = re.compile(rf"\b(?:{YARDSTICK}|{_JOINS})\b", re.IGNORECASE)
_YARDSTICK = re.compile(rf"(?:\w+ )?(?:{YARDSTICK})\s", re.IGNORECASE)
_RELATIVE = re.compile(r"(?:which|whose|who|that)\b", re.IGNORECASE)
_PRONOUN = re.compile(r"\b(?:[Ii]ts?|[Tt]hey|[Tt]heir)\b")
_THAT_ONE = re.compile(r"(?:That|Those|Theirs?|There,)\b")
_VERB = re.compile(r"(?:[a-z]+ly |also |only |still )?(?:[a-z]+(?:s|ed)|can(?:not)?|will|had)\b")
_ACTS = re.compile(rf"['’]s\b| {_VERB.pattern}")


@dataclass(frozen=True)
class Clause:
    """`text` is part of a sentence, with X for the name of `solution`.

    `unless` names a rival that it may be about instead. It is `likely` the solution's own after "X competes
    with Y.", and not after "Some prefer Y.".
    """

    solution: str
    text: str
    unless: str | None = None
    likely: bool = True


@dataclass(frozen=True)
class _Part:
    """`main` is false for an aside such as "unlike Y" or "which costs more"."""

    start: int
    end: int
    named: list[Mention]
    main: bool


def doubtful_subject(sentence: str, names: Names) -> str | None:
    """A subject that may be a name, or capitalised only as the first word: "Norvik costs", "Setup takes"."""
    for start, end in proper_names(sentence):
        word = sentence[start:end]
        if opens_sentence(sentence, start) and _ACTS.match(sentence, end) and not is_distinctive(word):
            known = any(mention.start == start for mention in names.known(sentence))
            return None if known or word.endswith("ing") else word
    return None


class Paragraph:
    """Follows who is being talked about from sentence to sentence. `subject` is the section's solution."""

    def __init__(self, names: Names, subject: str | None, strangers: Collection[str] = ()) -> None:
        self._names, self._subject, self._strangers = names, subject, strangers
        # Whom "it" would mean, and whom the sentence before named last. None is someone who is no solution.
        self._focus = self._last = subject

    def clauses(self, sentence: str) -> list[Clause]:
        mentions = self._mentions(sentence)
        if not mentions:
            return self._going_on(sentence)
        owners = {mention.solution for mention in mentions}
        before = _PRONOUN.search(sentence, 0, mentions[0].start)
        self._last = mentions[-1].solution
        if len(owners) == 1 and (owners == {self._focus} or not (before or _COMPARES.search(sentence))):
            self._focus = owner = owners.pop()
            return [Clause(owner, _masked(sentence, 0, len(sentence), mentions))] if owner else []
        spans: list[tuple[str | None, int, int]] = []
        for owner, part in self._owned(sentence, _parts(sentence, mentions)):
            start = spans.pop()[1] if spans and spans[-1][0] == owner else part.start
            spans.append((owner, start, part.end))
        return [
            Clause(owner, _masked(sentence, start, end, mentions)) for owner, start, end in spans if owner
        ]

    def _going_on(self, sentence: str) -> list[Clause]:
        text, subject, last = _masked(sentence, 0, len(sentence), []), self._subject, self._last
        focus = last if _THAT_ONE.match(sentence) else self._focus
        self._last = self._focus = focus
        if not subject:
            return [Clause(focus, text)] if focus else []
        if focus == subject:
            return [Clause(subject, text, last if last != subject else None)]
        if focus is None and not _PRONOUN.match(sentence):
            # An aside on a stranger does not last for the rest of the paragraph.
            self._last = self._focus = subject
        return [Clause(subject, text, focus, likely=False)] if focus else []

    def _owned(self, sentence: str, parts: Sequence[_Part]) -> list[tuple[str | None, _Part]]:
        opening = actor = last = self._actor(sentence, parts)
        # Whether the actor has had its verb, and whether the part before was an aside with a verb of its own.
        acted = nested = False
        owned: list[tuple[str | None, _Part]] = []
        for part in parts:
            text = sentence[part.start : part.end]
            if part.named:
                first = part.named[0]
                about_one = len({mention.solution for mention in part.named}) == 1
                owner = (
                    first.solution
                    if about_one and not _PRONOUN.search(sentence, part.start, first.start)
                    else None
                )
                last = part.named[-1].solution
                if part.main:
                    actor = (
                        first.solution
                        if about_one and not _PRONOUN.search(sentence, part.start, first.start)
                        else actor
                    )
                    acted = len(text.split()) > len(sentence[first.start : first.end].split()) + 1
            elif _RELATIVE.match(text) or re.match(r"an? ", text) or sentence[: part.start].endswith("("):
                owner = last
            elif not part.main:
                owner = actor if last == actor and not re.search(r"\d", text) else None
            else:
                # "X is lighter than Y, at 2 kg" could be either's, but not "X beats Y and costs less".
                owner = actor if last == actor or not acted or (_VERB.match(text) and not nested) else None
                acted = acted or bool(owned) or bool(_PRONOUN.match(text))
                last = owner or last
            nested = bool(_RELATIVE.match(text)) or (nested and not part.named and owner != actor)
            owned.append((owner, part))
        self._focus = self._subject if self._subject and opening == self._subject else actor
        return owned

    def _actor(self, sentence: str, parts: Sequence[_Part]) -> str | None:
        """Whom the main clause is about. "It beats Y" and "Unlike Y, it is light" go on about the same."""
        for part in parts:
            it = re.compile(r"\b[Ii]t\b").search(
                sentence, part.start, part.named[0].start if part.named else part.end
            )
            if part.main and it:
                yardsticks = {m.solution for other in parts if not other.main for m in other.named}
                return self._subject if self._focus in yardsticks else self._focus
            if part.main and part.named:
                return part.named[0].solution
        return self._subject or self._focus

    def _mentions(self, sentence: str) -> list[Mention]:
        found = self._names.mentions(sentence)
        for start, end in proper_names(sentence):
            if not any(m.start < end and start < m.end for m in found) and self._is_stranger(
                sentence, start, end
            ):
                found.append(Mention(start, end, None))
        for match in RIVAL.finditer(sentence):
            # In "its rival Y" the name says who.
            named = any(0 <= mention.start - match.end() <= 8 for mention in found)
            if not named and not _in_passing(sentence, match):
                found.append(Mention(match.start(), match.end(), None))
        found += [Mention(m.start(), m.end(), self._subject or self._focus) for m in SELF.finditer(sentence)]
        return sorted(found, key=lambda mention: mention.start)

    def _is_stranger(self, sentence: str, start: int, end: int) -> bool:
        """Whether a name that is no solution's is the subject of a clause."""
        name = sentence[start:end]
        if (
            not _ACTS.match(sentence, end)
            or NO_RIVAL.match(sentence, end)
            or (name.isupper() and len(name) <= 5)
        ):
            return False
        if opens_sentence(sentence, start) and not is_distinctive(name):
            return name in self._strangers
        return bool(
            re.search(rf"(?:^\W*|[,;:(] ?|\b(?:{_JOINS}) )(?:the )?$", sentence[:start], re.IGNORECASE)
        )


def _in_passing(sentence: str, rival: re.Match[str]) -> bool:
    """Nothing is said of a rival in "it syncs with other devices", nor in "it is a cheaper option"."""
    before = re.search(r"\b(?:to|with|across|on|between|is an?) $", sentence[: rival.start()])
    goes_on = re.match(r"[,'’]| (?:which|that|at|costing|\()", sentence[rival.end() :])
    is_itself = before is not None and before[0].startswith("is")
    return is_itself or bool(before and not goes_on and not BEFORE_RIVAL.search(sentence, 0, rival.start()))


def _parts(sentence: str, mentions: Sequence[Mention]) -> list[_Part]:
    cuts = {match.start() for match in _BOUNDARY.finditer(sentence)}
    for earlier, mention in pairwise(mentions):
        # "X costs $5 and Y costs $6", but not "X and Y cost $5".
        between = sentence[earlier.end : mention.start]
        join = re.search(r" (?:and|to|with) (?:the )?$", between)
        if join and join.start() and re.search(r"\d| and ", between):
            cuts.add(earlier.end + join.start())
    cuts |= {
        m.end for m in mentions if sentence.startswith(" and ", m.end) and _VERB.match(sentence, m.end + 5)
    }
    edges = sorted(
        {0, len(sentence)} | {cut for cut in cuts if not any(m.start < cut < m.end for m in mentions)}
    )
    parts = []
    for edge, end in pairwise(edges):
        join = _JOIN.match(sentence, edge, end)
        if join and (start := join.end()) < end:
            aside = _YARDSTICK.match(sentence, start, end) or _RELATIVE.match(sentence, start)
            parts.append(_Part(start, end, [m for m in mentions if start <= m.start < end], not aside))
    return parts


def _masked(sentence: str, start: int, end: int, mentions: Sequence[Mention]) -> str:
    """With X for the name, a model cannot answer from what it remembers of that name."""
    inside = [mention for mention in mentions if start <= mention.start < end]
    text, opens = "", not start
    for mention in inside:
        text += re.sub(r"\b[Tt]he $", "", sentence[start : mention.start]) + MASK
        start = mention.end
    text = (text + sentence[start:end]).strip(" ,;:.!")
    if not inside:
        text = re.sub(r"^(?:[Ii]ts|whose)\b", f"{MASK}'s", text)
        text = re.sub(r"^[Ii]t['’]s\b", f"{MASK} is", text)
        text = re.sub(r"^(?:It|which|This(?= is))\b|\bit\b", MASK, text, count=1)
        text = f"{MASK} {text}" if not opens and MASK not in text and _VERB.match(text) else text
    return text + "."
