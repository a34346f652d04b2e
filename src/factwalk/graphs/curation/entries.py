"""Corrections and synonyms as records, and as they are saved."""

from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any

from factwalk.graphs.curation.references import Reference
from factwalk.graphs.curation_file import Curation, Entry
from factwalk.graphs.terms import Kind, Literal, Relation

CORRECTIONS, SYNONYMS = "corrections", "synonyms"


class CorrectionAction(StrEnum):
    REPLACE = "replace"
    ADD = "add"
    REMOVE = "remove"


@dataclass(frozen=True)
class Correction:
    """One change to a node's relation. A removal without `values` removes them all.

    `before` is what the relation had when the change was made. `applies` is false while the graph lacks a
    node that it names.
    """

    number: int
    made: str
    action: CorrectionAction
    subject: Reference
    relation: Relation
    values: tuple[Reference | Literal, ...]
    before: tuple[str, ...] = ()
    applies: bool = True

    def __str__(self) -> str:
        values = ", ".join(map(str, self.values))
        change = {
            CorrectionAction.REPLACE: f"{values} in place of {', '.join(self.before) or 'no value'}",
            CorrectionAction.ADD: f"also {values}" if self.before else values,
            CorrectionAction.REMOVE: f"not {values}" if values else "no value",
        }
        return f"{self.subject}, {self.relation}: {change[self.action]}"

    def to_json(self) -> dict[str, Any]:
        """For people: names alone."""
        names = {"subject": str(self.subject), "relation": str(self.relation), "action": self.action.value}
        values = {"values": list(map(str, self.values)), "before": list(self.before)}
        return {**vars(self), **names, **values, "text": str(self)}

    def entry(self) -> Entry:
        return {
            "action": self.action,
            "subject": asdict(self.subject),
            "relation": [self.relation.id, self.relation.name],
            "values": [asdict(value) for value in self.values],
            "before": self.before,
        }

    @classmethod
    def of(cls, entry: Entry) -> "Correction":
        values = (
            Literal(v["text"], Kind(v["kind"])) if "text" in v else Reference.of(v) for v in entry["values"]
        )
        return cls(
            entry["number"],
            entry["made"],
            CorrectionAction(entry["action"]),
            Reference.of(entry["subject"]),
            Relation(*entry["relation"]),
            tuple(values),
            tuple(entry["before"]),
        )


@dataclass(frozen=True)
class Synonym:
    """`synonym` is another word for the relation, or the node or value, that is called `name`."""

    number: int
    made: str
    name: str
    synonym: str
    is_relation: bool

    def __str__(self) -> str:
        return f"{self.synonym} means {'the relation ' * self.is_relation}{self.name}"

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "text": str(self)}


def corrections_in(curation: Curation) -> list[Correction]:
    with curation.explained():
        return list(map(Correction.of, curation.entries(CORRECTIONS)))


def synonyms_in(curation: Curation) -> list[Synonym]:
    with curation.explained():
        return [Synonym(**entry) for entry in curation.entries(SYNONYMS)]
