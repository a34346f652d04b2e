"""Puts an answer into words. The model frames the values without seeing them, so it can add no fact."""

import re
from collections.abc import Generator, Sequence
from dataclasses import replace

from factwalk.answering.choices import chosen
from factwalk.answering.fact_text import name_of
from factwalk.answering.question import Question
from factwalk.answering.stock import VALUES_NAMED, joined
from factwalk.errors import InvalidReply
from factwalk.events import Answer, Event, Wrote
from factwalk.graphs.plans import Start, Top
from factwalk.graphs.view.figures import with_unit
from factwalk.models.base import Model, Prompt
from factwalk.text import search_key, words
from factwalk.text.languages import stem
from factwalk.text.tokens import tokenize

_ONE, _SEVERAL = "[X]", "[X, Y]"
_FRAME_TASK = (
    "Answer in one short sentence, in the question's language and in its own words. Put the answer's "
    "placeholder where the answer belongs."
)
_FRAME_EXAMPLES = (
    (f"who brought out Emma?\nAnswer: {_ONE}", f"Emma was brought out by {_ONE}."),
    (f"Which ferries call at Holm?\nAnswer: {_SEVERAL}", f"{_SEVERAL} call at Holm."),
    (f"Wann beginnt Töpfern?\nAnswer: {_ONE}", f"Töpfern beginnt um {_ONE}."),
    (f"How many horses do we have?\nAnswer: {_ONE}", f"You have {_ONE} horses."),
    (f"average toll in 2019\nAnswer: {_ONE}", f"The average toll in 2019 was {_ONE}."),
)
_LONGEST_FRAMED, _LONGEST_QUESTION = 80, 140
_SENTENCE_END = re.compile(r"(?<=[\w)-]{3}[.!?])\s+|\n+")
_SENTENCE = re.compile(r"(?:\S+ ){3,}\S{4,}[.!?]")
_STATED_TASK = 'Say whether the facts state the claim. Reply "yes" or "no".'


def strangers(text: str, known: str) -> list[str]:
    """The names and figures of `text` that `known` does not have."""
    sentence, have = tokenize(text), set(words(known))
    have |= {word.lstrip("0") for word in have}
    months = [month for number, month in enumerate(sentence.language.months, 1) if str(number) in have]
    marked = (token for token in sentence.tokens if token.named or token.key.isdigit())
    return [
        t.text for t in marked if have.isdisjoint((t.key, t.key.removesuffix("s"))) and t.key not in months
    ]


def framed(answer: Answer, model: Model) -> Answer:
    """A short result inside a sentence. Any other reads best as it is."""
    values, question = answer.values, answer.question
    is_short = 0 < len(values) <= VALUES_NAMED and max(map(len, values)) <= _LONGEST_FRAMED
    is_one_column = len(answer.columns) <= 1
    if not (answer.grounded and is_short and is_one_column and len(question) <= _LONGEST_QUESTION):
        return answer
    # To say which of its names wins, the model would have to know the answer.
    if values in (["yes"], ["no"]) or _is_among_names(answer):
        return answer
    if any(_SENTENCE.fullmatch(value) for value in values):
        return answer
    mark = _SEVERAL if values[1:] else _ONE
    prompt = Prompt(
        f"{name_of(question, _LONGEST_QUESTION)}\nAnswer: {mark}", _FRAME_TASK, _FRAME_EXAMPLES, stop=("\n",)
    )
    try:
        reply = model.write(prompt, 60)
    except InvalidReply:
        return answer
    before, found, after = reply.text.strip().partition("\n")[0].partition(mark)
    frame = f"{before} {after}"
    # A word more than the question has may be a unit or a currency that the model made up.
    if (
        reply.cut
        or not found
        or "[" in frame
        or strangers(frame, question)
        or not _is_bare(before, after, question)
    ):
        return answer
    shown = [with_unit(value, answer.units[0] if answer.units else "") for value in values]
    text = joined(shown, tokenize(question).language)
    return replace(answer, answer=before + text + ("" if "://" in text and after == "." else after))


def _is_among_names(answer: Answer) -> bool:
    """As in "which is longer, A or B?"."""
    asked = f" {search_key(answer.question)} "
    is_ranking = isinstance(answer.program, Top) and isinstance(answer.program.source, Start)
    return is_ranking or any(
        f" {search_key(value)} " in asked for value in answer.values if not value.isdigit()
    )


def _is_bare(before: str, after: str, question: str) -> bool:
    """Whether what touches the placeholder is grammar, or the question's own."""
    language = tokenize(question).language
    known = {stem(word, language) for word in words(question)}
    touching = words(after)[:1]
    symbols = (before.rstrip()[-1:] + after.lstrip()[:1]).strip(".,:;'\"“”„")
    foreign = any(not mark.isalnum() and mark not in question for mark in symbols)
    return not foreign and all(w in language.function_words or stem(w, language) in known for w in touching)


def from_facts(question: Question, facts: Sequence[str], model: Model) -> Generator[Event, None, str]:
    """The model's answer from `facts`, less each sentence that says more than they do."""
    known, language = "\n".join(facts), tokenize(question.text).language
    task = "Answer in the question's language, in two or three short sentences. Use only the facts given."
    text = ""
    for piece in model.stream(Prompt(f"{known}\n\n{question.text}", task), model.profile.reading_budget // 5):
        text += piece
        yield Wrote(piece)
    stems = {stem(word, language) for word in words(f"{known} {question.text}")}

    def is_stated(sentence: str) -> bool:
        if strangers(sentence, f"{known} {question.text}"):
            return False
        if all(token.function or stem(token.key, language) in stems for token in tokenize(sentence).tokens):
            return True
        return chosen(model, Prompt(f"{known}\n\nClaim: {sentence}", _STATED_TASK), ["yes", "no"]) == "yes"

    sentences = [part.strip() for part in _SENTENCE_END.split(text) if part.strip().endswith((".", "!"))]
    return " ".join(filter(is_stated, dict.fromkeys(sentences)))
