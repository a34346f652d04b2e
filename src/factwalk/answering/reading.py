"""What a question asks for, by its own words: the kind of answer, bounds, rankings and negations."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from factwalk.answering.language.lexicon import QUESTION_WORDS
from factwalk.answering.language.quantities import Quantity, quantities
from factwalk.answering.language.tokens import Sentence
from factwalk.answering.linking import Mention
from factwalk.graphs.plans import Comparison, Condition

_LONGEST_CUE = 6
_COMPARISONS = (">", "<", ">=", "<=")
# Cues that only steer the search. Their words never name a relation.
_STEERING = (
    *QUESTION_WORDS,
    "overview",
    "request",
    "happens",
    "instead",
    "and",
    "or",
    "both",
    "than",
    "he",
    "she",
    "they",
)


@dataclass(frozen=True)
class Cue:
    """A phrase from the lexicon, with every role that it may have."""

    span: range
    roles: frozenset[str]

    @property
    def ranks(self) -> dict[str, bool]:
        """For a word such as "oldest": each concept that it may measure, and whether more is wanted."""
        ends = (role.partition(".") for role in sorted(self.roles))
        return {concept: end == "largest" for end, _, concept in ends if concept}


@dataclass(frozen=True)
class Bound:
    """A condition in figures, such as "more than 3" or "in 1961"."""

    span: range
    quantity: Quantity
    comparison: str
    upper: Quantity | None = None
    # The ranking word of "taller than 2", whose direction depends on what it measures.
    rank: Cue | None = None

    def conditions(self, comparison: str, periods: bool) -> tuple[Condition, ...]:
        """With `periods`, 1961 is the whole year, so "after 1961" starts at 1962."""
        first, last = self.quantity, self.upper or self.quantity
        end = last.end if periods else None
        up_to = Condition(Comparison.LESS, end) if end else Condition(Comparison.AT_MOST, last.value)
        if comparison == "between" or (comparison == "=" and end):
            return Condition(Comparison.AT_LEAST, first.value), up_to
        if comparison == ">" and end:
            return (Condition(Comparison.AT_LEAST, end),)
        return (up_to if comparison == "<=" else Condition(Comparison(comparison), first.value),)


@dataclass(frozen=True)
class Reading:
    sentence: Sentence
    cues: tuple[Cue, ...]
    bounds: tuple[Bound, ...]
    # The words inside firm mentions.
    names: frozenset[int]
    # Words that belong to another part of a question with several.
    ignored: frozenset[int] = frozenset()

    def find(self, *roles: str) -> list[Cue]:
        if roles not in self._found:
            cues = (cue for cue in self.cues if cue.span.start not in self.ignored)
            self._found[roles] = [cue for cue in cues if not cue.roles.isdisjoint(roles)]
        return self._found[roles]

    @cached_property
    def _found(self) -> dict[tuple[str, ...], list[Cue]]:
        return {}

    def has_role(self, position: int, *roles: str) -> bool:
        return any(position in cue.span for cue in self.find(*roles))

    def is_dated(self, bound: Bound) -> bool:
        """Whether a figure such as 2000 is a year."""
        return bool(bound.quantity.end) and (
            bound.comparison == "=" or self.has_role(bound.span.start, "dated")
        )

    def cue_before(self, span: range, *roles: str, reach: int = 0) -> Cue | None:
        """A cue that only grammar and `reach` other words separate from the start of `span`."""
        for cue in reversed(self.find(*roles)):
            between = self.sentence.tokens[cue.span.stop : span.start]
            if cue.span.stop <= span.start and sum(not token.function for token in between) <= reach:
                return cue
        return None

    @cached_property
    def rankings(self) -> list[Cue]:
        bounded = _positions(bound.span for bound in self.bounds)
        nouns = {i for i, token in enumerate(self.sentence.tokens) if i and token.text.istitle()}
        return [
            cue for cue in self.cues if cue.ranks and cue.span.start not in bounded | nouns | self.ignored
        ]

    @cached_property
    def question_cue(self) -> Cue | None:
        """The question word that says what is wanted. Later ones usually open relative clauses."""
        asking = [cue for cue in self.find(*QUESTION_WORDS) if not self._is_preposition(cue)]
        topics = [cue for cue in asking if "topic" in cue.roles]
        return next(iter(topics or asking), None)

    @cached_property
    def wish(self) -> str:
        """The role of the question word, or "whether" for yes or no, "either" for a choice, or "what"."""
        opening = next(iter(self.find("whether", "request")), None)
        if opening and "whether" in opening.roles and self._opens_clause(opening.span.start):
            asked = self.question_cue
            # A question word inside such a question only opens a relative clause.
            if not asked or (opening.span.start == 0 and not self._opens_clause(asked.span.start)):
                return "either" if self.find("or") else "whether"
        if not self.question_cue:
            return "what"
        wish = next(role for role in QUESTION_WORDS if role in self.question_cue.roles)
        return "count" if wish == "what" and self.find("count") else wish

    @cached_property
    def sought(self) -> str:
        """The concept that a bare "what" asks for, as goods in "what did X order?"."""
        if self.wish != "what" or self.focus:
            return ""
        does = len(self.find("whether")) == 2 and self.sentence.tokens[-1].key == "do"
        return "goods" if self.find("trade") else "job" if does else ""

    @cached_property
    def picks_among(self) -> bool:
        """ "Which of those …" is answered by some of those."""
        cue = self.question_cue
        after = cue.span.stop if cue and self.wish in ("what", "count") else -2
        return self.has_role(after, "of") and self.has_role(after + 1, "they")

    @cached_property
    def content(self) -> tuple[int, ...]:
        """The words that a plan should account for."""
        steering = _positions(cue.span for cue in self.cues if not cue.roles.isdisjoint(_STEERING))
        tokens = enumerate(self.sentence.tokens)
        return tuple(
            i for i, token in tokens if not token.function and i not in steering and i not in self.ignored
        )

    @cached_property
    def focus(self) -> range:
        """The words that name the answer: "cities" in "which cities …", "wrote" in "who wrote …"."""
        operators = _positions(
            c.span for c in self.cues if c.ranks or c.roles & {"same", "sum", "average", "not"}
        )
        operators |= _positions(bound.span for bound in self.bounds) | self.names
        free = [i for i in self.content if i not in operators]
        first = (
            self._focus_word(free)
            if free and self.wish in ("what", "who", "count", "how", "amount")
            else None
        )
        if first is None:
            return range(0)
        stop = first + 1
        tokens, nouns_only = self.sentence.tokens, self.sentence.language.capital_nouns
        while stop in free and stop < first + 3 and not (nouns_only and tokens[stop].text.islower()):
            stop += 1
        return range(first, stop)

    def _focus_word(self, free: list[int]) -> int | None:
        cue, tokens = self.question_cue, self.sentence.tokens
        if cue and cue.span.stop == len(tokens):
            return free[-1]
        start = cue.span.stop if cue else 0
        first = next((i for i in free if i >= start), None)
        if first is None:
            return None
        if self.sentence.language.capital_nouns and self.wish != "who":
            return next((i for i in (first, first + 1) if i in free and tokens[i].text[0].isupper()), None)
        skipped = range(start, first)
        if any(self.has_role(i, "they") for i in skipped):
            return None
        trailing = free[-1] > max(self.names, default=len(tokens))
        if (
            cue
            and skipped
            and trailing
            and tokens[free[-1]].key.endswith("ed")
            and self.has_role(start, "whether")
        ):
            # "Who is the author of X married to?"
            return free[-1]
        if not self.names.isdisjoint(skipped) or (first + 2 in free and tokens[first + 1].key == "s"):
            # "Who is X's teacher's son?"
            return free[-1] if tokens[free[-1] - 1].key == "s" else None
        return None if cue and any(tokens[i].key in ("do", "does", "did") for i in skipped) else first

    def _is_preposition(self, cue: Cue) -> bool:
        """ "About" asks for the topic only where nothing follows it."""
        tokens = self.sentence.tokens
        return "topic" in cue.roles and tokens[cue.span.start].key == "about" and cue.span.stop < len(tokens)

    def _opens_clause(self, position: int) -> bool:
        tokens = self.sentence.tokens
        if position == 0 or (position == 1 and self.has_role(0, "and")):
            return True
        gap = self.sentence.text[tokens[position - 1].end : tokens[position].start]
        return any(mark in gap for mark in ",.?!:;")


def read(sentence: Sentence, mentions: Sequence[Mention]) -> Reading:
    names = _positions(mention.span for mention in mentions if mention.firm)
    named = frozenset(i for i, token in enumerate(sentence.tokens) if token.named and not token.function)
    quoted = frozenset(i for i, token in enumerate(sentence.tokens) if token.quoted)
    cues = _cues(sentence, names | named | quoted)
    return Reading(sentence, cues, _bounds(sentence, cues, names), names)


def _positions(spans: Iterable[range]) -> frozenset[int]:
    return frozenset(i for span in spans for i in span)


def _cues(sentence: Sentence, names: frozenset[int]) -> tuple[Cue, ...]:
    """The longest phrase at each place."""
    keys = tuple("" if i in names else token.key for i, token in enumerate(sentence.tokens))
    cues: list[Cue] = []
    for start in range(len(keys)):
        if cues and start < cues[-1].span.stop:
            continue
        for stop in range(min(start + _LONGEST_CUE, len(keys)), start, -1):
            roles = sentence.language.roles(keys[start:stop])
            if stop - start == 1 and start > 0 and keys[start - 1] not in sentence.language.function_words:
                # "Describe X" is a request, but not in "which words describe X?".
                roles -= {"overview"}
            if "compound" in roles and start > 0 and not sentence.tokens[start - 1].function:
                # "The phone number of X" counts nothing, though "the total number of" does.
                roles = roles if cues and cues[-1].span.stop == start else frozenset({"light"})
            if "further" in roles and cues and cues[-1].span.stop == start and "owning" in cues[-1].roles:
                # In "his other children", a noun still follows.
                roles |= {"owned", "article"}
            if roles:
                cues.append(Cue(range(start, stop), roles))
                break
    return tuple(cues)


def _bounds(sentence: Sentence, cues: Sequence[Cue], names: frozenset[int]) -> tuple[Bound, ...]:
    ending_at = {cue.span.stop: cue for cue in cues}
    bounds: list[Bound] = []
    for quantity in quantities(sentence, names):
        span = quantity.span
        if bounds and bounds[-1].comparison == "between" and not bounds[-1].upper:
            opened = bounds.pop()
            bounds.append(Bound(range(opened.span.start, span.stop), opened.quantity, "between", quantity))
            continue
        cue = ending_at.get(span.start)
        roles = cue.roles if cue else frozenset()
        stated = next((role for role in (*_COMPARISONS, "between") if role in roles), None)
        rank = next((c for c in reversed(cues) if c.ranks and 0 < span.start - c.span.start <= 4), None)
        if cue and stated:
            bounds.append(Bound(range(cue.span.start, span.stop), quantity, stated))
        elif cue and rank and "than" in roles:
            bounds.append(Bound(range(rank.span.start, span.stop), quantity, ">", rank=rank))
        else:
            bounds.append(Bound(span, quantity, "="))
    return tuple(bounds)
