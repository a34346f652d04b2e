"""A second look for one empty cell, at the solution's clauses that have filled no other."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from factwalk.errors import InvalidReply
from factwalk.models.base import Model
from factwalk.researching.judging import Judge
from factwalk.researching.likeness import likeness, stems
from factwalk.researching.matrix import prompts
from factwalk.researching.matrix.attribution import Claim
from factwalk.researching.matrix.clauses import MASK
from factwalk.researching.matrix.columns import TEXT, YES_OR_NO, kind_of
from factwalk.researching.matrix.quantities import quantities
from factwalk.researching.matrix.reading import is_denied, yes_or_no

# How like the column's own labels and sentences a clause must be, to be looked at and to be trusted.
_WORTH_A_LOOK, _ALIKE = 0.35, 0.6


@dataclass(frozen=True)
class Gap:
    """An empty cell. `wordings` and `values` are those of its column, and `kind` is None if it has none."""

    feature: str
    kind: str | None
    wordings: list[str]
    values: list[str]


def reread(gap: Gap, spare: Sequence[Claim], model: Model, judge: Judge) -> Claim | None:
    """The text proposes values of the column's kind, and the model picks one or none."""
    texts = [claim.clause or f"{MASK}'s {claim.label.lower()} is {claim.value}." for claim in spare]
    bare = [re.sub(rf"\b{MASK}(?:'s)? ?", "", text) for text in texts]
    scores = likeness(model.embedder, bare, [gap.feature, *gap.wordings]).max(axis=1, initial=0)
    ranked = sorted(zip(scores, texts, spare, strict=True), key=lambda found: -found[0])
    offers: dict[str, tuple[Claim, str]] = {}
    for score, text, claim in ranked[: 1 + model.profile.reading_budget // 200]:
        if score < _WORTH_A_LOOK:
            break
        if gap.kind in (YES_OR_NO, None) and claim.clause and stems(gap.feature) <= stems(claim.clause):
            asks_whether = gap.kind == YES_OR_NO or kind_of(claim.value) == YES_OR_NO
            if asks_whether and (answer := yes_or_no(claim.clause, gap.feature)):
                return replace(claim, label=gap.feature, value=answer)
        for value in _proposals(gap, claim, text, judge, alike=score >= _ALIKE):
            offers.setdefault(value, (claim, text))
    offers.pop(prompts.UNKNOWN, None)
    if not offers:
        return None
    options = [prompts.UNKNOWN, *offers]
    facts = list(dict.fromkeys(text for _, text in offers.values()))
    try:
        value = options[model.choose(prompts.name_the_value(facts, gap.feature.lower()), options).index]
    except InvalidReply:
        return None
    return replace(offers[value][0], label=gap.feature, value=value) if value in offers else None


def _proposals(gap: Gap, claim: Claim, text: str, judge: Judge, *, alike: bool) -> list[str]:
    if gap.kind == YES_OR_NO:
        return []
    if claim.clause and gap.kind not in (TEXT, None):
        found = [text[q.start : q.end] for q in quantities(text) if q.kind == gap.kind]
    elif not claim.clause:
        found = [claim.value] if alike or gap.kind is None else []
    else:
        spans = judge.spans(f"What is the {gap.feature.lower()} of {MASK}?", text)[:1]
        found = [text[span.start : span.end] for span in spans if span.score > (-3 if alike else 2)]
        found += [claim.value] if alike and claim.label and claim.value in text else []
        # A value that another solution has needs no finding.
        known = (re.search(rf"\b{re.escape(value)}(?!\w)", text, re.IGNORECASE) for value in gap.values)
        found += [match[0] for match in known if match]
    return [
        value
        for value in found
        if gap.kind in (None, kind_of(value))
        and MASK not in value.split()
        and not is_denied(text, text.find(value))
    ]
