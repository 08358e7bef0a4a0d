"""Reads and rewrites Pydantic's core schemas."""

import functools
import json
from collections.abc import Mapping
from typing import Any

import pydantic_core  # type: ignore[import-not-found, unused-ignore]

from guideway._types.ranges import CORE_NAMES, Schema, bounds_of

_WRAPPERS = ("function-after", "function-before", "function-wrap", "nullable", "default")
_INNER_KEYS = {
    **dict.fromkeys(_WRAPPERS, ("schema",)),
    "json-or-python": ("json_schema",),
    "lax-or-strict": ("lax_schema", "strict_schema"),
}
_LOWER_LIMITS = ("gt", "ge", "min_length")


def innermost(core: Schema) -> Schema:
    while inner := _INNER_KEYS.get(core["type"]):
        core = core[inner[0]]
    return core


def late_constraints(core: Schema) -> dict[str, Any]:
    """What a validator checks, if Pydantic made it for a constraint that it could not set."""
    function = core["function"]["function"]
    if isinstance(function, functools.partial) and _is_pydantics(function.func):
        return function.keywords
    return {}


def constrained(core: Schema, constraints: Schema, definitions: Mapping[str, Schema]) -> Schema:
    """A copy of `core` with the constraints set on the schemas inside its wrappers."""
    if core["type"] == "definition-ref":
        return constrained(definitions[core["schema_ref"]], constraints, definitions)
    if core["type"] in ("model", "dataclass", "typed-dict", "enum"):
        return core
    core = {key: value for key, value in core.items() if key != "ref"}
    if inner := _INNER_KEYS.get(core["type"]):
        for key in inner:
            core[key] = constrained(core[key], constraints, definitions)
    elif core["type"] == "union":
        choices = (choice[0] if isinstance(choice, tuple) else choice for choice in core["choices"])
        core["choices"] = [constrained(choice, constraints, definitions) for choice in choices]
    else:
        for name, value in constraints.items():
            if name == "max_length" and core["type"] == "url":
                # By then, Pydantic has filled in the port and the path.
                port = f":{core['default_port']}" if core.get("default_port") else ""
                value -= len(port + (core.get("default_path") or "/"))
            tighter = max if name in _LOWER_LIMITS else min
            core[name] = value if core.get(name) is None else tighter(value, core[name])
    return core


def with_typed_bounds(core: Schema) -> Schema:
    """Reads the bounds as Pydantic does: a timedelta's may be given as 0, a date's as a string."""
    kind: Any = {"type": core["type"]}
    read = pydantic_core.SchemaValidator(kind).validate_python
    bounds = {CORE_NAMES[b.lower, b.inclusive]: read(b.value) for b in bounds_of(core)}
    return {**core, **bounds}


def reads(core: Schema, value: object, definitions: Mapping[str, Schema]) -> bool:
    """Whether Pydantic accepts `value` as JSON."""
    plain = {key: part for key, part in core.items() if key != "ref"}
    whole: Any = {"type": "definitions", "schema": plain, "definitions": [*definitions.values()]}
    try:
        pydantic_core.SchemaValidator(whole).validate_json(json.dumps(value))
    except pydantic_core.ValidationError:
        return False
    return True


def has_users_hook(core: Schema) -> bool:
    """Whether a user's function takes part in writing this schema."""
    metadata = core.get("metadata") or {}
    cls = core.get("cls")
    config = getattr(cls, "model_config", None) or getattr(cls, "__pydantic_config__", {})
    hooks = [
        *metadata.get("pydantic_js_functions", ()),
        *metadata.get("pydantic_js_annotation_functions", ()),
        metadata.get("pydantic_js_extra"),
        config.get("json_schema_extra"),
    ]
    return any(hook and not isinstance(hook, dict) and not _is_pydantics(hook) for hook in hooks)


def _is_pydantics(function: object) -> bool:
    return str(getattr(function, "__module__", "")).startswith("pydantic.")
