"""Puts a field where its AliasPath says that Pydantic will look for it."""

from collections.abc import Iterable, Sequence

from guideway._types.ranges import Schema


def follow_paths(schema: Schema, fields: Iterable[tuple[str, Schema]]) -> None:
    for name, field in fields:
        alias = field.get("validation_alias")
        if not isinstance(alias, list):
            continue
        paths = alias if isinstance(alias[0], list) else [alias]
        if len(paths) > 1 and any(len(path) == 1 for path in paths):
            continue  # Pydantic has chosen that one.
        if name in schema["properties"]:
            required = name in schema.get("required", ())
            if required:
                schema["required"].remove(name)
            _place(schema, paths[0], schema["properties"].pop(name), required)


def _place(parent: Schema, path: Sequence[str | int], value: Schema, required: bool) -> None:
    step, *rest = path
    if isinstance(step, str):
        parent["type"] = "object"
        child = parent.setdefault("properties", {}).setdefault(step, {})
        if required and step not in parent.setdefault("required", []):
            parent["required"].append(step)
    else:
        parent["type"] = "array"
        items = parent.setdefault("prefixItems", [])
        items += [{} for _ in range((step + 1 if step >= 0 else -step) - len(items))]
        child = items[step]
        parent["maxItems"] = len(items)
        if required or step < 0:
            parent["minItems"] = len(items)
    if rest:
        _place(child, rest, value, required)
    else:
        child.setdefault("allOf", []).append(value)
