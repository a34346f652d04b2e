"""How a question builds on the last answer: by a pronoun, by having no subject, or by "what about X?"."""

from collections.abc import Sequence
from dataclasses import replace

from factwalk.answering.language.tokens import tokenize
from factwalk.answering.linking import Mention, link
from factwalk.answering.reading import Cue, Reading, read
from factwalk.answering.walk import prompts
from factwalk.answering.walk.drafts import Draft
from factwalk.answering.walk.starts import start_at
from factwalk.answering.walk.survey import Survey
from factwalk.events import Answer
from factwalk.graphs.plans import Count, Exists, Follow, Intersect, SetPlan, Start, Subtract, Total
from factwalk.graphs.terms import Node
from factwalk.models.base import Model

_PRONOUNS = ("he", "she", "it", "they")
_VAGUE = ("there", "that", "this")
_REFERENTS = 4
# A pronoun is as telling as a name.
_WORTH = 1.6


def restated(
    reading: Reading, mentions: Sequence[Mention], history: Sequence[Answer], survey: Survey
) -> str | None:
    """For "what about X?", the last full question with X in place of its subject."""
    subject = _only_subject(reading, mentions)
    for earlier in reversed(history) if subject else ():
        linked = link(earlier.question, survey.graph)
        before = read(tokenize(earlier.question), linked)
        if not subject or _only_subject(before, linked):
            continue
        kinds = set(survey.kinds(subject.terms[:1]))
        alike = sorted(linked, key=lambda m: (kinds.isdisjoint(survey.kinds(m.terms[:1])), not m.firm))
        spans = [mention.span for mention in alike] + [cue.span for cue in before.find(*_PRONOUNS)]
        if not spans:
            return None
        tokens = before.sentence.tokens
        return (
            earlier.question[: tokens[spans[0][0]].start]
            + subject.text
            + earlier.question[tokens[spans[0][-1]].end :]
        )
    return None


def _only_subject(reading: Reading, mentions: Sequence[Mention]) -> Mention | None:
    if not mentions or not reading.has_role(0, "instead"):
        return None
    asks = [
        cue for cue in reading.find("who", "where", "when", "what", "how", "count") if cue.span.start <= 1
    ]
    only = set(reading.content) <= set(mentions[0].span) and not reading.find(*_PRONOUNS[:2])
    return mentions[0] if only and not asks else None


def referents(
    reading: Reading, has_starts: bool, history: Sequence[Answer], survey: Survey, model: Model
) -> list[Draft]:
    """What of the last answer this question may be about. A new topic gets nothing."""
    # A refusal leaves the topic as it was.
    last = next((answer for answer in reversed(history) if answer.values or answer.evidence), None)
    pronoun = _pronoun(reading)
    names_something = any(token.named for token in reading.sentence.tokens) or bool(reading.names)
    elliptic = not names_something and (not has_starts or reading.has_role(0, "and"))
    if last is None or not (pronoun or elliptic):
        return []
    span = pronoun.span if pronoun else range(0)
    roles = pronoun.roles if pronoun else frozenset(_PRONOUNS)
    drafts = []
    for plan in _candidates(last, survey):
        terms = survey.result(plan).terms
        mention = Mention(
            reading.sentence.quote(span) if span else "…", terms, span, 1.0, True, False, firm=True
        )
        draft = start_at(plan, mention, survey)
        if _agrees(draft, roles):
            drafts.append(
                replace(draft, echoes=len(terms) == 1 and "they" not in (pronoun.roles if pronoun else ()))
            )
    if "they" not in roles and "it" not in roles:
        drafts = ([draft for draft in drafts if _is_person(draft)] or drafts)[:_REFERENTS]
        if len(drafts) > 1:
            drafts = [draft for draft in drafts if _gender(draft, model) in roles] or drafts
    return [replace(draft, liberty=0.3 * rank - _WORTH) for rank, draft in enumerate(drafts[:_REFERENTS])]


def without_known(draft: Draft, reading: Reading, history: Sequence[Answer], survey: Survey) -> Draft:
    """ "What else did he paint?" leaves out what the conversation has already had."""
    if not (history and reading.find("further") and (_pronoun(reading) or reading.find("owned"))):
        return draft
    ends = (end for answer in history for fact in answer.evidence for end in (fact.subject, fact.object))
    known = survey.graph.evaluate(Intersect(Start(tuple(dict.fromkeys(ends))), draft.plan)).terms
    if not known:
        return draft
    rest = Subtract(draft.plan, Start(known))
    return draft.then(rest, ending=draft.ending and replace(draft.ending, source=rest))


def dangles(reading: Reading) -> bool:
    """Whether the question hangs on a pronoun, so that a type alone is no subject for it."""
    cue = _pronoun(reading)
    points = cue and "they" not in cue.roles and reading.sentence.tokens[cue.span.start].key not in _VAGUE
    return bool(points) and not reading.bounds and not reading.rankings


def _pronoun(reading: Reading) -> Cue | None:
    """A pronoun that no name in the question itself explains."""
    tokens = reading.sentence.tokens
    for cue in reading.find(*_PRONOUNS):
        at = cue.span.start
        if any(name < at for name in reading.names):
            break
        if cue.roles.isdisjoint(("he", "she", "they")):
            # "Is there …" and "the ones that …" point at nothing.
            existential = tokens[at].key == "there" and (
                reading.has_role(at - 1, "whether") or reading.has_role(at + 1, "whether")
            )
            relative = tokens[at].key == "that" and at > 0 and not tokens[at - 1].function
            if existential or relative or (reading.names and tokens[at].key not in ("it", "its")):
                continue
        return cue
    return None


def _candidates(last: Answer, survey: Survey) -> list[SetPlan]:
    """The last answer's own set, then the nodes on the way to it, latest first."""
    program = last.program.source if isinstance(last.program, Count | Total | Exists) else last.program
    on_the_way = [
        end for fact in last.evidence for end in (fact.subject, fact.object) if isinstance(end, Node)
    ]
    program = program or Start(tuple(dict.fromkeys(node for node in on_the_way if node.name in last.values)))
    answered = survey.result(program).terms
    others = [node for node in reversed(dict.fromkeys(on_the_way)) if node not in answered]
    own: list[SetPlan] = [program] if answered and isinstance(answered[0], Node) else []
    # Where the answer is a figure about several things, "they" are those things.
    owners = tuple(dict.fromkeys(f.subject for f in last.evidence if f.object in answered)) if not own else ()
    own += [Start(owners)] if len(owners) > 1 else []
    # After "what did they order?", "they" are still the people.
    people = _people_on_the_way(program, survey)
    own = people + own if owners else own + people
    return own + [Start((node,)) for node in (others if len(others) <= 8 else others[-2:])]


def _people_on_the_way(plan: SetPlan, survey: Survey) -> list[SetPlan]:
    while isinstance(plan, Follow):
        plan = plan.source
        members = survey.result(plan).terms
        if len(members) > 1 and any("person" in kind.concepts for kind in survey.kinds(members)):
            return [plan]
    return []


def _agrees(draft: Draft, roles: frozenset[str]) -> bool:
    if len(draft.members) > 1:
        return "they" in roles
    return not _is_person(draft) or roles != {"it"}


def _is_person(draft: Draft) -> bool:
    return any("person" in kind.concepts for kind in draft.origin_kinds)


def _gender(draft: Draft, model: Model) -> str:
    options = ["he", "she", "it"]
    return options[model.choose(prompts.pronoun_for(str(draft.members[0])), options).index]
