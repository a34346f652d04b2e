"""Which names are one solution, and whose each passage is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from factwalk.researching.names import name_key, name_words
from factwalk.researching.reader import Quote, prose_of
from factwalk.sources import Passage
from factwalk.sources.base import HEADING_SEPARATOR
from factwalk.text import mentions


@dataclass(frozen=True)
class Solutions:
    """Each solution's spellings, by its name."""

    spellings: Mapping[str, Sequence[str]]

    def named(self, text: str) -> str | None:
        """The solution of that name. A maker's name before it makes no other, but "Pro" after."""
        key, words = name_key(text), name_words(text)
        known = [(name, one) for name, others in self.spellings.items() for one in (name, *others)]
        if same := [name for name, one in known if name_key(one) == key]:
            return same[0]
        longer = {
            name for name, one in known if _ends(words, name_words(one)) or _ends(name_words(one), words)
        }
        return longer.pop() if len(longer) == 1 else None

    def with_names(self, names: Sequence[str]) -> "Solutions":
        spellings = {name: list(others) for name, others in self.spellings.items()}
        # A program's name is in lower case in its commands, and that is not the spelling to show.
        for name in sorted(names, key=str.islower):
            others = spellings.setdefault(Solutions(spellings).named(name) or name, [])
            others += [] if name in others else [name]
        return Solutions(spellings)

    def mentioned(self, text: str) -> list[str]:
        """Those that `text` names, though not just within a longer name, as "Volt" is in "Volt Pro"."""
        found = {
            name: one
            for name, others in self.spellings.items()
            for one in (name, *others)
            if mentions(text, one)
        }
        return [a for a in found if not any(b != a and mentions(found[b], found[a]) for b in found)]

    def owner(self, passage: Passage, subject: str | None) -> str | None:
        """Whom a passage is about where it names nobody. `subject` is its page's."""
        for heading in reversed(passage.heading.split(HEADING_SEPARATOR)):
            # On one solution's page, "Moving from Quill" is not about Quill.
            named = [*filter(None, [self.named(heading)])] if subject else self.mentioned(heading)
            if len(named) == 1:
                return named[0]
        return subject

    def sentences(self, solution: str, passages: Sequence[Passage], subject: str | None) -> list[Quote]:
        """Those of a page that may tell of the solution. A rival's page does not count."""
        return [
            quote
            for passage in passages
            for owner in [self.owner(passage, subject)]
            for quote in prose_of([passage])
            if owner == solution or (owner is None and solution in self.mentioned(quote.text))
        ]


def _ends(short: tuple[str, ...], long: tuple[str, ...]) -> bool:
    return len(long) == len(short) + 1 and long[1:] == short and any(map(str.isalpha, short))
