"""Gives one name to a relation that the model has worded in several ways."""

from collections import Counter
from collections.abc import Mapping, Sequence

from factwalk.researching.extraction import prompts
from factwalk.researching.extraction.claims import IS_A, Claim
from factwalk.researching.likeness import likeness
from factwalk.researching.reader import Reader

_WORTH_ASKING, _NAMES_TRIED = 0.55, 2
# Two relations that are merged cannot be told apart again.
_SURE = 0.7

# A relation, how often it is used, whether its values are names, and the ends of one of its facts.
Use = tuple[str, int, bool, str, str]


def uses(claims: Sequence[Claim], names: Mapping[str, str]) -> tuple[list[Use], list[Use]]:
    """The relations whose names are settled, and those that are not, the commonest first."""
    counts = Counter(claim.relation for claim in claims)
    first = {claim.relation: claim for claim in reversed(claims)}
    fixed = {claim.relation for claim in claims if not claim.from_prose} | {IS_A, *names.values()}
    every = [
        (relation, count, not claim.value[:1].isdigit(), claim.subject.name, claim.value)
        for relation, count in counts.most_common()
        for claim in [first[relation]]
    ]
    return [use for use in every if use[0] in fixed], [use for use in every if use[0] not in {*fixed, *names}]


def usual_names(settled: Sequence[Use], new: Sequence[Use], reader: Reader) -> dict[str, str]:
    """Each new wording keeps its name, unless the model takes it for one that came before it."""
    known, names = list(settled), {}
    for use in new:
        relation, _, wordy, subject, end = use
        others = [other[0] for other in known if other[2] == wordy]
        scores = likeness(reader.model.embedder, [relation], others)[0]
        near = (
            others[at]
            for at in (-scores).argsort(kind="stable")[:_NAMES_TRIED]
            if scores[at] >= _WORTH_ASKING
        )
        same = (
            name
            for name in near
            if reader.choose(*prompts.same_relation(subject, relation, end, name))[0] >= _SURE
        )
        names[relation] = next(same, relation)
        known += [use] if names[relation] == relation else []
    return names
