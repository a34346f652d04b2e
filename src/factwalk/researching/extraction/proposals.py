"""The facts that English sentences propose by their form. An end that the form leaves open is a blank."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from factwalk.formats.plain.headers import singular
from factwalk.researching.extraction.claims import ALSO_CALLED, IS_A
from factwalk.researching.extraction.grammar import (
    BREAKS,
    FILLERS,
    NO_KIND,
    PERSON_NOUN,
    PREPOSITIONS,
    either,
    ends_phrase,
    is_verb,
)
from factwalk.researching.extraction.kinship import ROLES
from factwalk.researching.extraction.marking import DATE, NAME, NAMES, TIME, VALUE, Sentence

# The open ends: one that the text may name nearby, and one that stands for the thing under discussion.
BLANK, IT = "?", "it"


class Proposal(NamedTuple):
    """`words` are the verb's as they stand in the sentence, to put a question in. A noun has none."""

    subject: str
    relation: str
    object: str
    literal: bool = False
    words: str = ""


_WORD = r"[a-z]+(?:-[a-z]+)*"
_CONTENT_WORD = rf"(?!{either(PREPOSITIONS | BREAKS | FILLERS)}\b){_WORD}\b"
_DOUBT = re.compile(
    r"\b(?:if|unless|whether|rumou?r\w*|alleg\w+|denie[sd]|false|untrue|claim(?:s|ed)) |\?", re.I
)
_THING = "event|talk|tour|show|workshop|session|lecture|concert|course|company|firm|product|film|book|project"
_CLAUSE_START = (
    rf"^|[;:] |(?<!{NAME}), |(?<!{NAME} )(?<!{NAME}, )\b[Aa]nd |(?=\b[Ss]?[Hh]e )|"
    r"\b(?i:when|but|then|so|because|after|before|while|where|although|thus|finally) "
)
_SUBJECT = re.compile(
    rf"(?:{_CLAUSE_START})\s*(?:[Tt]he )?"
    rf"(?P<who>{NAMES}|[Ss]?[Hh]e|It|This (?:{_WORD} )?(?:{_THING})|This {_WORD}|(?<=The )(?:{_THING}))(?= )"
)
_RELATIVE = re.compile(rf"(?<!{NAME}, )(?<! in | of | at )(?<!from )(?P<who>{NAME}),? (?:who|which)(?= )")
_PREDICATE = re.compile(rf"(?P<joint>,? and|,)? (?P<words>(?:{_WORD} ){{1,7}})(?P<what>{NAMES}|{VALUE})")
_LEADING = re.compile(rf"(?:In|On|At) (?P<what>{VALUE}),? ")

_DESCRIBED = re.compile(
    rf"(?<!{NAME} and )(?P<who>{NAME})(?:,| is| was) an? (?:(?:{NAME}|{VALUE}) )*"
    rf"(?P<noun>{_CONTENT_WORD}(?: (?!\w+(?:ed|ing)\b){_CONTENT_WORD}){{0,4}})"
    rf"(?=[.,;]| \(| {either(PREPOSITIONS | BREAKS)}\b| \w+(?:ed|ing) (?!{_CONTENT_WORD})|$)"
)
_EPITHET = re.compile(
    r"\b(?:[Tt]he|an?(?= \S+ (?:named|called) )) "
    rf"(?P<noun>{_CONTENT_WORD}) (?P<naming>named |called )?(?P<who>{NAME})"
)
# What a sentence states as well without: asides, and the words between "is" or "by" and the point.
_PADDING = re.compile(
    rf"(?<={NAME}), (?:an?|the|however)\b[^,;]*,(?= )|(?<={NAME}) \([^()]*\)|(?<={NAME}) the {NAME}|"
    rf"(?:(?<= is)|(?<= was)) (?:an?|the)(?: (?:{NAME}|{VALUE}|{_CONTENT_WORD}))+?"
    r"(?= \w+(?:ed|en) (?:by|in) )|"
    rf"(?<= by)(?: the)?(?: {NAME})?(?: {_CONTENT_WORD}){{1,3}}(?= {NAME})"
)

_ROLE = rf"(?P<role>(?:half-|step-?)?{either(ROLES)}s?|children|wives)\b"
_ORDINALS = (
    r"(?:(?:two|three|four|five|only|own|first|second|third|eldest|elder|older|younger|youngest|twin) )*"
)
_IS = r"(?:,|:| (?:is|was|are|were|became|(?:has|had) been)(?: named| called)?)?"
_OWNED = re.compile(
    rf"(?:(?P<before>{NAME}|\b[Ss]?[Hh]e)(?:,| is| was| became|,(?: {_WORD})* who (?:had been|was|is)) )?"
    rf"(?:(?P<owner>{NAME})'s|\b(?:[Hh]is|[Hh]er|[Tt]heir|had|has|have|bore|behind)(?: an?)?) "
    rf"{_ORDINALS}{_ROLE}"
    rf"(?:(?:, the [^:,]+(?=:))?{_IS} (?P<after>{NAMES})(?!'s))?"
)
_OF = re.compile(
    rf"(?:(?P<before>{NAMES}(?= (?:are|were))|{NAME}|\b[Ss]?[Hh]e)"
    r"(?:,| is| was| are| were| became)(?: now)? )?"
    rf"(?:\b(?:[Tt]he|an?) )?{_ORDINALS}(?P<role>{_WORD}) of (?:the )?(?P<owner>{NAMES})(?!'s)"
    rf"(?: (?:is|was|are|were) (?P<after>{NAMES}))?"
)
_NAMED = re.compile(rf"\bnamed (?:him|her) (?P<who>{NAME})")
_BORN_TO = re.compile(rf"(?P<who>{NAME}) was born (?:(?:in|on) \S+ )*to (?P<parents>{NAMES})")
_VERB_NAMES = {
    **dict.fromkeys(("married", "married to", "marries", "wed"), "spouse"),
    **dict.fromkeys(("gave birth to", "fathered"), "child"),
    **dict.fromkeys(("in", "at", "is in", "is at", "starts in", "starts at", "begins in"), "location"),
    "born to": "",
}
_HAPPENS = ("is", "takes place", "took place", "take place", "held", "runs")


def propose(sentence: Sentence) -> Iterator[Proposal]:
    form = sentence.told
    if _DOUBT.search(form):
        return
    # In "the suburban Detroit" the word is no noun, and only its ending can tell.
    epithets = [m for m in _EPITHET.finditer(form) if m["naming"] or PERSON_NOUN.fullmatch(m["noun"])]
    for match in (*_DESCRIBED.finditer(form), *epithets):
        if not NO_KIND.fullmatch(match["noun"].rpartition(" ")[2]):
            yield Proposal(sentence.ends[match["who"]], IS_A, match["noun"], literal=True)
    form = _EPITHET.sub(r"\g<who>", form)
    yield from _roles(sentence, re.sub(rf"(?<={NAME}) the {NAME}", "", form))
    form = _PADDING.sub("", form)
    starts = {match.end(): match for pattern in (_RELATIVE, _SUBJECT) for match in pattern.finditer(form)}
    for position in sorted(starts):
        yield from _clause(sentence, form, starts[position])


def _roles(sentence: Sentence, form: str) -> Iterator[Proposal]:
    """Relations that are nouns, which read "the ROLE of subject is object"."""
    for match in (*_OWNED.finditer(form), *_OF.finditer(form)):
        role = singular(match["role"].replace("wives", "wife"))
        holders = sentence.names(match["after"] or match["before"] or "")
        owners = sentence.names(match["owner"] or "")
        # "X, god of Y" is a role, and "X was afraid of Y" is not.
        known = role.rpartition("-")[2] in ROLES
        nominal = known or re.search(rf"(?:,|[Tt]he|became) {_ORDINALS}{match['role']} of", match[0])
        denied = re.search(r"\b(?:not|never|no|would|could)\b[^,;]*$", form[: match.start("role")])
        if nominal and not denied and (holders or (owners and (known or match["before"]))):
            for owner in owners or [BLANK]:
                yield from (Proposal(owner, role, holder) for holder in holders or [BLANK])
    for match in _NAMED.finditer(form):
        yield Proposal(BLANK, "child", sentence.ends[match["who"]])
    for match in _BORN_TO.finditer(form):
        yield from (
            Proposal(one, "child", sentence.ends[match["who"]]) for one in sentence.names(match["parents"])
        )


def _clause(sentence: Sentence, form: str, start: re.Match[str]) -> Iterator[Proposal]:
    who = start["who"]
    subjects = sentence.names(who) or [BLANK if who.lower() in ("he", "she") else IT]
    leading = _LEADING.match(form)
    opening = [leading["what"]] if leading and leading.end() >= start.start("who") - len("the ") else []
    verb, position = "", start.end()
    while match := _PREDICATE.match(form, position):
        words, position = match["words"].split(), match.end()
        phrase = _phrase(words, verb, match["joint"] or "")
        if phrase is None:
            return
        continues = bool(verb) and words[0] in PREPOSITIONS
        verb = " ".join(phrase[:-1] if phrase and phrase[-1] in PREPOSITIONS else phrase) or "is"
        for end in (*re.findall(f"{NAME}|{VALUE}", match["what"]), *opening):
            value, literal = sentence.ends[end], bool(re.match(VALUE, end))
            if literal:
                relation = _value_relation(value, verb, phrase, "." if end in opening else form[position:])
            elif ends_phrase(form[position:]) and not (continues and words[0] not in ("in", "at", "by")):
                relation = _VERB_NAMES.get(" ".join(phrase), " ".join(phrase))
                if words[0] in ("is", "was") and relation in ("called", "known as", "renamed"):
                    relation = ALSO_CALLED
            else:
                return
            if relation:
                yield from (Proposal(one, relation, value, literal, " ".join(words)) for one in subjects)
        opening = []


def _phrase(words: list[str], verb: str, joint: str) -> list[str] | None:
    """A verb, perhaps a noun, and perhaps a preposition. None if `words` are anything else."""
    telling = [word for word in words if word not in FILLERS and not word.endswith("ly")]
    if BREAKS.intersection(words) or PREPOSITIONS.intersection(telling[:-1]) or telling[-1:] == ["of"]:
        return None
    if words[0] in PREPOSITIONS:
        # In "born in Lyon in 1950", the second phrase belongs to the first verb.
        return [*verb.split(), *telling] if verb and len(telling) == 1 else None
    if (verb and not joint) or (joint and not verb) or (joint == "," and not words[0].endswith("ed")):
        return None
    if not telling or telling[0] in PREPOSITIONS:
        return ["has"] if words[-1] in ("has", "had", "have") else telling or None
    closed = telling[-1] in PREPOSITIONS
    if len(telling) > (3 if closed else 1):
        return None
    copular = words[0] in ("is", "was", "will") and closed
    return telling if is_verb(telling[0]) or copular else None


def _value_relation(value: str, verb: str, phrase: list[str], rest: str) -> str:
    dated = phrase[-1] in PREPOSITIONS or rest == "."
    if TIME.fullmatch(value) or (dated and DATE.fullmatch(f"in {value}", 3)):
        what = "time" if TIME.fullmatch(value) else "date"
        if not ends_phrase(rest):
            return ""
        if phrase[-1] in ("to", "until"):
            return f"end {what}" if verb in _HAPPENS or phrase[-1] == "until" else ""
        return what if verb in _HAPPENS else f"{verb} {what}"
    if counted := re.match(rf" ({_CONTENT_WORD})(?<=s)", rest):
        return " ".join([*phrase, counted[1]]).removeprefix("has ")
    return " ".join(phrase) if not value[-1].isdigit() or value[0] in "$€£" else ""
