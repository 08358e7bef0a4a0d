"""Support-ticket triage, from a JSON Schema."""

import json

import jsonschema

import guideway

SCHEMA = {
    "type": "object",
    "properties": {
        "category": {"enum": ["billing", "bug", "account", "other"]},
        "priority": {"type": "integer", "minimum": 1, "maximum": 4},
        "summary": {"type": "string", "minLength": 5, "maxLength": 80},
    },
    "required": ["category", "priority", "summary"],
    "additionalProperties": False,
}

MESSAGES = [
    ("system", "Triage as JSON. Categories: billing, bug, account, other. Priority: 1 to 4."),
    ("user", "The app crashes on start."),
    ("assistant", '{"category": "bug", "priority": 1, "summary": "Crash on start"}'),
    ("user", "I was charged twice this month."),
]
MAX_TOKENS = 40


def constrain(compiler: guideway.Compiler) -> guideway.Constraint:
    return compiler.json_schema(SCHEMA, whitespace="spaced")


def read(output: str) -> object:
    ticket = json.loads(output)
    for error in jsonschema.Draft202012Validator(SCHEMA).iter_errors(ticket):
        raise ValueError(error.message)
    return ticket
