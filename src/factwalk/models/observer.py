"""A model whose every call is reported, with its prompt and its raw reply."""

from collections.abc import Callable, Iterator, Sequence

from factwalk.models.base import Choice, Model, Prompt, Reply, Schema


class ObservedModel(Model):
    """Passes each call on to `model`, which it does not close."""

    def __init__(self, model: Model, report: Callable[[Prompt, str], None]) -> None:
        self._model, self._report = model, report
        self.name, self.context_size, self.concurrency = model.name, model.context_size, model.concurrency
        self.profile, self.embedder = model.profile, model.embedder

    def count_tokens(self, text: str) -> int:
        return self._model.count_tokens(text)

    def generate(self, prompt: Prompt, max_tokens: int, schema: Schema | None) -> Iterator[str]:
        pieces = []
        try:
            for piece in self._model.generate(prompt, max_tokens, schema):
                pieces.append(piece)
                yield piece
        finally:
            self._report(prompt, "".join(pieces))

    def choose(self, prompt: Prompt, options: Sequence[str]) -> Choice:
        choice = self._model.choose(prompt, options)
        share = f" ({choice.probabilities[choice.index]:.0%})" if choice.probabilities else ""
        self._report(prompt, options[choice.index] + share)
        return choice

    def sample(self, prompt: Prompt, temperatures: Sequence[float], max_tokens: int = 256) -> list[Reply]:
        replies = self._model.sample(prompt, temperatures, max_tokens)
        for reply in replies:
            self._report(prompt, reply.text)
        return replies

    def weigh(self, prompts: Sequence[Prompt], text: str) -> list[list[float]]:
        weights = self._model.weigh(prompts, text)
        for prompt, row in zip(prompts, weights, strict=True):
            self._report(prompt, f"{text} (log-likelihood {sum(row):.1f})")
        return weights
