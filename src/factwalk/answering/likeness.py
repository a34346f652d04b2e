"""How close the wording of a relation or a type comes to the question's words."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from factwalk.models.encoders.embedder import Embedder
from factwalk.text import words
from factwalk.text.languages import stem
from factwalk.text.tokens import Sentence

# Unrelated words have cosines of up to about this.
_CHANCE = 0.3
_DESCRIBES = 0.5
_MOST_WORDS = 40
_MOST_ALIASES = 30
_SHORTEST_CUT = 4

Scores = NDArray[np.float32]


class Likeness:
    """The cues are the question's words outside its names, and then the fields that the model would need."""

    def __init__(
        self, sentence: Sentence, named: Collection[int], needs: Sequence[str], embedder: Embedder | None
    ) -> None:
        tokens, self._language, self._embedder = sentence.tokens, sentence.language, embedder
        self.positions = [i for i, t in enumerate(tokens) if i not in named and not t.function][:_MOST_WORDS]
        own = [tokens[i].text.lower() for i in self.positions]
        names = " ".join(tokens[i].text for i in sorted(named))
        self.needs = _apart_from(names, own, needs, embedder) if embedder and names and needs else needs
        cues = [*own, *self.needs]
        self._stems = [self._stems_of(cue) for cue in cues]
        self._vectors = embedder.embed(cues) if embedder and cues else None
        self._scores: dict[str, Scores] = {}
        self._question = sentence.text

    def prepare(self, topics: Iterable[tuple[str, Sequence[str]]]) -> None:
        """Score topics, each with its other names, in one batch."""
        new = {topic: aliases for topic, aliases in topics if topic not in self._scores}
        if not new:
            return
        cosines = np.zeros((len(new), len(self._stems)), np.float32)
        if self._embedder and self._vectors is not None:
            cosines = self._embedder.embed(list(new)) @ self._vectors.T
        for (topic, aliases), row in zip(new.items(), cosines, strict=True):
            names = [self._stems_of(name) for name in (topic, *aliases[:_MOST_ALIASES])]
            shared = [max(_overlap(cue, name) for name in names) for cue in self._stems]
            self._scores[topic] = np.maximum(np.maximum(row, shared) - _CHANCE, 0).astype(np.float32)

    def of(self, topics: Sequence[str]) -> tuple[Scores, Scores]:
        """For each topic, a row of scores against the words, and one against the needs."""
        self.prepare((topic, ()) for topic in topics)
        scores = np.array([self._scores[topic] for topic in topics], np.float32)
        scores = scores.reshape(len(topics), len(self._stems))
        return scores[:, : len(self.positions)], scores[:, len(self.positions) :]

    def best(self, topic: str) -> float:
        return max(float(scores.max(initial=0)) for scores in self.of([topic]))

    def is_named(self, topic: str) -> bool:
        """Whether one of the question's own words is close to it."""
        return bool(self.of([topic])[0].max(initial=0) >= _CHANCE)

    def closest(self, texts: Sequence[str], count: int, like: str = "") -> list[int]:
        """The indexes of the texts that are most `like` another, by default the whole question."""
        asked = self._stems_of(like) if like else frozenset[str]().union(*self._stems)
        scores = np.array([len(asked & self._stems_of(text)) / (len(asked) or 1) for text in texts])
        order = np.argsort(-scores, kind="stable")[: 8 * count]
        if self._embedder and len(order):
            vectors = self._embedder.embed([like or self._question, *(texts[i] for i in order)])
            order = order[np.argsort(-(scores[order] + vectors[1:] @ vectors[0]), kind="stable")]
        return [int(index) for index in order[:count]]

    def _stems_of(self, text: str) -> frozenset[str]:
        language = self._language
        return frozenset(stem(word, language) for word in words(text) if word not in language.function_words)


def _apart_from(names: str, own: Sequence[str], needs: Sequence[str], embedder: Embedder) -> list[str]:
    """The model also lists what it knows about a name, which is no field to follow."""
    likeness = embedder.embed(needs) @ embedder.embed([names, *own]).T
    return [need for need, row in zip(needs, likeness, strict=True) if row.argmax() or row[0] < _DESCRIBES]


def _overlap(cue: frozenset[str], name: frozenset[str]) -> float:
    """The names of fields are often cut short, as `temp` or `elev` is."""
    shared = sum(
        part in cue or (len(part) >= _SHORTEST_CUT and any(word.startswith(part) for word in cue))
        for part in name
    )
    return min(shared / (len(cue) * len(name)) ** 0.5, 1.0) if shared else 0.0
