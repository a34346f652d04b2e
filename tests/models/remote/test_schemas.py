import copy

import pytest

from factwalk.models.remote.schemas import for_gemini, for_ollama, for_openai

SCHEMA = {
    "type": "object",
    "properties": {
        "pattern": {"type": "string", "pattern": "^a", "maxLength": 4000},
        "kind": {"oneOf": [{"const": "river"}, {"$ref": "#/$defs/place"}]},
        "tags": {"type": "array", "items": {"enum": [1, 2]}, "uniqueItems": True, "maxItems": 2},
    },
    "required": ["kind"],
    "not": {"required": ["other"]},
    "$defs": {"place": {"type": "object", "properties": {"name": {"type": "string"}}}},
}


def test_gemini_gets_only_the_keywords_that_it_takes():
    assert for_gemini(SCHEMA)["properties"] == {
        "pattern": {"type": "string", "description": "At most 4000 characters."},
        "kind": {"anyOf": [{"type": "string", "enum": ["river"]}, {"$ref": "#/$defs/place"}]},
        "tags": {"type": "array", "items": {"type": "integer", "enum": [1, 2]}, "maxItems": 2},
    }


def test_openai_objects_are_closed_and_wholly_required():
    before = copy.deepcopy(SCHEMA)
    schema, strict = for_openai(SCHEMA)
    assert (strict, "not" in schema, schema["required"]) == (True, False, ["pattern", "kind", "tags"])
    assert schema["$defs"]["place"].items() >= {"required": ["name"], "additionalProperties": False}.items()
    assert before == SCHEMA


@pytest.mark.parametrize("part", [{"type": "object"}, {"type": "array"}, {}, True])
def test_an_open_ended_schema_is_not_called_strict(part):
    assert not for_openai({"type": "object", "properties": {"any": part}})[1]


def test_ollama_keeps_all_but_the_bounds_that_it_cannot_compile():
    properties = for_ollama(SCHEMA)["properties"]
    assert properties == SCHEMA["properties"] | {"pattern": {"type": "string", "pattern": "^a"}}
