"""Joins the match of words with the likeness of meaning. Also ranks texts that are in no index."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import partial

from factwalk.models.encoders.embedder import Embedder
from factwalk.sources.terms import STOP_WORDS
from factwalk.text import words
from factwalk.text.languages import languages, stem

# Beside BM25, which is scaled so that the best match has 1.
LIKENESS_WEIGHT = 1.0
TITLE_WEIGHT = 0.3
# A text that shares no word with the query matches only if it is at least this alike.
LEAST_LIKENESS = 0.25
_MOST_EMBEDDED = 24
_K1, _B = 1.2, 0.75


def rank_texts(query: str, texts: Sequence[str], embedder: Embedder | None = None) -> list[int]:
    """The positions of all of `texts`, best first."""
    return best_first(score_texts(query, texts, embedder))


def score_texts(query: str, texts: Sequence[str], embedder: Embedder | None = None) -> list[float]:
    """0 for a text that does not match. Of many texts, only the best by their words are embedded."""
    scores = _bm25(query, texts)
    if embedder is not None and texts:
        best = best_first(scores)[:_MOST_EMBEDDED]
        vectors = embedder.embed([query, *(texts[i] for i in best)])
        for i, likeness in zip(best, vectors[1:] @ vectors[0], strict=True):
            if scores[i] > 0 or likeness >= LEAST_LIKENESS:
                scores[i] += LIKENESS_WEIGHT * max(float(likeness), 0.0)
    return scores


def best_first(scores: Sequence[float]) -> list[int]:
    return sorted(range(len(scores)), key=lambda i: -scores[i])


def _bm25(query: str, texts: Sequence[str]) -> list[float]:
    every, stemmed = words(query), partial(stem, language=languages()[0])
    wanted = dict.fromkeys(map(stemmed, [word for word in every if word not in STOP_WORDS] or every))
    counts = [Counter(map(stemmed, words(text))) for text in texts]
    usual = sum(count.total() for count in counts) / max(len(counts), 1) or 1.0
    spread = {term: sum(term in count for count in counts) for term in wanted}
    rarity = {term: math.log(1 + (len(texts) - n + 0.5) / (n + 0.5)) for term, n in spread.items()}
    scores = []
    for count in counts:
        damping = _K1 * (1 - _B + _B * count.total() / usual)
        scores.append(sum(rarity[term] * count[term] / (count[term] + damping) for term in wanted))
    best = max(scores, default=0.0) or 1.0
    return [score / best for score in scores]
