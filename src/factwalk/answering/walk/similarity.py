"""How well a word of the question names a label: by spelling, by everyday synonyms, and by embedding."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING

from rapidfuzz.distance import Prefix

from factwalk.answering.language.lexicon import concepts, languages, stem
from factwalk.answering.reading import Reading
from factwalk.answering.walk.labels import Label, label_of
from factwalk.models.embedder import Embedder
from factwalk.text import words

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

# Concepts so wide that two words in one need not mean the same: a city is no country.
_LOOSE = frozenset({"place", "time", "within", "area", "mutual", "size", "quantity", "person"})
KINSHIP = frozenset({"spouse", "child", "parent", "sibling"})
# Concepts that embeddings confuse, although a word of one never means another.
_RIVALS = (
    frozenset({"birth", "death", "burial", "home", "education", "work"}),
    KINSHIP,
    frozenset({"height", "weight", "length", "price", "speed", "people", "age"}),
    frozenset({"start", "end"}),
    frozenset({"seller", "buyer"}),
)
SEXES = frozenset({"female", "male"})
_CONVERSE = frozenset({"child", "parent"})


class Similarity:
    """Scores run from 0 (unrelated) to 1 (the same word)."""

    def __init__(self, reading: Reading, embedder: Embedder | None) -> None:
        self._reading = reading
        self._tokens = reading.sentence.tokens
        self._embedder = embedder
        self._vectors: dict[str, NDArray[np.float32]] = {}
        # Thousands of drafts ask about the same few words.
        self.to_label = cache(self._to_label)
        self.to_word = cache(self._to_word)
        self.to_profile = cache(self._to_profile)
        self.literally = cache(self._literally)
        self.cosine = cache(self._cosine)
        self.prepare(label_of(self._tokens[i].key) for i in reading.content[:60])

    def prepare(self, labels: Iterable[Label]) -> None:
        """Embeds in one batch what `to_label` will need."""
        self._embed(text for label in labels for text in (label.text, *label.words))

    def _to_word(self, position: int, word: str) -> float:
        key = self._tokens[position].key
        return max(
            self.literally(position, word), 0.0 if _are_rivals(key, word) else self._meaning(position, word)
        )

    def _to_profile(self, position: int, profile: str) -> float:
        """For a noun such as "books" and the relations of an untyped node, such as "author, pages"."""
        key = self._tokens[position].key
        if self._tokens[position].named or any(self.spelling(key, word) >= 0.7 for word in words(profile)):
            return 0.0
        return min(max((self.cosine(key, profile) - 0.2) * 3, 0.0), 0.8)

    def within(self, position: int, text: set[str]) -> float:
        """How nearly a text has the word or a synonym of it."""
        best = max((self.literally(position, word) for word in text), default=0.0)
        return best if best > 0.6 else 0.0

    def _literally(self, position: int, word: str) -> float:
        """By spelling or as a listed synonym."""
        key = self._tokens[position].key
        shared = (concepts(key) & concepts(word)) - SEXES
        listed = 0.85 if shared - _LOOSE else 0.45 if shared else 0.0
        if concepts(word) & SEXES - concepts(key):
            # A father is one of the parents, and no mother.
            listed *= 0.0 if concepts(key) & SEXES else 0.6
        return max(self.spelling(key, word), listed)

    def spelling(self, first: str, second: str) -> float:
        if first == second:
            return 1.0
        short, long = sorted((first, second), key=len)
        if len(short) < 3 or not long.isalpha():
            return 0.0
        shared = Prefix.similarity(first, second)
        language = self._reading.sentence.language
        if shared >= 3:
            stems = sorted((stem(first, language), stem(second, language)), key=len)
            if stems[0] == stems[1]:
                return 0.95
            if stems[1].removeprefix(stems[0]) in ("or", "er", "r", "ress", "ee", "ist"):
                return 0.85
        if long.startswith(short) and (len(short) >= 4 or (short == second and len(long) >= 6)):
            # An abbreviation such as "elev", or the head of a compound.
            if short == second and concepts(first) & concepts(second):
                return 0.95
            return 0.8 if short == second or language.capital_nouns else 0.6
        if (len(short) >= 4 or language.capital_nouns) and long.endswith(short):
            return 0.8 if len(long) - len(short) >= 4 else 0.0
        return 0.7 if shared >= 4 and shared >= 0.66 * len(short) and len(long) - shared <= 4 else 0.0

    def is_converse(self, position: int, label: Label) -> bool:
        """Whether the word names the label's other end, as "parents" does for "child"."""
        ideas = concepts(self._tokens[position].key) & _CONVERSE
        return bool(
            ideas and label.concepts & _CONVERSE and not ideas & label.concepts and not label.concepts & SEXES
        )

    def _cosine(self, first: str, second: str) -> float:
        self._embed((first, second))
        return float(self._vectors[first] @ self._vectors[second]) if self._embedder else 0.0

    def cosines(self, text: str, others: list[str]) -> list[float]:
        self._embed(others)
        return [self.cosine(text, other) for other in others]

    def _to_label(self, position: int, label: Label) -> float:
        key = self._tokens[position].key
        if self.is_converse(position, label):
            return 0.7 if concepts(key) & SEXES else 0.8
        score = max((self.to_word(position, word) for word in label.words), default=0.0)
        if len(label.words) > 2 and self.to_word(position, label.words[0]) < score:
            # A long label is not named by one of its later words alone.
            others = (i for i in self._reading.content if i != position)
            score *= 1.0 if any(self.to_word(i, label.words[0]) >= 0.7 for i in others) else 0.6
        if len(label.text.split()) > 1 and not any(_are_rivals(key, word) for word in label.words):
            score = max(score, self._meaning(position, label.text))
        for alias in label.aliases:
            own = [word for word in alias.split() if word not in languages()[0].function_words]
            if len(own) == 1 and self.spelling(key, own[0]) >= 0.95:
                score = max(score, 0.85)
            elif len(own) == 2 and key in own:
                score = max(score, 0.85 if alias in self._reading.sentence.text.lower() else 0.4)
        return score

    def _meaning(self, position: int, text: str) -> float:
        """Unrelated words still reach a cosine of 0.3, and outside English the embedder knows little."""
        token = self._tokens[position]
        if token.named or not token.key.isalpha():
            return 0.0
        score = min(max((self.cosine(token.key, text) - 0.3) / 0.55, 0.0), 0.8)
        return score if self._reading.sentence.language.is_english else score * 0.5

    def _embed(self, texts: Iterable[str]) -> None:
        missing = [text for text in dict.fromkeys(texts) if text not in self._vectors]
        if missing and self._embedder:
            self._vectors.update(zip(missing, self._embedder.embed(missing), strict=True))


def _are_rivals(first: str, second: str) -> bool:
    ours, theirs = concepts(first) - _LOOSE, concepts(second) - _LOOSE
    if ours & SEXES and theirs & SEXES - ours:
        return True
    return not (ours & theirs) - SEXES and any(ours & group and theirs & group for group in _RIVALS)
