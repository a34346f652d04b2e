"""How a small model reads: the text proposes names and phrases, and the model settles what it leaves open."""

import re
from collections.abc import Iterator
from itertools import combinations

from factwalk.answering.language.lexicon import languages
from factwalk.models.base import Model
from factwalk.researching.extraction import prompts
from factwalk.researching.extraction.claims import IS_A
from factwalk.researching.extraction.kinship import CHILD, KIN
from factwalk.researching.extraction.marking import DATE, NAME, TIME, VALUE, Sentence, distinct, mark
from factwalk.researching.extraction.pieces import Finding, Piece, Wanted
from factwalk.researching.extraction.proposals import BLANK, IT, Proposal, propose
from factwalk.researching.extraction.relations import is_like
from factwalk.researching.extraction.spelling import gender_of, name_key

_LEAST_PROBABILITY = 0.6
# Below this the model would rather have said something that was not on offer.
_LEAST_CONFIDENCE = 0.25
_MOST_OPTIONS = 8
_MOST_PAIRS = 6
_PLACE = re.compile(rf"\b(?:[Ii]n|[Aa]t|to) (?:the )?({NAME})")


class Chooser:
    """Reads one piece."""

    def __init__(self, model: Model, piece: Piece, wanted: Wanted) -> None:
        self._model, self._piece, self._wanted = model, piece, wanted
        # A tokenizer has a token of its own for each ordinary word, which makes it a dictionary.
        self._sentences = mark(piece, lambda word: model.count_tokens(f" {word}") == 1)
        self._answers: dict[tuple[str, ...], str | None] = {}
        self._actors = [piece.subject] if piece.subject else []

    def read(self) -> tuple[list[Finding], dict[str, str]]:
        """The findings, and the type of each name if types are wanted."""
        findings: list[Finding] = []
        for sentence in self._sentences:
            proposals = [
                p for p in propose(sentence) if not self._wanted.relations or self._matches(p.relation)
            ]
            settled = list(self._all_settled(proposals, sentence))
            if self._wanted.relations:
                settled = list(self._as_wanted(settled, sentence))
            findings += [
                Finding(f.subject, f.relation, f.object, sentence.number, f.literal) for f in settled
            ]
        findings += list(self._occasion(findings))
        names = [end for f in findings for end in (f.subject, *([] if f.literal else [f.object]))]
        return findings, {name: self._type(name) for name in dict.fromkeys(names) if self._wanted.types}

    def _occasion(self, findings: list[Finding]) -> Iterator[Finding]:
        """A page that tells a time of day is likely about an event, in words that no pattern foresees."""
        subject, used = self._piece.subject, {finding.object for finding in findings}
        values = [(v, s.number) for s in self._sentences for m, v in s.ends.items() if re.match(VALUE, m)]
        times = [value for value in values if TIME.fullmatch(value[0])]
        places = [(s.ends[mark], s.number) for s in self._sentences for mark in _PLACE.findall(s.told)]
        for relation, found, question, start in (
            ("time", times, "What time does {} start?", "{} starts at"),
            ("date", [v for v in values if DATE.fullmatch(v[0])], "On what day is {}?", "{} is on"),
            ("location", places, "Where does {} take place?", "{} takes place at"),
        ):
            options = {end: number for end, number in found[:_MOST_OPTIONS] if end != subject}
            wanted = self._matches(relation) if self._wanted.relations else [relation]
            is_open = relation not in self._piece.stated and not used.intersection(options)
            if subject and times and wanted and is_open:
                end = self._ask(question.format(subject), start.format(subject), list(options))
                if end is not None:
                    yield Finding(subject, wanted[0], end, options[end], relation != "location", weak=True)

    def _all_settled(self, proposals: list[Proposal], sentence: Sentence) -> Iterator[Proposal]:
        """The names of one list, as in "their sons A and B", share one answer."""
        firsts: dict[tuple[str, str], Proposal] = {}
        for proposal in proposals:
            listed = proposal.subject == BLANK and not proposal.literal
            first = firsts.setdefault((proposal.relation, proposal.words), proposal) if listed else proposal
            for fact in self._settled(first, sentence):
                ends = [
                    proposal.object if end == first.object else end for end in (fact.subject, fact.object)
                ]
                yield fact._replace(subject=ends[0], object=ends[1])

    def _settled(self, proposal: Proposal, sentence: Sentence) -> Iterator[Proposal]:
        subject, relation, end = proposal[:3]
        if subject == IT:
            # What was last spoken of, unless the page is about one thing.
            if subject := self._piece.subject or "".join(self._actors[-1:]):
                yield proposal._replace(subject=subject)
        elif subject == BLANK and proposal.words:
            earlier = self._names(sentence.number, but=end)
            said = f"{proposal.words} {end}"
            if name := self._ask(f"Who {said}?", f"The one who {said} is", earlier, sure_of_one=True):
                yield proposal._replace(subject=name)
        elif subject == BLANK and KIN.get(relation, ("",))[0] == CHILD:
            yield from self._parents(proposal, sentence)
        elif subject == BLANK:
            if name := self._owner(relation, end, sentence):
                yield proposal._replace(subject=name)
        elif end == BLANK:
            name = self._holder(relation, subject, sentence.number + 1)
            if name and name_key(self._owner(relation, name, sentence) or "") == name_key(subject):
                yield proposal._replace(object=name)
        else:
            self._actors += [subject] if proposal.words else []
            yield proposal

    def _parents(self, proposal: Proposal, sentence: Sentence) -> Iterator[Proposal]:
        """There is one parent to find for "his son", and two for "their son"."""
        child, words = proposal.object, set(sentence.form.lower().split())
        one = "father" if "his" in words else "mother" if "her" in words else ""
        roles = [one] if one and not words & {"their", "they"} else ["father", "mother"]
        named = {role: self._holder(role, child, sentence.number) for role in roles}
        # One name for both shows that the model took whichever was at hand.
        if len(set(named.values())) == len(named):
            for role, name in named.items():
                if name and gender_of(name) in ("", KIN[role][1]):
                    yield from (proposal._replace(subject=name), Proposal(child, role, name))

    def _holder(self, role: str, owner: str, last: int) -> str | None:
        return self._ask(
            f"Who is the {role} of {owner}?", f"The {role} of {owner} is", self._names(last, owner)
        )

    def _owner(self, role: str, holder: str, sentence: Sentence) -> str | None:
        return self._ask(
            f"Whose {role} is {holder}?", f"{holder} is the {role} of", self._names(sentence.number, holder)
        )

    def _names(self, last: int, but: str) -> list[str]:
        """Those up to that sentence, and what the page is about."""
        names = [name for sentence in self._sentences[: last + 1] for name in sentence.names()]
        nearest = distinct(names[::-1])[:_MOST_OPTIONS][::-1]
        return [
            name
            for name in distinct([self._piece.subject, *nearest])
            if name and name_key(name) != name_key(but)
        ]

    def _ask(
        self, question: str, reply_start: str, names: list[str], sure_of_one: bool = False
    ) -> str | None:
        if not names or (sure_of_one and len(names) == 1):
            return names[0] if names else None
        if (key := (question, *names)) not in self._answers:
            choice = self._model.choose(
                prompts.blank(self._text, question, reply_start), [*names, prompts.UNKNOWN]
            )
            sure = choice.probabilities is None or choice.probabilities[choice.index] >= _LEAST_PROBABILITY
            sure = sure and (choice.confidence is None or choice.confidence >= _LEAST_CONFIDENCE)
            self._answers[key] = names[choice.index] if sure and choice.index < len(names) else None
        return self._answers[key]

    @property
    def _text(self) -> str:
        subject, text = self._piece.subject, self._piece.text
        return f"{subject}\n{text}" if subject and subject not in text else text

    def _matches(self, phrase: str) -> list[str]:
        return [
            relation for relation in self._wanted.relations if phrase != IS_A and is_like(phrase, relation)
        ]

    def _as_wanted(self, settled: list[Proposal], sentence: Sentence) -> Iterator[Proposal]:
        """The user's relations. Their wording may turn a fact around, as "founder" does "A founded B"."""
        for relation in self._wanted.relations:
            alike = [fact for fact in settled if relation in self._matches(fact.relation)]
            for fact in alike:
                if fact.relation in KIN:
                    yield fact
                elif fact.literal or fact.relation == relation:
                    yield fact._replace(relation=relation)
                else:
                    yield from self._pick(relation, [(fact.subject, fact.object)], sentence)
            if not alike and relation not in KIN and is_like(sentence.told, relation):
                pairs = list(combinations(distinct(sentence.names(sentence.told)), 2))
                yield from self._pick(relation, pairs[:_MOST_PAIRS], sentence, may_decline=True)

    def _pick(
        self, relation: str, pairs: list[tuple[str, str]], sentence: Sentence, may_decline: bool = False
    ) -> Iterator[Proposal]:
        first, last = relation.split()[0], relation.split()[-1]
        is_verb = first.endswith(("ed", "s")) or last in languages()[0].function_words
        form = "{0} {1} {2}" if is_verb else "the {1} of {0} is {2}"
        options = {form.format(a, relation, b): (a, b) for pair in pairs for a, b in (pair, pair[::-1])}
        texts = [*options, *(["none of these"] if may_decline else [])]
        if options and (
            index := self._model.choose(prompts.statement(sentence.text, texts), texts).index
        ) < len(options):
            subject, end = options[texts[index]]
            yield Proposal(subject, relation, end)

    def _type(self, name: str) -> str:
        types = self._wanted.types
        options = [*dict.fromkeys(kind.lower() for kind in types), prompts.OTHER]
        chosen = options[
            self._model.choose(prompts.kind(self._text, name, tuple(options[:-1])), options).index
        ]
        return next((kind for kind in types if kind.lower() == chosen), "")
