"""How texts and queries become the words that BM25 compares."""

import re
from itertools import pairwise

from factwalk.text import UNSPACED, search_key, word_set, words

# The words are folded before SQLite sees them, so it only has to split at spaces and stem.
TOKENIZER = "porter ascii"
FIELD_WEIGHTS = "3.0, 2.0, 1.0"  # title, heading, text
MOST_TERMS = 40


STOP_WORDS = word_set(
    """a an the of in on at to for from by with as into about and or but if so than then that this these those
    there it its he she they them his her him their i me my we us our you your s is are was were be been being
    am do does did have has had can could will would should what which who whom whose when where why how
    also both der die das und ist von den dem ein eine wer wie wo wann le les et est du des el los"""
)
_UNSPACED = re.compile(f"[{UNSPACED}]")
_QUALIFIER = re.compile(r"\s*\([^()]*\)$")


def searchable(text: str) -> str:
    return text if text.isascii() else search_key(text)


def title_key(title: str) -> str:
    """A title as a query would name it: "Mercury (planet)" is "mercury"."""
    return search_key(_QUALIFIER.sub("", title)) or search_key(title)


def query_terms(query: str) -> list[str]:
    """The query's telling words as FTS5 phrases. Scripts without spaces give pairs of characters too."""
    every = words(query)
    telling = [word for word in every if word not in STOP_WORDS] or every
    pairs = [f"{a} {b}" for a, b in pairwise(every) if _UNSPACED.match(a) and _UNSPACED.match(b)]
    return [f'"{term}"' for term in dict.fromkeys([*pairs[: MOST_TERMS // 2], *telling])][:MOST_TERMS]


def named_spans(query: str, longest: int = 12) -> list[str]:
    """Every run of the query's words that could be a `title_key`."""
    every = words(query)[:100]
    spans = (every[i:j] for i in range(len(every)) for j in range(i + 1, min(i + longest, len(every)) + 1))
    return list(dict.fromkeys(" ".join(span) for span in spans if not STOP_WORDS.issuperset(span)))
