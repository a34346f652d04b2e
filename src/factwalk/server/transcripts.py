"""Answers as text: for clients that show nothing else, and for downloads."""

import csv
import io
import re
from collections.abc import Sequence

from factwalk.outputs import csv_cell
from factwalk.server.failures import Json
from factwalk.text import printable, shorten

NOT_GROUNDED = "NOT GROUNDED: this is not from the graph. It is the model's memory, and may be wrong."
NO_ANSWER = "NOT GROUNDED: the graph has no answer to this."
_LISTED_IN_A_REPLY = 50
_ANY_MARKUP = re.compile(r"[\\`*_\[\]<>&|~$#]|^[-+=]|(?<=^\d)[.)]")
# What would make a chat client load an image, run HTML or disguise a link.
_ACTIVE_MARKUP = re.compile(r"\\*(?:<(?=[A-Za-z/!?])|\](?=[(\[:]))")


def reply_text(answer: Json) -> str:
    """The answer comes first, as a paragraph of its own. Names keep their spelling where that is safe."""
    blocks = _blocks(answer, _LISTED_IN_A_REPLY)
    return inert("\n\n".join(_block(*block) for block in blocks))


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
            blocks = _blocks(turn["answer"], None)
            parts += [_block(heading, [_literal(line) for line in lines]) for heading, lines in blocks]
        else:
            parts.append(f"Failed: {_literal(turn['error']['message'])}" if turn["error"] else "No answer.")
    return "\n\n".join(parts) + "\n"


def values_csv(values: Sequence[str]) -> bytes:
    """With a byte order mark, without which Excel misreads UTF-8."""
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows([["value"], *([csv_cell(v)] for v in values)])
    return text.getvalue().encode("utf-8-sig", "replace")


def fact_line(fact: Json) -> str:
    qualifiers = ", ".join(f"{key}: {value}" for key, value in fact["qualifiers"].items())
    line = f"{fact['subject']} → {fact['relation']} → {fact['object']}"
    return one_line(f"{line} ({qualifiers})" if qualifiers else line)


def one_line(text: str) -> str:
    """So that a value cannot pass for another line of the reply."""
    return printable(shorten(text, 2000))


def _blocks(answer: Json, most: int | None) -> list[tuple[str, list[str]]]:
    notice = [] if answer["grounded"] else [NOT_GROUNDED if answer["values"] else NO_ANSWER]
    cut = [] if answer["complete"] else ["INCOMPLETE: a limit cut the result, so there may be more."]
    unsaid = any(value not in answer["answer"] for value in answer["values"])
    blocks = [
        ("", [answer["answer"]]),
        ("", notice + cut),
        ("Values", answer["values"] if unsaid else []),
        ("Notes", answer["notes"]),
        ("", [f"Plan: {answer['plan']}"] if answer["plan"] else []),
        # Facts that an ungrounded answer passed on its way must not look like its support.
        ("Evidence" if answer["grounded"] else "Checked", [fact_line(fact) for fact in answer["evidence"]]),
        ("Sources", [_citation(*numbered) for numbered in enumerate(answer["citations"], 1)]),
    ]
    return [(heading, _first(lines, most)) for heading, lines in blocks if lines]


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
