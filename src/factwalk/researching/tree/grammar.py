"""The little English grammar that splitting a question takes."""

import re
from dataclasses import dataclass

from factwalk.researching.tree.names import TOKEN, name_spans

ARTICLES = frozenset(["the", "a", "an"])
ASKING = frozenset(["who", "whom", "whose", "what", "which", "where", "when", "how", "why"])
RELATIVE = frozenset(["where", "which", "that", "who", "whom", "whose"])
PREPOSITIONS = frozenset(
    [
        "of",
        "in",
        "on",
        "at",
        "to",
        "for",
        "from",
        "by",
        "with",
        "under",
        "through",
        "during",
        "as",
        "after",
        "before",
        "near",
    ]
)
AUXILIARIES = frozenset(
    [
        "is",
        "are",
        "was",
        "were",
        "be",
        "been",
        "has",
        "have",
        "had",
        "do",
        "does",
        "did",
        "will",
        "would",
        "can",
    ]
)
DO = frozenset(["do", "does", "did"])
ADJECTIVE = re.compile(r"(?!capital)\w+(?:al|ic|est|ive|ous)|first|second|third|last|only|most")
PARTICIPLE = re.compile(r"\w{3,}(?:ed|ing)|born|known|held|built|made|won|written|led|sung|run|sold")
PERSON = re.compile(
    r"\w{3,}(?:er|or|ist|ian)|man|woman|individual|person|king|queen|president|star|architect|poet|coach"
)
_QUOTED = re.compile(r'"[^"]+"|“[^”]+”')


@dataclass(frozen=True)
class Word:
    text: str
    start: int
    end: int
    name: bool = False

    @property
    def key(self) -> str:
        return "" if self.name else self.text.lower().replace("’", "'")

    @property
    def plain(self) -> bool:
        """A noun, verb or adjective."""
        grammar = (ARTICLES, ASKING, RELATIVE, PREPOSITIONS, AUXILIARIES, ("and", "or"))
        return not self.name and self.text[0].isalnum() and not any(self.key in kind for kind in grammar)


def words_of(question: str) -> list[Word]:
    """Its tokens, with a whole name or quotation as one, and "Lyon, France" too."""
    spans = [match.span() for match in _QUOTED.finditer(question)]
    spans += [span for span in name_spans(question) if not any(a <= span[0] < b for a, b in spans)]
    joined: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if joined and question[joined[-1][1] : start] in (", ", "' ") and joined[-1][0]:
            start = joined.pop()[0]
        joined.append((start, end))
    words = [Word(question[a:b], a, b, name=True) for a, b in joined]
    tokens = (t for t in TOKEN.finditer(question) if not any(a <= t.start() < b for a, b in joined))
    words += [Word(token[0], *token.span()) for token in tokens]
    return sorted(words, key=lambda word: word.start)


def late_question_word(words: list[Word]) -> int:
    """Where a sentence that begins as a statement comes to ask, or 0."""
    begin = max((i + 1 for i, word in enumerate(words[:-1]) if word.key == "."), default=0)
    asking = [i for i in range(begin, len(words)) if words[i].key in ASKING]
    return asking[-1] if asking and asking[0] > begin + 1 and words[asking[0] - 1].key != "," else 0
