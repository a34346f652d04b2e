"""`tog`: Think-on-Graph (Sun et al., ICLR 2024), a beam search steered by scores in free text."""

from collections.abc import Generator, Iterator, Mapping
from itertools import zip_longest
from typing import TypeVar

from factwalk.answering.mentions import Mention, link
from factwalk.answering.question import Question
from factwalk.answering.reference import conclusion, prompts, replies
from factwalk.answering.reference.trail import Hop, Trail, TrailBranch, label, qualifiers
from factwalk.events import Chosen, Event, Link, Linked, Offered, Option, Remark
from factwalk.graphs.base import Graph
from factwalk.graphs.plans import Direction
from factwalk.metering import current_meter
from factwalk.models.base import Model, Prompt

T = TypeVar("T")

_MOST_RELATIONS = 60
_MOST_ENTITIES = 30


def tog(question: Question, graph: Graph, model: Model) -> Iterator[Event]:
    """Score relations, then the entities behind them, and go on with the best products."""
    links = _links(question, graph)
    yield Linked(links)
    trail = Trail(question, graph, model)
    # The best reading of every mention comes before any second reading.
    seeds = [term for rank in zip_longest(*(k.terms for k in links)) for term in rank if term is not None]
    trail.start(question.seeds or seeds[: question.width])
    if not trail.frontier:
        yield from conclusion.give_up(trail, conclusion.NO_SEEDS)
        return
    for depth in range(1, question.depth + 1):
        branches = yield from _best_branches(trail, depth)
        hops = yield from _best_hops(trail, branches, depth)
        if not hops:
            yield from conclusion.give_up(trail, conclusion.DEAD_END)
            return
        trail.advance(hops)
        if (yield from _paths_suffice(trail)):
            reply = _read_paths(trail, prompts.ANSWER_FROM_PATHS, 128 + 2 * trail.answer_tokens())
            said = replies.marked_answers(reply) or [reply]
            if not reply:
                current_meter().usage.instruction_errors += 1
            yield from conclusion.conclude(trail, said, replies.without_braces(reply))
            return
    yield from conclusion.give_up(trail, conclusion.TOO_DEEP)


def _links(question: Question, graph: Graph) -> tuple[Link, ...]:
    if question.seeds:
        return tuple(Link(str(seed), (seed,)) for seed in question.seeds)
    mentions: list[Mention] = []
    for mention in link(question.text, graph):
        if all(set(mention.span).isdisjoint(better.span) for better in mentions):
            mentions.append(mention)
    # Common words that happen to be in the graph would only take places in the beam.
    names = [mention for mention in mentions if mention.firm]
    if names or not (question.history and question.history[-1].evidence):
        return tuple(Link(mention.text, mention.terms) for mention in names or mentions)
    # A follow-up that names nothing is about the last answer, or about what that was about.
    last = question.history[-1]
    terms = dict.fromkeys(term for fact in last.evidence for term in (fact.subject, fact.object))
    return tuple(Link(str(term), (term,)) for term in sorted(terms, key=lambda t: str(t) not in last.values))


def _best_branches(trail: Trail, depth: int) -> Generator[Event, None, dict[TrailBranch, float]]:
    best: dict[TrailBranch, float] = {}
    for entity in trail.frontier:
        branches = {branch: (_relation_label(branch), "") for branch in trail.branches(entity)}
        if not branches:
            continue
        yield Offered(depth, tuple(_option(branch) for branch in branches))
        heading = f"Entity: {label(entity)}\nRelations:"
        kept = yield from _score(trail, prompts.SCORE_RELATIONS, heading, branches, _MOST_RELATIONS)
        yield Chosen(depth, tuple(_option(branch, score) for branch, score in kept.items()))
        best |= kept
    return best


def _best_hops(
    trail: Trail, branches: Mapping[TrailBranch, float], depth: int
) -> Generator[Event, None, list[Hop]]:
    products: dict[Hop, float] = {}
    for branch, relation_score in branches.items():
        hops = {hop: (label(hop.end), qualifiers(hop.fact)) for hop in trail.follow(branch)}
        heading = f"From: {label(branch.entity)}\nRelation: {_relation_label(branch)}\nEntities:"
        scores = yield from _score(trail, prompts.SCORE_ENTITIES, heading, hops, _MOST_ENTITIES)
        products |= {hop: relation_score * score for hop, score in scores.items()}
    ranked = sorted(products, key=lambda hop: -products[hop])
    kept = ranked[: trail.question.width]
    if kept:
        yield Offered(depth, tuple(hop.option(products[hop]) for hop in ranked))
        yield Chosen(depth, tuple(hop.option(products[hop]) for hop in kept))
    return kept


def _score(
    trail: Trail, prefix: Prompt, heading: str, candidates: Mapping[T, tuple[str, str]], most: int
) -> Generator[Event, None, dict[T, float]]:
    """The best `width` candidates, each given as (label, details), with scores normalised within the list."""
    if len(candidates) <= 1:
        return dict.fromkeys(candidates, 1.0)
    question, width = trail.question, min(trail.question.width, len(candidates))
    longest = max((name for name, _ in candidates.values()), key=len)
    budget = trail.reply_tokens(64 + width * (trail.model.count_tokens(longest) + 32))
    room = trail.room(prompts.posed(prefix, question, heading), budget)
    shown = trail.shortlist(list(candidates), lambda item: "".join(candidates[item]), room, most)
    lines = ["".join(candidates[item]) for item in shown]
    prompt = prompts.posed(prefix, question, heading, *lines, f"Select up to {width}.")
    labels = [candidates[item][0] for item in shown]
    scores = replies.read_scores("".join(trail.model.stream(prompt, budget)), labels)
    if not scores:
        current_meter().usage.instruction_errors += 1
        yield Remark("The reply has no usable scores, so all candidates count alike.")
        return dict.fromkeys(shown[:width], 1 / len(shown))
    # Namesakes cannot be told apart in a reply, so each gets the score of their name.
    scored = {item: scores.get(labels.index(name), 0) for item, name in zip(shown, labels, strict=True)}
    return {item: scored[item] for item in sorted(scored, key=lambda i: -scored[i])[:width] if scored[item]}


def _paths_suffice(trail: Trail) -> Generator[Event, None, bool]:
    reply = _read_paths(trail, prompts.JUDGE_PATHS, 80)
    verdict = replies.read_verdict(reply)
    if verdict is None:
        current_meter().usage.instruction_errors += 1
    yield Remark(f"Do the paths suffice? {replies.without_braces(reply)}")
    return bool(verdict)


def _read_paths(trail: Trail, prefix: Prompt, wanted_tokens: int) -> str:
    budget = trail.reply_tokens(wanted_tokens)
    lines = trail.reading(trail.room(prompts.posed(prefix, trail.question), budget))
    return "".join(
        trail.model.stream(prompts.posed(prefix, trail.question, "Triples:", *lines), budget)
    ).strip()


def _relation_label(branch: TrailBranch) -> str:
    return ("inverse of " if branch.direction is Direction.IN else "") + label(branch.relation)


def _option(branch: TrailBranch, score: float | None = None) -> Option:
    return Option(f"{label(branch.entity)} | {_relation_label(branch)}", branch.count, score=score)
