"""Splits an English question at a thing that it describes but does not name.

"Who founded the company that makes the Walkman?" gives "What is the company that makes the Walkman?" and
"Who founded {}?". The rules only propose: a split counts once a passage answers its first half.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from factwalk.answering.language.lexicon import concepts
from factwalk.researching.judging import language_of, terms
from factwalk.researching.tree.grammar import (
    ADJECTIVE,
    ARTICLES,
    ASKING,
    AUXILIARIES,
    DO,
    PARTICIPLE,
    PERSON,
    PREPOSITIONS,
    RELATIVE,
    Word,
    late_question_word,
    words_of,
)
from factwalk.researching.tree.kinds import alternatives, is_closed

BLANK = "{}"

_LONGEST_NOUN_PHRASE = 5


@dataclass(frozen=True)
class Split:
    """`second` has a blank for the answer to `first`. `thing` is what the question called that answer."""

    first: str
    second: str
    thing: str = ""


def splits(question: str) -> list[Split]:
    """The ways to split it, innermost description first."""
    language = language_of(question)
    if not language.is_english or BLANK in question or is_closed(question) or alternatives(question):
        return []
    words = words_of(question)
    found = dict.fromkeys([*_told(question, words), *_described(question, words)])
    return [
        split
        for split in found
        if all(any(map(str.isalpha, terms(half, language))) for half in (split.first, split.second))
    ]


def _described(question: str, words: list[Word]) -> Iterator[Split]:
    """At "Lyon's mayor", "the mayor of Lyon" or "the city where she died"."""
    late = late_question_word(words)
    for start in reversed(range(len(words))):
        if words[start].name:
            head, end = _possessed(words, start)
        elif words[start].key in (*ARTICLES, "this") and (head := _head(words, start)):
            end = _description_end(words, start, head)
        else:
            continue
        outside = words[:start] + words[end:]
        if not end or (late and end >= late) or not any(word.key in ASKING for word in outside):
            continue
        if words[start].name and start and words[start - 1].key == "the":
            start -= 1
        begin, finish = words[start].start, words[end - 1].end
        thing = (words[start].key or words[start].text) + question[words[start].end : finish]
        yield Split(
            f"{_asking(words[head].key)} is {thing}?", question[:begin] + BLANK + question[finish:], thing
        )


def _told(question: str, words: list[Word]) -> Iterator[Split]:
    """At "a team" in "She played for a team based in what city?", which asks only at its end."""
    late = late_question_word(words)
    for start in reversed(range(2, late)):
        if words[start].key not in (*ARTICLES, "another") or words[start - 1].key in AUXILIARIES:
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
        elif PARTICIPLE.fullmatch(link) or (link in ("of", "from") and head + 2 == late):
            second = f"{BLANK} was{question[words[head].end :]}"
        else:
            continue
        yield Split(f"{question[: words[start].start]}which {noun}?", second, f"the {noun}")


def _possessed(words: list[Word], owner: int) -> tuple[int, int]:
    """The noun and the end of "Lyon's mayor", "the Lyon mayor" or "Ada's city of birth"."""
    rest = words[owner + 1 : owner + 5]
    if owner and words[owner - 1].key == "the" and rest and rest[0].plain and PERSON.fullmatch(rest[0].key):
        return owner + 1, owner + 2
    if len(rest) < 2 or rest[0].key != "'s" or not rest[1].plain or ADJECTIVE.fullmatch(rest[1].key):
        return 0, 0
    return owner + 2, owner + (5 if len(rest) == 4 and rest[2].key == "of" and rest[3].plain else 3)


def _head(words: list[Word], article: int) -> int:
    """The common noun that an article leads to, or 0."""
    head = 0
    for index in range(article + 1, min(article + 1 + _LONGEST_NOUN_PHRASE, len(words) - 1)):
        word = words[index]
        if head and (word.name or (PARTICIPLE.fullmatch(word.key) and not words[index + 1].plain)):
            break
        if word.plain and not word.key[0].isdigit():
            head = index
        elif not (word.name or word.plain):
            break
    return head


def _description_end(words: list[Word], article: int, head: int) -> int:
    """Where the words that follow a noun stop describing it, or 0 if they do not."""
    at = head + 1
    link = words[at].key
    if link in PREPOSITIONS and at + 1 < len(words) and words[at + 1].key in ("which", "whom"):
        at, link = at + 1, "where"
    bare = (words[at].name or link == "the") and head == article + 1
    if not (bare or link in RELATIVE or link == "of" or PARTICIPLE.fullmatch(link)):
        return 0
    stop = next((i for i in range(at + 1, len(words)) if words[i].key in ("?", ",", ".")), len(words))
    name = next((i for i in range(at, stop) if words[i].name), None)
    # In "When did the city … fall?" the question's own verb comes after the description.
    verb_follows = any(word.key in DO for word in words[:article])
    if name is None:
        return stop - verb_follows if link in RELATIVE and stop - at > 3 + verb_follows else 0
    owner = name + 1 < stop and words[name + 1].key == "'s"
    if link == "of":
        clause = any(word.key in RELATIVE | PREPOSITIONS | AUXILIARIES for word in words[at + 1 : name])
        if clause or owner:
            return 0
        end = _name_end(words, name, stop)
        # In "of the Gull Point lighthouse" a noun belongs to the name, unless it is the question's verb.
        noun = end < stop and words[name - 1].key == "the" and words[end].plain
        verb = noun and (PARTICIPLE.fullmatch(words[end].key) or words[end].key.endswith("s"))
        return end + (noun and not verb and (not verb_follows or (end + 1 < stop and words[end + 1].plain)))
    if not (bare or link == "where" or (link in RELATIVE and (name == at + 1 or words[at + 1].key == "the"))):
        return 0 if owner else _name_end(words, name, stop)
    # The name is the clause's subject, so the clause's verb is still to come.
    end = name + 1
    if end == stop:
        return 0 if bare else end
    if bare and words[end].key in ("and", "or"):
        return 0
    if late := late_question_word(words):
        # In "The hall where Ada sang can seat how many?" the sentence's own verb ends the description.
        return (
            next(
                (
                    i
                    for i in range(end + 1, late)
                    if words[i].key in AUXILIARIES and words[i - 1].key not in AUXILIARIES
                ),
                0,
            )
            if not bare
            else 0
        )
    if not (verb_follows or any(word.key in DO for word in words[end:stop])):
        return stop - (stop - end > 1 and _ends_in_its_own_verb(words[:stop], article))
    while end < stop - 1 and words[end].key in AUXILIARIES:
        end += 1
    return end + 1


def _ends_in_its_own_verb(words: list[Word], article: int) -> bool:
    """As "When was the hall where Ada sang built?" does."""
    before = [word.key for word in words[:article]]
    passive = {"when", "where", "year"} & set(before) and {"is", "was", "were"} & set(before)
    verbless = not any(map(PARTICIPLE.fullmatch, before))
    return (
        bool(passive and verbless and PARTICIPLE.fullmatch(words[-1].key))
        and words[-2].key not in AUXILIARIES
    )


def _name_end(words: list[Word], name: int, stop: int) -> int:
    """After a name and any "in 1930", "of Lyon" or quotation that follows it."""
    end = name + 1
    while end < stop:
        at = end + (words[end].key in ("in", "of"))
        if at == stop or not (words[at].name or words[at].key.isdigit()):
            break
        end = at + 1
    return end


def _asking(noun: str) -> str:
    person = PERSON.fullmatch(noun) or concepts(noun) & {"person", "spouse", "parent", "child", "sibling"}
    return "Who" if person and noun not in ("river", "water", "center", "number", "paper") else "What"
