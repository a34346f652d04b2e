"""Where plans can start: at mentioned nodes, at values, at types, and at alternatives such as "A or B"."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from factwalk.answering.language.lexicon import singulars
from factwalk.answering.linking import Mention
from factwalk.answering.reading import Reading
from factwalk.answering.walk.drafts import Draft, Role, Step
from factwalk.answering.walk.labels import label_of, relation_label
from factwalk.answering.walk.survey import Survey
from factwalk.graphs.plans import Direction, Follow, OfType, SetPlan, Start, Unite
from factwalk.graphs.terms import Fact, Node, Term
from factwalk.text import shorten, words

_NAMESAKES_TRIED = 4
_NAMESAKES_COMPARED = 8
_TYPES_TRIED = 8
# With fewer words, matching a description is chance.
_QUOTATION = 5


def starts(mentions: Sequence[Mention], reading: Reading, survey: Survey) -> list[Draft]:
    named = [draft for mention in mentions for draft in _from_mention(mention, reading, survey)]
    found = [*named, *_alternatives(named, reading), *_types(reading, survey)]
    return found or list(_any_type(reading, survey))


def start_at(plan: SetPlan, mention: Mention, survey: Survey) -> Draft:
    result = survey.result(plan)
    named = bool(mention.terms)
    if named:
        # Some graphs reveal types only through offers.
        survey.offers(plan)
    return Draft(
        plan,
        result.terms,
        (mention,),
        origin=result.terms if named else (),
        origin_kinds=survey.kinds(result.terms) or (() if named else (label_of(mention.text),)),
        origin_profile=survey.profile(result.terms[0]) if result.terms else "",
        echoes=named,
        settled=True,
        complete=result.complete,
    )


def _from_mention(mention: Mention, reading: Reading, survey: Survey) -> Iterator[Draft]:
    if not isinstance(mention.terms[0], Node):
        yield from _from_values(mention, reading, survey)
        return
    if mention.whole and (instances := _instances(Start(mention.terms), survey)):
        if not survey.types:
            yield start_at(instances, replace(mention, terms=(), firm=False), survey)
        if not mention.firm or not survey.types:
            return
    terms = list(mention.terms)
    if len(terms) > 1:
        together = start_at(Start(mention.terms), mention, survey)
        note = f"“{mention.text}” matches {len(terms)} nodes, and all were used."
        yield replace(together, liberty=0.3 if mention.whole else 0.1, notes=(note,))
        if not mention.firm and len(terms) > _NAMESAKES_TRIED:
            return
    terms = terms[:_NAMESAKES_COMPARED]
    if len(terms) > 1:
        terms.sort(key=lambda term: -sum(offer.count for offer in survey.offers(Start((term,)))))
    for rank, term in enumerate(terms[:_NAMESAKES_TRIED]):
        draft = start_at(Start((term,)), mention, survey)
        yield replace(draft, liberty=0.05 * rank, notes=tuple(_naming_notes(mention, term)))
        yield from _spelled_out(draft, survey)


def _spelled_out(draft: Draft, survey: Survey) -> Iterator[Draft]:
    """An acronym that is a node with a single edge stands for the other end."""
    edges = [
        fact for offer in survey.offers(draft.plan) for fact in offer.samples if isinstance(fact.object, Node)
    ]
    if str(draft.members[0]).isupper() and len(edges) == 1 and edges[0].subject == draft.members[0]:
        initials = iter(word[0] for word in words(str(edges[0].object)))
        if all(letter in initials for letter in str(draft.members[0]).lower()):
            yield replace(
                start_at(Start((edges[0].object,)), draft.mentions[0], survey), premises=(edges[0],)
            )


def _naming_notes(mention: Mention, term: Term) -> Iterator[str]:
    if others := [other for other in mention.terms if other != term]:
        shown = ", ".join(_identify(other) for other in others[:3]) + (" and more" if len(others) > 3 else "")
        yield f"“{mention.text}” was taken to be {_identify(term)}. It also matches {shown}."
    elif mention.corrected or (not mention.whole and len(str(term)) < 60):
        yield f"Read “{mention.text}” as “{shorten(str(term), 80)}”."


def _identify(term: Term) -> str:
    name = shorten(str(term), 60)
    return f"{name} (id {term.id})" if isinstance(term, Node) and term.id != term.name else name


def _from_values(mention: Mention, reading: Reading, survey: Survey) -> Iterator[Draft]:
    """The value itself, and each node that it identifies."""
    value = start_at(Start(mention.terms), mention, survey)
    described = all("about" in relation_label(offer.relation).concepts for offer in survey.offers(value.plan))
    if described and len(mention.span) < _QUOTATION:
        return
    corrected = tuple(_naming_notes(mention, mention.terms[0])) if len(mention.terms) == 1 else ()
    # A value that identifies its nodes usually stands for them.
    offers = survey.offers(value.plan)
    keys = [o for o in offers if o.count == 1 and not _merely_selects(o.samples[0], reading, survey)]
    identifies = keys == offers
    yield replace(value, liberty=0.45 if identifies else 0.1, notes=corrected)
    for offer in keys if mention.whole or mention.firm else ():
        fact = offer.samples[0]
        key = Step(Role.KEY, relation_label(offer.relation), anchor=mention.span)
        owner = start_at(Start((fact.subject,)), mention, survey)
        yield replace(owner, steps=(key,), premises=(fact,), liberty=0.05, notes=corrected)


def _merely_selects(fact: Fact, reading: Reading, survey: Survey) -> bool:
    """In "which guests live in Oslo?", Oslo is no name for a guest, even if only one lives there."""
    asked = {form for i in reading.focus[:1] for form in _forms(reading, i)}
    for name in fact.subject.types:
        if not asked.isdisjoint(words(label_of(name).text)[-1:]):
            some = Start(survey.result(OfType(name)).terms)
            values = [other.object for other in survey.graph.facts(Follow(some, fact.relation))]
            return len(set(values)) < len(values)
    return False


def _forms(reading: Reading, position: int) -> set[str]:
    key = reading.sentence.tokens[position].key
    return {key, *singulars(key)}


def _alternatives(named: Sequence[Draft], reading: Reading) -> Iterator[Draft]:
    """ "A or B" and "A and B" as one set."""
    best: dict[range, Draft] = {}
    for draft in sorted(
        named, key=lambda draft: (-draft.mentions[0].quality, not draft.origin_kinds, draft.liberty)
    ):
        best.setdefault(draft.mentions[0].span, draft)
    pool = sorted(best.values(), key=lambda draft: draft.mentions[0].span.start)
    for first, second in combinations(pool, 2):
        end, span = first.mentions[0].span.stop, second.mentions[0].span
        cue = reading.cue_before(span, "or", "and")
        if not cue or not 0 <= cue.span.start - end <= 1 or ("and" in cue.roles and reading.find("both")):
            continue
        listed = [first, second]
        for earlier in reversed(pool):
            # "A, B or C"
            if earlier.mentions[0].span.stop == listed[0].mentions[0].span.start and earlier.mentions[0].firm:
                listed.insert(0, earlier)
        united = listed[0]
        for other in listed[1:]:
            members = united.members + other.members
            united = replace(united.with_mention(other), plan=Unite(united.plan, other.plan), members=members)
        yield replace(
            united,
            origin=united.origin and united.members,
            liberty=united.liberty + 0.4 * ("and" in cue.roles),
        )


def _types(reading: Reading, survey: Survey) -> Iterator[Draft]:
    sentence = reading.sentence
    keys = [token.key for token in sentence.tokens]
    forms = {i: _forms(reading, i) for i in reading.content}
    for name in survey.all_types:
        *first, last = words(label_of(name).text) or [""]
        for i in forms:
            span = range(i - len(first), i + 1)
            if last in forms[i] and keys[span.start : i] == first:
                mention = Mention(
                    sentence.quote(span), (), span, 1.0, whole=True, corrected=False, firm=False
                )
                yield start_at(OfType(name), mention, survey)


def _any_type(reading: Reading, survey: Survey) -> Iterator[Draft]:
    """ "Who was born before 1900?" names nothing, so it ranges over whole types."""
    computes = reading.bounds or reading.rankings or reading.find("sum", "average")
    # "Which departments are there?" may name a column.
    lists = bool(reading.focus) and reading.content == (reading.focus.start,)
    lists = lists and reading.sentence.tokens[reading.focus.start].key.endswith("s")
    if reading.question_cue and (computes or lists or (reading.wish == "who" and reading.find("not"))):
        people = [
            name for name in survey.types if "person" in label_of(name).concepts and reading.wish == "who"
        ]
        span = reading.question_cue.span
        for name in people or list(survey.all_types)[:_TYPES_TRIED]:
            yield start_at(
                OfType(name), Mention(name, (), span, 1.0, whole=False, corrected=False, firm=False), survey
            )


def _instances(nodes: Start, survey: Survey) -> SetPlan | None:
    """The instances, where nodes serve as a type."""
    for offer in survey.offers(nodes):
        if offer.direction is Direction.IN and relation_label(offer.relation).gives_type:
            return Follow(nodes, offer.relation, Direction.IN)
    return None
