"""Groups the spellings of the things that the pages are about."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from rapidfuzz.distance import OSA

from factwalk.researching.matrix.names import is_short_for, name_key
from factwalk.researching.matrix.survey import Survey
from factwalk.researching.matrix.wording import EDITIONS
from factwalk.text import words


@dataclass(eq=False)
class Candidate:
    """Something that may be a solution. `pages` are about it alone, and `given` is the user's name for it."""

    spellings: list[str] = field(default_factory=list)
    pages: list[Survey] = field(default_factory=list)
    given: str | None = None
    name: str = ""

    @property
    def keys(self) -> set[str]:
        return set(map(name_key, self.spellings))


def candidates(surveys: Sequence[Survey], given: Sequence[str]) -> list[Candidate]:
    by_key: dict[str, Candidate] = {}

    def of(name: str) -> Candidate:
        candidate = by_key.setdefault(name_key(name), Candidate())
        candidate.spellings.append(name)
        return candidate

    def merge(lesser: Candidate, main: Candidate) -> None:
        if lesser is not main and not (lesser.given and main.given):
            main.spellings += lesser.spellings
            main.pages += lesser.pages
            main.given = main.given or lesser.given
            by_key.update(dict.fromkeys(lesser.keys, main))

    for name in given:
        of(name).given = name
    for page in surveys:
        for name in page.peers:
            of(name)
        if page.subject:
            of(page.subject).pages.append(page)
    for candidate in sorted(set(by_key.values()), key=lambda c: (-len(c.spellings[0]), c.spellings[0])):
        others = dict.fromkeys(by_key.values())
        fuller = [c for c in others if c is not candidate and _is_variant(candidate, c, surveys)]
        if len(fuller) == 1:
            merge(candidate, fuller[0])
    declared = set()
    for page in surveys:
        for name in page.other_names if page.subject else ():
            declared.add(name_key(name))
            merge(of(name), by_key[name_key(page.subject or "")])
    uses = Counter(name for page in surveys for name in [*page.names, page.subject or ""])
    found = list(dict.fromkeys(by_key.values()))
    for candidate in found:
        keys = candidate.keys
        candidate.spellings = sorted(
            {*candidate.spellings, *(name for name in uses if name_key(name) in keys)}
        )
        candidate.name = candidate.given or max(
            candidate.spellings,
            key=lambda s: (
                name_key(s) not in declared,
                len(name_key(s)),
                not _shouts(s),
                uses[s],
                s.count(" "),
            ),
        )
    return found


def _shouts(spelling: str) -> bool:
    return any(word.isupper() and len(word) > 4 for word in spelling.split())


def _is_variant(lesser: Candidate, fuller: Candidate, surveys: Sequence[Survey]) -> bool:
    short, full = lesser.spellings[0], fuller.spellings[0]
    one, other = name_key(short), name_key(full)
    if is_short_for(short, full):
        # "Volt" and "Volt Pro" are two products if each has a page.
        extra = set(words(full)) - set(words(short))
        alike = not (
            lesser.pages and any(word in EDITIONS or word.isdigit() or len(word) == 1 for word in extra)
        )
    else:
        # Made-up names can be one letter apart, so only a name without a page passes for a slip.
        alike = not lesser.pages and bool(fuller.pages) and len(one) > 7 and OSA.distance(one, other) == 1
        alike = alike and words(short)[1:] == words(full)[1:] and one[-1] == other[-1]
    return alike and not any(_sets_apart(page, one, other) for page in surveys)


def _sets_apart(page: Survey, one: str, other: str) -> bool:
    subject, rivals = name_key(page.subject or ""), set(map(name_key, page.rivals))
    return {one, other} <= set(map(name_key, page.peers)) or (subject == one and other in rivals)
