"""A question cut into words, with what their look says about them."""

import re
from dataclasses import dataclass

from factwalk.text import WORD, fold
from factwalk.text.languages import Language, detect, stem

# An opening mark follows no letter and a closing one precedes none, which tells them from apostrophes.
_QUOTED = re.compile(r"""(?<!\w)(?:['‘‚](.+?)['’‘]|["“„«»](.+?)["”“»«])(?!\w)""", re.DOTALL)
_JOINER = re.compile(r"[-_/.:#?=&%]+")


@dataclass(frozen=True)
class Token:
    text: str
    key: str
    start: int
    end: int
    # Quoted, a code, or capitalised where grammar does not ask for it.
    named: bool
    quoted: bool
    # Grammar, or a question word.
    function: bool
    # It continues a code or a number, as "1043" does in "INV-1043".
    continues: bool


@dataclass(frozen=True)
class Sentence:
    text: str
    tokens: tuple[Token, ...]
    language: Language

    def quote(self, span: range) -> str:
        return self.text[self.tokens[span[0]].start : self.tokens[span[-1]].end]


def tokenize(text: str) -> Sentence:
    found = list(WORD.finditer(text))
    keys = [fold(word[0]) for word in found]
    quotes = [match.span() for match in _QUOTED.finditer(text)]
    quoted = [any(start < word.start() < end for start, end in quotes) for word in found]
    if all(quoted):
        quoted = [False] * len(found)
    plain = [key for i, key in enumerate(keys) if not quoted[i] and (i == 0 or not found[i][0][0].isupper())]
    language = detect(plain if len(plain) > 1 else keys)
    gaps = [text[found[i - 1].end() if i else 0 : word.start()] for i, word in enumerate(found)]
    in_code = _code_parts(keys, gaps)
    # In a question typed in capitals or in title case, case says nothing.
    case_tells = any(word[0][0].islower() for word in found) or len(found) < 4
    tokens = []
    for i, (word, key) in enumerate(zip(found, keys, strict=True)):
        # The full stop of "Mrs." or "J." ends no sentence.
        abbreviated = (
            i > 0 and len(keys[i - 1]) <= 4 and found[i - 1][0].istitle() and gaps[i].startswith(".")
        )
        opens = i == 0 or (
            bool(re.search(r"[.?!]\s|\n", gaps[i])) and (not abbreviated or language.asks_with(key))
        )
        capital = word[0][0].isupper() and not opens and not language.capital_nouns and key != "i"
        marked = case_tells and (capital or any(letter.isupper() for letter in word[0][1:]))
        named = quoted[i] or marked or (in_code[i] and not key.isdigit())
        grammar = key in language.function_words or language.asks_with(key)
        function = grammar and not (case_tells and len(key) > 1 and word[0].isupper()) and not in_code[i]
        continues = in_code[i] and i > 0 and bool(_JOINER.fullmatch(gaps[i]))
        tokens.append(Token(word[0], key, word.start(), word.end(), named, quoted[i], function, continues))
    return Sentence(text, tuple(tokens), language)


def stems(text: str) -> set[str]:
    sentence = tokenize(text)
    return {stem(token.key, sentence.language) for token in sentence.tokens if not token.function}


def _code_parts(keys: list[str], gaps: list[str]) -> list[bool]:
    """Which words belong to an unspaced run that has a digit in it."""
    runs: list[list[str]] = []
    for key, gap in zip(keys, gaps, strict=True):
        if runs and _JOINER.fullmatch(gap):
            runs[-1].append(key)
        else:
            runs.append([key])
    return [any(character.isdigit() for character in "".join(run)) for run in runs for _ in run]
