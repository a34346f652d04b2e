"""The names of solutions: finding them in text, and telling when two are one."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from factwalk.answering.language.lexicon import languages
from factwalk.researching.matrix.quantities import quantities
from factwalk.researching.matrix.wording import BEFORE_RIVAL, EDITIONS, OPENERS, PAGE_WORDS
from factwalk.text import fold, words

_TOKEN = re.compile(r"[^\W_]+(?:\.[^\W_]+)*[+#]*")
_JOINERS = (" ", "-", "_", "\u00a0", "\u2011", "™ ", "® ", " & ")
_LONGEST = 6


@dataclass(frozen=True)
class Mention:
    """`text[start:end]` names `solution`, or something else if that is None."""

    start: int
    end: int
    solution: str | None


def name_key(name: str) -> str:
    """What the spellings of a name share: "Volt X-2", "VOLT X2" and "VoltX2"."""
    return "".join(words(name.replace("+", "plus").replace("#", "sharp")))


def is_grammar(word: str) -> bool:
    return fold(word) in languages()[0].function_words or fold(word) in OPENERS


def proper_names(text: str) -> Iterator[tuple[int, int]]:
    """The runs of capitalised words and codes. One that opens a sentence may be an ordinary word."""
    amounts = [q for q in quantities(text) if _is_measured(q.kind, text[q.start : q.end])]
    # In a sentence a capital marks a name. In a title it marks every word.
    in_sentence = text.endswith(".") and any(word.islower() for word in text.split())
    run: list[re.Match[str]] = []
    for token in [*_TOKEN.finditer(text), None]:
        word = token[0] if token and not any(q.start <= token.start() < q.end for q in amounts) else ""
        capital = word != word.lower() and (in_sentence or fold(word) not in PAGE_WORDS)
        if token and run and text[run[-1].end() : token.start()] in _JOINERS:
            meant = in_sentence or fold(word) in EDITIONS or len(word) == 1 or not is_grammar(word)
            if (capital and meant and word != "I") or word[:1].isdigit():
                run.append(token)
                continue
        if len(run) > 1 or (run and fold(run[0][0]) not in PAGE_WORDS):
            yield run[0].start(), run[-1].end()
        opens = token and capital and not is_grammar(word) and not word[0].isdigit()
        run = [token] if token and opens and fold(word) not in ("meet", "introducing") else []


def _is_measured(kind: str, written: str) -> bool:
    """In "the Volt 400 weighs", the number is part of the name and the verb is no unit."""
    return kind == "year" or (kind != "number" and kind != fold(written.split()[-1]).removesuffix("s"))


def opens_sentence(text: str, start: int) -> bool:
    return not any(map(str.isalpha, text[:start]))


def is_distinctive(name: str) -> bool:
    """Whether it is a name even at the start of a sentence."""
    return name[1:] != name[1:].lower() or any(map(str.isdigit, name))


def is_short_for(short: str, full: str) -> bool:
    """ "Volt" and "X2" are short for "Volt X2", and that is for "Acme Volt X2"."""
    parts, key = words(full), name_key(short)
    spans = ("".join(parts[i:j]) for i in range(len(parts)) for j in range(i + 1, len(parts) + 1))
    return key != name_key(full) and key not in EDITIONS and not key.isdigit() and key in spans


def _is_edition(ending: str) -> bool:
    return any(word in EDITIONS or len(word) == 1 or not word.isalpha() for word in words(ending))


class Names:
    """Finds known solutions in a text under any spelling, and under a short form that only one has."""

    def __init__(self, spellings: Mapping[str, Sequence[str]]) -> None:
        self._full = {name_key(s): name for name, known in spellings.items() for s in (name, *known)}
        self._lower_case = {
            name_key(s) for name, known in spellings.items() for s in (name, *known) if s.islower()
        }
        owners: dict[str, set[str]] = {}
        for name, known in spellings.items():
            for parts in map(words, (name, *known)):
                for cut in range(1, len(parts)):
                    for key in ("".join(parts[:cut]), "".join(parts[cut:])):
                        owners.setdefault(key, set()).add(name)
        self._short = {
            key: min(names)
            for key, names in owners.items()
            if len(names) == 1 and len(key) > 1 and key not in EDITIONS and not key.isdigit()
        }

    def known(self, text: str) -> list[Mention]:
        tokens, found, first = list(_TOKEN.finditer(text)), [], 0
        while first < len(tokens):
            mention = self._at(text, tokens[first : first + _LONGEST])
            found += [mention] if mention else []
            first += sum(t.end() <= mention.end for t in tokens[first:]) if mention else 1
        return found

    def mentions(self, text: str) -> list[Mention]:
        """The known solutions, and the strangers that the words around them mark as rivals."""
        found = self.known(text)
        for start, end in proper_names(text):
            inside = [m for m in found if m.start < end and start < m.end]
            if not inside and BEFORE_RIVAL.search(text, 0, start):
                found.append(Mention(start, end, None))
            elif len(inside) == 1 and end > inside[0].end:
                # "Volt X2 Pro" is not "Volt X2", and neither is "Volt Breeze".
                shortened = name_key(text[inside[0].start : inside[0].end]) not in self._full
                if shortened or _is_edition(text[inside[0].end : end]):
                    found[found.index(inside[0])] = Mention(start, end, None)
        return sorted(found, key=lambda mention: mention.start)

    def solution_in(self, text: str) -> str | None:
        """The one solution that a heading or a table's cell names."""
        named = {mention.solution for mention in self.mentions(text)}
        return named.pop() if len(named) == 1 else None

    def _at(self, text: str, tokens: list[re.Match[str]]) -> Mention | None:
        start = tokens[0].start()
        joined = 1
        while joined < len(tokens) and text[tokens[joined - 1].end() : tokens[joined].start()] in _JOINERS:
            joined += 1
        for last in reversed(tokens[:joined]):
            written = text[start : last.end()]
            key = name_key(written)
            # "Made by Volt Labs" names the maker of Volt X2, and so does "made by Volt".
            maker = text[:start].lower().endswith(("by ", "from ", ": "))
            if maker and re.match(r" [A-Z][a-z]{2,}", text[last.end() :]):
                return None
            # A short name in lower case is more likely the ordinary word.
            if key in self._full and (not written.islower() or len(key) > 7 or key in self._lower_case):
                return Mention(start, last.end(), self._full[key])
            if key in self._short and not written.islower() and not maker:
                return Mention(start, last.end(), self._short[key])
        return None
