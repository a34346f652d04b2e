"""Steps that move: along a relation once or transitively, along one described edge, or onto a qualifier."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations

from factwalk.answering.language.lexicon import concepts
from factwalk.answering.reading import Cue, Reading
from factwalk.answering.walk.drafts import Draft, Role, Step
from factwalk.answering.walk.labels import is_opaque, is_prose, label_of, relation_label
from factwalk.answering.walk.similarity import SEXES, Similarity
from factwalk.answering.walk.survey import Survey, far_end
from factwalk.graphs.base import Offer
from factwalk.graphs.plans import Direction, Follow, Qualifier, Reach, Start, Unite
from factwalk.graphs.terms import Fact, Literal, Node
from factwalk.text import words

_DESCRIBED_EDGES_READ = 400
_DESCRIBED_EDGES_OFFERED = 10


def hops(draft: Draft, reading: Reading, survey: Survey, similarity: Similarity) -> Iterator[Draft]:
    """Every draft that is one relation further on."""
    from_values = isinstance(draft.members[0], Literal)
    if from_values and draft.hops and not reading.find("same"):
        return
    offers = survey.offers(draft.plan)
    similarity.prepare(relation_label(offer.relation) for offer in offers)
    yield from _either_sex(draft, offers, survey)
    for offer in offers:
        if _is_described(offer):
            yield from _single_facts(draft, offer, reading, survey, similarity)
            if not reading.find("connection", "count"):
                continue
        step = hop_step(draft, offer, survey)
        if step.label.gives_type and offer.direction is Direction.IN and draft.hops:
            continue
        ends = tuple(far_end(fact, offer.direction, draft.members) for fact in offer.samples)
        same = _words_for_return(draft, reading) if step.returns else []
        if same:
            step = replace(step, implied=0.9)
        moved = draft.then(
            Follow(draft.plan, offer.relation, offer.direction),
            step,
            *same,
            members=ends,
            echoes=False,
            sample=offer.samples[:1],
        )
        if draft.echoes and draft.hops:
            # Going on from a mention makes the way there count for nothing.
            moved = replace(moved, liberty=moved.liberty + 0.7)
        subject = draft.mentions[0]
        if (
            not draft.hops
            and offer.direction is Direction.IN
            and not subject.whole
            and len(draft.origin) < len(subject.terms)
        ):
            # "What is in the east wing?" means every room whose name has those words.
            moved = replace(moved, liberty=moved.liberty + 0.25)
        yield moved
        chain = [cue.span for cue in reading.find("chain")]
        if isinstance(ends[0], Node) and not from_values and not step.returns and (chain or nests(step)):
            reach = Reach(draft.plan, offer.relation, offer.direction)
            # What is in a part is in the whole, but "where is X?" wants the nearest whole.
            liberty = 0.0 if chain else -0.05 if offer.count > len(draft.members) else 0.15
            yield moved.then(reach, None, *chain, liberty=moved.liberty + liberty)


def _words_for_return(draft: Draft, reading: Reading) -> list[range]:
    """Words that call for a way there and back. "X's other children" are X's own, and not X's siblings."""
    tokens, after = reading.sentence.tokens, draft.mentions[0].span.stop

    def is_own(cue: Cue) -> bool:
        start = cue.span.start
        return "owned" in cue.roles and after <= start and all(t.function for t in tokens[after:start])

    return [cue.span for cue in reading.find("same") if not is_own(cue)]


def _either_sex(draft: Draft, offers: list[Offer], survey: Survey) -> Iterator[Draft]:
    """Where a graph has "mother" and "father", the two together are the parents."""
    sexed = [
        o for o in offers if relation_label(o.relation).concepts & SEXES and o.direction is not Direction.BOTH
    ]
    for first, second in combinations(sexed, 2):
        shared = relation_label(first.relation).concepts & relation_label(second.relation).concepts
        if first.direction is second.direction and len(shared) == 1 and not shared & SEXES:
            step = replace(
                hop_step(draft, first, survey), label=label_of(*shared), facts=first.count + second.count
            )
            left, right = (Follow(draft.plan, offer.relation, offer.direction) for offer in (first, second))
            ends = tuple(
                far_end(offer.samples[0], offer.direction, draft.members) for offer in (first, second)
            )
            yield draft.then(Unite(left, right), step, members=ends, echoes=False, sample=first.samples[:1])


def nests(step: Step) -> bool:
    """Whether the relation is one of parts and wholes, such as "located in"."""
    return "within" in concepts(step.label.words[0]) or (
        len(step.label.words) == 1 and "area" in step.label.concepts
    )


def hop_step(draft: Draft, offer: Offer, survey: Survey) -> Step:
    ends = [far_end(fact, offer.direction, draft.members) for fact in offer.samples]
    label, previous = relation_label(offer.relation), next(reversed(draft.hops), None)
    returns = bool(previous and previous.label == label and previous.direction.reverse is offer.direction)
    both_ways = sum(other.relation == offer.relation for other in survey.offers(draft.plan)) > 1
    alike = any(survey.kinds([fact.subject, fact.object]) for fact in offer.samples)
    returns = returns and offer.direction is not Direction.BOTH
    ways = [other for other in survey.offers(draft.plan) if not is_opaque(other.samples[0].object)]
    only_way = [other for other in ways if not relation_label(other.relation).gives_type] == [offer]
    # A tag leads only to what has it.
    only_way &= not draft.hops and offer.direction is Direction.IN
    return Step(
        Role.HOP,
        label,
        offer.direction,
        draft.mentions[0].span,
        survey.kinds(ends),
        survey.profile(ends[0], (offer.relation, offer.direction)),
        offer.count,
        reversible=(both_ways or alike) and "mutual" not in label.concepts,
        returns=returns,
        implied=0.8 * only_way,
    )


def qualifiers(draft: Draft, survey: Survey) -> Iterator[Draft]:
    """Reads each qualifier of the facts last followed."""
    if (
        not isinstance(draft.plan, Follow)
        or not draft.members
        or not draft.hops
        or draft.hops[-1].description
    ):
        return
    for key, value in dict(pair for fact in survey.qualified(draft.plan) for pair in fact.qualifiers).items():
        step = Step(Role.HOP, label_of(key), anchor=draft.mentions[0].span, implied=0.4)
        yield draft.then(Qualifier(draft.plan, key), step, members=(value,), echoes=False)


def description(fact: Fact) -> str:
    texts = (value for key, value in fact.qualifiers if "about" in label_of(key).concepts and is_prose(value))
    return " ".join(map(str, texts))


def _is_described(offer: Offer) -> bool:
    generic = relation_label(offer.relation).words in (("related",), ("edge",), ("link",), ("relation",))
    return generic and all(description(fact) for fact in offer.samples)


def _single_facts(
    draft: Draft, offer: Offer, reading: Reading, survey: Survey, similarity: Similarity
) -> Iterator[Draft]:
    """One draft for each of the edges whose descriptions come closest to the question."""
    facts = survey.graph.facts(Follow(draft.plan, offer.relation, offer.direction), _DESCRIBED_EDGES_READ)
    open_words = [i for i in reading.content if i not in draft.used]

    def overlap(fact: Fact) -> float:
        text = set(words(description(fact)))
        return sum(similarity.within(i, text) for i in open_words)

    facts.sort(key=overlap, reverse=True)
    facts = facts[: 4 if draft.hops else 80]
    closeness = similarity.cosines(reading.sentence.text, [description(fact)[:300] for fact in facts])
    ranked = sorted(zip(facts, closeness, strict=True), key=lambda pair: -(pair[1] * 4 + overlap(pair[0])))
    for fact, close in ranked[:_DESCRIBED_EDGES_OFFERED]:
        end = far_end(fact, offer.direction, draft.members)
        step = replace(
            hop_step(draft, replace(offer, samples=(fact,), count=1), survey),
            description=description(fact),
            implied=min(max(close * 2 - 0.5, 0.0), 1.0),
            reversible=False,
            returns=False,
        )
        plan = Follow(draft.plan, offer.relation, offer.direction, target=Start((end,)))
        yield draft.then(plan, step, members=(end,), echoes=False, sample=(fact,))
