"""The model's smaller questions, as branches of the tree."""

import re
from collections.abc import Sequence

from factwalk.researching.likeness import likeness
from factwalk.researching.reader import BELIEVED, Reader
from factwalk.researching.reader.judge import language_of, terms
from factwalk.researching.tree import prompts
from factwalk.researching.tree.records import BLANK, Inquiry, Role, TreeBranch
from factwalk.sources.base import digest_of
from factwalk.text import words
from factwalk.text.languages import stem

_MOST_STEPS, _MOST_ASPECTS = 5, 3
_LONGEST_QUESTION = 300
_SPLITS_DRAWN, _SPLIT_TOKENS = 4, 120
_SAME_QUESTION = 0.9
# The least beliefs in an explanation, among six kinds and among two. They part the tuning questions.
_OPEN, _LONG = 0.35, 0.22
_LINE = re.compile(r"^\W*?(?:\d+[.)]|[-*•])?\s*(\S.*?)\s*$", re.MULTILINE)
_EARLIER = re.compile(r"#(\d)\b")


def is_open(question: str, reader: Reader, surely: bool = False) -> bool:
    """Whether it asks for an account, not for a name, a figure or a yes."""
    asks = ((prompts.kind, _OPEN), (prompts.is_long, _LONG))
    return all(
        reader.choose(*prompt(question))[0] > (BELIEVED if surely else least) for prompt, least in asks
    )


def steps(parent: Inquiry, reader: Reader) -> list[TreeBranch]:
    """Nothing for a simple question. A step that joins two answers is left to the parent."""
    lines = _split(parent.text, reader)
    made: dict[str, TreeBranch] = {}
    for number, line in enumerate(lines if lines[1:] else (), 1):
        earlier = set(_EARLIER.findall(line)) - set(_EARLIER.findall(parent.text))
        if len(earlier) <= 1 and earlier <= made.keys() and BLANK not in line:
            needs = next(iter(earlier), None)
            role: Role = "rest" if needs else "step" if _EARLIER.search(" ".join(lines[:2])) else "side"
            text = line.replace(f"#{needs}", BLANK)
            made[str(number)] = _child(
                parent.branch, len(made), text, role, made[needs].id if needs else None
            )
    return list(made.values()) if len(made) > 1 else []


def _split(question: str, reader: Reader) -> list[str]:
    """A small model often forgets a step or makes one up, so each try is held against the question."""
    language, prompt = language_of(question), prompts.steps(question)
    asked = terms(question, language)

    def faults(lines: list[str]) -> int:
        used = terms(_EARLIER.sub("", " ".join(lines)), language)
        return 2 * len(asked - used) + len(used - asked)

    def is_split(lines: list[str]) -> bool:
        return len(lines) > 1 and question_key(question) not in map(question_key, lines)

    first = _questions(reader.write(prompt, _SPLIT_TOKENS).text)[:_MOST_STEPS]
    if not is_split(first):
        return []
    others = reader.others(prompt, _SPLITS_DRAWN, _SPLIT_TOKENS) if faults(first) > 1 else []
    return min([first, *filter(is_split, (_questions(text)[:_MOST_STEPS] for text in others))], key=faults)


def aspects(parent: TreeBranch, so_far: str, asked: Sequence[str], reader: Reader) -> list[TreeBranch]:
    """What else must be known to answer the root, as far as nobody has asked it."""
    reply = reader.write(prompts.what_else(so_far, parent.text), 24 * _MOST_ASPECTS)
    lines = _questions(reply.text.rpartition("\n")[0] if reply.cut else reply.text)
    new: list[str] = []
    for line in lines:
        known = [*asked, *new]
        repeats = likeness(reader.model.embedder, [line], known).max() >= _SAME_QUESTION
        if not (repeats or question_key(line) in map(question_key, known) or BLANK in line):
            new.append(line)
    return [_child(parent, at, text, "aspect") for at, text in enumerate(new[:_MOST_ASPECTS])]


def question_key(question: str) -> tuple[str, ...]:
    """What two wordings of one question share: the stems of its words in order, without most grammar."""
    language = language_of(question)
    return tuple(stem(word, language) for word in words(question) if word not in language.function_words)


def _questions(reply: str) -> list[str]:
    lines = (" ".join(line.split()) for line in _LINE.findall(reply))
    return [line for line in lines if line.endswith(("?", "？", "؟")) and len(line) <= _LONGEST_QUESTION]


def _child(parent: TreeBranch, place: int, text: str, role: Role, needs: str | None = None) -> TreeBranch:
    id = f"Question/{digest_of(parent.id, place, text)}"
    return TreeBranch(id, text, role, parent.id, needs, (*parent.place, place))
