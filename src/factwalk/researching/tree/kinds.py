"""What kind of answer a question wants."""

import re

from factwalk.answering.language.lexicon import stem
from factwalk.researching.judging import language_of
from factwalk.researching.tree.names import name_spans
from factwalk.sources import split_sentences
from factwalk.text import words

_ASKING = ("who", "where", "when", "what", "count", "amount")
_OPEN = re.compile(
    r"\b(?:why|explain|describe|discuss|compare|summari[sz]e|overview|warum|wieso|weshalb|pourquoi|por qué)\b"
    r"|^how (?:do|does|did|can|could|should|would|has|have|to|is|are|was|were)\b"
    r"(?!.*\b(?:die|killed|called|spelled|pronounced|abbreviated)\W*$)"
    r"|^what (?:\w+ )?(?:happened|happens|caused|causes|led to)\b"
    r"|^what (?:is|are|was|were) (?:known|the (?:\w+ )?(?:differences?|causes|reasons|effects|consequences"
    r"|advantages|benefits|drawbacks|risks|pros|implications|arguments|lessons))\b",
    re.IGNORECASE,
)
_ASKS_NUMBER = re.compile(
    r"\bhow (?:many|much|old|tall|high)\b|\b(?:what|which) year\b|\bwhat \w+ \w+ population\b"
)
_ASKS_TIME = re.compile(r"^when\b|\bwhen\W*$|\b(?:what|which) (?:date|century|decade|month)\b")
_ASKS_NAME = re.compile(
    r"^who\b|\bwhom?\W*$|\b(?:what|which) (?:is the )?(?:city|town|county|country|state)\b"
)
_LARGE_NUMBERS = frozenset(
    [
        "thirteen",
        "fourteen",
        "fifteen",
        "sixteen",
        "seventeen",
        "eighteen",
        "nineteen",
        "twenty",
        "thirty",
        "forty",
        "fifty",
        "sixty",
        "seventy",
        "eighty",
        "ninety",
        "hundred",
        "hundreds",
        "thousand",
        "thousands",
        "million",
        "millions",
        "dozen",
        "half",
        "none",
    ]
)
_TIMES = frozenset(
    [
        "spring",
        "summer",
        "autumn",
        "fall",
        "winter",
        "century",
        "morning",
        "noon",
        "evening",
        "night",
        "dawn",
        "monday",
        "tuesday",
        "wednesday",
        "thursday",
        "friday",
        "saturday",
        "sunday",
        "after",
        "before",
        "during",
        "when",
    ]
)
_AMONG = re.compile(r"(?:between|out of|of) .+ and .+,? (?:which|who)\b", re.IGNORECASE)
_QUOTED = re.compile(r'"[^"]+"|“[^”]+”')


def is_open(question: str) -> bool:
    """Whether it asks for an account, not for a name, a number or a yes."""
    if is_closed(question) or alternatives(question):
        return False
    bare = _QUOTED.sub("", question)
    language, keys = language_of(question), words(bare)
    if any(_OPEN.search(_without_names(sentence)) for sentence in split_sentences(bare)):
        return True
    phrases = [tuple(keys[i : i + size]) for size in (1, 2, 3, 4) for i in range(len(keys))]
    roles = {role for phrase in phrases for role in language.roles(phrase)}
    return "overview" in roles or (
        roles.isdisjoint((*_ASKING, "how")) and "?" not in question and keys[:1] != ["name"]
    )


def is_closed(question: str) -> bool:
    """Whether it asks for a yes or a no."""
    keys, language = words(split_sentences(question)[-1]), language_of(question)
    if "request" in language.roles(tuple(keys[:2])) | language.roles(tuple(keys[:3])) if keys else True:
        return False
    return "whether" in language.roles((keys[0],)) and not alternatives(question)


def joiner(question: str) -> str:
    """The word between alternatives: "and" in "Between A and B, which is older?"."""
    return "and" if _AMONG.match(question) and " or " not in question else "or"


def alternatives(question: str) -> list[str]:
    """The two names in "Which is older, A or B?"."""
    spans = name_spans(question)
    for word in re.finditer(rf"\b{joiner(question)}\b", question):
        before = [span for span in spans if span[1] <= word.start()]
        after = [span for span in spans if span[0] >= word.end()]
        if before and after and word.start() - before[-1][1] <= 3 and after[0][0] - word.end() <= 24:
            return [question[slice(*before[-1])], question[slice(*after[0])]]
    return []


def _without_names(sentence: str) -> str:
    """ "Why" in the title of a song asks nothing."""
    for start, end in reversed(name_spans(sentence)):
        if start:
            sentence = sentence[:start] + "X" + sentence[end:]
    return sentence


def fits(question: str, value: str) -> bool:
    """Whether `value` is the kind of thing that an English question asks for: a time, a number or a name."""
    language = language_of(question)
    if not language.is_english:
        return True
    last = _without_names(_QUOTED.sub("X", split_sentences(question)[-1])).lower()
    keys = words(value)
    numeric = any(key[0].isdigit() or key in language.numbers or key in _LARGE_NUMBERS for key in keys)
    if _ASKS_NUMBER.search(last):
        return numeric
    if _ASKS_TIME.search(last):
        return numeric or any(key in language.months or key in _TIMES for key in keys)
    if _ASKS_NAME.search(last):
        return any(map(str.isupper, value))
    return True


def question_key(question: str) -> tuple[str, ...]:
    """What two wordings of one question share: the stems of its words in order, without most grammar."""
    language = language_of(question)
    telling = (word for word in words(question) if word not in language.function_words)
    return tuple("what" if word == "which" else stem(word, language) for word in telling)
