"""`--model overlap:NAME`, a toy that needs no service. A real one calls its service in `generate`."""

import json

from factwalk import Model
from factwalk.metering import current_meter
from factwalk.text import words


class OverlapModel(Model):
    """Picks the option that shares most words with the prompt's first line, and knows nothing."""

    def __init__(self, name):
        self.name = f"overlap:{name}"

    def generate(self, prompt, max_tokens, schema):
        meter = current_meter()
        meter.count_tokens(read=sum(self.count_tokens(turn["content"]) for turn in prompt.messages()))
        asked = set(words(prompt.user.partition("\n")[0]))
        pieces = [json.dumps(_value(schema, asked))] if schema else ["Unknown", " to", " me", "."]
        for piece in pieces[:max_tokens]:
            meter.count_tokens(written=1)
            yield piece


def _value(schema, asked):
    if "enum" in schema:
        return max(schema["enum"], key=lambda option: len(asked.intersection(words(str(option)))))
    if schema["type"] == "object":
        return {name: _value(part, asked) for name, part in schema["properties"].items()}
    if schema["type"] == "array":
        return [_value(schema["items"], asked)] * schema.get("minItems", 0)
    return {"string": "", "boolean": False}.get(schema["type"], schema.get("minimum", 0))
