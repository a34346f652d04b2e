"""Turns a question's answer into facts that the walk can follow."""

import re
from typing import Any

from factwalk.researching.judging import language_of, terms
from factwalk.researching.tree.kinds import alternatives, is_closed
from factwalk.researching.tree.names import TOKEN, name_spans
from factwalk.researching.tree.records import ESTABLISHED, Case, Verdict
from factwalk.tasks import Changes
from factwalk.text import words

_LONGEST_RELATION = 4
# What comes before the name in "Who founded X?" and "What is the firm that built the X?".
_ACTIVE = re.compile(
    r"(?:who|what|(?:what|which) (?!is |was |are |were )\w+|.* (?:that|which|who)) (\w+) (?:the )?",
    re.IGNORECASE,
)


def record(changes: Changes, case: Case, verdict: Verdict) -> None:
    """The question gets its answer. A firm one about one name is a fact about that name too."""
    inquiry, finding = case.inquiry, verdict.finding
    if not verdict.grounded:
        changes.set(inquiry.id, "answer", None, rank=verdict.version)
        return
    quote = verdict.quotes[-1]
    origin: dict[str, Any] = {"source": case.passages[quote.passage][0].source, "quote": quote.text}
    values = (
        finding.values if finding else (" ".join(claim.text for claim in verdict.claims if claim.quotes),)
    )
    changes.set(inquiry.id, "answer", values, rank=verdict.version, **origin)
    # An established answer is final, so its fact never has to be withdrawn.
    firm = finding and finding.confidence >= ESTABLISHED and not (verdict.through or verdict.rival)
    if firm and (statement := _statement(inquiry.text)):
        name, relation, is_object = statement
        thing = changes.node("Thing", name)
        for value in values:
            if value[:1].isupper() and not any(map(str.isdigit, value)):
                other = changes.node("Thing", value)
                changes.edge(other if is_object else thing, relation, thing if is_object else other, **origin)
            else:
                changes.add(thing, f"{relation} by" if is_object else relation, value, **origin)


def _statement(question: str) -> tuple[str, str, bool] | None:
    """The name and the relation in "Who is the mayor of Lyon?", and whether the name is its object."""
    spans, language = name_spans(question), language_of(question)
    if len(spans) != 1 or language.capital_nouns or is_closed(question) or alternatives(question):
        return None
    start, end = spans[0]
    active = _ACTIVE.fullmatch(question[:start])
    if active and terms(active[1], language) and not words(question[end:]):
        return question[start:end], active[1].lower(), True
    around = TOKEN.findall(f"{question[:start]} {question[end:]}")
    relation = [word.lower() for word in around if terms(word, language)]
    if not 0 < len(relation) <= _LONGEST_RELATION:
        return None
    # "Born" alone would not say whether it gives a time or a place.
    kind = {"when": ["date"], "where": ["place"]}.get(around[0].lower(), [])
    return question[start:end], " ".join(relation + kind), False
