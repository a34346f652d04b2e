"""Runs a draft on the graph, and tidies or drops it in the light of what comes back."""

from dataclasses import replace

from factwalk.answering.reading import Reading
from factwalk.answering.walk.drafts import Draft
from factwalk.answering.walk.survey import Survey
from factwalk.graphs.plans import (
    Count,
    Degree,
    Direction,
    Follow,
    Intersect,
    Reach,
    SetPlan,
    Start,
    Subtract,
    Top,
)
from factwalk.graphs.terms import Node

# A count on which more members tie than this ranks nothing.
_MOST_TIES = 4


def settle(draft: Draft, reading: Reading, survey: Survey) -> Draft | None:
    """The draft with its true members, or nothing if it is pointless."""
    if draft.settled:
        return draft
    if _is_pointless(draft, reading, survey):
        return None
    plan, liberty = draft.plan, draft.liberty
    if isinstance(plan, Follow) and plan.direction is Direction.BOTH and not plan.target:
        # A relation that is stored both ways need be walked only one way.
        outward = replace(plan, direction=Direction.OUT)
        plan = outward if _same_members(outward, plan, survey) else plan
    if isinstance(plan, Subtract) and _removes_nothing(plan, survey):
        liberty += 0.2
    elif isinstance(plan, Intersect) and _ends_in_type(draft) and reading.wish != "whether":
        # A type that every member has only clutters the plan.
        plan = plan.left if _same_members(plan.left, plan, survey) else plan
    elif isinstance(plan, Follow) and _comes_back(draft, reading, survey):
        plan = Subtract(plan, Start(draft.origin))
        if not survey.result(plan).terms:
            return None
    result = survey.result(plan)
    if not result.terms and not _may_be_empty(draft, reading):
        return None
    mentioned = {term for mention in draft.mentions for term in mention.terms}
    return replace(
        draft,
        plan=plan,
        ending=draft.ending and replace(draft.ending, source=plan),
        liberty=liberty,
        members=result.terms,
        echoes=draft.echoes or bool(draft.hops and result.terms and mentioned.issuperset(result.terms)),
        settled=True,
        complete=result.complete,
    )


def _is_pointless(draft: Draft, reading: Reading, survey: Survey) -> bool:
    match plan := draft.plan:
        case Reach() if not reading.find("chain"):
            return _same_members(_once(plan), plan, survey)
        case Intersect() | Subtract() if isinstance(plan.right, Reach):
            return _same_members(replace(plan, right=_once(plan.right)), plan, survey)
        case Follow(source=Follow(source=before)) if draft.hops[-1].returns and len(draft.hops) > 2:
            # There and back again, with nothing gained.
            return survey.result(plan) == survey.result(before)
        case Top(measure=Degree(direction=way), n=n):
            best = len(survey.result(plan).terms)
            # Where each row has one owner, all rows tie.
            all_tie = best > n and way is Direction.OUT and _same_members(plan, plan.source, survey)
            return best > n + _MOST_TIES or all_tie
        case Subtract(right=Start()) if _removes_nothing(plan, survey):
            mention = draft.mentions[-1]
            return not (mention.firm and reading.cue_before(mention.span, "except", reach=1))
    return False


def _once(reach: Reach) -> Follow:
    return Follow(reach.source, reach.relation, reach.direction)


def _removes_nothing(plan: Subtract, survey: Survey) -> bool:
    return not survey.result(Intersect(plan.right, plan.left)).terms


def _ends_in_type(draft: Draft) -> bool:
    plan = draft.plan
    ordered_here = isinstance(plan, Intersect) and isinstance(plan.right, Start)
    return len(draft.mentions) > 1 and not draft.mentions[-1].terms and not ordered_here


def _same_members(one: SetPlan, other: SetPlan, survey: Survey) -> bool:
    """For two plans of which one holds all of the other."""
    first, second = survey.result(one), survey.result(other)
    if first.complete or second.complete:
        return first.complete == second.complete and set(first.terms) == set(second.terms)
    return survey.result(Count(one)) == survey.result(Count(other))


def _comes_back(draft: Draft, reading: Reading, survey: Survey) -> bool:
    """A path that returns to its start means the others, unless the whole set is counted or ranked."""
    if len(draft.hops) < 2 or draft.echoes or draft.is_class or not isinstance(draft.origin[0], Node):
        return False
    whole_set = reading.wish == "count" or reading.rankings or reading.find("sum", "average")
    if whole_set and not reading.find("same"):
        return False
    result = survey.result(draft.plan)
    if result.complete:
        return not set(result.terms).isdisjoint(draft.origin)
    return bool(survey.result(Intersect(Start(draft.origin), draft.plan)).terms)


def _may_be_empty(draft: Draft, reading: Reading) -> bool:
    """An empty set is an answer only if a clear condition led to it."""
    if reading.wish == "whether":
        return True
    clear = all(mention.firm or not mention.terms for mention in draft.mentions)
    narrowed = bool(draft.operators) or any(mention.firm for mention in draft.mentions[1:])
    return clear and narrowed and bool(draft.steps) and not draft.echoes
