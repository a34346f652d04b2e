"""The model's choice: it reads a sample of each plan and names the answer, held to those samples' values."""

import math
from collections.abc import Generator, Sequence
from dataclasses import dataclass

from factwalk.answering.walk import prompts
from factwalk.answering.walk.doubts import ONLY_NEAR, Doubts, doubts
from factwalk.answering.walk.drafts import Draft
from factwalk.answering.walk.passages import Writer
from factwalk.answering.walk.search import Search
from factwalk.events import Chosen, Event, Offered, Option, Remark
from factwalk.graphs.evidence import evidence, support
from factwalk.graphs.plan_text import describe
from factwalk.graphs.plans import Exists
from factwalk.graphs.terms import Fact
from factwalk.models.base import Model
from factwalk.models.profile import SMALL
from factwalk.text import shorten

# How far behind the leader a plan may be and still be put to the smallest model. A plan that leads by
# more than this is right more often than that model's choice is.
_CLOSE = 0.55
# How much the model's log-probability counts beside the cheap ranking: more where words tell little.
_TRUST, _TRUST_WHEN_LOOSE = 0.15, 0.35
_REFUSAL, _FIRM_REFUSAL = 0.5, 0.8


@dataclass(frozen=True)
class Candidate:
    draft: Draft
    score: float
    doubts: Doubts


@dataclass(frozen=True)
class _Sample:
    candidate: Candidate
    path: tuple[Fact, ...]
    value: str


def choose(search: Search, model: Model) -> Generator[Event, None, Candidate | str]:
    """The plan that answers the question, or the reason why none does."""
    # A larger model reads more plans, from further down, and is believed more.
    scale = min(max(model.profile.reading_budget / SMALL.reading_budget, 1.0), 4.0)
    scorer = search.scorer
    ranked = [
        Candidate(d, scorer.score(d), doubts(d, scorer, search.survey.labels))
        for d in search.finalists(round(8 * scale))
    ]
    if not ranked:
        return "The graph has no facts to follow from there."
    reach = _CLOSE * scale * (2 if ranked[0].doubts.unsure else 1)
    sound = [c for c in ranked if not c.doubts.objection and c.score >= ranked[0].score - reach]
    if not sound:
        return ranked[0].doubts.objection
    if sound[0] is not ranked[0]:
        yield Remark(f"Stepping back from {describe(ranked[0].draft.program)}. {ranked[0].doubts.objection}")
    leader = sound[0]
    depth = len(leader.draft.hops)
    # Samples show what holds, so they cannot tell apart plans about what does not.
    negative = (
        isinstance(leader.draft.ending, Exists) or not leader.draft.members or search.reading.find("not")
    )
    if negative:
        sound = [leader]
    if leader.doubts.unsure and not leader.draft.members and not leader.draft.ending:
        return ONLY_NEAR
    if len(sound) == 1 and _veto(leader.doubts, search, scale > 1 and not negative) is None:
        yield Chosen(
            depth, (Option(describe(leader.draft.program)),), "The only plan that fits the question."
        )
        return leader

    writer = _writer(leader.draft, scale)
    samples = _samples([c for c in sound if c.draft.members or c is leader], search, writer, model)
    options = tuple(Option(describe(s.candidate.draft.program), sample=s.path) for s in samples)
    yield Offered(depth, options, final=True)
    shares = _ask(samples, search, writer, model)
    trust = scale * (_TRUST_WHEN_LOOSE if leader.doubts.loose or scale > 1 else _TRUST)
    best = max(samples, key=lambda s: s.candidate.score + trust * math.log(shares[s.value] + 0.02))
    veto = _veto(best.candidate.doubts, search, scale > 1)
    if veto is not None and shares[prompts.UNKNOWN] > veto:
        yield Chosen(depth, (), "The model finds the answer in none of these.")
        return "The graph has facts near the question, but none that answers it."
    option = Option(
        describe(best.candidate.draft.program), sample=best.path, score=round(shares[best.value], 3)
    )
    yield Chosen(depth, (option,))
    return best.candidate


def _veto(doubts: Doubts, search: Search, trusted: bool) -> float | None:
    """The share of belief in "unknown" that rejects a plan, if the model may reject it at all.

    A small model says "unknown" too readily, above all outside English.
    """
    reading = search.reading
    english = reading.sentence.language.is_english
    if not trusted and reading.wish == "what" and reading.names.issuperset(reading.content):
        # "What is on at X?" has no word that a plan could get wrong.
        return None
    if trusted or (doubts.loose and english):
        return _REFUSAL
    return _FIRM_REFUSAL if doubts.loose or (doubts.unsure and english) else None


def _writer(leader: Draft, scale: float) -> Writer:
    """Calling the subject X keeps the model's memory out of the choice, and saves tokens."""
    masked = len(leader.origin) == 1 and not any(hop.description for hop in leader.hops)
    return Writer(round(36 * scale), dict.fromkeys(leader.origin, "X") if masked else {})


def _samples(candidates: Sequence[Candidate], search: Search, writer: Writer, model: Model) -> list[_Sample]:
    """One path through each plan, ending in a value of its own, for as many as the model should read."""
    samples: list[_Sample] = []
    graph = search.survey.graph
    for candidate in candidates:
        draft = candidate.draft
        others = {member for other in candidates if other is not candidate for member in other.draft.members}
        others |= {term for mention in draft.mentions for term in mention.terms}
        member = min(draft.members, key=lambda m: m in others, default=None)
        path = tuple(
            evidence(graph, draft.plan)[:3] if member is None else support(graph, draft.plan, [member], 1)
        )
        ends = search.survey.result(draft.program).terms if draft.ending or member is None else (member,)
        value = writer.name(ends[0]) if ends else prompts.UNKNOWN
        sample = _Sample(candidate, path, value)
        length = model.count_tokens(" ".join(_passage([*samples, sample], writer)))
        if len(samples) >= 2 and (
            length > model.profile.reading_budget // 2
            or len(samples) >= model.profile.reading_budget // 60 + 1
        ):
            break
        samples.append(sample)
    return samples


def _passage(samples: Sequence[_Sample], writer: Writer) -> list[str]:
    """The likeliest plan comes last, next to the question."""
    sentences: list[str] = []
    for sample in reversed(samples):
        draft = sample.candidate.draft
        sentences += writer.sentences(sample.path)
        if draft.ending and not isinstance(draft.ending, Exists):
            counted = draft.steps[-1].label.text if draft.steps else draft.mentions[0].text
            sentences.append(f"{writer.computed(draft.ending, counted)} is {sample.value}.")
    return list(dict.fromkeys(sentences))


def _ask(samples: Sequence[_Sample], search: Search, writer: Writer, model: Model) -> dict[str, float]:
    """Each sample value's share of the model's belief, and that of `UNKNOWN`."""
    sentence, leader = search.reading.sentence, samples[0].candidate.draft
    question = sentence.text
    for mention in sorted((m for m in leader.mentions if m.span), key=lambda m: -m.span.start):
        start, end = sentence.tokens[mention.span[0]].start, sentence.tokens[mention.span[-1]].end
        masked = mention is leader.mentions[0] and leader.origin and writer.masks(leader.origin[0])
        question = question[:start] + ("X" if masked else shorten(mention.text, 60)) + question[end:]
    options = list(dict.fromkeys([*(sample.value for sample in samples), prompts.UNKNOWN]))
    choice = model.choose(
        prompts.name_the_answer(_passage(samples, writer), " ".join(question.split())), options
    )
    shares = choice.probabilities or [float(i == choice.index) for i in range(len(options))]
    return dict(zip(options, shares, strict=True))
