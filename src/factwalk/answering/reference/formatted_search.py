"""`formatog`: Formatted Think-on-Graph (samchamani/FormaToG). The model picks rows, in JSON."""

import json
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

from factwalk.answering.question import Question
from factwalk.answering.reference import conclusion, prompts
from factwalk.answering.reference.trail import Hop, Trail, TrailBranch, label, qualifiers, stems, triple
from factwalk.errors import InvalidReply
from factwalk.events import Chosen, Event, Link, Linked, Offered, Option, Remark
from factwalk.graphs.base import Graph
from factwalk.graphs.terms import Node, Term
from factwalk.metering import current_meter
from factwalk.models.base import Model, Prompt

T = TypeVar("T")

_MOST_ROWS = 60
_HITS_PER_TERM = 8
_REASON_TOKENS = 160


@dataclass
class _Row(Generic[T]):
    """What the model copies, how it is listed, and everything that is spelled that way."""

    label: str
    line: str
    items: list[T]


def formatog(question: Question, graph: Graph, model: Model) -> Iterator[Event]:
    """Pick relations, pick their triples, and ask whether those suffice."""
    return _answer(Trail(question, graph, model))


def formatog_with_context(question: Question, graph: Graph, model: Model) -> Iterator[Event]:
    """The same as one dialogue: each call also sees the search's earlier requests and replies."""
    return _answer(Trail(question, graph, model, exchanges=[]))


def _answer(trail: Trail) -> Iterator[Event]:
    try:
        yield from _search(trail)
    except InvalidReply as error:
        yield Remark(str(error))
        yield from conclusion.give_up(trail, conclusion.UNUSABLE_REPLY)


def _search(trail: Trail) -> Iterator[Event]:
    seeds = trail.question.seeds or (yield from _find_seeds(trail))
    yield Linked(tuple(Link(str(seed), (seed,)) for seed in seeds))
    if not seeds:
        yield from conclusion.give_up(trail, conclusion.NO_SEEDS)
        return
    trail.start(seeds)
    for depth in range(1, trail.question.depth + 1):
        branches = yield from _pick_branches(trail, depth)
        hops = yield from _pick_hops(trail, branches, depth)
        if not hops:
            yield from conclusion.give_up(trail, conclusion.DEAD_END)
            return
        trail.advance(hops)
        budget = trail.reply_tokens(_REASON_TOKENS + 96 + 2 * trail.answer_tokens())
        lines = trail.reading(trail.room(prompts.posed(prompts.JUDGE_TRIPLES, trail.question), budget))
        prompt = prompts.posed(prompts.JUDGE_TRIPLES, trail.question, after=["Triples:", *lines])
        verdict = trail.fill(prompt, prompts.VERDICT_SCHEMA, budget)
        yield Remark(
            f"The triples {'suffice' if verdict['sufficient'] else 'do not suffice'}: {verdict['reason']}"
        )
        counts = [text for text in verdict["machine_answer"] if text.isdecimal()]
        recalled = conclusion.goes_beyond(verdict["human_answer"], trail, counts)
        if verdict["sufficient"] and recalled and depth < trail.question.depth:
            yield Remark("That answer goes beyond the triples, so the search goes on.")
        elif verdict["sufficient"]:
            said = [text for text in verdict["machine_answer"] if text.strip()] or [verdict["human_answer"]]
            if not said[0].strip():
                raise _instruction_error("The model found the triples sufficient, but gave no answer.")
            yield from conclusion.conclude(trail, said, verdict["human_answer"])
            return
    yield from conclusion.give_up(trail, conclusion.TOO_DEEP)


def _find_seeds(trail: Trail) -> Generator[Event, None, list[Term]]:
    question = trail.question
    most = max(question.width, 3)
    prompt = prompts.posed(prompts.WRITE_SEARCH_TERMS, question, f"Write up to {most} terms.")
    budget = trail.reply_tokens(_REASON_TOKENS + 16 * most + 2 * trail.model.count_tokens(question.text))
    terms = trail.fill(prompt, prompts.list_schema("terms", most), budget)["terms"]
    # A small model adds its guesses at the answer and the words for relations, and then starts from those.
    terms = [term for term in terms if stems(term) & stems(question.text)] or terms
    terms = [term for term in terms if not term.islower()] or terms
    yield Remark(f"Searching for {'; '.join(terms)}")
    searches = (trail.graph.search(term, _HITS_PER_TERM) for term in dict.fromkeys(terms) if term.strip())
    hits = dict.fromkeys(match.term for matches in searches for match in matches)
    rows = _rows(hits, label, lambda hit: f" | {hit.types[0]}" if isinstance(hit, Node) and hit.types else "")
    return (yield from _pick(trail, prompts.PICK_SEEDS, "entity", rows, 0, lambda row: Option(row.line)))


def _pick_branches(trail: Trail, depth: int) -> Generator[Event, None, list[TrailBranch]]:
    branches = (branch for entity in trail.frontier for branch in trail.branches(entity))
    rows = _rows(branches, lambda branch: f"{label(branch.entity)} | {label(branch.relation)}")

    def option(row: _Row[TrailBranch]) -> Option:
        return Option(row.label, sum(branch.count for branch in row.items))

    return (yield from _pick(trail, prompts.PICK_RELATIONS, "entity | relation", rows, depth, option))


def _pick_hops(trail: Trail, branches: list[TrailBranch], depth: int) -> Generator[Event, None, list[Hop]]:
    # The branches take turns, so that a hub does not crowd the others out of a shortlist.
    hops = sorted((hop for branch in branches for hop in trail.follow(branch)), key=lambda hop: hop.rank)
    rows = _rows(hops, lambda hop: triple(hop.fact), lambda hop: qualifiers(hop.fact))
    columns = "head | relation | tail"
    return (
        yield from _pick(trail, prompts.PICK_TRIPLES, columns, rows, depth, lambda row: row.items[0].option())
    )


def _rows(
    items: Iterable[T], name: Callable[[T], str], details: Callable[[T], str] = lambda item: ""
) -> list[_Row[T]]:
    rows: dict[str, _Row[T]] = {}
    for item in items:
        line = name(item) + details(item)
        rows.setdefault(line, _Row(name(item), line, [])).items.append(item)
    return list(rows.values())


def _pick(
    trail: Trail,
    prefix: Prompt,
    columns: str,
    rows: list[_Row[T]],
    depth: int,
    option: Callable[[_Row[T]], Option],
) -> Generator[Event, None, list[T]]:
    """The items of up to `width` rows. The model is asked only when there are more rows than that."""
    if not rows:
        return []
    question, width, reason = trail.question, trail.question.width, ""
    if len(rows) <= width:
        yield Offered(depth, tuple(map(option, rows)))
    else:
        longest = json.dumps(max((row.line for row in rows), key=len), ensure_ascii=False)
        budget = trail.reply_tokens(_REASON_TOKENS + width * (trail.model.count_tokens(longest) + 16))
        room = trail.room(prompts.posed(prefix, question), budget)
        shown = trail.shortlist(rows, lambda row: row.line, room, _MOST_ROWS)
        yield Offered(depth, tuple(map(option, shown)))
        lines = [f"Rows ({columns}):", *(row.line for row in shown), f"Pick up to {width}."]
        named = _by_name(shown)
        schema = prompts.list_schema("picks", width, list(named))
        reply = trail.fill(prompts.posed(prefix, question, after=lines), schema, budget)
        rows, reason = [named[pick] for pick in dict.fromkeys(reply["picks"])], reply["reason"]
    yield Chosen(depth, tuple(map(option, rows)), reason)
    # A row can stand for any number of namesakes.
    trail.cut |= any(len(row.items) > 2 * width for row in rows)
    return [item for row in rows for item in row.items[: 2 * width]]


def _by_name(rows: list[_Row[T]]) -> dict[str, _Row[T]]:
    """Each row under the text that picks it: its label, or its whole line where labels repeat."""
    labels = Counter(row.label for row in rows)
    return {row.label if labels[row.label] == 1 else row.line: row for row in rows}


def _instruction_error(message: str) -> InvalidReply:
    current_meter().usage.instruction_errors += 1
    return InvalidReply(message)
