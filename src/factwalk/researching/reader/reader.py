"""A language model and the encoders, as the four jobs use them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Self

from factwalk.answering.choices import shares
from factwalk.errors import InvalidReply
from factwalk.models.base import Model, Prompt, Reply
from factwalk.models.graph_cache import using_graph_cache
from factwalk.researching.reader import checks
from factwalk.researching.reader.excerpts import Excerpt, Quote
from factwalk.researching.reader.forms import Form, Record, spelling
from factwalk.researching.reader.judge import PassageJudge, judge_for
from factwalk.settings import load_settings
from factwalk.text import words

# The least belief that a quote states a claim.
BELIEVED = 0.5


@dataclass(frozen=True)
class Reader:
    """A reply that a service blocks counts as saying nothing."""

    model: Model
    judge: PassageJudge = field(default_factory=PassageJudge)

    @classmethod
    def of(cls, model: Model, topic: str) -> Self:
        """With the encoders, if the topic is in their language."""
        return cls(model, judge_for(model, topic))

    def room(self, share: float) -> float:
        """A share of the tokens that the model reads well at once."""
        return min(share * self.model.profile.reading_budget, self.model.context_size / 2)

    def records(self, form: Form, excerpt: Excerpt, request: str = "", most: int = 1) -> list[Record]:
        if not excerpt.quotes:
            return []
        reply = self.write(form.prompt(excerpt, request), most * form.tokens)
        return list(form.records(reply, excerpt))[:most]

    def belief(self, claim: str, excerpt: Excerpt, quotes: Sequence[Quote]) -> float:
        """How likely it is that these sentences of the excerpt state the claim."""
        return self.choose(*checks.claim_check(excerpt.around(quotes).text(numbered=False), claim))[0]

    def support(self, question: str, answer: str, excerpt: Excerpt, quotes: Sequence[Quote]) -> float:
        """How likely it is that these sentences of the excerpt give that answer."""
        text = excerpt.around(quotes).text(numbered=False)
        return self.choose(*checks.answer_check(text, question, answer))[0]

    def write(self, prompt: Prompt, max_tokens: int) -> Reply:
        try:
            with _keeping_prefixes():
                return self.model.write(prompt, max_tokens)
        except InvalidReply:
            return Reply("")

    def others(self, prompt: Prompt, count: int, max_tokens: int) -> list[str]:
        """Further replies, drawn at random, from a model that writes several at once."""
        if not self.model.profile.samples:
            return []
        with suppress(InvalidReply), _keeping_prefixes():
            return [
                reply.text for reply in self.model.sample(prompt, [0.8] * count, max_tokens) if not reply.cut
            ]
        return []

    def choose(self, prompt: Prompt, options: Sequence[str]) -> tuple[float, ...]:
        """Each option's probability."""
        with _keeping_prefixes():
            return shares(self.model, prompt, options)


def holders(value: str, record: Record, excerpt: Excerpt, *, titles: bool = True) -> dict[Quote, str]:
    """The sentences that have the value, each with its spelling there. The model's own pick comes first.

    A list may be in another order than the text's, and with `titles` a name may stand only in its title.
    """
    quotes = list(dict.fromkeys(filter(None, [record.quote, *excerpt.quotes])))
    wanted = set(words(value))
    found = {quote: spelled for quote in quotes if (spelled := spelling(value, quote.text))}
    found = found or {quote: value for quote in quotes if wanted and wanted <= set(words(quote.text))}
    if not titles:
        return found
    if (
        record.quote
        and record.quote not in found
        and (titled := spelling(value, excerpt.place(record.quote)))
    ):
        return {record.quote: titled} | found
    return found or {quote: spelled for quote in quotes if (spelled := spelling(value, excerpt.place(quote)))}


@contextmanager
def _keeping_prefixes() -> Iterator[None]:
    """Instructions and examples are the same in every run, and hold none of the user's text."""
    with using_graph_cache(load_settings().home / "models" / "prompts" / "reading"):
        yield
