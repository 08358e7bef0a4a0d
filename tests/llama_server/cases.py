"""Requests that the tests share."""

import json

PERSON = {
    "type": "object",
    "properties": {"name": {"type": "string", "maxLength": 20}, "age": {"type": "integer"}},
    "required": ["name", "age"],
}
ADA = "Extract the person as JSON: Ada is 36 years old."

# llama.cpp's own converter ignores or refuses a part of each.
BEYOND_GBNF = {
    "multipleOf": {"type": "integer", "minimum": 100, "maximum": 9999, "multipleOf": 97},
    "number's range": {"type": "number", "minimum": 0.25, "maximum": 0.26},
    "uniqueItems": {
        "type": "array",
        "items": {"enum": ["a", "b", "c"]},
        "minItems": 3,
        "uniqueItems": True,
    },
    "not": {"enum": ["Ada", 36, "other"], "not": {"enum": ["Ada", 36]}},
    "boolean schema": {"type": "array", "prefixItems": [{"const": 1}], "items": False},
    "pattern and length": {"type": "string", "pattern": "^[x-z]+$", "minLength": 5, "maxLength": 5},
    "escapes": {"const": 'a "b" \\ \n é 中 \U0001f600'},
}

WEATHER = {
    "type": "object",
    "properties": {
        "city": {"type": "string", "maxLength": 20},
        "days": {"$ref": "#/$defs/days"},
    },
    "required": ["city", "days"],
    "$defs": {"days": {"type": "integer", "minimum": 3, "maximum": 99, "multipleOf": 7}},
}
TOOLS = [{"type": "function", "function": {"name": "get_weather", "parameters": WEATHER}}]

# Its steps pass the limit on work, but only after the first words.
HARD = "".join(f"(?=.*{letter}.{{9}}{letter})" for letter in "etaoinshr") + ".{60,}"
FAILS_LATE = f'root ::= "So far so good:\\n" Regex("{HARD}", flags="m")'


def response_format(schema):
    return {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}}


def weather_chat(city):
    """A chat in which even a small model calls the tool. The examples' days break the schema."""
    messages = []
    for example in ["Rome", "Oslo"]:
        arguments = json.dumps({"city": example, "days": 2})
        function = {"name": "get_weather", "arguments": arguments}
        call = {"id": example, "type": "function", "function": function}
        messages += [
            {"role": "user", "content": f"Weather in {example}?"},
            {"role": "assistant", "content": "", "tool_calls": [call]},
        ]
    return [*messages, {"role": "user", "content": f"Weather in {city}?"}]


def pigeonholes(holes):
    """A schema with no value, which takes a compile to its limit."""
    places = [[{"required": [f"{p} in {h}"]} for h in range(holes)] for p in range(holes + 1)]
    housed = [{"anyOf": pigeon} for pigeon in places]
    alone = [{"oneOf": list(hole)} for hole in zip(*places, strict=True)]
    return {"type": "object", "allOf": housed + alone}
