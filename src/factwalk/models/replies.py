"""JSON as chat models write it, and labels for the options that they choose among."""

import json
import re
from collections.abc import Sequence
from typing import Any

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


def option_labels(options: Sequence[str]) -> list[str]:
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
