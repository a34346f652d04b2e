"""Gives each feature one column, and decides once for each what it asks and what it holds."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from factwalk.researching.likeness import likeness, stems
from factwalk.researching.matrix import prompts
from factwalk.researching.matrix.claims import FeatureClaim, same_value
from factwalk.researching.reader import BELIEVED, Reader

# A run's graph keeps a solution's own names under these.
RESERVED = ("name", "alias")

_WORTH_ASKING, _COLUMNS_TRIED, _VALUES_SHOWN = 0.45, 2, 2
_LONGEST_SHOWN = 3  # words
_SOLUTION = re.compile(r"\bX\b")


@dataclass
class FeatureColumn:
    """`question` has an X for the solution, and is empty until the column is worth filling."""

    name: str
    labels: list[str] = field(default_factory=list)
    given: bool = False
    question: str = ""
    closed: bool = False
    # Words that a sentence with the value may have, for the shortlist.
    cues: str = ""

    def claims(self, claims: Sequence[FeatureClaim]) -> list[FeatureClaim]:
        return [claim for claim in claims if claim.label == self.name or claim.label in self.labels]


def asked_of(question: str, solution: str) -> str:
    return _SOLUTION.sub(lambda _: solution, question)


def with_labels(columns: list[FeatureColumn], claims: Sequence[FeatureClaim], reader: Reader | None) -> None:
    """Put each new label in a column, the commonest first. Without a reader, only like words go together."""
    placed = {label for column in columns for label in (column.name, *column.labels)}
    uses = Counter(claim.label for claim in claims if claim.label not in placed)
    for label in sorted(uses, key=lambda label: -uses[label]):
        own = [claim for claim in claims if claim.label == label]
        home = next(
            (c for c in columns if any(_key(label) == _key(one) for one in (c.name, *c.labels))), None
        )
        if home is None and reader:
            home = _same_feature(own, columns, claims, reader)
        if home:
            home.labels.append(label)
        elif label.lower() not in RESERVED:
            columns.append(FeatureColumn(label[0].upper() + label[1:] if label.islower() else label, [label]))


def settle(column: FeatureColumn, topic: str, claims: Sequence[FeatureClaim], reader: Reader) -> None:
    """The model decides the kind, unless several solutions' tables and fields agree on it.

    One field proves nothing: after a feature's name, a page often just praises it.
    """
    own = column.claims(claims)
    kinds = {claim.solution: claim.is_closed for claim in own if not claim.hint}
    if len(kinds) > 1 and (all(kinds.values()) or not any(kinds.values())):
        column.closed = all(kinds.values())
    else:
        values = dict.fromkeys(c.value for c in own if 0 < len(c.value.split()) <= _LONGEST_SHOWN)
        kind = prompts.column_kind(topic, column.name, [*values][:_VALUES_SHOWN])
        column.closed = reader.choose(*kind)[0] >= BELIEVED
    reply = reader.write(prompts.column_question(topic, column.name, column.closed), 48)
    question, _, cues = map(str.strip, reply.text.partition("\n")[0].partition("|"))
    column.question = (
        question if _SOLUTION.search(question) else prompts.plain_question(column.name, column.closed)
    )
    column.cues = cues


def _key(label: str) -> frozenset[str] | str:
    return stems(label) or label


def _same_feature(
    own: list[FeatureClaim], columns: list[FeatureColumn], claims: Sequence[FeatureClaim], reader: Reader
) -> FeatureColumn | None:
    # Where the user has named the features, no other column is shown.
    columns = [column for column in columns if column.given] or columns
    scores = likeness(reader.model.embedder, [own[0].label.lower()], [c.name.lower() for c in columns])[0]
    for at in (-scores).argsort(kind="stable")[:_COLUMNS_TRIED].tolist():
        theirs = columns[at].claims(claims)
        # One page that gives a solution a value under each of two labels means two features.
        differ = any(
            (a.solution, a.page) == (b.solution, b.page) and not same_value(a.value, b.value)
            for a in own
            for b in theirs
        )
        if scores[at] >= _WORTH_ASKING and not differ:
            shown = (_shown(columns[at].name.lower(), theirs), _shown(own[0].label.lower(), own))
            if reader.choose(*prompts.same_feature(*shown))[0] >= BELIEVED:
                return columns[int(at)]
    return None


def _shown(label: str, claims: Sequence[FeatureClaim]) -> str:
    return f"{label}: {claims[0].value}" if claims and claims[0].value else label
