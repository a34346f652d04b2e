"""Every prompt of the reference methods. Each is a fixed prefix, to which `posed` adds the request."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from factwalk.answering.question import Question
from factwalk.models.base import Prompt, Schema, record_schema
from factwalk.text import shorten

_TURNS_REMEMBERED = 3


def posed(prefix: Prompt, question: Question, *lines: str, after: Sequence[str] = ()) -> Prompt:
    """The prefix, then `after`, the end of the conversation, the question and `lines`.

    A small model loses sight of a question that a long list follows.
    """
    earlier = [
        f"Earlier question: {shorten(turn.question, 200)}\nIts answer: {shorten(turn.answer, 300)}"
        for turn in question.history[-_TURNS_REMEMBERED:]
    ]
    return replace(prefix, user="\n".join([*after, *earlier, f"Question: {question.text}", *lines]))


IO = Prompt(
    "",
    "Answer the question in its own language. Give only the answer, such as a name, a number, a date, yes or "
    "no, with no explanation. Separate several answers with semicolons.",
)

COT = Prompt(
    "",
    "Reason step by step in a few short sentences. Then end with the answer in curly braces, in the language "
    "of the question. Separate several answers with semicolons.",
    (
        (
            "Question: Which element is named after the discoverer of X-rays?",
            "First, X-rays were discovered by Wilhelm Röntgen. Second, element 111 was named in his honour. "
            "The answer is {roentgenium}.",
        ),
        (
            "Question: Which moons orbit the fourth planet from the Sun?",
            "First, the fourth planet is Mars. Second, Mars has two moons. The answer is {Phobos; Deimos}.",
        ),
        (
            "Question: Does a spider have more legs than an ant?",
            "First, a spider has eight legs. Second, an ant has six. The answer is {yes}.",
        ),
    ),
)

_SCORING = (
    "Rate how much each helps to answer the question, from 0 to 1, so that the scores add up to 1. Write one "
    "line for each, with its name copied exactly, in the form {name (Score: 0.5)}."
)

SCORE_RELATIONS = Prompt(
    "",
    f"You search a knowledge graph. Select the most useful of an entity's relations. {_SCORING}",
    (
        (
            "Question: Where does the plant that gives us vanilla grow wild?\nEntity: vanilla\nRelations:\n"
            "colour\nharvested_from\ninverse of flavoured_with\nprice_per_kilo\nSelect up to 2.",
            "{harvested_from (Score: 0.9)}\n{inverse of flavoured_with (Score: 0.1)}",
        ),
        (
            "Question: Which minerals contain beryllium?\nEntity: beryllium\nRelations:\n"
            "atomic number\ndiscovered in\nmelting point\noccurs with\ninverse of has element\n"
            "Select up to 3.",
            "{inverse of has element (Score: 0.7)}\n{occurs with (Score: 0.2)}\n{discovered in (Score: 0.1)}",
        ),
    ),
)

SCORE_ENTITIES = Prompt(
    "",
    f"You search a knowledge graph. Select the most useful of the entities behind a relation. {_SCORING}",
    (
        (
            "Question: Which moon of Saturn has lakes?\nFrom: Saturn\nRelation: inverse of orbits\n"
            "Entities:\n"
            "Mimas\nEnceladus\nTitan\nRhea\nSelect up to 2.",
            "{Titan (Score: 0.8)}\n{Enceladus (Score: 0.2)}",
        ),
        (
            "Question: Which herbs go into green sauce?\nFrom: green sauce\nRelation: ingredient\nEntities:\n"
            "sorrel\negg\nchervil\nsalt\nchives\nSelect up to 3.",
            "{sorrel (Score: 0.34)}\n{chervil (Score: 0.33)}\n{chives (Score: 0.33)}",
        ),
    ),
)

_VANILLA = "Question: Where does the plant that gives us vanilla grow wild?"
_PLANT = "vanilla | harvested_from | flat-leaved orchid"
_HOME = (
    "flat-leaved orchid | native_to | Mexico\nflat-leaved orchid | native_to | Belize\n"
    "flat-leaved orchid | growth_form | vine"
)
_ONE_STEP = f"{_VANILLA}\nTriples:\n{_PLANT}"
_TWO_STEPS = f"{_ONE_STEP}\n{_HOME}"
_TIN = (
    "Question: At what temperature does tin melt?\nTriples:\ntin | symbol | Sn\ntin | melting point | 232 °C"
)

JUDGE_PATHS = Prompt(
    "",
    "Decide whether the triples from a knowledge graph are enough to answer the question. "
    "Begin with {Yes} or "
    "{No}, then give the reason in one sentence.",
    (
        (_TIN, "{Yes}. A triple gives the melting point of tin."),
        (_ONE_STEP, "{No}. The triples name the plant, but not where it grows."),
        (_TWO_STEPS, "{Yes}. The triples name the plant and where it is native."),
    ),
)

ANSWER_FROM_PATHS = Prompt(
    "",
    "Answer the question from the triples, in the language of the question. Put the answer in curly braces, "
    "copied exactly and in full from the triples. Separate several answers with semicolons.",
    (
        (_TIN, "Tin melts at {232 °C}."),
        (_TWO_STEPS, "Vanilla comes from the flat-leaved orchid, which is native to {Mexico; Belize}."),
    ),
)

_TEXT = {"type": "string"}
_TEXTS = {"type": "array", "items": _TEXT}


def _reasoned(**fields: Any) -> Schema:
    # The bound keeps a small model from spending its whole reply on the reason.
    return record_schema(reason={**_TEXT, "maxLength": 400}, **fields)


def list_schema(key: str, most: int, among: list[str] | None = None) -> Schema:
    item = {**_TEXT, "enum": among} if among else _TEXT
    return _reasoned(**{key: {"type": "array", "items": item, "minItems": 1, "maxItems": most}})


VERDICT_SCHEMA = _reasoned(sufficient={"type": "boolean"}, machine_answer=_TEXTS, human_answer=_TEXT)


def _formatted(task: str, constraints: str, schema: str, request: str, **reply: Any) -> Prompt:
    system = (
        "Role: You answer questions by searching a knowledge graph, one step at a time.\n"
        f"Task: {task}\n"
        f"Constraints: {constraints} The reason is one short sentence. Reply with JSON only.\n"
        f'Schema: {{"reason": string, {schema}}}'
    )
    return Prompt("", system, ((request, json.dumps(reply, ensure_ascii=False)),))


_COPYING = "Copy each pick exactly from the rows, best first. Never pick what is not listed."

WRITE_SEARCH_TERMS = _formatted(
    "Write search terms that find the entities which the question starts from.",
    "Each term is the name of one thing that the question mentions, spelled as there. "
    "Do not guess the answer.",
    '"terms": [string]',
    "Question: Where does the supplier of Blue Anchor buy its beryllium?\nWrite up to 3 terms.",
    reason="The names written in the question are 'Blue Anchor' and 'beryllium'.",
    terms=["Blue Anchor", "beryllium"],
)

PICK_SEEDS = _formatted(
    "Pick the entities that the question mentions.",
    _COPYING,
    '"picks": [string]',
    f"Rows (entity):\nvanilla sugar\nvanilla\npower plant\nwild rice\nPick up to 3.\n{_VANILLA}",
    reason="The question starts from vanilla itself.",
    picks=["vanilla"],
)

PICK_RELATIONS = _formatted(
    "Pick the rows whose relation most likely leads from its entity towards the answer.",
    _COPYING,
    '"picks": [string]',
    "Rows (entity | relation):\nvanilla | colour\nvanilla | grown_in\nvanilla | harvested_from\n"
    f"vanilla | price_per_kilo\nPick up to 3.\n{_VANILLA}",
    reason="The question's words 'plant that gives' and 'grow' match harvested_from and grown_in.",
    picks=["vanilla | harvested_from", "vanilla | grown_in"],
)

PICK_TRIPLES = _formatted(
    "Pick the triples that answer the question or lead towards the answer.",
    _COPYING,
    '"picks": [string]',
    "Rows (head | relation | tail):\n"
    "green sauce | ingredient | egg\ngreen sauce | ingredient | sorrel\ngreen sauce | served_with | potato\n"
    "green sauce | ingredient | chervil\nPick up to 3.\nQuestion: Which herbs go into green sauce?",
    reason="Sorrel and chervil are the herbs among the ingredients.",
    picks=["green sauce | ingredient | sorrel", "green sauce | ingredient | chervil"],
)

JUDGE_TRIPLES = _formatted(
    "Decide whether the triples are enough to answer the question. If they are, answer it.",
    "Use only the triples. machine_answer lists just the answers, each copied exactly and in full from the "
    "triples, or a number, yes or no. human_answer is a sentence in the language of the question. "
    "If a needed "
    "fact is missing, sufficient is false and both answers are empty.",
    '"sufficient": boolean, "machine_answer": [string], "human_answer": string',
    f"Triples:\n{_PLANT}\n{_HOME}\n{_VANILLA}",
    reason="The plant that gives us vanilla is the flat-leaved orchid, and its native_to triples are there.",
    sufficient=True,
    machine_answer=["Mexico", "Belize"],
    human_answer="The vanilla plant grows wild in Mexico and Belize.",
)
# With only the example above, a small model finds any triples sufficient and never takes a second step.
_NOT_YET = {
    "reason": "The plant that gives us vanilla is the flat-leaved orchid, but no triple says where it grows.",
    "sufficient": False,
    "machine_answer": [],
    "human_answer": "",
}
JUDGE_TRIPLES = replace(
    JUDGE_TRIPLES,
    examples=((f"Triples:\n{_PLANT}\n{_VANILLA}", json.dumps(_NOT_YET)), *JUDGE_TRIPLES.examples),
)


SQL = "Write one SQLite query over these tables that answers the question. Reply with the query alone."
SQL_REPAIR = "{request}\n\nThis query failed:\n{query}\nThe error: {error}\nWrite a correct query."
