"""Reads a question against a graph: what it is about, and which parts it has."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from factwalk.answering.language.lexicon import QUESTION_WORDS
from factwalk.answering.language.tokens import Sentence, tokenize
from factwalk.answering.linking import Mention, link
from factwalk.answering.question import Question
from factwalk.answering.reading import Reading, read
from factwalk.answering.walk.drafts import Draft
from factwalk.answering.walk.follow_ups import dangles, referents, restated
from factwalk.answering.walk.starts import starts
from factwalk.answering.walk.survey import Survey
from factwalk.events import Link
from factwalk.graphs.terms import Node
from factwalk.models.base import Model

_ASKING = tuple(role for role in QUESTION_WORDS if role != "topic")


@dataclass(frozen=True)
class Subject:
    reading: Reading
    starts: Sequence[Draft]
    mentions: Sequence[Mention]

    @property
    def links(self) -> tuple[Link, ...]:
        mentions = (start.mentions[0] for start in self.starts)
        return tuple(
            dict.fromkeys(Link(mention.text, mention.terms) for mention in mentions if mention.terms)
        )

    @property
    def parts(self) -> list[Reading]:
        """One reading for each thing asked, as in "when and where …" or "the height and weight of …"."""
        reading, length = self.reading, len(self.reading.sentence.tokens)
        for cue in reading.find("and"):
            before, after = cue.span.start - 1, cue.span.stop
            if reading.has_role(after, *_ASKING) and reading.has_role(before, *_ASKING):
                halves = [{after}, {before}]
            elif reading.has_role(after, *_ASKING) and any(
                c.span.stop <= before for c in reading.find(*_ASKING)
            ):
                halves = [set(range(after, length)) - reading.names, set(range(after)) - reading.names]
            elif self._is_attribute(before) and self._is_attribute(
                after + reading.has_role(after, "article")
            ):
                if not reading.has_role(before - 1, "article"):
                    continue
                halves = [{after, after + 1} - reading.names, {before}]
            else:
                continue
            return [replace(reading, ignored=frozenset(half)) for half in halves]
        return [reading]

    def _is_attribute(self, position: int) -> bool:
        mentioned = any(position in start.used for start in self.starts if not start.is_class)
        return (
            position in self.reading.content
            and not mentioned
            and not self.reading.sentence.tokens[position].named
        )


def understand(question: Question, survey: Survey, model: Model) -> Subject:
    sentence, mentions = tokenize(question.text), link(question.text, survey.graph)
    if text := restated(read(sentence, mentions), mentions, question.history, survey):
        sentence, mentions = tokenize(text), link(text, survey.graph)
    mentions = _with_seeds(sentence, mentions, question.seeds)
    reading = read(sentence, mentions)
    own = starts(mentions, reading, survey)
    own = [replace(s, liberty=s.liberty - 1) if set(s.origin) & set(question.seeds) else s for s in own]
    earlier = referents(reading, any(s.mentions[0].whole for s in own), question.history, survey, model)
    if not earlier and all(start.is_class for start in own) and dangles(reading):
        own = []
    return Subject(reading, [*earlier, *own], mentions)


def _with_seeds(sentence: Sentence, mentions: list[Mention], seeds: Sequence[Node]) -> list[Mention]:
    """A seed settles which namesake is meant. One that no words match stands for the name left over."""
    settled = [
        replace(m, terms=chosen) if (chosen := tuple(t for t in m.terms if t in seeds)) else m
        for m in mentions
    ]
    seeded = {i for mention in settled if set(mention.terms) & set(seeds) for i in mention.span}
    settled = [m for m in settled if set(m.terms) & set(seeds) or seeded.isdisjoint(m.span)]
    if unmatched := tuple(seed for seed in seeds if not any(seed in mention.terms for mention in settled)):
        linked = {i for mention in settled if mention.whole for i in mention.span}
        stray = [i for i, token in enumerate(sentence.tokens) if token.named and i not in linked]
        span = range(stray[0], stray[-1] + 1) if stray else range(0)
        text = sentence.quote(span) if span else str(unmatched[0])
        settled.insert(0, Mention(text, unmatched, span, 1.0, whole=True, corrected=False, firm=True))
    return settled
