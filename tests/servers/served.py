"""What both engines are asked for, and how to judge the outputs."""

import json
import re

import jsonschema
import numpy as np

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
WIDTH = 49_301
IDS = 49_156
STOP = 2

SCHEMA = {
    "type": "object",
    "properties": {"urgent": {"type": "boolean"}, "note": {"type": "string", "maxLength": 9}},
    "required": ["urgent", "note"],
    "additionalProperties": False,
}
TOOL = {"name": "file", "parameters": SCHEMA, "strict": True}
TAG = {
    "type": "structural_tag",
    "format": {
        "type": "tag",
        "begin": "<tool_call>",
        "content": {"type": "json_schema", "json_schema": SCHEMA},
        "end": "</tool_call>",
    },
}
DATE = r"[0-9]{4}-[0-9]{2}"
GBNF = 'root ::= [0-9]{4} "-" [0-9]{2}'
LARK = 'start: /[0-9]{4}/ "-" /[0-9]{2}/'


def fits_schema(text):
    return jsonschema.Draft202012Validator(SCHEMA).is_valid(json.loads(text))


def fits_tag(text):
    return fits_schema(re.fullmatch("<tool_call>(.*)</tool_call>", text, re.DOTALL)[1])


def is_date(text):
    return re.fullmatch(DATE, text)


def allowed(row):
    bits = np.unpackbits(np.asarray(row).view(np.uint8), bitorder="little")
    return np.flatnonzero(bits).tolist()


def is_free(row):
    return bool((np.asarray(row) == -1).all())
