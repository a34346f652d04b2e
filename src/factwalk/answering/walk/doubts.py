"""Why a plan may not be what was asked. A true fact that is merely near the question is the worst answer."""

from dataclasses import dataclass
from itertools import pairwise

from factwalk.answering.reading import Reading
from factwalk.answering.walk.drafts import Draft, Role
from factwalk.answering.walk.scoring import Scorer

_EXPLAINED = 0.45
_CALLED_FOR = 0.3
_CLEARLY_NAMED = 0.6


@dataclass(frozen=True)
class Doubts:
    # Why the plan cannot be the answer, if it cannot.
    objection: str
    # Words of the question that it does not account for.
    unused: tuple[str, ...]
    # Whether it takes the model to tell that the plan means what the question does.
    unsure: bool


def doubts(draft: Draft, scorer: Scorer) -> Doubts:
    reading, alignment = scorer.reading, scorer.alignment(draft)
    # A word such as "also" or "in total" often changes nothing.
    optional = {i for cue in reading.find("same", "sum", "chain", "connection") for i in cue.span}
    left = [i for i, credit in alignment.credit.items() if credit < _EXPLAINED and i not in optional]
    named = zip(draft.steps, alignment.naming, alignment.typing, strict=True)
    vague = any(
        max(naming, step.implied) < _CLEARLY_NAMED and (typing < 0.9 or bool(left))
        for step, naming, typing in named
        if step.role is Role.HOP and not (draft.ending and len(draft.mentions) > 1)
    )
    objection = _unmet_words(draft, reading, left) or _uncalled_steps(draft, scorer, left)
    unused = tuple(reading.sentence.quote(run) for run in _runs(left))
    return Doubts(objection, unused, unsure=vague or bool(left) or any(hop.description for hop in draft.hops))


def _unmet_words(draft: Draft, reading: Reading, left: list[int]) -> str:
    sentence, used = reading.sentence, draft.used
    alternative = reading.wish == "either"
    names = [i for i in left if sentence.tokens[i].named and not alternative]
    names += [i for mention in draft.mentions for i in mention.rivals if i in left]
    for run in _runs(sorted(set(names))):
        if not reading.names.issuperset(run):
            return f"Nothing in the graph matches “{sentence.quote(_whole_name(run, draft, reading))}”."
        return f"No facts tie “{sentence.quote(run)}” to the rest of the question."
    spans = [bound.span for bound in reading.bounds] + [cue.span for cue in reading.rankings]
    spans += [cue.span for cue in reading.find("average")]
    unmet = [span for span in spans if any(i in left for i in span)]
    unmet += [
        cue.span
        for cue in reading.find("not", "except")
        if used.isdisjoint(cue.span) and not _is_described(draft)
    ]
    if trailing := _trailing_condition(draft, reading, left):
        unmet.append(trailing)
    return f"The graph has nothing to check “{sentence.quote(unmet[0])}” against." if unmet else ""


def _whole_name(run: range, draft: Draft, reading: Reading) -> range:
    """An unknown word together with the mention that it touches, as "II" does "Rocky"."""
    for span in (mention.span for mention in draft.mentions):
        if span and (span.stop == run.start or span.start == run.stop):
            return range(min(span.start, run.start), max(span.stop, run.stop))
    return run


def _trailing_condition(draft: Draft, reading: Reading, left: list[int]) -> range | None:
    """In "which of X's friends play chess?", the words at the end are a condition.

    After "did X …" they are the main verb, and so may stand for the plan's own relation.
    """
    tokens = reading.sentence.tokens
    accounted = max({*draft.used, *(i for i in reading.content if i not in left)}, default=len(tokens))
    tail = [i for i in left if i > accounted]
    if (
        not tail
        or reading.sentence.language.capital_nouns
        or (len(tail) == 1 and tail[0] - 1 in draft.operators)
    ):
        return None
    first_name = min((mention.span.start for mention in draft.mentions if mention.terms), default=0)
    inverted = any(cue.span.start < first_name for cue in reading.find("whether"))
    relative = any(
        tokens[i].key in ("that", "who", "which", "whose", "with") for i in range(accounted + 1, tail[0])
    )
    owned = tokens[tail[0] - 1].key == "s"
    if (
        reading.question_cue
        and not owned
        and (relative or not inverted)
        and reading.question_cue.span.start < first_name
    ):
        return range(tail[0], tail[-1] + 1)
    return None


def _uncalled_steps(draft: Draft, scorer: Scorer, left: list[int]) -> str:
    reading = scorer.reading
    nothing = "No facts answer the question itself, only ones near it."
    if draft.echoes and not (draft.steps or len(draft.mentions) > 1) or scorer.wish(draft) <= -1:
        return nothing
    if not draft.steps and left and not draft.is_class:
        return nothing
    supports = list(zip(draft.steps, scorer.support(draft), strict=True))
    if any(step.role is Role.MEASURE and support < _CALLED_FOR for step, support in supports):
        return nothing
    if reading.wish == "whether" and len(draft.mentions) == 1 and left:
        return nothing
    moves = [(step, support) for step, support in supports if step.role is Role.HOP]
    kinds = draft.origin_kinds
    for (step, support), _ in pairwise(moves):
        # A detour through another thing of the same kind answers for that thing instead.
        if (
            support < _CALLED_FOR
            and not left
            and (set(step.kinds) & set(kinds) or not kinds)
            and not step.description
        ):
            return nothing
        kinds = step.kinds
    return ""


def _is_described(draft: Draft) -> bool:
    return any(hop.description for hop in draft.hops) and len(draft.mentions) == 1


def _runs(positions: list[int]) -> list[range]:
    runs: list[range] = []
    for i in positions:
        start = runs.pop().start if runs and runs[-1].stop == i else i
        runs.append(range(start, i + 1))
    return runs
