"""Short answers in passages: the reader points at some, and the language model names one."""

import re
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import replace

from factwalk.models.base import Model, Prompt
from factwalk.researching.judging import Judge, language_of, terms
from factwalk.researching.tree import prompts
from factwalk.researching.tree.evidence import evidence
from factwalk.researching.tree.kinds import fits
from factwalk.researching.tree.names import mentions, names_in, subject_of
from factwalk.researching.tree.records import ESTABLISHED, PLAUSIBLE, SUPPORTED, Finding, Quote
from factwalk.researching.tree.retrieving import Scored, with_title
from factwalk.sources import Passage
from factwalk.text import WORD, words

_KEPT = 6
_WRONG_KIND = 16.0
_OTHER_SUBJECT = 14.0
# What a small model's word is worth: as the reader's log-odds where the reader has less, and on top of that.
_NAMED_FLOOR = -12.0
_NAMED_BONUS = 6.0
_JOINED = 24.0


def pointed_at(question: str, passages: Sequence[Scored], judge: Judge) -> list[Finding]:
    """The reader's answers, best first."""
    found = []
    for passage, relevance in passages:
        # The title is there for the reader only where the text itself does not say what it is about.
        text = passage.text if mentions(passage.text, subject_of(passage.title)) else with_title(passage)
        offset = len(text) - len(passage.text)
        for span in judge.spans(question, text):
            if span.end > offset:
                value, quote = _within_sentence(passage, max(span.start - offset, 0), span.end - offset)
            else:
                value, quote = text[span.start : span.end], _closest_sentence(question, passage)
            if is_news(value := _trimmed(value), question):
                confidence = _weighed(span.score + relevance, question, value, passage, passages)
                found.append(Finding((value,), confidence, (Quote(passage.id, quote),)))
    return ranked(found)


def consulted(
    question: str,
    passages: Sequence[Scored],
    known: Sequence[Finding],
    model: Model,
    judge: Judge,
    share: float = 0.8,
    *,
    leads: bool = False,
) -> list[Finding]:
    """`known` with the model's own answer weighed in, or first if it `leads` and a passage has it.

    An answer that is in no passage has no quotes.
    """
    text, quotes = evidence(question, passages, known, model, share)
    if not quotes:
        return list(known)
    trusted = model.profile.fluent or judge.reader is None
    value = _trimmed(first_line(model, prompts.name_the_answer(text, question), 48 if trusted else 16))
    if value.lower().startswith(prompts.UNKNOWN) or not is_news(value, question):
        # The reader's answers stay as guesses, unless it is sure of them.
        doubt = ESTABLISHED - PLAUSIBLE if model.profile.fluent else _NAMED_BONUS
        return [replace(finding, confidence=finding.confidence - doubt) for finding in known]
    by_id = {passage.id: (passage, relevance) for passage, relevance in passages}
    bonus = ESTABLISHED - _NAMED_FLOOR if trusted else _NAMED_BONUS
    named = []
    for quote in quotes:
        passage, relevance = by_id[quote.passage]
        if spelled := _spelling(value, quote.text) or _spelling(value, passage.title):
            confidence = _weighed(_NAMED_FLOOR + bonus + relevance, question, spelled, passage, passages)
            named.append(
                (confidence, _shared(question, quote.text), Finding((spelled,), confidence, (quote,)))
            )
    own = [max(named, key=lambda entry: entry[:2])[2]] if named else [Finding((value,), PLAUSIBLE - 4)]
    agreeing = [replace(f, confidence=f.confidence + bonus) if alike(f.value, value) else f for f in known]
    weighed = ranked([*own, *agreeing])
    if leads and named and fits(question, value):
        weighed.sort(key=lambda finding: not alike(finding.value, value))
    return weighed


def ranked(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: -finding.confidence)[:_KEPT]


def alike(one: str, other: str) -> bool:
    """Whether two answers can be the same: one has all the words of the other."""
    first, second = (set(words(text)) - {"the", "a", "an"} for text in (one, other))
    return bool(first and second) and (first <= second or second <= first)


def first_line(model: Model, prompt: Prompt, max_tokens: int) -> str:
    """A reply, stopped at its first line break and without the start that the prompt asked for."""
    reply = ""
    with closing(piece for piece in model.stream(prompt, max_tokens)) as pieces:
        for piece in pieces:
            reply += piece
            if "\n" in reply.strip():
                break
    return reply.strip().partition("\n")[0].removeprefix(prompt.reply_start).strip()


def _weighed(score: float, question: str, value: str, passage: Passage, passages: Sequence[Scored]) -> float:
    """`score` with what the encoders miss: the answer's kind, the names asked about, and a second passage."""
    language = language_of(question)
    asked, present = terms(question, language), terms(with_title(passage), language)
    added: frozenset[str] = frozenset()
    if value[0].isupper():
        others = (with_title(other) for other, _ in passages if other != passage)
        naming = (terms(text, language) for text in others if mentions(text, value))
        added = max((asked & said - present for said in naming), key=len, default=added)
    names = [name for name in (terms(name, language) for name in names_in(question)) if name]
    shares = [len(name & (present | added)) / len(name) for name in names if not language.capital_nouns] or [
        1.0
    ]
    absent = 1 - (max(shares) + sum(shares) / len(shares)) / 2
    wrong_kind = not fits(question, value)
    score += _JOINED * len(added) / (len(asked) + 2) - _OTHER_SUBJECT * absent - _WRONG_KIND * wrong_kind
    titles = (terms(subject_of(other.title), language) for other, _ in passages)
    named = [title for title in titles if title <= asked and any(name <= title for name in names)]
    # However well it reads, a passage about something else gives only a guess.
    elsewhere = max(shares) < 0.5 or (named and not any(title <= present | added for title in named))
    return min(score, SUPPORTED - 1 + score / 100) if elsewhere else score


def is_news(value: str, question: str) -> bool:
    """Whether an answer says anything that the question does not."""
    language = language_of(question)
    return bool(terms(value, language) - terms(question, language))


def _shared(question: str, sentence: str) -> int:
    language = language_of(question)
    return len(terms(question, language) & terms(sentence, language))


def _closest_sentence(question: str, passage: Passage) -> str:
    return max(passage.sentences(), key=lambda sentence: _shared(question, sentence))


def _within_sentence(passage: Passage, start: int, end: int) -> tuple[str, str]:
    """A span of the passage, cut at the end of the sentence that it starts in, and that sentence."""
    stop, sentence = 0, passage.text
    for sentence in passage.sentences():
        stop = passage.text.index(sentence, stop) + len(sentence)
        if start < stop:
            break
    return passage.text[start : min(end, stop)], sentence


def _trimmed(value: str) -> str:
    """Without stray punctuation, or a bracket that is opened and not closed."""
    if value.count("(") > value.count(")"):
        value = value.rpartition("(")[0] or value[1:]
    elif value.count(")") > value.count("("):
        value = value.partition(")")[0]
    value = value.strip(" \t\n,;:.")
    inner_quotation = value.count('"') == 2 and (value[0] != '"' or value[-1] != '"')
    return value if inner_quotation else value.strip(' ,."“”')


def _spelling(value: str, text: str) -> str | None:
    """The model's words as `text` spells them."""
    wanted, found = words(re.sub(r"(?i)^(?:the|an?|in|on|at) ", "", value)), list(WORD.finditer(text))
    keys = words(text)
    for start in range(len(keys) - len(wanted) + 1):
        if wanted and keys[start : start + len(wanted)] == wanted:
            return (
                value if value in text else text[found[start].start() : found[start + len(wanted) - 1].end()]
            )
    return None
