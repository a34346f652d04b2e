"""How a larger model reads: it lists a piece's facts in one reply, which code then holds against the text."""

from typing import Any

from factwalk.models.base import Model
from factwalk.researching.extraction import prompts
from factwalk.researching.extraction.page import relation_name
from factwalk.researching.extraction.pieces import Finding, Piece, Wanted
from factwalk.sources.content import one_line
from factwalk.sources.sentences import split_sentences

_VALUE = "value"
_MOST_FACTS = 25
_TOKENS_PER_FACT = 60


def fill(model: Model, piece: Piece, wanted: Wanted) -> tuple[list[Finding], dict[str, str]]:
    """The findings, and the type of each name."""
    sentences = split_sentences(piece.text)
    most = min(_MOST_FACTS, 3 * len(sentences) + 3)
    reply = model.fill(
        prompts.facts(piece, sentences, wanted), _schema(wanted, most), most * _TOKENS_PER_FACT
    )
    findings, types = [], {}
    for fact in reply["facts"]:
        subject, end, literal = (
            one_line(fact["subject"]),
            one_line(fact["object"]),
            fact["object_type"] == _VALUE,
        )
        relation = fact["relation"] if wanted.relations else relation_name(fact["relation"])
        if subject and relation and end and 1 <= fact["sentence"] <= len(sentences):
            findings.append(Finding(subject, relation, end, int(fact["sentence"]) - 1, literal))
            types[subject] = one_line(fact["subject_type"])
            types |= {} if literal else {end: one_line(fact["object_type"])}
    return findings, {name: "" if kind == prompts.OTHER else kind for name, kind in types.items()}


def _schema(wanted: Wanted, most: int) -> dict[str, Any]:
    def text(choices: tuple[str, ...] = (), *more: str) -> dict[str, Any]:
        return {"type": "string"} | ({"enum": list(dict.fromkeys([*choices, *more]))} if choices else {})

    def record(**properties: Any) -> dict[str, Any]:
        return {
            "type": "object",
            "properties": properties,
            "required": [*properties],
            "additionalProperties": False,
        }

    fact = record(
        sentence={"type": "integer"},
        subject=text(),
        subject_type=text(wanted.types, prompts.OTHER),
        relation=text(wanted.relations),
        object=text(),
        object_type=text(wanted.types, prompts.OTHER, _VALUE),
    )
    return record(facts={"type": "array", "items": fact, "maxItems": most})
