"""Asking a chat model for JSON, and reading what comes back."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from factwalk.models.base import Prompt, Schema

_LONGEST_LABEL = 160
# Providers refuse some of these in an enum, and grammars escape them in different ways.
_PLAINER = str.maketrans({'"': "'", "\\": "/"})
# Models that are not held to a schema fence their JSON.
_FENCED = re.compile(r"\s*```(?:json)?(.*)```\s*", re.DOTALL)


def parse(reply: str) -> Any:
    """The JSON value in a reply, after any thoughts. Raises `ValueError` if there is none."""
    fenced = _FENCED.fullmatch(reply)
    try:
        return json.loads(
            fenced[1] if fenced else reply, parse_constant=int
        )  # `int` refuses NaN and Infinity
    except ValueError:
        if "</think>" not in reply:
            raise
        return parse(reply.rpartition("</think>")[2])


def asking_for(prompt: "Prompt", schema: "Schema") -> "Prompt":
    """`prompt` with the schema spelled out, for a model that is not held to it."""
    demand = f"\n\nReply with JSON only, valid under this schema: {json.dumps(schema, ensure_ascii=False)}"
    return prompt if prompt.user.endswith(demand) else replace(prompt, user=prompt.user + demand)


def as_json_choice(prompt: "Prompt", options: Sequence[str]) -> tuple["Prompt", list[str]]:
    """`prompt` as a request for {"answer": LABEL}, and each option's label.

    A label is the option itself, unless that is very long or has characters that an enum cannot hold.
    """
    labels = _labels(options)
    lines = [prompt.user]
    # Most servers apply a schema without showing it to the model.
    if not all(re.search(rf"(?<!\w){re.escape(label)}(?!\w)", prompt.user) for label in labels):
        lines.append("\nOptions:")
        for label, option in zip(labels, options, strict=True):
            whole = "" if label == option else f" (short for {json.dumps(option, ensure_ascii=False)})"
            lines.append(f"- {label}{whole}")
    system = f'{prompt.system}\nReply in JSON, as {{"answer": "<the option, copied exactly>"}}.'.lstrip()
    examples = tuple(
        (request, json.dumps({"answer": reply.removeprefix(prompt.reply_start).strip()}, ensure_ascii=False))
        for request, reply in prompt.examples
    )
    return replace(prompt, user="\n".join(lines), system=system, examples=examples, reply_start=""), labels


def _labels(options: Sequence[str]) -> list[str]:
    plain = [_plain(option) for option in options]
    taken = {option for option, label in zip(options, plain, strict=True) if option == label}
    labels = []
    for option, base in zip(options, plain, strict=True):
        label, number = base, 1
        while base != option and label in taken:
            number += 1
            label = f"{base} #{number}"
        taken.add(label)
        labels.append(label)
    return labels


def _plain(option: str) -> str:
    line = re.sub("[\x00-\x1f\x7f-\x9f\ud800-\udfff]+", " ", option).translate(_PLAINER).strip()
    if len(line) > _LONGEST_LABEL:  # options that begin alike differ at their ends
        line = f"{line[: _LONGEST_LABEL // 2]}…{line[1 - _LONGEST_LABEL // 2 :]}"
    return line or "(blank)"
