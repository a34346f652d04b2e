"""The small encoders, which shortlist texts for a question and propose answers. They never decide."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from factwalk.errors import InputError, ServiceError
from factwalk.models.base import Model
from factwalk.models.encoders.embedder import Embedder
from factwalk.models.encoders.passage_scorers import Reranker, Span, SpanReader
from factwalk.progress import OnProgress, Progress, ignore_progress
from factwalk.settings import load_settings
from factwalk.text import words
from factwalk.text.languages import Language, stem
from factwalk.text.tokens import tokenize

_loaded: dict[Path, "PassageJudge"] = {}
_loading = threading.Lock()


@dataclass(frozen=True)
class PassageJudge:
    """Without its encoders it ranks by shared words, and points at nothing."""

    reranker: Reranker | None = None
    reader: SpanReader | None = None
    embedder: Embedder | None = None

    def relevance(self, query: str, texts: Sequence[str]) -> list[float]:
        """From about -11 to 11 for each text. Above 0 it is likely to answer the query."""
        if self.reranker:
            return self.reranker.scores(query, texts)
        language = language_of(query)
        wanted = terms(query, language)
        return [20 * len(wanted & terms(text, language)) / (len(wanted) or 1) - 11 for text in texts]

    def spans(self, question: str, text: str) -> list[Span]:
        """The likeliest answers in `text`, best first."""
        return self.reader.spans(question, text) if self.reader else []


def judge_for(model: Model, question: str, progress: OnProgress = ignore_progress) -> PassageJudge:
    """The encoders, fetched on first use, for an English question to a model that has the embedder too."""
    if model.embedder is None or not language_of(question).is_english:
        return PassageJudge(embedder=model.embedder)
    home = load_settings().home
    with _loading:
        if home not in _loaded:
            try:
                _loaded[home] = PassageJudge(Reranker(home, progress), SpanReader(home, progress))
            except (InputError, ServiceError) as error:
                progress(Progress(f"Going on without the reranker and the reader, so less is found. {error}"))
                _loaded[home] = PassageJudge()
        return replace(_loaded[home], embedder=model.embedder)


@lru_cache(maxsize=256)
def language_of(text: str) -> Language:
    return tokenize(text).language


@lru_cache(maxsize=2048)
def terms(text: str, language: Language) -> frozenset[str]:
    """The stems of the words that are not grammar."""
    return frozenset(
        stem(word, language)
        for word in words(text)
        if word not in language.function_words and not language.asks_with(word)
    )
