"""An answer's text where no model words it."""

from collections.abc import Sequence

from factwalk.events import Alternative, Answer
from factwalk.text.languages import Language
from factwalk.text.tokens import tokenize

VALUES_NAMED = 10
_MOST_ALTERNATIVES = 3


def joined(values: Sequence[str], language: Language) -> str:
    """ "A, B and C"; of a long list, the first few and how many more."""
    phrases = language.phrases
    names = [" ".join(value.replace("\n", ", ").split()) for value in values[:VALUES_NAMED]]
    if len(values) > len(names):
        return f"{', '.join(names)} {phrases['more'].format(count=len(values) - len(names))}"
    return f" {phrases['and']} ".join(filter(None, (", ".join(names[:-1]), names[-1])))


def listed(values: Sequence[str], language: Language) -> str:
    """The values as a reply. A long one begins with their number."""
    text = joined(values, language)
    if len(values) > VALUES_NAMED:
        text = f"{language.phrases['many'].format(count=len(values))} {text}"
    # A full stop would spoil an address for copying.
    return text if text.endswith((".", "!", "?")) or "://" in text.rpartition(" ")[2] else f"{text}."


def unsure(question: str, readings: Sequence[Alternative], confidence: float | None = None) -> Answer:
    """Of readings that give the same values, the first stands for all."""
    different: dict[frozenset[str], Alternative] = {}
    for reading in readings:
        different.setdefault(frozenset(reading.values), reading)
    kept = list(different.values())[:_MOST_ALTERNATIVES]
    phrase = tokenize(question).language.phrases["unsure" if kept[1:] else "perhaps"]
    return Answer(question, phrase, alternatives=kept, confidence=confidence)
