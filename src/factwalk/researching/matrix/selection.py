"""Decides which candidates are solutions to the topic, and which pages to read for them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from factwalk.errors import InvalidReply
from factwalk.models.base import Model
from factwalk.researching.likeness import likeness, stems
from factwalk.researching.matrix import prompts
from factwalk.researching.matrix.candidates import Candidate, candidates
from factwalk.researching.matrix.clauses import MASK
from factwalk.researching.matrix.names import Names, is_distinctive, name_key
from factwalk.researching.matrix.reading import is_a_name
from factwalk.researching.matrix.survey import Survey
from factwalk.researching.matrix.wording import VAGUE
from factwalk.text import shorten

# Likeness to the topic: below the first a description is off it, and above the last it needs no model.
_FAR, _NEAR, _CLOSE, _SAME = 0.15, 0.3, 0.45, 0.56
_LIKE_A_PAGE, _SAME_KIND = 0.6, 0.7
# What likeness and the model's belief must add up to.
_AGREED = 0.85
_HEAD = re.compile(r"(.*?)(?: (?:for|that|which|with|from|by|to|of|\w+ed (?:by|in|for))\b|$)")


@dataclass(frozen=True)
class Selection:
    """`solutions` holds each one's spellings, and `pages` the subject, if any, of each page worth reading.

    `certain` are the solutions that a page calls what the topic asks for. `leads` are names to search for.
    """

    solutions: dict[str, list[str]]
    certain: list[str]
    kinds: list[str]
    pages: dict[str, str | None]
    leads: list[str]


def select(topic: str, surveys: Sequence[Survey], given: Sequence[str], model: Model) -> Selection:
    everyone = candidates(surveys, given)
    judge = _Judge(topic, surveys, model)
    certain = [c for c in everyone if c.given or judge.is_described_as_one(c)]
    chosen = certain or judge.largest_family(everyone)
    while more := [c for c in everyone if c not in chosen and judge.belongs_with(c, chosen)]:
        chosen = [*chosen, *more]
    solutions = {c.name: c.spellings for c in chosen}
    names = Names(solutions)
    owners = {page.page: c for c in everyone for page in c.pages}
    pages: dict[str, str | None] = {}
    for page in surveys:
        owner = owners.get(page.page)
        if owner in chosen and owner:
            if not judge.is_namesake(page, owner):
                pages[page.page] = owner.name
        elif not (owner and judge.is_a_thing(owner)):
            named = {m.solution for text in (page.title, *page.names) for m in names.known(text)}
            subject = None if len(page.peers) > 1 else names.solution_in(page.title)
            if subject or len(named) > 1 or (named and judge.nearness[page.page] >= _FAR):
                pages[page.page] = subject
    read = [page for page in surveys if page.page in pages or judge.nearness[page.page] >= _CLOSE]
    homeless = [c.name for c in chosen if not c.pages]
    others = [name for page in read for name in page.rivals] + [name for page in read for name in page.proper]
    seen = {key for c in everyone if c.pages for key in c.keys}
    leads = [name for name in others if name_key(name) not in seen and not names.known(name)]
    kinds = [_head(kind) for c in certain for kind in judge.kinds(c)[:1]]
    return Selection(
        solutions,
        [c.name for c in certain if c.given or judge.kinds(c)],
        list(dict.fromkeys(kinds)),
        pages,
        list(dict.fromkeys(homeless + leads)),
    )


def _head(kind: str) -> str:
    """ "A case for guitars" is a case."""
    match = _HEAD.match(kind)
    return match[1] if match else kind


class _Judge:
    def __init__(self, topic: str, surveys: Sequence[Survey], model: Model) -> None:
        self._topic, self._surveys, self._model = topic, surveys, model
        self._wanted = stems(topic) - stems(VAGUE)
        self._proper = {name_key(name) for page in surveys for name in page.proper}
        self._verdicts: dict[str, bool] = {}
        self._beliefs: dict[str, float] = {}
        scores = likeness(model.embedder, [topic], [page.lead for page in surveys])[0]
        self.nearness = {
            page.page: max(float(score), _CLOSE * self._has_topic(page.lead))
            for page, score in zip(surveys, scores, strict=True)
        }

    def kinds(self, candidate: Candidate) -> list[str]:
        """What pages say that it is, the nearest to the topic first."""
        keys = candidate.keys
        said = [kind for page in self._surveys for name, kind in page.kinds.items() if name_key(name) in keys]
        return sorted(set(said), key=lambda kind: (-self._score(kind), kind))

    def is_a_thing(self, candidate: Candidate) -> bool:
        """A heading such as "Descaling" is not."""
        fields = any(len(page.labels) > 1 for page in candidate.pages)
        return fields or bool(candidate.keys & self._proper or self.kinds(candidate))

    def is_described_as_one(self, candidate: Candidate) -> bool:
        nearest = max(candidate.pages, key=lambda page: self.nearness[page.page], default=None)
        nearness = self.nearness[nearest.page] if nearest else 0.0
        for kind in self.kinds(candidate)[:1]:
            score = self._score(kind)
            # A tool "that backs up servers" is one, but a case "for guitars" is no guitar.
            telling = kind if re.search(r" (?:that|which|for \w+ing)\b", kind) else _head(kind)
            if self._has_topic(telling) or self._score(telling) >= _SAME:
                return True
            if self._model_agrees(f"{MASK} is {'an' if kind[0] in 'aeiou' else 'a'} {kind}.", score):
                return True
            # "X is a joy to use" does not say what it is, but the rest of the page may.
            if nearest is None or score >= _NEAR or nearness < _CLOSE:
                return False
            return self._model_agrees(shorten(nearest.lead, 240), nearness)
        if not candidate.pages:
            listed = any(self.nearness[page.page] >= _CLOSE for page in self._listing(candidate))
            return listed and self._is_a_name(candidate)
        if (
            nearest is None
            or nearness < _FAR
            or not self.is_a_thing(candidate)
            or self._is_a_maker(candidate)
        ):
            return False
        return nearness >= _CLOSE or self._model_agrees(shorten(nearest.lead, 240), nearness)

    def belongs_with(self, candidate: Candidate, chosen: Sequence[Candidate]) -> bool:
        """Whether the solutions so far vouch for one that its own description did not."""
        keys, known = candidate.keys, {key for c in chosen for key in c.keys}
        pages = [page for c in chosen for page in c.pages]
        listed = any(
            known & set(map(name_key, page.peers)) or page in pages for page in self._listing(candidate)
        )
        named = bool(candidate.pages) and any(keys & set(map(name_key, page.names)) for page in pages)
        names_one = any(
            known & set(map(name_key, page.rivals)) and self.nearness[page.page] >= _FAR
            for page in candidate.pages
        )
        labels = {label for page in pages for label in page.labels}
        own = {label for page in candidate.pages for label in page.labels}
        if kinds := self.kinds(candidate):
            theirs = [kind for c in chosen for kind in self.kinds(c)[:1]]
            like = float(likeness(self._model.embedder, kinds, theirs).max(initial=0))
            rival = any(keys & set(map(name_key, page.rivals)) for page in pages)
            same_sheet = len(own & labels) >= max(4, 0.8 * len(own))
            near = max(like, self._score(kinds[0])) >= _NEAR
            return like >= _SAME_KIND or rival or (near and (listed or named or names_one or same_sheet))
        if listed:
            return self._is_a_name(candidate)
        if not self.is_a_thing(candidate) or self._is_a_maker(candidate):
            return False
        leads = [[page.lead for page in side] for side in (candidate.pages, pages)]
        like = float(likeness(self._model.embedder, *leads).max(initial=0))
        return named or names_one or like >= _LIKE_A_PAGE or len(own & labels) >= max(3, 0.6 * len(own))

    def largest_family(self, everyone: Sequence[Candidate]) -> list[Candidate]:
        """Where no page uses the topic's words: the largest group of like pages, if it is not far off."""
        things = [c for c in everyone if c.pages and self.is_a_thing(c)]
        leads = [c.pages[0].lead for c in things]
        table = likeness(self._model.embedder, leads, leads)
        families = [[c for c, like in zip(things, row, strict=True) if like >= _LIKE_A_PAGE] for row in table]
        family = max(families, key=len, default=[])
        near = max((self.nearness[c.pages[0].page] for c in family), default=0.0) >= 0.2
        return family if len(family) > 1 and (near or not self._wanted) else []

    def is_namesake(self, page: Survey, owner: Candidate) -> bool:
        """Whether the page is about something else of the same name."""
        kind = page.kinds.get(page.subject or "")
        best = max(self.nearness[other.page] for other in owner.pages)
        return kind is not None and max(self._score(kind), self.nearness[page.page]) < _FAR <= best - _FAR

    def _is_a_name(self, candidate: Candidate) -> bool:
        """In a list of headings, "Battery" is not."""
        name = candidate.name
        if self.is_a_thing(candidate) or is_distinctive(name.split()[0]) or any(map(str.isdigit, name)):
            return not self._is_a_maker(candidate)
        if name not in self._verdicts:
            self._verdicts[name] = is_a_name(name, f"{name} is next.", self._model)
        return self._verdicts[name]

    def _is_a_maker(self, candidate: Candidate) -> bool:
        keys = candidate.keys
        made = any(keys & set(map(name_key, page.makers)) for page in self._surveys)
        return made and not any(keys & set(map(name_key, page.rivals)) for page in self._surveys)

    def _listing(self, candidate: Candidate) -> list[Survey]:
        keys = candidate.keys
        return [
            page for page in self._surveys if len(page.peers) > 1 and keys & set(map(name_key, page.peers))
        ]

    def _has_topic(self, text: str) -> bool:
        return bool(self._wanted) and self._wanted <= stems(text)

    def _score(self, kind: str) -> float:
        return float(likeness(self._model.embedder, [self._topic], [kind, _head(kind)]).max())

    def _model_agrees(self, description: str, score: float) -> bool:
        """The nearer a description is to the topic, the less sure the model has to be."""
        # A small model agrees too readily to be asked about what is far off.
        if score < (_FAR if self._model.profile.fluent else _NEAR):
            return False
        if description not in self._beliefs:
            topic = shorten(self._topic, 120)
            options = list(dict.fromkeys([prompts.OTHER, topic]))
            try:
                choice = self._model.choose(prompts.sort_by_topic(description, topic), options)
            except InvalidReply:
                return False
            self._beliefs[description] = 1 - choice.probabilities[0] if choice.probabilities else choice.index
        return score + self._beliefs[description] >= _AGREED
