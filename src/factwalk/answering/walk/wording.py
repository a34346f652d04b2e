"""Puts an answer into words. The model may do that, but it may add nothing."""

import re
from collections.abc import Generator, Sequence

from factwalk.answering.language.lexicon import Language, concepts, stem
from factwalk.answering.language.tokens import tokenize
from factwalk.answering.walk import prompts
from factwalk.events import Event, Wrote
from factwalk.graphs.plans import NO, YES
from factwalk.graphs.terms import Term
from factwalk.models.base import Model
from factwalk.text import words

_VALUES_NAMED = 10
_SENTENCE_END = re.compile(r"(?<=[\w)]{3}[.!?])\s+|\n+")


def listed(values: Sequence[Term], language: Language) -> str:
    """The values as one plain sentence in the question's language."""
    phrases = language.phrases
    if list(values) in ([YES], [NO]):
        return phrases[str(values[0])]
    names = [" ".join(str(value).replace("\n", ", ").split()) for value in values[:_VALUES_NAMED]]
    if len(values) > len(names):
        text = f"{', '.join(names)} {phrases['more'].format(count=len(values) - len(names))}"
    else:
        text = f" {phrases['and']} ".join(filter(None, (", ".join(names[:-1]), names[-1])))
    # A full stop would spoil an address for copying.
    ending = "" if text.endswith((".", "!", "?")) or "://" in names[-1] else "."
    return f"{phrases['found']} {text}{ending}"


def written(
    question: str, facts: Sequence[str], must_name: Sequence[Term], model: Model, max_tokens: int
) -> Generator[Event, None, str]:
    """The model's answer from `facts`, less each sentence that says more than they do.

    It is empty if that leaves nothing, or if one of `must_name` is missing.
    """
    language = tokenize(question).language
    text = ""
    for piece in model.stream(prompts.answer_from(facts, question, language.name), max_tokens):
        text += piece
        yield Wrote(piece)
    known = set(words(" ".join([question, *facts])))
    sentences = [part.strip() for part in _SENTENCE_END.split(text) if part.strip().endswith((".", "!"))]
    kept = " ".join(sentence for sentence in dict.fromkeys(sentences) if _keeps_to(sentence, known, language))
    return kept if all(str(term).casefold() in kept.casefold() for term in must_name) else ""


def _keeps_to(sentence: str, known: set[str], language: Language) -> bool:
    parsed = tokenize(sentence)
    if parsed.language is not language and not language.is_english:
        return False
    stems = {stem(word, language) for word in known}
    ideas = {idea for word in known for idea in concepts(word)}
    for token in parsed.tokens:
        if token.key in known or token.key.zfill(2) in known or stem(token.key, language) in stems:
            continue
        if token.key in language.months and f"{language.months.index(token.key) + 1:02}" in known:
            continue
        negates = "not" in language.roles((token.key,))
        # "Wife" may stand for "spouse", but no name or number for another.
        paraphrase = not token.named and not ideas.isdisjoint(concepts(token.key))
        if negates or not (token.function or paraphrase):
            return False
    return True
