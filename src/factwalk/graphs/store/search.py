"""Finds names, aliases and text literals: by their whole key, by their words, and by near spellings."""

import json
import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from factwalk.graphs.base import Match
from factwalk.graphs.store.bulk import number
from factwalk.graphs.store.reader import StoreReader
from factwalk.graphs.store.schema import ALIAS, LITERAL, NAME, TEXT
from factwalk.graphs.store.search_index import index_key, key_hash
from factwalk.text import words

_NAMESAKES = 50
_BEST_NAMES, _BEST_LITERALS = 60, 20
_SPELLINGS_PER_WORD = 5
_MISSPELT_WORDS = 24
# Ranking costs time for each text that has one of the words, so the commonest words are left out of it.
_RANKED_TEXTS = 4000
_RANKED_WORDS = 64
# The full-text index of each column of `words`.
_INDEXES = ("name_index", "literal_index")
_ROLE_ORDER = {NAME: 0, ALIAS: 1, LITERAL: 2}
_COLUMNS = "x.id, x.term, x.role, x.text, x.key"


class _Hit(NamedTuple):
    id: int
    term: int
    role: int
    text: str
    key: str


def word_counts(reader: StoreReader, wanted: Sequence[str]) -> dict[str, int]:
    counts = _counts_by_index(reader, wanted)
    return {word: sum(counts.get(word, ())) for word in wanted}


def _counts_by_index(reader: StoreReader, wanted: Iterable[str]) -> dict[str, tuple[int, int]]:
    """In how many names and in how many literals each word occurs. Unknown words are left out."""
    rows = reader.rows(
        "SELECT word, names, literals FROM words WHERE word IN (SELECT value FROM json_each(?))",
        (json.dumps(list(wanted), ensure_ascii=False),),
    )
    return {word: (names, literals) for word, names, literals in rows}


def may_be_misspelt(word: str) -> bool:
    """Short words, codes and numbers match only exactly."""
    return len(word) >= 4 and word.isalpha()


class NameSearch:
    """One text's words, with what the vocabulary knows about them."""

    def __init__(self, reader: StoreReader, text: str) -> None:
        self._reader = reader
        self._text = text
        self._words = list(dict.fromkeys(words(text)))
        self._counts = _counts_by_index(reader, self._words)
        self._known = [word for word in self._words if word in self._counts]
        unknown = [w for w in self._words if w not in self._counts and may_be_misspelt(w)]
        self._near = {word: near for word in unknown[:_MISSPELT_WORDS] if (near := self._spellings(word))}
        total = number(reader.db, "SELECT max(id) FROM texts")
        self._rarity = {word: math.log(1 + total / sum(counts)) for word, counts in self._counts.items()}
        # Each word of the vocabulary that counts → the word of the text that it stands for.
        self._meant = {near: word for word, spellings in self._near.items() for near in spellings}
        self._meant |= {word: word for word in self._known}

    def ranked(self, limit: int) -> list[Match]:
        """The exact key, then texts with all the words, then texts with some, each term once."""
        key = index_key(self._text)
        corrected = self._corrected([key])
        hits = self._exact([key, *corrected], max(limit, _NAMESAKES))
        for column in (0, 1):
            hits += self._with_all(
                [self._near.get(word, [word]) for word in self._words], column, limit + 200
            )
            hits += self._with_any(list(self._meant), column, limit)

        def rank(hit: _Hit) -> tuple[bool, bool, bool, float, int, int]:
            covered = {self._meant[word] for word in hit.key.split() if word in self._meant}
            partial = len(covered) < len(self._words)
            return hit.key != key, hit.key not in corrected, partial, *self._order(hit)

        best: dict[object, Match] = {}
        for match in self._matches(sorted(set(hits), key=rank)):
            best.setdefault(match.term, match)
        return list(best.values())[:limit]

    def mentions(self, phrases: Sequence[str]) -> list[Match]:
        """Whatever equals one of the phrases, then the best texts for the rarer words and near spellings."""
        keys = list(dict.fromkeys(map(index_key, phrases)))
        hits = self._exact(keys + self._corrected(keys), _NAMESAKES)
        # Names chosen at opening are in the index as literals.
        literals = _BEST_LITERALS + (_BEST_NAMES if self._reader.naming else 0)
        respelled = [word for word, meant in self._meant.items() if word != meant]
        for column, limit in enumerate((_BEST_NAMES, literals)):
            hits += self._with_any(self._known, column, limit)
            hits += self._with_any(respelled, column, limit // 2)
        return list(dict.fromkeys(self._matches(hits, phrases)))

    def _spellings(self, word: str) -> list[str]:
        from rapidfuzz.distance import OSA
        from rapidfuzz.process import extract

        edits = 1 if len(word) < 6 else 2
        distances = {
            near: distance
            for length in range(len(word) - edits, len(word) + edits + 1)
            for near, distance, _ in extract(
                word, self._words_of_length(length), scorer=OSA.distance, score_cutoff=edits, limit=50
            )
        }
        counts = _counts_by_index(self._reader, distances)
        nearest = sorted(counts, key=lambda near: (distances[near], -sum(counts[near]), near))
        self._counts |= counts
        return nearest[:_SPELLINGS_PER_WORD]

    def _words_of_length(self, length: int) -> list[str]:
        if length not in self._reader.spellings:
            [joined] = self._reader.column(
                """SELECT group_concat(word, ' ') FROM words
                WHERE length(word) = ? AND word NOT GLOB '*[0-9]*' """,
                (length,),
            )
            self._reader.spellings[length] = (joined or "").split()
        return self._reader.spellings[length]

    def _corrected(self, keys: Sequence[str]) -> list[str]:
        """The keys with their unknown words respelled, in each of the likeliest ways."""
        near = self._near
        misspelt = [parts for key in keys if not near.keys().isdisjoint(parts := key.split())]
        return list(
            dict.fromkeys(
                " ".join(near[word][turn % len(near[word])] if word in near else word for word in parts)
                for parts in misspelt
                if all(word in near or word in self._counts for word in parts)
                for turn in range(_SPELLINGS_PER_WORD if len(parts) <= 4 else 1)
            )
        )

    def _exact(self, keys: Sequence[str], limit: int) -> list[_Hit]:
        wanted = set(keys) - {""}
        rows = self._reader.rows(
            f"""SELECT {_COLUMNS} FROM json_each(?) j CROSS JOIN texts x
            WHERE x.id IN (SELECT id FROM texts WHERE key_hash = j.value ORDER BY role, id LIMIT ?)""",
            (json.dumps([key_hash(key) for key in keys]), limit),
        )
        return [hit for hit in map(_Hit._make, rows) if hit.key in wanted]

    def _with_any(self, wanted: Sequence[str], column: int, limit: int) -> list[_Hit]:
        """The best texts with one of these words. The rare ones make a shortlist, which all then rank."""
        present = sorted(
            (w for w in wanted if self._counts[w][column]), key=lambda w: self._counts[w][column]
        )
        rare, texts = [], 0
        for word in present[:_RANKED_WORDS]:
            texts += self._counts[word][column]
            if texts <= _RANKED_TEXTS:
                rare.append(word)
        hits = self._full_text(_any_of(rare), column, 3 * limit, ranked=True) if rare else []
        if common := present[len(rare) :]:
            hits += self._with_all([[word] for word in common[:2]], column, limit)
            if len(hits) < limit:
                hits += self._full_text(_any_of(common[:1]), column, limit, ranked=False)
        return sorted(set(hits), key=self._order)[:limit]

    def _with_all(self, choices: Sequence[Sequence[str]], column: int, limit: int) -> list[_Hit]:
        """Texts with one word from each of the choices."""
        counts = [sum(self._counts.get(word, (0, 0))[column] for word in choice) for choice in choices]
        if not counts or not all(counts):
            return []
        expression = " AND ".join(map(_any_of, choices[:_RANKED_WORDS]))
        return self._full_text(expression, column, limit, ranked=min(counts) <= _RANKED_TEXTS)

    def _full_text(self, expression: str, column: int, limit: int, *, ranked: bool) -> list[_Hit]:
        index = _INDEXES[column]
        order = f"bm25({index}), rowid" if ranked else "rowid"
        rows = self._reader.rows(
            f"""SELECT {_COLUMNS} FROM (SELECT rowid AS id FROM {index}(?) ORDER BY {order} LIMIT ?)
            CROSS JOIN texts x USING (id)""",
            (expression, limit),
        )
        return list(map(_Hit._make, rows))

    def _order(self, hit: _Hit) -> tuple[float, int, int]:
        """BM25 without term frequency, with a mild length penalty since a name may be a whole description."""
        parts = hit.key.split()
        weights: dict[str, float] = {}
        for word in self._meant.keys() & parts:
            meant = self._meant[word]
            weights[meant] = max(weights.get(meant, 0), self._rarity[word] * (1 if word == meant else 0.8))
        score = math.fsum(weights.values()) / (1 + 0.2 * math.log(1 + len(parts)))
        return -score, _ROLE_ORDER[hit.role], hit.id

    def _matches(self, hits: Sequence[_Hit], phrases: Sequence[str] = ()) -> list[Match]:
        pairs = [(hit.term, hit.text) for hit in hits]
        if self._reader.naming:
            pairs = self._named_by_numbers([self._text, *phrases]) + [
                (row, hit.text) for hit in hits for row in self._bearers(hit)
            ]
        terms = self._reader.terms([row for row, _ in pairs])
        return [Match(term, text) for term, (_, text) in zip(terms, pairs, strict=True)]

    def _bearers(self, hit: _Hit) -> list[int]:
        """The nodes that a literal names under the property chosen at opening, and itself if it does more."""
        if hit.role != LITERAL:
            return [hit.term]
        naming = "(SELECT value FROM json_each(:naming))"
        return self._reader.column(
            f"""SELECT * FROM (
                SELECT subject FROM facts WHERE object = :term AND relation IN {naming} LIMIT :n)
            UNION ALL SELECT :term WHERE EXISTS (
                SELECT 1 FROM facts WHERE object = :term AND relation NOT IN {naming})""",
            {"term": hit.term, "naming": json.dumps(self._reader.naming), "n": _NAMESAKES},
        )

    def _named_by_numbers(self, phrases: Sequence[str]) -> list[tuple[int, str]]:
        """Numbers and dates are not in the index, but the chosen property may hold them."""
        numeric = [phrase for phrase in phrases if len(phrase) < 40 and any(map(str.isdigit, phrase))]
        return self._reader.rows(
            f"""SELECT f.subject, v.text FROM json_each(?) j
            CROSS JOIN terms v ON v.text = j.value AND v.kind > {TEXT}
            CROSS JOIN facts f ON f.object = v.id AND f.relation IN (SELECT value FROM json_each(?))
            LIMIT ?""",
            (json.dumps(numeric), json.dumps(self._reader.naming), 4 * _NAMESAKES),
        )


def _any_of(choices: Iterable[str]) -> str:
    """Words as a full-text query. Quoted, they cannot act as operators."""
    return "(" + " OR ".join('"' + word.replace('"', '""') + '"' for word in choices) + ")"
