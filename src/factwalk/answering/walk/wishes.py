"""Whether a draft's members are what the question word wishes for: a person for "who", a time for "when"."""

import re

from factwalk.answering.reading import Reading
from factwalk.answering.walk.alignment import Alignment
from factwalk.answering.walk.drafts import Draft, Role
from factwalk.answering.walk.labels import Label, is_date, is_number, is_opaque, is_prose, is_text, is_time
from factwalk.answering.walk.similarity import Similarity
from factwalk.graphs.plans import Count, Direction, Exists
from factwalk.graphs.terms import Node


class Wishes:
    def __init__(self, reading: Reading, similarity: Similarity) -> None:
        self.reading = reading
        self.similarity = similarity

    def fit(self, draft: Draft, alignment: Alignment) -> float:
        """From -1 to 1: whether the members are the kind of thing that the question word asks for."""
        wish, hops = self.reading.wish, draft.hops
        if isinstance(draft.ending, Count):
            # Figures are looked up, and things are counted only if the question names them.
            counts_name = any(
                self.reading.cue_before(m.span, "count")
                for m in draft.mentions[:1]
                if m.terms and m.firm and draft.hops
            )
            return 0.0 if counts_name else alignment.focus if self.reading.focus else 1.0
        if draft.ending:
            return float(isinstance(draft.ending, Exists) or wish in ("count", "amount"))
        if not draft.members:
            return 0.0
        member = draft.members[0]
        kinds = hops[-1].kinds if hops else draft.origin_kinds
        outward = hops and (hops[-1].direction is not Direction.IN)
        figure = is_number(member) or is_date(member)
        if is_opaque(member):
            return -1.0
        match wish:
            case "either":
                offered = any(
                    self.reading.cue_before(m.span, "or") or self.reading.has_role(m.span.stop, "or")
                    for m in draft.mentions[1:]
                )
                return 1.0 if (draft.echoes and offered) or draft.operators else -1.0
            case "when":
                clock_for_day = self.reading.find("day") and not re.search(r"\d{4}", str(member))
                return -1.0 if not is_time(member) else 0.0 if clock_for_day else 1.0
            case "count" | "amount":
                return 1.0 if is_number(member) else 0.5 if re.search(r"\d", str(member)[:20]) else -1.0
            case "how":
                return 0.5 * is_number(member) + 0.3 * is_date(member)
            case "topic":
                labels = (*kinds, *(hop.label for hop in hops[-1:]))
                return (
                    1.0
                    if any("about" in label.concepts for label in labels)
                    else 0.3 * is_prose(member) - 0.6
                )
            case "where":
                labels = (*kinds, hops[-1].label) if outward else kinds
                if figure or is_time(member):
                    return -1.0
                # "Where did X study?" may want an institution as well as a place.
                place = max(
                    self._is(labels, "place"), 0.7 * _last_naming(draft, alignment) * isinstance(member, Node)
                )
                if hops and hops[-1].reversible and self.reading.cue_before(hops[-1].anchor, "from"):
                    place = 1.0
                return place - self._is(kinds, "person")
            case "who" if _lists_people(draft):
                return 1.0
            case "who":
                names = [_looks_like_person(str(other)) for other in draft.members]
                person = self._is(kinds, "person") if kinds else 0.4 * sum(names) / len(names)
                return (
                    -1.0
                    if figure
                    else person - 0.5 * self._is(kinds, "place") - 0.3 * (not isinstance(member, Node))
                )
        if outward and self.reading.sought in hops[-1].label.concepts:
            return 1.0
        # Without a word for it, a figure or a text is less likely meant than a thing.
        return -0.3 * (not isinstance(member, Node) and _last_naming(draft, alignment) < 0.5)

    def turns_to_people(self, draft: Draft) -> bool:
        """ "Who placed the largest order?" goes on from the order without a word for that."""
        before = draft.hops[-2].kinds if len(draft.hops) > 1 else draft.origin_kinds
        on_its_way = len(draft.hops) > 1 or (draft.is_class and bool(draft.operators))
        reaches = self._is(draft.hops[-1].kinds, "person") == 1 or _lists_people(draft)
        return on_its_way and reaches and bool(before) and self._is(before, "person") < 0.3

    def _is(self, labels: tuple[Label, ...], concept: str) -> float:
        if any(concept in label.concepts for label in labels):
            return 1.0
        closest = max((self.similarity.cosine(label.text, concept) for label in labels), default=0.0)
        return min(max((closest - 0.35) * 3, 0.0), 0.6)


def _lists_people(draft: Draft) -> bool:
    """A column such as "owner" whose cells are names."""
    ideas = {idea for hop in draft.hops[-1:] for idea in hop.label.concepts}
    names = all(is_text(member) and _looks_like_person(str(member)) for member in draft.members)
    return names and not ideas.isdisjoint(("person", "owner", "leader", "maker"))


def _looks_like_person(name: str) -> bool:
    parts = name.split()
    return 2 <= len(parts) <= 3 and all(part[0].isupper() for part in parts) and parts[0] not in ("The", "A")


def _last_naming(draft: Draft, alignment: Alignment) -> float:
    naming = zip(draft.steps, alignment.naming, strict=True)
    return [0.0, *(score for step, score in naming if step.role is Role.HOP)][-1]
