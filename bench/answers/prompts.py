"""The chat messages for an item, with or without the names of its keys."""

import json

from pydantic import BaseModel

from ..compare.dialects import CALL_CLOSE, CALL_OPEN, call_head
from .calls import EXAMPLES, tool_name
from .item import Item, Json


def _list_keys(schema: Json, definitions: Json) -> str:
    """As a person would: `id, size (one of S, M), note (optional)`."""

    def describe(key: str, field: Json) -> str:
        notes = [] if key in schema["required"] else ["optional"]
        value = field.get("anyOf", [field])[0]
        if "enum" in value:
            notes.append("one of " + ", ".join(value["enum"]))
        elif value.get("format") == "date":
            notes.append("YYYY-MM-DD")
        elif value["type"] == "boolean":
            notes.append("true or false")
        elif reference := value.get("items", {}).get("$ref"):
            keys = _list_keys(definitions[reference.rpartition("/")[2]], definitions)
            notes.append(f"a list of objects with {keys}")
        elif value["type"] == "array":
            notes.append("a list")
        return f"{key} ({'; '.join(notes)})" if notes else key

    return ", ".join(describe(*entry) for entry in schema["properties"].items())


def _describe_tool(function: Json, with_keys: bool) -> str:
    line = f"{function['name']}: {function['description']}"
    return f"{line} Arguments: {_list_keys(function['parameters'], {})}" if with_keys else line


def hermes_call(call: BaseModel) -> str:
    arguments = json.dumps(call.model_dump(mode="json"))
    return f"{CALL_OPEN}{call_head(tool_name(type(call)))}{arguments}}}\n{CALL_CLOSE}"


def _turns(item: Item, with_keys: bool) -> list[tuple[str, str]]:
    if not item.tools:
        keys = _list_keys(item.schema, item.schema.get("$defs"))
        hint = f" Use these keys: {keys}." if with_keys else ""
        return [("user", f"{item.instruction}{hint}\n\n{item.source}")]
    # These models' chat template has no tools, so two worked examples teach them the format.
    lines = [_describe_tool(tool["function"], with_keys) for tool in item.tools]
    turns = [("system", "\n".join(["You call functions. Functions:", *lines]))]
    for request, call in EXAMPLES.items():
        turns += [("user", request), ("assistant", hermes_call(call))]
    return [*turns, ("user", item.source)]


def messages(item: Item, with_keys: bool) -> list[dict[str, str]]:
    return [{"role": role, "content": content} for role, content in _turns(item, with_keys)]
