"""Pairs a draft's steps with the words of the question that call for them."""

from dataclasses import dataclass
from itertools import pairwise, product

from factwalk.answering.language.lexicon import concepts
from factwalk.answering.reading import Reading
from factwalk.answering.walk.drafts import Draft, Role, Step
from factwalk.answering.walk.labels import Label
from factwalk.answering.walk.similarity import Similarity
from factwalk.graphs.plans import Direction
from factwalk.text import words

_FAINT = 0.12
_WORDS_TRIED = 3
_MOST_OPEN_WORDS = 30


@dataclass
class Alignment:
    """Every score runs from 0 to 1. `heads`, `naming` and `typing` have one entry for each step."""

    # The word that names the step, how well it does, and how well a word names what the step reaches.
    heads: list[int | None]
    naming: list[float]
    typing: list[float]
    # How far each open word is accounted for.
    credit: dict[int, float]
    # Steps that come in another order than their words, or run against the wording.
    disorder: float
    backwards: float
    # How well the word that names the answer fits the last step.
    focus: float


class Aligner:
    def __init__(self, reading: Reading, similarity: Similarity, type_words: set[int]) -> None:
        self._type_words = type_words
        self._reading = reading
        self._similarity = similarity
        self._tokens = reading.sentence.tokens

    def align(self, draft: Draft) -> Alignment:
        used, steps = draft.used, draft.steps
        open_words = [i for i in self._reading.content if i not in used][:_MOST_OPEN_WORDS]
        # In "the river X", "river" is about X, even if a relation has that word too.
        apposed = {
            i
            for i in open_words
            if i not in self._reading.focus and self.describes(i, draft.origin_kinds, "") > 0.97
        }
        heads = self._heads(steps, [i for i in open_words if i not in apposed or not draft.origin])
        naming = [
            0.0 if head is None else self._names(head, step) for head, step in zip(heads, steps, strict=True)
        ]
        credit = dict.fromkeys(open_words, 0.0)
        credit |= {head: score for head, score in zip(heads, naming, strict=True) if head is not None}
        typing = self._credit_kinds(draft, heads, credit)
        self._credit_rest(steps, heads, credit)
        backwards = sum(self._backwards(step, head, draft) for head, step in zip(heads, steps, strict=True))
        focus = max((self._focus(draft, heads, word) for word in self._reading.focus), default=0.0)
        return Alignment(heads, naming, typing, credit, self._disorder(steps, heads), backwards, focus)

    def describes(self, position: int, kinds: tuple[Label, ...], profile: str) -> float:
        """How well a word such as "cities" names things of these types, or with these relations."""
        if kinds:
            # The last word of a type says what it is: a "film studio" is no film.
            return max(
                max(
                    self._similarity.to_word(position, kind.words[-1]),
                    0.6 * self._similarity.to_label(position, kind),
                )
                for kind in kinds
            )
        return self._similarity.to_profile(position, profile) if profile else 0.0

    def _names(self, position: int, step: Step) -> float:
        score = 0.0 if step.description else self._similarity.to_label(position, step.label)
        # "Cities" means the type, and not a relation such as "capital" that has to do with it.
        if position in self._type_words and (score <= 0.8 or self._only_qualifies(position, step)):
            return 0.0
        return score

    def _only_qualifies(self, position: int, step: Step) -> bool:
        """ "Invoices" alone does not name the property "invoice date"."""
        if step.kinds or len(step.label.words) < 2:
            return False
        last = step.label.words[-1]
        return not any(self._similarity.to_word(i, last) >= 0.4 for i in self._reading.content)

    def _heads(self, steps: tuple[Step, ...], open_words: list[int]) -> list[int | None]:
        """The best way to give each step a word of its own."""
        choices: list[list[tuple[int | None, float]]] = []
        for step in steps:
            scored = [(i, self._names(i, step) - self._strain(step, i)) for i in open_words]
            scored = sorted((pair for pair in scored if pair[1] > _FAINT), key=lambda pair: -pair[1])
            choices.append([*scored[: _WORDS_TRIED if len(steps) < 5 else 1], (None, 0.0)])
        best, best_score = [None] * len(steps), 0.0
        for picks in product(*choices):
            heads = [head for head, _ in picks]
            taken = [head for head in heads if head is not None]
            score = sum(score for _, score in picks)
            if score > best_score and len(set(taken)) == len(taken):
                score -= 0.25 * self._disorder(steps, heads)
                if score > best_score:
                    best, best_score = heads, score  # type: ignore[assignment]
        return list(best)

    def _strain(self, step: Step, position: int) -> float:
        """A condition's or an operator's word stands close to it."""
        return 0.0 if step.role is Role.HOP else 0.02 * min(_distance(step.anchor, position), 10)

    def _disorder(self, steps: tuple[Step, ...], heads: list[int | None]) -> float:
        """Steps are named outwards from the mention, and the last one may be named by the focus."""
        moves = [(step, head) for step, head in zip(steps, heads, strict=True) if step.role is Role.HOP]
        focus = self._reading.focus
        disorder = float(any(head in focus for _, head in moves[:-1]))
        for (_, head), (step, _) in pairwise(moves):
            # "The same teacher" names the relation that is walked there and back.
            if step.returns and step.implied and not self._is_shared(head):
                disorder += 1
        named = [(step.anchor, head) for step, head in moves if head is not None and head not in focus]
        for (anchor, first), (_, second) in pairwise(named):
            if (first < anchor.start) == (second < anchor.start):
                disorder += _distance(anchor, first) > _distance(anchor, second)
            else:
                disorder += 0.5 * (self._binds(anchor, second) > self._binds(anchor, first))
        return disorder

    def _is_shared(self, head: int | None) -> bool:
        return head is not None and any(_distance(cue.span, head) <= 6 for cue in self._reading.find("same"))

    def _binds(self, anchor: range, position: int) -> float:
        """How tightly a word belongs to the mention: "X's teacher" more than "the teacher of X"."""
        if position > anchor.start:
            owned = self._tokens[position - 1].key == "s" or position == anchor.stop
            return 1.0 if owned and self._is_noun(position, anchor) else -1.0
        return -0.1 * _distance(anchor, position)

    def _is_noun(self, position: int, anchor: range) -> bool:
        reading = self._reading
        if reading.has_role(position - 1, "article", "what", "count") or reading.has_role(position + 1, "of"):
            return True
        if any(cue.span.stop == position for cue in reading.rankings):
            return True
        return position == anchor.stop and self._tokens[position].key.endswith(("ers", "ors"))

    def _credit_kinds(self, draft: Draft, heads: list[int | None], credit: dict[int, float]) -> list[float]:
        """Each set along the way may be named once by what it is. The answer has first pick."""
        sets = [(step.kinds, step.profile) for step in draft.steps]
        typing = [0.0] * (len(sets) + 1)
        taken: set[int] = set()
        # In "the novel X", "novel" is what X is.
        before = draft.mentions[0].span.start - 1
        if before in credit and before not in heads and before not in self._reading.focus:
            fit = self.describes(before, draft.origin_kinds, draft.origin_profile)
            if fit > _FAINT and self._reading.has_role(before - 1, "article"):
                credit[before] = max(0.9 * fit, 0.6)
                taken.add(before)
        for place, (kinds, profile) in reversed(
            list(enumerate([(draft.origin_kinds, draft.origin_profile), *sets]))
        ):
            own = heads[place - 1] if place else None
            free = [i for i in credit if i not in taken and (i == own or credit[i] < 0.7)]
            scores = {i: self.describes(i, kinds, profile) for i in free}
            best = max(scores, key=lambda i: scores[i] + 0.05 * (i in self._reading.focus), default=None)
            if best is not None and scores[best] > _FAINT:
                taken.add(best)
                credit[best] = max(credit[best], 0.9 * scores[best])
                typing[place] = scores[best]
        return typing[1:]

    def _credit_rest(
        self, steps: tuple[Step, ...], heads: list[int | None], credit: dict[int, float]
    ) -> None:
        """A label of several words, or a phrase for one, accounts for more than its head."""
        similarity = self._similarity
        for step, head in zip(steps, heads, strict=True):
            if step.description:
                text = set(words(step.description))
                credit |= {i: max(credit[i], 0.8 * similarity.within(i, text)) for i in credit}
            if head is None:
                continue
            named = max(step.label.words, key=lambda word: similarity.to_word(head, word), default="")
            for i in (i for i in credit if i not in heads):
                others = [similarity.literally(i, word) for word in step.label.words if word != named]
                beside = similarity.to_label(i, step.label) * (0.9 if abs(i - head) == 1 else 0.3)
                credit[i] = max(credit[i], beside, 0.9 * max(others, default=0.0))

    def _focus(self, draft: Draft, heads: list[int | None], focus: int) -> float:
        places = [place for place, step in enumerate(draft.steps) if step.role is Role.HOP]
        if draft.ending and draft.steps and heads[-1] == focus:
            return self._names(focus, draft.steps[-1])
        if not places:
            return self.describes(focus, draft.origin_kinds, draft.origin_profile)
        last = draft.steps[places[-1]]
        if not set(last.typed_as).isdisjoint(self._reading.focus):
            return 1.0
        for mention in draft.mentions:
            if not mention.terms and mention.span.start in self._reading.focus:
                # It has walked on from the very things that were asked for.
                return self.describes(mention.span[-1], last.kinds, last.profile) - 0.5
        named = self._names(focus, last) * (1.0 if heads[places[-1]] == focus else 0.7)
        if (
            last.direction is Direction.IN
            and self._is_noun(focus, last.anchor)
            and not last.label.subject_acts
        ):
            # "Which teachers …" is not answered by what has a teacher.
            named *= 0.3
        if any(focus in mention.span and not mention.firm for mention in draft.mentions[1:]):
            return 1.0
        return max(named, self.describes(focus, last.kinds, last.profile))

    def _backwards(self, step: Step, head: int | None, draft: Draft) -> float:
        """Whether the wording points the other way along a relation between like things."""
        if step.direction is Direction.BOTH or step.role is Role.KEY:
            return 0.0
        converse = head is not None and self._similarity.is_converse(head, step.label)
        reading, anchor = self._reading, step.anchor
        asks_for_doer = head is not None and reading.has_role(head - 1, "who") and step.role is Role.HOP
        if not (((step.reversible or converse) and not step.returns) or (asks_for_doer and not step.kinds)):
            return 0.0
        first = step.role is Role.CONDITION or step is next(iter(draft.hops), None)
        if (
            first
            and len(step.label.text.split()) == 1
            and step.label.is_noun
            and (cue := reading.cue_before(anchor, "from", "to"))
        ):
            return float(("from" in cue.roles) != (step.direction is Direction.OUT))
        if head is None or not (converse or self._is_same_idea(head, step.label)):
            return 0.0
        if self._is_noun(head, anchor) or (self._tokens[head].key in step.label.words and step.label.is_noun):
            mention_acts = False
        else:
            passive = any(head < cue.span.start <= head + 2 for cue in reading.find("by"))
            mention_acts = passive if anchor.start > head else not passive
        outwards = (mention_acts == step.label.subject_acts) != converse
        return float(outwards != (step.direction is Direction.OUT))

    def _is_same_idea(self, position: int, label: Label) -> bool:
        key = self._tokens[position].key
        spelled = any(self._similarity.spelling(key, word) >= 0.7 for word in label.words)
        return spelled or bool(concepts(key) & label.concepts and not label.subject_acts)


def _distance(span: range, position: int) -> int:
    return span.start - position if position < span.start else position - span.stop + 1
