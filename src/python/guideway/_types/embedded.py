"""JSON text inside a string, as the type `Json` holds it, where a pattern can say its schema."""

import json
import re
from collections.abc import Callable

from guideway._types import numbers
from guideway._types.ranges import KEYWORDS, Schema, either

_MAX_DEPTH = 8
_FREE_DEPTH = 3  # Of arrays and objects in a value that may be anything.
_CHARACTER = r'(?:[^"\\\x00-\x1f]|\\["\\bfnrt])'
_ANNOTATIONS = {"$comment", "$ref", "default", "description", "examples", "title"}
_UNDERSTOOD = {
    *("type", "enum", "const", "multipleOf", *KEYWORDS.values(), "minLength", "maxLength"),
    *("items", "minItems", "maxItems", "properties", "required", "additionalProperties"),
}


class _BeyondPatterns(Exception):
    pass


def json_text(schema: Schema, resolve: Callable[[Schema], Schema]) -> str | None:
    def value(schema: Schema, depth: int) -> str:
        schema = {**resolve(schema), **schema}
        unresolved = "$ref" in resolve(schema)
        asserted = schema.keys() - _ANNOTATIONS
        if asserted == {"anyOf"}:
            return either(value(option, depth) for option in schema["anyOf"])
        if unresolved or depth > _MAX_DEPTH or asserted - _UNDERSTOOD:
            raise _BeyondPatterns
        return _typed(schema, lambda child: value(child, depth + 1))

    try:
        return value(schema, 0)
    except _BeyondPatterns:
        return None


def _typed(schema: Schema, child: Callable[[Schema], str]) -> str:
    if values := [schema["const"]] if "const" in schema else schema.get("enum"):
        return either(map(_literal, values))
    match schema.get("type"):
        case None:
            return _anything(_FREE_DEPTH)
        case "null":
            return "null"
        case "boolean":
            return "(?:true|false)"
        case "integer" | "number" if pattern := numbers.numeral_for(schema):
            return pattern
        case "string":
            return _string(schema)
        case "array":
            return _array(child(schema.get("items", {})), _count(schema, "minItems", "maxItems"))
        case "object" if "properties" in schema:
            members = (
                _entry(f"{_literal(key)}: ?{child(inner)}")
                + ("" if key in schema.get("required", ()) else "?")
                for key, inner in schema["properties"].items()
            )
            return rf"\{{{''.join(members)}\}}"
        case "object":
            values = schema.get("additionalProperties")
            return _map(child(values if isinstance(values, dict) else {}))
    raise _BeyondPatterns


def _anything(depth: int) -> str:
    options = ["null|true|false", numbers.numeral_for({"type": "number"}) or "", _string({})]
    if depth:
        inner = _anything(depth - 1)
        options += [_array(inner, "*"), _map(inner)]
    return either(options)


def _literal(value: object) -> str:
    return re.escape(json.dumps(value, ensure_ascii=False))


def _string(schema: Schema) -> str:
    return f'"{_CHARACTER}{_count(schema, "minLength", "maxLength")}"'


def _array(item: str, count: str) -> str:
    return rf"\[{_entry(item)}{count}\]"


def _map(value: str) -> str:
    return rf"\{{{_entry(f'{_string({})}: ?{value}')}*\}}"


def _entry(pattern: str) -> str:
    """An item or a member, with the comma after it unless it is the last."""
    return rf"(?:{pattern}(?:, ?(?=[^ \]}}])|(?=[\]}}])))"


def _count(schema: Schema, least: str, most: str) -> str:
    return f"{{{schema.get(least, 0)},{schema.get(most, '')}}}"
