"""From what the model says about the kept triples to an `Answer`."""

import re
from collections.abc import Iterator, Sequence

from factwalk.answering.memory import from_memory
from factwalk.answering.reference.replies import contains, likeness, split_values
from factwalk.answering.reference.trail import Hop, Trail
from factwalk.events import Answer, Event
from factwalk.text import search_key, words
from factwalk.text.tokens import tokenize

NO_SEEDS = "Nothing in the question was found in the graph."
DEAD_END = "The search came to a dead end."
TOO_DEEP = "The facts found within the depth limit do not answer the question."
UNUSABLE_REPLY = "The model's reply could not be used, which ended the search."
_CUT = "Some candidates did not fit the prompt. Those that share most words with the question were shown."
_NARROW = "The graph has more facts of this kind than the search kept."
_NOT_IN_TRIPLES = "The model's answer is not in the facts that it found."
_YES_OR_NO = re.compile(r"\s*(yes|no)\s*(?:,|[.!]?\s*$)", re.IGNORECASE)


def give_up(trail: Trail, reason: str) -> Iterator[Event]:
    return from_memory(trail.question, trail.model, f"{reason} {_CUT}" if trail.cut else reason)


def conclude(trail: Trail, said: Sequence[str], sentence: str) -> Iterator[Event]:
    """The answer, with values spelled as stored. It is grounded only if the triples bear them all out."""
    values = list(dict.fromkeys(value for text in said for value in _as_stored(text, trail)))
    supported = [value for value in values if _is_supported(value, trail)]
    if trail.question.strict and supported != values:
        values, sentence = supported, ""
    if not values:
        yield from give_up(trail, _NOT_IN_TRIPLES)
        return
    if supported == values and goes_beyond(sentence, trail, values):
        sentence = ""
    sentence = sentence.strip() or "; ".join(values)
    notes = [_CUT] if trail.cut else []
    if supported != values:
        notice = f"{_NOT_IN_TRIPLES} It is from the model's memory, at least in part, and may be wrong."
        yield Answer(trail.question.text, sentence, values, complete=not trail.cut, notes=[notice, *notes])
        return
    decisive = [hop for hop in trail.hops if str(hop.end) in values] or trail.hops
    if any(_has_dropped_siblings(hop, trail) for hop in decisive):
        notes.append(_NARROW)
    yield Answer(
        trail.question.text,
        sentence,
        values,
        grounded=True,
        complete=not notes,
        plan="; ".join(dict.fromkeys(hop.route for hop in decisive)),
        notes=notes,
        evidence=trail.facts,
    )


def goes_beyond(sentence: str, trail: Trail, values: Sequence[str] = ()) -> bool:
    """Whether a sentence has a name or a figure that neither the question nor the triples have."""
    known = set(words(" ".join([trail.question.text, *_texts(trail), *values])))
    return any(
        (token.named or token.key.isdigit()) and not token.function and token.key not in known
        for token in tokenize(sentence).tokens
    )


def _texts(trail: Trail) -> list[str]:
    terms = ((fact.subject, fact.object, *(value for _, value in fact.qualifiers)) for fact in trail.facts)
    return list(dict.fromkeys(str(term) for group in terms for term in group))


def _as_stored(said: str, trail: Trail) -> list[str]:
    """The stored texts that `said` is a copy, a list or a sentence of. Failing that, its own items."""
    texts = _texts(trail)
    if said.strip() in texts:
        return [said.strip()]
    closest = max(texts, key=lambda text: likeness(said, text))
    if likeness(said, closest):
        return [closest]
    items = split_values(said)
    if len(items) > 1:
        return [value for item in items for value in _as_stored(item, trail)]
    key, asked = search_key(said), search_key(trail.question.text)
    if verdict := _YES_OR_NO.match(said):
        return [verdict[1].lower()]
    named = {text: part for text in texts if contains(key, part := search_key(text))}
    new = [
        text
        for text, part in named.items()
        if not contains(asked, part)
        and not any(part != other and contains(other, part) for other in named.values())
    ]
    # One name with a word or two around it is more likely another name than a sentence.
    if len(new) > 1 or (new and len(key.split()) - len(named[new[0]].split()) > 2):
        return new
    return items


def _is_supported(value: str, trail: Trail) -> bool:
    key = search_key(value)
    is_count = value.isdecimal() and len(value) < 4 and int(value) <= len(trail.facts)
    return (
        is_count
        or key in ("yes", "no")
        or any(value == text or contains(search_key(text), key) for text in _texts(trail))
    )


def _has_dropped_siblings(hop: Hop, trail: Trail) -> bool:
    branch = hop.branch
    kept = [
        f for f in trail.facts if f.relation == branch.relation and branch.entity in (f.subject, f.object)
    ]
    return len(kept) < branch.count
