"""Answers as text: for clients that show nothing else, and for downloads."""

import re
from collections.abc import Callable, Sequence

from factwalk.events import with_units
from factwalk.server.failures import Json
from factwalk.text import printable, shorten

NOT_GROUNDED = "NOT GROUNDED: this is not from the graph. It is the model's memory, and may be wrong."
NO_ANSWER = "NOT GROUNDED: the graph has no answer to this."
UNSURE = "NOT GROUNDED: the question can be read in several ways."
_LISTED_IN_A_REPLY = 50
_ANY_MARKUP = re.compile(r"[\\`*_\[\]<>&|~$#]|^[-+=]|(?<=^\d)[.)]")
# What would make a chat client load an image, run HTML or disguise a link.
_ACTIVE_MARKUP = re.compile(r"\\*(?:<(?=[A-Za-z/!?])|\](?=[(\[:]))")


def reply_text(answer: Json) -> str:
    """The answer comes first, as a paragraph of its own. Names keep their spelling where that is safe."""
    return inert("\n\n".join(_paragraphs(answer, _LISTED_IN_A_REPLY, _in_cell, str)))


def step_line(event: Json) -> str:
    """A step in words, or nothing for one that is not worth a line."""
    match event["event"]:
        case "queued" if event["position"]:
            text = f"Waiting at place {event['position']} in the queue."
        case "progress":
            text = event["task"] + (f": {event['done'] / event['total']:.0%}" if event["total"] else "")
        case "linked" if event["links"]:
            text = "Found " + ", ".join(link["terms"][0]["name"] for link in event["links"] if link["terms"])
        case "chosen" if event["options"]:
            text = "Following " + "; ".join(option["text"] for option in event["options"])
        case "remark":
            text = event["text"]
        case _:
            return ""
    return inert(one_line(text))


def inert(text: str) -> str:
    return _ACTIVE_MARKUP.sub(_escape, text)


def conversation_markdown(conversation: Json) -> str:
    parts = [f"# {_literal(conversation['title'])}"]
    for turn in conversation["turns"]:
        parts.append(f"## {_literal(turn['question'])}")
        if turn["answer"]:
            parts += _paragraphs(turn["answer"], None, _literal, _literal)
        else:
            parts.append(f"Failed: {_literal(turn['error']['message'])}" if turn["error"] else "No answer.")
    return "\n\n".join(parts) + "\n"


def fact_line(fact: Json) -> str:
    qualifiers = ", ".join(f"{key}: {value}" for key, value in fact["qualifiers"].items())
    line = f"{fact['subject']} → {fact['relation']} → {fact['object']}"
    return one_line(f"{line} ({qualifiers})" if qualifiers else line)


def one_line(text: str) -> str:
    """So that a value cannot pass for another line of the reply."""
    return printable(shorten(text, 2000))


def _paragraphs(
    answer: Json, most: int | None, in_cell: Callable[[str], str], in_line: Callable[[str], str]
) -> list[str]:
    doubt = NOT_GROUNDED if answer["values"] else UNSURE if answer["alternatives"] else NO_ANSWER
    cut = [] if answer["complete"] else ["INCOMPLETE: a limit cut the result, so there may be more."]
    query, rows = answer["query"], answer["rows"]
    is_table = rows and (len(answer["columns"]) > 1 or (query and (rows[1:] or not answer["values"])))
    unsaid = not is_table and any(value not in answer["answer"] for value in answer["values"])
    head = [("", [answer["answer"]]), ("", ([] if answer["grounded"] else [doubt]) + cut)]
    tail = [
        ("Values", answer["values"] if unsaid else []),
        ("Notes", answer["notes"]),
        ("", [f"Reading: {answer['reading']}"] if query else []),
        ("", [f"Plan: {answer['plan']}"] if answer["plan"] and not query else []),
        ("Other readings", [_alternative(other) for other in answer["alternatives"]]),
        # Facts that an ungrounded answer passed on its way must not look like its support.
        ("Evidence" if answer["grounded"] else "Checked", [fact_line(fact) for fact in answer["evidence"]]),
        ("Sources", [_citation(*numbered) for numbered in enumerate(answer["citations"], 1)]),
    ]
    before, after = (
        [_block(heading, list(map(in_line, _first(lines, most)))) for heading, lines in blocks if lines]
        for blocks in (head, tail)
    )
    table = [_table(answer, most, in_cell)] if is_table else []
    return [*before, *table, *([_code(query)] if query else []), *after]


def _table(answer: Json, most: int | None, escaped: Callable[[str], str]) -> str:
    header, rows = with_units(answer["columns"], answer["units"]), answer["rows"][:most]
    lines = [f"| {' | '.join(escaped(cell or '') for cell in row)} |" for row in (header, *rows)]
    lines.insert(1, "| --- " * len(header) + "|")
    rest = len(answer["rows"]) - len(rows)
    return "\n".join(lines) + (f"\n\n… and {rest:,} more rows" if rest else "")


def _in_cell(text: str) -> str:
    return re.sub(r"\\*\|", _escape, one_line(text))


def _code(sql: str) -> str:
    """On one line, where nothing in it can close the fence."""
    return f"```sql\n{printable(' '.join(sql.split()))}\n```"


def _alternative(other: Json) -> str:
    return f"{other['reading']} → {'; '.join(_first(other['values'], 5)) or 'nothing'}"


def _citation(number: int, citation: Json) -> str:
    return f"[{number}] {citation['title']} ({citation['source']}): “{citation['quote']}”"


def _first(lines: Sequence[str], most: int | None) -> list[str]:
    shown = [printable(" ".join(line.split())) for line in lines[:most]]
    return shown + ([f"… and {len(lines) - len(shown):,} more"] if len(lines) > len(shown) else [])


def _block(heading: str, lines: Sequence[str]) -> str:
    return "\n".join([f"{heading}:", *(f"- {line}" for line in lines)] if heading else lines)


def _literal(text: str) -> str:
    return _ANY_MARKUP.sub(_escape, printable(" ".join(text.split())))


def _escape(match: re.Match[str]) -> str:
    return "".join(f"\\{character}" for character in match[0])
