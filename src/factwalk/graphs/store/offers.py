"""The steps that a set can take, counted and sampled in SQL."""

from dataclasses import dataclass

from factwalk.graphs.base import Offer
from factwalk.graphs.plans import Direction, Follow, SetPlan
from factwalk.graphs.store.query import ENDS, Members, PlanQuery

# A small set with more facts than this is counted range by range, since grouping would sort them all.
_HUB = 3000
_HUB_PER_MEMBER = 50
# The counting pass also lists the first facts of each relation, in this many characters.
_LISTED = 400
# A set with more members than `_SAMPLE` and more facts than `_COUNTED` is judged by that many members.
_SAMPLE, _COUNTED = 2000, 150_000
# So is one with this many members. Unless it is a range of an index, they are taken from its first so many.
_SAMPLED_FROM = 30_000
_GOLDEN = (5**0.5 - 1) / 2


@dataclass
class _Tally:
    count: int
    # Far end → a fact that leads to it.
    samples: dict[int, int]
    # Whether the set is known to have no other far ends.
    exhausted: bool


def offers(query: PlanQuery, plan: SetPlan, samples: int) -> list[Offer]:
    reader = query.reader
    members, complete = _surveyed(query, query.members(plan))
    found: dict[tuple[int, Direction], tuple[int, dict[int, int]]] = {}
    for direction in (Direction.OUT, Direction.IN):
        for relation, tally in _tallies(query, members, direction).items():
            if not tally.exhausted:
                _find_more(query, members, relation, direction, tally.samples, samples)
            if relation not in reader.undirected:
                found[relation, direction] = tally.count, tally.samples
            elif earlier := found.get((relation, Direction.BOTH)):
                # An edge between two members has been counted from both.
                inside = Follow(plan, reader.relations[relation], Direction.OUT, plan)
                twice = query.count(query.followed(inside)) if complete else min(tally.count, earlier[0])
                count = tally.count + earlier[0] - twice
                found[relation, Direction.BOTH] = count, tally.samples | earlier[1]
            else:
                found[relation, Direction.BOTH] = tally.count, tally.samples
    picks = {step: list(dict.fromkeys(ends.values()))[:samples] for step, (_, ends) in found.items()}
    facts = {int(fact.id): fact for fact in reader.facts([id for ids in picks.values() for id in ids])}
    return [
        Offer(reader.relations[step[0]], step[1], count, tuple(facts[id] for id in picks[step]), complete)
        for step, (count, _) in found.items()
    ]


def _surveyed(query: PlanQuery, members: Members) -> tuple[Members, bool]:
    """The members whose facts to count, and whether those are all. A huge set is sampled evenly."""
    if members.rows is not None:
        return members, True
    import numpy as np  # slow to load, and only a huge set needs it

    listed = query.table(
        f"SELECT id FROM {members.table} LIMIT {-1 if query.is_indexed(members) else _SAMPLED_FROM}"
    )
    # One text is much faster to fetch than a row for each member.
    [(text,)] = query.run(f"SELECT group_concat(id) FROM {listed}")
    rows = np.fromstring(text, np.int64, sep=",")
    if len(rows) < _SAMPLED_FROM:
        whole = query.some(members, rows.tolist())
        around = (f"{whole.table} s CROSS JOIN facts f ON f.{end} = s.id" for end in ("subject", "object"))
        if len(rows) <= _SAMPLE or all(query.count(facts, _COUNTED) < _COUNTED for facts in around):
            return whole, True
    # Steps of the golden ratio cover the set evenly, and fall in with no pattern in it.
    places = np.unique((np.arange(_SAMPLE) * _GOLDEN % 1 * len(rows)).astype(int))
    return query.some(members, rows[places].tolist()), False


def relation_runs(query: PlanQuery, members: Members, near: str) -> str:
    """A subquery of each member's relations, (id, relation), which hops from one to the next in the index."""
    runs = query.table(
        f"""SELECT s.id, (SELECT min(relation) FROM facts WHERE {near} = s.id) FROM {members.table} s
        UNION ALL SELECT r.id, (SELECT min(relation) FROM facts WHERE {near} = r.id AND relation > r.relation)
        FROM {{self}} r WHERE r.relation IS NOT NULL""",
        "id, relation",
    )
    return query.table(f"SELECT id, relation FROM {runs} WHERE relation IS NOT NULL", "id, relation")


def _tallies(query: PlanQuery, members: Members, direction: Direction) -> dict[int, _Tally]:
    [(near, far)] = ENDS[direction]
    around = f"{members.table} s CROSS JOIN facts f ON f.{near} = s.id"
    if (
        members.rows is not None
        and query.count(around, hub := _HUB + _HUB_PER_MEMBER * len(members.rows)) == hub
    ):
        counts = query.run(
            f"""SELECT relation,
                sum((SELECT count(*) FROM facts WHERE {near} = r.id AND relation = r.relation))
            FROM {relation_runs(query, members, near)} r GROUP BY relation ORDER BY relation"""
        )
        return {relation: _Tally(count, {}, False) for relation, count in counts}
    tallies = {}
    for relation, count, alike, ids, ends in query.run(
        f"""SELECT f.relation, count(*), min(f.{far}) = max(f.{far}),
            substr(group_concat(f.id) || ',', 1, {_LISTED}),
            substr(group_concat(f.{far}) || ',', 1, {_LISTED})
        FROM {around} GROUP BY f.relation ORDER BY f.relation"""
    ):
        listed = list(zip(ends.split(",")[:-1], ids.split(",")[:-1], strict=False))
        tally = tallies[relation] = _Tally(count, {}, alike or len(listed) == count)
        for end, id in listed:
            tally.samples.setdefault(int(end), int(id))
    return tallies


def _find_more(
    query: PlanQuery,
    members: Members,
    relation: int,
    direction: Direction,
    samples: dict[int, int],
    wanted: int,
) -> None:
    [(near, far)] = ENDS[direction]
    while len(samples) < wanted:
        more = query.run(
            f"""SELECT f.{far}, f.id FROM {members.table} s
            CROSS JOIN facts f ON f.{near} = s.id AND f.relation = {query.bind(relation)}
            WHERE f.{far} NOT IN ({", ".join(map(query.bind, samples))}) LIMIT {query.bind(wanted)}"""
        )
        for end, id in more:
            samples.setdefault(end, id)
        if len(more) < wanted:
            return
