"""Reads one page for claims. Code says whose each clause is, and a model only names the feature."""

import re
from collections.abc import Sequence
from dataclasses import replace

from factwalk.errors import InvalidReply
from factwalk.models.base import Model
from factwalk.researching.likeness import stems
from factwalk.researching.matrix import prompts
from factwalk.researching.matrix.attribution import Claim, Page
from factwalk.researching.matrix.clauses import MASK, doubtful_subject
from factwalk.researching.matrix.names import Names, proper_names
from factwalk.researching.matrix.quantities import Quantity, measure, quantities
from factwalk.researching.matrix.wording import BLANK, NEGATION, OTHER_NAME, PAGE_WORDS
from factwalk.sources import Passage
from factwalk.text import search_key, words

_LONGEST_CLAUSE = 400
_STATED = re.compile(
    rf"(?:(?:{MASK}['’]s|The) (?P<label>[a-z -]{{3,30}}?)(?: of {MASK})? (?:is|are)|"
    rf"{MASK} \w+ an? (?P<of>[a-z -]{{3,30}}?) of) (?:about |around |roughly |up to |just |only )?"
)
_DEFINITION = re.compile(
    rf"{MASK} is an? (?!.*(?:\d|[A-Z]|\b(?:with|that|which|\w+ed (?:in|of|from|by|under))\b))"
)
_AND = re.compile(r"\b(?:and|with)\b|,\s")
_OPINION = re.compile(r"(?:We|I|Our|My|Read|Click|Subscribe|Thanks?)\b[^\dA-WYZ]*")


def read_page(
    page: str, passages: Sequence[Passage], subject: str | None, names: Names, model: Model
) -> list[Claim]:
    """The claims of a page about `subject`, or about several solutions if that is None."""
    whole = Page(page, subject, names, _strangers(passages, names, model))
    found = [claim for passage in passages for claim in whole.claims(passage)]
    found = list({(c.solution, c.label, c.value, c.clause): c for c in reversed(found)}.values())[::-1]
    prose = [claim for claim in found if not claim.label and _may_state_a_value(claim.clause)]
    # A long page is read where it has figures and names. The rest waits until an empty cell calls for it.
    prose.sort(key=lambda c: (not quantities(c.clause), c.clause[1:].islower(), MASK not in c.clause))
    chosen = set(prose[: min(model.profile.reading_budget // 10, 200)])
    claims = []
    for claim in found:
        pairs = _features(claim.clause, model) if claim in chosen else []
        claims += [replace(claim, label=label, value=value) for label, value in pairs] or [claim]
    return claims


def _strangers(passages: Sequence[Passage], names: Names, model: Model) -> set[str]:
    """The first words of sentences that are the names of other things."""
    ordinary = {word for passage in passages for word in re.findall(r"\b[a-z]+", passage.text)} | PAGE_WORDS
    doubts = {
        word: sentence
        for passage in passages
        for sentence in passage.sentences()
        if not re.search(r"[|:]", sentence) and (word := doubtful_subject(sentence, names))
        if word.lower() not in ordinary
    }
    asked = list(doubts.items())[: model.profile.reading_budget // 30]
    return set(doubts) - {word for word, sentence in asked if not is_a_name(word, sentence, model)}


def is_a_name(word: str, sentence: str, model: Model) -> bool:
    """Whether a capitalised word names a product. In doubt it does."""
    prompt = prompts.name_or_word(" ".join(sentence.split()[:8]), word)
    try:
        return bool(model.choose(prompt, [prompts.WORD, prompts.NAME]).index)
    except InvalidReply:
        return True


def _may_state_a_value(clause: str) -> bool:
    skipped = _DEFINITION.match(clause) or _OPINION.fullmatch(clause) or OTHER_NAME.search(clause)
    return len(words(clause)) > 1 and len(clause) <= _LONGEST_CLAUSE and not skipped


def _features(clause: str, model: Model) -> list[tuple[str, str]]:
    """Each feature that the clause gives, with its value in the clause's own words."""
    amounts = quantities(clause)
    if stated := _STATED.match(clause):
        value = clause[stated.end() : -1].partition(" (")[0]
        is_amount = [(amount.start, amount.end) for amount in amounts] == [(stated.end(), len(clause) - 1)]
        is_name = stated["label"] and list(proper_names(value)) == [(0, len(value))]
        if is_amount or (is_name and MASK not in value.split()):
            return [(stated["label"] or stated["of"], value)]
    found: dict[str, str] = {}
    for amount in amounts[:6]:
        value = clause[amount.start : amount.end]
        if value not in found and not is_denied(clause, amount.start):
            pairs = _ask(f"{clause[: amount.start]}[{value}]{clause[amount.end :]}", clause, amounts, model)
            found = pairs | found
            if amount.kind != "number":
                found.setdefault(value, amount.kind)
    # The words of a clause may give a further value beside its amounts.
    wordy = any(len(stems(part) - {"x"}) > 1 and not quantities(part) for part in _AND.split(clause))
    if not amounts or (wordy and len(found) <= len(amounts)):
        found = _ask(clause, clause, amounts, model) | found
    return [(label, value.partition("\0")[0]) for value, label in found.items()]


def _ask(shown: str, clause: str, amounts: Sequence[Quantity], model: Model) -> dict[str, str]:
    """The label of each value that the model names and the clause bears out."""
    try:
        reply = "".join(model.stream(prompts.name_the_features(shown), 16 + model.count_tokens(clause)))
    except InvalidReply:
        return {}
    found: dict[str, str] = {}
    for pair in re.split(r"[;\n]", reply):
        label, _, said = (part.strip(' .[]*"-') for part in pair.partition(":"))
        if not said or not 0 < len(label.split()) <= 5 or BLANK.fullmatch(said):
            continue
        if search_key(said) in ("yes", "no", prompts.NONE):
            if answer := yes_or_no(clause, label):
                # Several features of one clause can each be "yes".
                found[f"{answer}\0{label}"] = label
        elif span := _located(said, clause, amounts):
            value = clause[slice(*span)]
            if not is_denied(clause, span[0]):
                found.setdefault(value, label)
            elif not measure(value) and not NEGATION.search(value):
                found[f"no\0{value}"] = value
    return found


def yes_or_no(clause: str, feature: str) -> str | None:
    """Whether the clause affirms a feature that it names. Words decide, since a model overlooks a "not"."""
    wanted = {stem[:5] for stem in stems(feature)}
    for part in re.split(r"\b(?:but|although|though|while|yet)\b|;|,? and (?=\w+s )", clause):
        if wanted & {stem[:5] for stem in stems(part)}:
            return "no" if NEGATION.search(part) else "yes"
    return None


def is_denied(clause: str, position: int) -> bool:
    return bool(NEGATION.search(re.split(r"\b(?:but|and|yet)\b|[,;:]", clause[:position])[-1]))


def _located(said: str, clause: str, amounts: Sequence[Quantity]) -> tuple[int, int] | None:
    """Where the clause has the value that the model typed, in whole words and with its whole amount."""
    match = re.search(rf"(?<!\w){re.escape(said)}[a-z]{{0,2}}(?!\w)", clause, re.IGNORECASE)
    if not match or MASK in match[0].split():
        return None
    start, end = match.span()
    for amount in amounts:
        if amount.start < end and start < amount.end:
            return (
                (amount.start, amount.end)
                if measure(said)
                else (min(start, amount.start), max(end, amount.end))
            )
    # "Apache" is part of "Apache 2.0", and "AES" of "AES-256".
    rest = re.compile(r"(?:[-.]\w+|[+#]+| v?\d[\d.]*\b(?<!\.))*").match(clause, end)
    return start, rest.end() if rest else end
