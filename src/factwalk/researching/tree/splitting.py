"""Splits an English question at a thing that it describes but does not name.

"Who founded the company that makes the Walkman?" gives "What is the company that makes the Walkman?" and
"Who founded {}?". The rules only propose: a split counts once a passage answers its first half.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from factwalk.answering.language.lexicon import concepts
from factwalk.researching.judging import language_of, terms
from factwalk.researching.tree.kinds import alternatives, is_closed
from factwalk.researching.tree.names import TOKEN, name_spans

BLANK = "{}"

_ARTICLES = frozenset(["the", "a", "an"])
_ASKING = frozenset(["who", "whom", "whose", "what", "which", "where", "when", "how", "why"])
_RELATIVE = frozenset(["where", "which", "that", "who", "whom", "whose"])
_PREPOSITIONS = frozenset(["of", "in", "on", "at", "to", "for", "from", "by", "with", "under", "through", "during", "as", "after", "before", "near"])
_AUXILIARIES = frozenset(["is", "are", "was", "were", "be", "been", "has", "have", "had", "do", "does", "did", "will", "would", "can"])
_DO = frozenset(["do", "does", "did"])
_ADJECTIVE = re.compile(r"(?!capital)\w+(?:al|ic|est|ive|ous)|first|second|third|last|only|most")
_PARTICIPLE = re.compile(r"\w{3,}(?:ed|ing)|born|known|held|built|made|won|written|led|sung|run|sold")
_PERSON = re.compile(r"\w{3,}(?:er|or|ist|ian)|man|woman|individual|person|king|queen|president|star")
_QUOTED = re.compile(r'"[^"]+"|“[^”]+”')
_LONGEST_NOUN_PHRASE = 5


@dataclass(frozen=True)
class Split:
    """`second` has a blank for the answer to `first`. `thing` is what the question called that answer."""

    first: str
    second: str
    thing: str = ""


@dataclass(frozen=True)
class _Word:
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
        grammar = (_ARTICLES, _ASKING, _RELATIVE, _PREPOSITIONS, _AUXILIARIES, ("and", "or"))
        return not self.name and self.text[0].isalnum() and not any(self.key in kind for kind in grammar)


def splits(question: str) -> list[Split]:
    """The ways to split it, innermost description first."""
    language = language_of(question)
    if not language.is_english or BLANK in question or is_closed(question) or alternatives(question):
        return []
    words = _words(question)
    found = dict.fromkeys([*_told(question, words), *_described(question, words)])
    return [split for split in found if terms(split.second, language) and terms(split.first, language)]


def _words(question: str) -> list[_Word]:
    """Its tokens, with a whole name or quotation as one, and "Lyon, France" too."""
    spans = [match.span() for match in _QUOTED.finditer(question)]
    spans += [span for span in name_spans(question) if not any(a <= span[0] < b for a, b in spans)]
    joined: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if joined and question[joined[-1][1] : start] in (", ", "' ") and joined[-1][0]:
            start = joined.pop()[0]
        joined.append((start, end))
    words = [_Word(question[a:b], a, b, name=True) for a, b in joined]
    tokens = (t for t in TOKEN.finditer(question) if not any(a <= t.start() < b for a, b in joined))
    words += [_Word(token[0], *token.span()) for token in tokens]
    return sorted(words, key=lambda word: word.start)


def _described(question: str, words: list[_Word]) -> Iterator[Split]:
    """At "Lyon's mayor", "the mayor of Lyon" or "the city where she died"."""
    late = _late_question_word(words)
    for start in reversed(range(len(words))):
        if words[start].name:
            head, end = _possessed(words, start)
        elif words[start].key in _ARTICLES and (head := _head(words, start)):
            end = _description_end(words, start, head)
        else:
            continue
        outside = words[:start] + words[end:]
        if not end or (late and end >= late) or not any(word.key in _ASKING for word in outside):
            continue
        if words[start].name and start and words[start - 1].key == "the":
            start -= 1
        begin, finish = words[start].start, words[end - 1].end
        thing = (words[start].key or words[start].text) + question[words[start].end : finish]
        yield Split(
            f"{_asking(words[head].key)} is {thing}?", question[:begin] + BLANK + question[finish:], thing
        )


def _told(question: str, words: list[_Word]) -> Iterator[Split]:
    """At "a team" in "She played for a team based in what city?", which asks only at its end."""
    late = _late_question_word(words)
    for start in reversed(range(2, late)):
        if words[start].key not in (*_ARTICLES, "another") or words[start - 1].key in _AUXILIARIES:
            continue
        head = _head(words, start) or (
            start + 1 if words[start + 1].name and words[start].key != "the" else 0
        )
        if not 0 < head < late - 1:
            continue
        link, noun = words[head + 1].key, question[words[start + 1].start : words[head].end]
        if link in ("that", "which", "who"):
            second = BLANK + question[words[head + 1].end :]
        elif link in ("whose", "with"):
            second = BLANK + ("'s" if link == "whose" else " has") + question[words[head + 1].end :]
        elif _PARTICIPLE.fullmatch(link):
            second = f"{BLANK} was{question[words[head].end :]}"
        else:
            continue
        yield Split(f"{question[: words[start].start]}which {noun}?", second, f"the {noun}")


def _late_question_word(words: list[_Word]) -> int:
    """Where a sentence that begins as a statement comes to ask, or 0."""
    begin = max((i + 1 for i, word in enumerate(words[:-1]) if word.key == "."), default=0)
    asking = [i for i in range(begin, len(words)) if words[i].key in _ASKING]
    return asking[-1] if asking and asking[0] > begin + 2 and words[asking[0] - 1].key != "," else 0


def _possessed(words: list[_Word], owner: int) -> tuple[int, int]:
    """The noun and the end of "Lyon's mayor" or "Ada's city of birth"."""
    rest = words[owner + 1 : owner + 5]
    if len(rest) < 2 or rest[0].key != "'s" or not rest[1].plain or _ADJECTIVE.fullmatch(rest[1].key):
        return 0, 0
    return owner + 2, owner + (5 if len(rest) == 4 and rest[2].key == "of" and rest[3].plain else 3)


def _head(words: list[_Word], article: int) -> int:
    """The common noun that an article leads to, or 0."""
    head = 0
    for index in range(article + 1, min(article + 1 + _LONGEST_NOUN_PHRASE, len(words) - 1)):
        word = words[index]
        if head and (word.name or (_PARTICIPLE.fullmatch(word.key) and not words[index + 1].plain)):
            break
        if word.plain and not word.key[0].isdigit():
            head = index
        elif not (word.name or word.plain):
            break
    return head


def _description_end(words: list[_Word], article: int, head: int) -> int:
    """Where the words that follow a noun stop describing it, or 0 if they do not."""
    at = head + 1
    link = words[at].key
    if link in _PREPOSITIONS and at + 1 < len(words) and words[at + 1].key in ("which", "whom"):
        at, link = at + 1, "where"
    bare = (words[at].name or link == "the") and head == article + 1
    if not (bare or link in _RELATIVE or link == "of" or _PARTICIPLE.fullmatch(link)):
        return 0
    stop = next((i for i in range(at + 1, len(words)) if words[i].key in ("?", ",", ".")), len(words))
    name = next((i for i in range(at, stop) if words[i].name), None)
    # In "When did the city … fall?" the question's own verb comes after the description.
    verb_follows = any(word.key in _DO for word in words[:article])
    if name is None:
        return stop - verb_follows if link in _RELATIVE and stop - at > 3 + verb_follows else 0
    owner = name + 1 < stop and words[name + 1].key == "'s"
    if link == "of":
        clause = any(word.key in _RELATIVE | _PREPOSITIONS | _AUXILIARIES for word in words[at + 1 : name])
        return 0 if clause or owner else _name_end(words, name, stop)
    if not (
        bare or link == "where" or (link in _RELATIVE and (name == at + 1 or words[at + 1].key == "the"))
    ):
        return 0 if owner else _name_end(words, name, stop)
    # The name is the clause's subject, so the clause's verb is still to come.
    end = name + 1
    if end == stop:
        return 0 if bare else end
    if not (verb_follows or any(word.key in _DO for word in words[end:stop])):
        return stop
    while end < stop - 1 and words[end].key in _AUXILIARIES:
        end += 1
    return end + 1


def _name_end(words: list[_Word], name: int, stop: int) -> int:
    """After a name and any "in 1930", "of Lyon" or quotation that follows it."""
    end = name + 1
    while end < stop:
        at = end + (words[end].key in ("in", "of"))
        if at == stop or not (words[at].name or words[at].key.isdigit()):
            break
        end = at + 1
    return end


def _asking(noun: str) -> str:
    person = _PERSON.fullmatch(noun) or concepts(noun) & {"person", "spouse", "parent", "child", "sibling"}
    return "Who" if person and noun not in ("river", "water", "center", "number", "paper") else "What"
