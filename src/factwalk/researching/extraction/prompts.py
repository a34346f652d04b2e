"""What the model is asked. Raise VERSION when a change here calls for reading all prose anew."""

from collections.abc import Sequence

from factwalk.models.base import Prompt
from factwalk.researching.reader import Form

VERSION = 1
OTHER = "something else"

FACTS = Form(
    "List the facts that the text states about named things. Copy names, dates and figures exactly. Put the "
    "name in place of words such as she, it or the company. Give each object a line of its own, as a bare name "
    "or value, and keep the relation short. Leave out what is only wished, asked or denied.",
    ("subject", "relation", "object"),
    (
        (
            "# Mia Dorn\n[1] Mia Dorn (born 4 May 1950 in Basel) is a Swiss engineer, and the daughter of Urs Dorn.\n"
            "[2] In 1981 she founded Haldor with Ole Lund.\n[3] The company makes the Orion and Vega kettles, and "
            'hopes to open in Oslo.\n[4] Her life inspired Tom Reyes\'s best-selling novel "Iron Spout" (1994).',
            "Mia Dorn | birth date | 4 May 1950 | 1\nMia Dorn | birthplace | Basel | 1\n"
            "Mia Dorn | is a | Swiss engineer | 1\nMia Dorn | father | Urs Dorn | 1\n"
            "Haldor | founded by | Mia Dorn | 2\nHaldor | founded by | Ole Lund | 2\nHaldor | founded in | 1981 | 2\n"
            "Haldor | makes | Orion | 3\nHaldor | makes | Vega | 3\nIron Spout | inspired by | Mia Dorn | 4\n"
            "Iron Spout | author | Tom Reyes | 4\nIron Spout | year | 1994 | 4",
        ),
        ("# Welcome\n[1] We are glad that you came.\n[2] Have a look around!", "none"),
        (
            "# Grey Harbour\n[1] Tom Reyes reads from this novel on 3 June 2019 at 19:30 in Elm Court.\n"
            "[2] Tickets are €8.\nRelations to use where they fit: date, time, location, price",
            "Grey Harbour | read by | Tom Reyes | 1\nGrey Harbour | date | 3 June 2019 | 1\n"
            "Grey Harbour | time | 19:30 | 1\nGrey Harbour | location | Elm Court | 1\nGrey Harbour | price | €8 | 2",
        ),
    ),
    tokens=22,
)


FURTHER_FACTS = Form(
    "For each of the missing names and dates, give the one fact that the text states about it, with it as the "
    "object. The subject is the named thing that the text ties it to. Keep the relation short.",
    FACTS.fields,
    (
        (
            "# Mia Dorn\n[1] Mia Dorn (born 4 May 1950) founded Haldor in Basel.\n[2] Her life inspired Tom "
            'Reyes\'s novel "Iron Spout".\nMissing: 4 May 1950; Basel; Tom Reyes',
            "Mia Dorn | birth date | 4 May 1950 | 1\nHaldor | founded in | Basel | 1\n"
            "Iron Spout | author | Tom Reyes | 2",
        ),
        (
            "# Skua\n[1] The Skua is a 1998 ferry that serves Holm.\n[2] She was the first flagship of the "
            "Tarn Line.\nMissing: 1998; Tarn Line",
            "Skua | year | 1998 | 1\nSkua | first flagship of | Tarn Line | 2",
        ),
    ),
    tokens=FACTS.tokens,
)
_ITEMS = (
    ("founded by: the brothers Ole Lund and Per Lund", "Ole Lund; Per Lund"),
    ("born in: Basel, Switzerland", "Basel, Switzerland"),
    ("calls at: Holm, Isle of Tarn and Norwick", "Holm; Isle of Tarn; Norwick"),
    ("built by: Haldor and Sons", "Haldor and Sons"),
    ("based on: Tom Reyes's novel Grey Harbour (1994)", "Grey Harbour"),
    ("member of: Royal Society of Velden", "Royal Society of Velden"),
)


def items(relation: str, value: str) -> Prompt:
    task = "Copy the name of each thing that the value gives, with semicolons between different things."
    return Prompt(f"{relation}: {value}", task, _ITEMS, stop=("\n",))


def relations_request(wanted: Sequence[str], usual: Sequence[str]) -> str:
    if wanted:
        return f"Use only these relations: {', '.join(wanted)}"
    return f"Relations to use where they fit: {', '.join(usual)}" if usual else ""


def kind(text: str, name: str, types: Sequence[str]) -> Prompt:
    system = f"Say what a name in the text is: {', '.join(types)}, or {OTHER}."
    return Prompt(f"{text}\nWhat is {name}?", system, reply_start=f"{name} is a kind of")


_SAME = "{0} | {1} | {2}\n{0} | {3} | {2}\nDo the two say the same?"
_PAIRS = tuple(
    (_SAME.format(*parts), reply)
    for *parts, reply in (
        ("Mia Dorn", "born on", "4 May 1950", "birth date", "yes"),
        ("Haldor", "founded by", "Ole Lund", "founded in", "no"),
        ("Haldor", "based in", "Oslo", "headquarters", "yes"),
        ("Mia Dorn", "father", "Urs Dorn", "father of", "no"),
        ("Grey Harbour", "author", "Tom Reyes", "written by", "yes"),
        ("Grey Harbour", "edited by", "Tom Reyes", "written by", "no"),
        ("Mia Dorn", "died in", "Basel", "born in", "no"),
    )
)


def same_relation(subject: str, relation: str, end: str, other: str) -> tuple[Prompt, list[str]]:
    task = "Say whether two wordings of a fact mean exactly the same."
    return Prompt(_SAME.format(subject, relation, end, other), task, _PAIRS), ["yes", "no"]
