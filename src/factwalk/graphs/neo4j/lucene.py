"""Queries to a full-text index, each within Lucene's limit on clauses."""

import re
from collections.abc import Iterable, Iterator, Sequence

# The limit is 1,024, and a clause counts once for each property that the index covers.
_MOST_CLAUSES = 1000
# What Lucene expands a misspelt word to, at most.
FUZZY_CLAUSES = 50


def phrase(text: str) -> str:
    return '"' + re.sub(r'(["\\])', r"\\\1", text) + '"'


def queries(clauses: Iterable[tuple[str, int]], keys: Sequence[str]) -> Iterator[str]:
    """Together they find what any of the clauses finds. Each comes with how many it counts as."""
    query: list[str] = []
    size = 0
    for clause, count in clauses:
        parts = [(clause, count * len(keys))]
        if count * len(keys) > _MOST_CLAUSES:
            fields = (re.sub(r"(\W)", r"\\\1", key) for key in keys)
            parts = [(f"{field}:({clause})", count) for field in fields]
        for part, cost in parts:
            if query and size + cost > _MOST_CLAUSES:
                yield " ".join(query)
                query, size = [], 0
            query.append(part)
            size += cost
    if query:
        yield " ".join(query)
