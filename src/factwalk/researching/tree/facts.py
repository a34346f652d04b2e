"""Turns a question's answer into facts that the walk can follow."""

from typing import Any

from factwalk.researching.reader import Reader
from factwalk.researching.reader.forms import spelling
from factwalk.researching.tree import prompts
from factwalk.researching.tree.findings import CLOSED
from factwalk.researching.tree.records import InquiryCase, TreeVerdict
from factwalk.tasks import Changes
from factwalk.text import words

_TAKEN = ("name", "alias", "answer", "subquestion")


def record(changes: Changes, case: InquiryCase, verdict: TreeVerdict, reader: Reader) -> None:
    """The question gets its answer. That of a simple question about one thing is a fact about it too."""
    inquiry, finding = case.inquiry, verdict.finding
    if not verdict.grounded:
        changes.set(inquiry.id, "answer", None, rank=verdict.version)
        return
    quote = verdict.quotes[-1]
    origin: dict[str, Any] = {"source": case.passages[quote.passage].source, "quote": quote.text}
    values = finding.values if finding else (" ".join(claim.text for claim in verdict.claims),)
    changes.set(inquiry.id, "answer", values, rank=verdict.version, **origin)
    if not finding or case.children or verdict.rival or words(finding.value) in CLOSED:
        return
    thing, _, field = reader.write(prompts.field(inquiry.text), 24).text.partition("\n")[0].partition("|")
    name, relation = spelling(thing.strip(), inquiry.text), " ".join(words(field))
    if name and relation and relation not in _TAKEN:
        subject = changes.node("Thing", name)
        for value in values:
            if value[:1].isupper() and not any(map(str.isdigit, value)):
                changes.edge(subject, relation, changes.node("Thing", value), **origin)
            else:
                changes.add(subject, relation, value, **origin)
