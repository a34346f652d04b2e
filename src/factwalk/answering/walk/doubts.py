"""Why a plan may not be what was asked. A true fact that is merely near the question is the worst answer."""

from collections.abc import Set
from dataclasses import dataclass
from itertools import pairwise

from factwalk.answering.language.lexicon import concepts
from factwalk.answering.reading import Reading
from factwalk.answering.walk.drafts import Draft, Role
from factwalk.answering.walk.hops import nests
from factwalk.answering.walk.labels import Label
from factwalk.answering.walk.scoring import Scorer
from factwalk.answering.walk.similarity import KINSHIP, SEXES
from factwalk.graphs.plans import Count, Direction, Exists

_EXPLAINED = 0.45
_CALLED_FOR = 0.3
_FAINTLY_CALLED_FOR = 0.2
_CLEARLY_NAMED = 0.6
_SAME_WORD = 0.85
ONLY_NEAR = "No facts answer the question itself, only ones near it."
_RELATIVES = ("that", "who", "which", "whose", "with")


@dataclass(frozen=True)
class Doubts:
    # Why the plan cannot be the answer, if it cannot.
    objection: str
    # Words of the question that it does not account for.
    unused: tuple[str, ...]
    # Whether it takes the model to tell that the plan means what the question does.
    unsure: bool
    # Nothing but the model's word would tie the plan to the question.
    loose: bool


def doubts(draft: Draft, scorer: Scorer, known: Set[Label]) -> Doubts:
    reading, alignment = scorer.reading, scorer.alignment(draft)
    # A word such as "also" or "in total" often changes nothing.
    optional = {i for cue in reading.find("same", "sum", "chain", "connection", "light") for i in cue.span}
    # Nor does the unit after a figure, or the noun of "the longest side" where a length was found.
    optional |= {bound.span.stop for bound in reading.bounds if draft.used.issuperset(bound.span)}
    optional |= {
        step.anchor.stop for step in draft.steps if step.role is Role.MEASURE and step.implied >= _SAME_WORD
    }
    left = [i for i, credit in alignment.credit.items() if credit < _EXPLAINED and i not in optional]
    named = zip(draft.steps, alignment.naming, alignment.typing, strict=True)
    vague = any(
        max(naming, step.implied) < _CLEARLY_NAMED and ((typing < 0.9 and not step.typed_as) or bool(left))
        for step, naming, typing in named
        if step.role is Role.HOP and not (draft.ending and len(draft.mentions) > 1)
    )
    # A bare "where is X?" says all there is to say with its question word.
    implied = (
        not left
        and len(draft.hops) <= 2
        and reading.wish in ("where", "when", "topic")
        and scorer.wish(draft) == 1
    )
    vague = vague and not implied
    wanted = left if vague else [i for i in left if i in reading.focus and draft.is_class and not draft.hops]
    objection = _unmet_words(draft, reading, left) or _missing_relation(scorer, known, wanted)
    objection = objection or _skipped_step(draft, scorer, left) or _one_for_each(draft, reading, left)
    if not objection and (_answers_nothing(draft, scorer, left) or _has_uncalled_step(draft, scorer, left)):
        objection = ONLY_NEAR
    unused = tuple(reading.sentence.quote(run) for run in _runs(left)) + _unchecked_sex(draft, scorer)
    if closeness := [hop.implied for hop in draft.hops if hop.description]:
        # A description tells a fact in its own words, so some of the question's are always left over.
        loose = min(closeness) < _CLEARLY_NAMED or (
            reading.wish == "what" and not set(reading.focus).isdisjoint(left)
        )
        if reading.wish == "what" and reading.focus and len(left) == len(alignment.credit):
            # Only the name ties it to the question, as it does every other edge of that node.
            objection = objection or ONLY_NEAR
        # A kinship would have been found under any of its words.
        loose = loose or any(concepts(reading.sentence.tokens[i].key) & KINSHIP for i in left)
        return Doubts(objection, unused, unsure=loose, loose=loose and bool(left))
    return Doubts(objection, unused, unsure=vague or bool(left), loose=vague and bool(left))


def _unchecked_sex(draft: Draft, scorer: Scorer) -> tuple[str, ...]:
    """A relation such as "child" does not tell sons from daughters."""
    tokens = scorer.reading.sentence.tokens
    pairs = zip(draft.steps, scorer.alignment(draft).heads, strict=True)
    named = [(step, tokens[head]) for step, head in pairs if head is not None and len(draft.members) > 1]
    return tuple(
        t.text
        for step, t in named
        if concepts(t.key) & SEXES - step.label.concepts and "spouse" not in step.label.concepts
    )


def _unmet_words(draft: Draft, reading: Reading, left: list[int]) -> str:
    sentence, used = reading.sentence, draft.used
    alternative = reading.wish == "either"
    names = [i for i in left if sentence.tokens[i].named and not alternative]
    # Half of one name beside half of another is a third name.
    halves = {i for mention in draft.mentions if not mention.whole for i in mention.span}
    names += [i for mention in draft.mentions for i in mention.rivals if i in left or i in halves]
    if runs := _runs(sorted(set(names))):
        if reading.names.issuperset(runs[0]) and not any(mention.rivals for mention in draft.mentions):
            return f"No facts tie “{sentence.quote(runs[0])}” to the rest of the question."
        return f"Nothing in the graph matches “{sentence.quote(_whole_name(runs[0], draft))}”."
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


def _whole_name(run: range, draft: Draft) -> range:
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
    if not tail or reading.sentence.language.capital_nouns:
        return None
    spans = [mention.span for mention in draft.mentions if mention.terms and mention.span]
    first = min((span.start for span in spans), default=len(tokens))
    last = max((span.start for span in spans), default=0)
    helpers = [cue.span.start for cue in reading.find("whether")]
    inverted = any(at < last or tokens[at].key.startswith("d") for at in helpers)
    new_clause = any(tokens[i].key in _RELATIVES for i in range(accounted + 1, tail[0]))
    # "… the books that X wrote", "… X's teacher"
    belongs = tokens[tail[0] - 1].key == "s" or (
        tail[0] == accounted + 1 and tokens[last - 1].key in _RELATIVES
    )
    asked_first = reading.question_cue and reading.question_cue.span.start < first
    told = not any(accounted < at < tail[0] for at in helpers) and any(
        hop.description and hop.implied >= _CLEARLY_NAMED for hop in draft.hops
    )
    if asked_first and not belongs and not told and (new_clause or not inverted):
        return range(tail[0], tail[-1] + 1)
    return None


def _missing_relation(scorer: Scorer, known: Set[Label], left: list[int]) -> str:
    """The graph has the very relation that is asked for, only not for this subject."""
    names = [label.words[0] for label in known if len(label.words) == 1]
    for i in left:
        if any(scorer.similarity.literally(i, name) >= _SAME_WORD for name in names):
            return f"The graph records nothing under “{scorer.reading.sentence.tokens[i].text}” for this."
    return ""


def _skipped_step(draft: Draft, scorer: Scorer, left: list[int]) -> str:
    """In "where does X's tutor live?", a plan whose only step is "live" answers for X instead."""
    reading, alignment = scorer.reading, scorer.alignment(draft)
    tokens, name = reading.sentence.tokens, draft.mentions[0].span
    owned = name.stop + 1
    if owned not in left or tokens[name.stop].key != "s" or not reading.has_role(name.start - 1, "whether"):
        return ""
    # In "what is X's home address?", the first word only describes the second.
    verb_follows = tokens[name.start - 1].key.startswith("d") or any(
        token.key.endswith(("ed", "born")) for token in tokens[owned + 1 : owned + 2]
    )
    named = zip(draft.steps, alignment.naming, strict=True)
    if verb_follows and draft.hops and all(n >= _SAME_WORD for step, n in named if step.role is Role.HOP):
        return f"The graph records nothing under “{tokens[owned].text}” for this."
    return ""


def _one_for_each(draft: Draft, reading: Reading, left: list[int]) -> str:
    """ "The total per guest" is not the total over all guests."""
    if reading.wish != "count" and not reading.find("sum", "average"):
        return ""
    groups = {*left, *(m.span.start for m in draft.mentions if not m.terms and draft.hops)}
    for group in (cue.span.stop for cue in reading.find("each") if cue.span.stop in groups):
        each = reading.sentence.tokens[group].text
        return f"A plan gives no figure for each {each}. Ask about one, or which has the most."
    return ""


def _answers_nothing(draft: Draft, scorer: Scorer, left: list[int]) -> bool:
    """It repeats the question, gives the wrong kind of thing, or tests or counts what was not asked."""
    is_named_type = draft.is_class and draft.mentions[0].whole
    if not draft.steps and len(draft.mentions) == 1 and (draft.echoes or (left and not is_named_type)):
        return True
    if isinstance(draft.ending, Exists) and len(draft.mentions) == 1 and left:
        return True
    bare = len(scorer.reading.sentence.tokens) == 1
    if bare and any(hop.label.concepts & {"birth", "death"} for hop in draft.hops):
        # "When?" asks about the last fact, not about a life.
        return True
    if scorer.reading.picks_among and draft.hops and set(draft.members).isdisjoint(draft.origin):
        return True
    alignment = scorer.alignment(draft)
    describes = (
        any("about" in hop.label.concepts for hop in draft.hops[-1:]) and scorer.reading.wish != "topic"
    )
    if describes and left and alignment.naming[-1] < _CLEARLY_NAMED:
        # A whole description is not the one thing in it that was asked for.
        return True
    if scorer.reading.focus and alignment.disorder >= 1 and alignment.focus < _CALLED_FOR:
        return True
    return scorer.wish(draft) <= (_CALLED_FOR if isinstance(draft.ending, Count) and left else -1)


def _has_uncalled_step(draft: Draft, scorer: Scorer, left: list[int]) -> bool:
    supports = list(zip(draft.steps, scorer.support(draft), strict=True))
    if any(step.role is Role.MEASURE and support < _CALLED_FOR for step, support in supports):
        return True
    tacit = [step for step, support in supports if support <= 0.5 and step.role is not Role.KEY]
    meets = any(step.role is Role.CONDITION and not nests(step) for step in tacit)
    if isinstance(draft.ending, Exists) and len(tacit) > 1 and meets:
        # Two things that merely have something in common.
        return True
    alignment = scorer.alignment(draft)
    named = [(s, max(n, t)) for s, n, t in zip(draft.steps, alignment.naming, alignment.typing, strict=True)]
    for (out, first), (back, second) in pairwise(pair for pair in named if pair[0].role is Role.HOP):
        # "Whatever shares something with X" is never meant without a word for both halves.
        turns = (out.direction, back.direction) == (Direction.OUT, Direction.IN)
        called = min(max(first, bool(out.typed_as)), max(second, bool(back.typed_as))) >= _FAINTLY_CALLED_FOR
        if turns and not called and not (back.returns and back.implied):
            return True
    kinds = draft.origin_kinds
    for step, support in [pair for pair in supports if pair[0].role is Role.HOP][:-1]:
        # A detour through another thing of the same kind answers for that thing instead.
        alike = not kinds or not set(kinds).isdisjoint(step.kinds)
        if support < _CALLED_FOR and alike and not left and not step.description:
            return True
        kinds = step.kinds
    return False


def _is_described(draft: Draft) -> bool:
    return any(hop.description for hop in draft.hops) and len(draft.mentions) == 1


def _runs(positions: list[int]) -> list[range]:
    runs: list[range] = []
    for i in positions:
        start = runs.pop().start if runs and runs[-1].stop == i else i
        runs.append(range(start, i + 1))
    return runs
