"""The cheap ranking that shortlists drafts before the model sees them."""

import math
from collections.abc import Sequence
from functools import cache

from factwalk.answering.linking import mention_weight, token_weight
from factwalk.answering.reading import Reading
from factwalk.answering.walk.alignment import Aligner, Alignment
from factwalk.answering.walk.drafts import Draft, Role, Step
from factwalk.answering.walk.hops import nests
from factwalk.answering.walk.labels import Label
from factwalk.answering.walk.similarity import Similarity
from factwalk.answering.walk.wishes import Wishes
from factwalk.graphs.plans import Direction

# What a draft earns or pays for each trait, in units of one word accounted for.
WEIGHTS = {
    "names": 1.0,
    "common_names": 0.8,
    "operators": 1.1,
    "words": 1.0,
    "hops": -0.25,
    "blind_hops": -0.7,
    "blind_fanout": -0.15,
    "blind_conditions": -0.25,
    "blind_in_test": -0.6,
    "idle_conditions": -0.8,
    "blind_measures": -1.0,
    "unnamed_label_words": -0.2,
    "inward": -0.05,
    "disorder": -0.5,
    "backwards": -0.8,
    "liberty": -1.0,
    "empty": -0.7,
    # These judge a draft as an answer, so they do not count while it is on its way.
    "focus": 0.8,
    "wish": 0.7,
    "echo": -2.0,
    "several_times": -0.2,
}
_COORDINATORS = ("and", "both", "not", "except")
_FINAL = ("focus", "wish", "echo", "several_times")


class Scorer:
    def __init__(self, reading: Reading, similarity: Similarity, starts: Sequence[Draft]) -> None:
        self._worth = {
            i: mention.quality * token_weight(reading.sentence.tokens[i])
            for mention in sorted(
                (start.mentions[0] for start in starts), key=lambda mention: mention.quality
            )
            for i in mention.span
        }
        self.reading = reading
        self.similarity = similarity
        self._aligner = Aligner(
            reading, similarity, {i for start in starts if start.is_class for i in start.used}
        )
        self._wishes = Wishes(reading, similarity)
        self._alignments: dict[object, Alignment] = {}
        self.promise = cache(self._promise)
        self.traits = cache(self._traits)
        self._unnamed = cache(self._unnamed_share)

    def _promise(self, draft: Draft) -> float:
        """How good a start the draft is."""
        earned = sum(
            WEIGHTS[name] * value for name, value in self.traits(draft).items() if name not in _FINAL
        )
        # Mentions that it has yet to use may still be tied in, so it is not behind for lacking them.
        used, credit = draft.used, self.alignment(draft).credit
        return earned + sum(
            0.7 * worth * (1 - credit.get(i, 0.0)) for i, worth in self._worth.items() if i not in used
        )

    def score(self, draft: Draft) -> float:
        """How good an answer it is."""
        return sum(WEIGHTS[name] * value for name, value in self.traits(draft).items())

    def alignment(self, draft: Draft) -> Alignment:
        key = (draft.steps, draft.used, draft.origin_kinds, draft.origin_profile, draft.ending is None)
        if key not in self._alignments:
            self._alignments[key] = self._aligner.align(draft)
        return self._alignments[key]

    def support(self, draft: Draft) -> list[float]:
        """For each step, how clearly the question calls for it."""
        alignment = self.alignment(draft)
        supports = [
            max(naming, 0.75 * max(typing, bool(step.typed_as)), step.implied, self._tacit(draft, step))
            for step, naming, typing in zip(draft.steps, alignment.naming, alignment.typing, strict=True)
        ]
        for place, step in enumerate(draft.steps):
            # "Through A but not B" names the relation once for both.
            if step.role is Role.CONDITION and self.reading.cue_before(step.anchor, *_COORDINATORS):
                twins = (i for i, other in enumerate(draft.steps) if other.label == step.label)
                supports[place] = max(supports[i] for i in twins)
        return supports

    def _tacit(self, draft: Draft, step: Step) -> float:
        """How far a step goes without saying: the question word implies it, or it joins part and whole."""
        wish, hops = self.reading.wish, draft.hops
        last = bool(hops) and step is hops[-1]
        wished = 0.7 * self.wish(draft) if last and wish in ("where", "when", "topic") else 0.0
        if last and self.reading.sought in step.label.concepts:
            return 0.9
        if last and wish == "who" and self._wishes.turns_to_people(draft):
            return 0.7
        if last and wish in ("count", "amount") and "quantity" in step.label.concepts:
            return 0.7
        if (
            step.reversible
            and step is next(iter(hops), None)
            and self.reading.cue_before(step.anchor, "from")
        ):
            # "From X" leads to things of X's own kind.
            return 0.7
        if wish == "where" and self.reading.cue_before(step.anchor, "from"):
            wished /= 2
        if step.role is Role.MEASURE or not nests(step):
            return wished
        if last and len(hops) > 1 and step.direction is Direction.OUT and wish != "whether":
            # Nobody means the wider place without saying so.
            return wished / 2
        beside_mention = step.role is Role.CONDITION or (bool(hops) and step is hops[0])
        return 0.95 if beside_mention and self.reading.cue_before(step.anchor, "in") else max(wished, 0.5)

    def _traits(self, draft: Draft) -> dict[str, float]:
        alignment, tokens = self.alignment(draft), self.reading.sentence.tokens
        blind = dict.fromkeys(Role, 0.0)
        fanout = 0.0
        for step, support in zip(draft.steps, self.support(draft), strict=True):
            blind[step.role] += 1 - support
            if step.role is Role.HOP and len(draft.hops) > 1:
                fanout += (1 - support) * math.log(step.facts or 1)
        weights = [(m.firm or not m.terms, mention_weight(self.reading.sentence, m)) for m in draft.mentions]
        return {
            "names": sum(weight for firm, weight in weights if firm),
            "common_names": sum(weight for firm, weight in weights if not firm),
            "operators": sum(max(token_weight(tokens[i]), 0.5) for i in draft.operators),
            "words": sum(credit * token_weight(tokens[i]) for i, credit in alignment.credit.items()),
            "hops": len(draft.hops),
            "blind_hops": blind[Role.HOP],
            "blind_fanout": fanout,
            "blind_conditions": blind[Role.CONDITION],
            "blind_in_test": (blind[Role.HOP] + blind[Role.CONDITION]) * (self.reading.wish == "whether"),
            "idle_conditions": sum(step.idle for step in draft.steps),
            "blind_measures": blind[Role.MEASURE],
            "unnamed_label_words": sum(
                self._unnamed(step.label) * naming
                for step, naming in zip(draft.steps, alignment.naming, strict=True)
            ),
            "inward": sum(step.direction is Direction.IN and not step.returns for step in draft.hops),
            "disorder": alignment.disorder,
            "backwards": alignment.backwards,
            "liberty": draft.liberty,
            "empty": not draft.members,
            "focus": alignment.focus,
            "wish": self.wish(draft),
            "echo": self._echo(draft),
            "several_times": self.reading.wish == "when" and len(draft.members) > 1 and len(draft.hops) == 1,
        }

    def _echo(self, draft: Draft) -> float:
        """An answer that the question already has is none, unless it was offered or only hinted at."""
        if not draft.echoes or (draft.hops and self.reading.wish == "either"):
            return 0.0
        hinted = not draft.hops and not draft.mentions[0].whole and self.alignment(draft).focus > 0.9
        return 0.25 if hinted else 1.0

    def _unnamed_share(self, label: Label) -> float:
        """The share of a label's words that the question has nothing for."""
        if len(label.words) < 2:
            return 0.0
        content = self.reading.content[:30]
        fits = [max((self.similarity.to_word(i, word) for i in content), default=0.0) for word in label.words]
        return 1 - sum(fits) / len(fits)

    def wish(self, draft: Draft) -> float:
        return self._wishes.fit(draft, self.alignment(draft))
