"""Values written as the keys of an object, which are always strings."""

import json
from collections.abc import Callable

from guideway._types import numbers
from guideway._types.ranges import Schema, matching


def spellings(
    schema: Schema, resolve: Callable[[Schema], Schema], readable: Callable[[str], bool]
) -> list[Schema]:
    """Schemas for the strings that stand for values of `schema`."""
    schema = {**resolve(schema), **schema}
    kind = schema.get("type")
    if kind == "string":
        return [schema]
    values = [schema["const"]] if "const" in schema else schema.get("enum")
    if values or kind == "boolean":
        texts = [
            value if isinstance(value, str) else json.dumps(value)
            for value in values or (True, False)
        ]
        texts = [text for text in texts if readable(text)]
        return [{"enum": texts}] if texts else []
    if schema.get("$comment") == numbers.HAS_STRING_FORM:
        return []
    if kind in ("integer", "number"):
        if numeral := numbers.numeral_for(schema):
            return [matching(numeral)]
        options = spellings({**schema, "multipleOf": None}, resolve, readable)
        return [numbers.unchecked_step(option, schema["multipleOf"]) for option in options]
    if branches := schema.get("anyOf"):
        return [text for branch in branches for text in spellings(branch, resolve, readable)]
    return [] if kind else [schema]
