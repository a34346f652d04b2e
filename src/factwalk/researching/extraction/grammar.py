"""The little English grammar that the patterns need."""

import re
from collections.abc import Iterable

from factwalk.sources.terms import word_set

PREPOSITIONS = word_set(
    "in at on to from by with for of as into near under over about against since until within between"
)
FILLERS = word_set(
    """then also now soon later first once still already just again always both is are was were has have had
    been be being will the a an"""
)
# A phrase with one of these states no fact, or runs on into another clause.
BREAKS = word_set(
    """not never no nor neither cannot would could should might may must can if whether that which who whom
    when while because and or but so than he she it they him them i you we said says told asked replied added
    thought hoped wanted wants planned plans tried failed refused denied shouted there where almost nearly
    hardly his her their its"""
)
# After "is a", these do not yet say what kind of thing it is.
NO_KIND = re.compile(
    r"\w+(?:ed|ical|ional|ous|ful|less|able)|\w+-\w+|member|part|kind|type|form|lot|number|one"
)
PERSON_NOUN = re.compile(
    r"(?!(?:old|young|form|upp|low|oth|inn|out|earli|lat|larg|small|great)er$|m[ai][jn]or$|prior$)"
    r"\w+(?:er|or|ist|ess|ian|man)|god|poet|chef|judge|architect|company"
)
_IRREGULAR_VERBS = word_set(
    """born built bought became began brought came chose drew fled fought found gave grew held kept knew known
    led left lost made met paid ran run saw sent set shot sold spoke stole struck take taught took went won
    wrote written wed beat slew"""
)
_NEXT_WORD = re.compile(r" (\S+)")
_AFTER_PHRASE = (
    PREPOSITIONS | BREAKS | word_set("after before during through again today there the a an last")
)


def either(words: Iterable[str]) -> str:
    """A pattern for any of `words`."""
    return f"(?:{'|'.join(sorted(words, reverse=True))})"


def is_verb(word: str) -> bool:
    return word in _IRREGULAR_VERBS or (word.endswith(("ed", "s")) and not word.endswith(("ss", "us")))


def ends_phrase(rest: str) -> bool:
    """Whether what came before `rest` is whole, as "American" in "an American band" is not."""
    if following := _NEXT_WORD.match(rest):
        word = following[1].rstrip(".,;:!")
        return (word in _AFTER_PHRASE and word != "of") or word.endswith("ly") or not word or word[0] == "("
    return rest[:1] in ".,;:!)"
