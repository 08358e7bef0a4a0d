"""Pydantic's schema generator, with each method replaced that allows more than Pydantic reads."""

import json
from collections.abc import Hashable, Iterable
from typing import Any

from pydantic import PydanticInvalidForJsonSchema
from pydantic.json_schema import GenerateJsonSchema

from guideway._types import (
    addresses,
    aliases,
    core,
    embedded,
    keys,
    numbers,
    patterns,
    strings,
    times,
)
from guideway._types.ranges import Schema, matching

_SCALARS = ("null", "boolean", "number", "string")
_KEY_TYPES = ("bool", "decimal", "enum", "float", "int", "literal", "union")
_TRIMMED = r"^(?!\p{White_Space})[\s\S]*(?<!\p{White_Space})$"


class ExactSchema(GenerateJsonSchema):  # type: ignore[misc]
    ignored_warning_kinds = {"skipped-choice", "non-serializable-default"}
    mode = "validation"

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.may_change = False  # The schema depends on the clock or on a user's function.
        self._core_definitions: dict[str, Schema] = {}
        self._converters = 0  # Validators around the current schema that see the input first.

    def generate_inner(self, schema: Schema) -> Any:
        self.may_change |= bool(schema.get("now_op")) or core.has_users_hook(schema)
        converts = schema["type"] in ("function-before", "function-wrap")
        self._converters += converts
        try:
            result = dict(super().generate_inner(schema))
        finally:
            self._converters -= converts
        if [] in (result.get("anyOf"), result.get("oneOf")):
            raise PydanticInvalidForJsonSchema("no member of a union can be read from JSON")
        # Pydantic's types set their formats in hooks, which run after the methods below.
        strings.spell_out_format(self._resolve(result), core.innermost(schema)["type"] == "str")
        return result

    def definitions_schema(self, schema: Schema) -> Any:
        self._core_definitions |= {inner["ref"]: inner for inner in schema["definitions"]}
        # The keys of a dict in a class need their own definitions to be written already.
        ordered = sorted(
            schema["definitions"],
            key=lambda inner: core.innermost(inner)["type"] not in _KEY_TYPES,
        )
        return super().definitions_schema({**schema, "definitions": ordered})

    def int_schema(self, schema: Schema) -> Schema:
        return {"type": "integer", **numbers.keywords(schema)}

    def float_schema(self, schema: Schema) -> Schema:
        return numbers.float_schema(schema)

    def decimal_schema(self, schema: Schema) -> Schema:
        return numbers.decimal_schema(core.with_typed_bounds(schema))

    def fraction_schema(self, schema: Schema) -> Schema:
        return numbers.fraction_schema(core.with_typed_bounds(schema))

    def complex_schema(self, schema: Schema) -> Schema:
        return numbers.complex_schema()

    def date_schema(self, schema: Schema) -> Schema:
        return times.date_schema(core.with_typed_bounds(schema))

    def time_schema(self, schema: Schema) -> Schema:
        return times.time_schema(core.with_typed_bounds(schema))

    def datetime_schema(self, schema: Schema) -> Schema:
        return times.datetime_schema(core.with_typed_bounds(schema))

    def timedelta_schema(self, schema: Schema) -> Schema:
        return times.timedelta_schema(core.with_typed_bounds(schema))

    def url_schema(self, schema: Schema) -> Schema:
        return addresses.url_schema(schema)

    multi_host_url_schema = url_schema

    def bytes_schema(self, schema: Schema) -> Schema:
        return strings.bytes_schema(schema, self._config.val_json_bytes)

    def str_schema(self, schema: Schema) -> Any:
        result = super().str_schema(schema)
        if pattern := schema.get("pattern"):
            engine = schema.get("regex_engine", self._config.regex_engine)
            result["pattern"] = patterns.translate(pattern, engine)
        strips = schema.get("strip_whitespace", self._config.str_strip_whitespace)
        if strips and (pattern or result.get("minLength")):
            strings.add_rule(result, {"pattern": _TRIMMED})
        if schema.get("ascii_only"):
            strings.add_rule(result, {"pattern": r"^[\x00-\x7f]*$"})
        return result

    def json_schema(self, schema: Schema) -> Any:
        result = super().json_schema(schema)
        if pattern := embedded.json_text(result["contentSchema"], self._resolve):
            return matching(pattern)
        # As an unknown format, it is listed as unenforced.
        return {**result, "format": "json-string"}

    def literal_schema(self, schema: Schema) -> Schema:
        return self._only_readable(schema, super().literal_schema(schema))

    def enum_schema(self, schema: Schema) -> Schema:
        return self._only_readable(schema, super().enum_schema(schema))

    def is_subclass_schema(self, schema: Schema) -> Any:
        return self.handle_invalid_for_json_schema(schema, f"a subclass of {schema['cls']}")

    def set_schema(self, schema: Schema) -> Any:
        result = super().set_schema(schema)
        result["items"] = result["items"] or {"type": [*_SCALARS]}
        return result

    frozenset_schema = set_schema

    def dict_schema(self, schema: Schema) -> Schema:
        values = self.generate_inner(schema.get("values_schema", {"type": "any"}))
        result = {"type": "object", "additionalProperties": values or True}
        self.update_with_validations(result, schema, self.ValidationsMapping.object)
        key = schema.get("keys_schema", {"type": "any"})
        names = self.generate_inner(key)
        if names in ({}, {"type": "string"}):
            return result
        only_keys = {"type": "dict", "keys_schema": key}
        options = keys.spellings(
            names,
            self._resolve,
            lambda text: core.reads(only_keys, {text: None}, self._core_definitions),
        )
        if not options:
            raise PydanticInvalidForJsonSchema(
                f"Pydantic reads no JSON key as {json.dumps(self._resolve(names))}"
            )
        return {**result, "propertyNames": {"anyOf": options}}

    frozendict_schema = ordered_dict_schema = counter_schema = dict_schema

    def union_schema(self, schema: Schema) -> Any:
        if schema.get("custom_error_type") == "byte_size":
            return {"anyOf": [{"type": "integer", "minimum": 0}, matching(strings.BYTE_SIZE)]}
        return super().union_schema(schema)

    def tagged_union_schema(self, schema: Schema) -> Any:
        result = super().tagged_union_schema(schema)
        if "discriminator" in result:
            # Pydantic needs the tag even where it has a default.
            result["required"] = [result["discriminator"]["propertyName"]]
        else:
            result["anyOf"] = result.pop("oneOf")  # A function tells them apart.
        return result

    def function_after_schema(self, schema: Schema) -> Any:
        if not (constraints := core.late_constraints(schema)):
            return super().function_after_schema(schema)
        schema = core.constrained(schema, constraints, self._core_definitions)
        result = super().function_after_schema(schema)
        # SecretBytes writes its schema without looking inside.
        if result.get("writeOnly") and (inner := core.innermost(schema))["type"] == "bytes":
            strings.add_rule(result, self.bytes_schema(inner))
        return result

    def chain_schema(self, schema: Schema) -> Any:
        result = super().chain_schema(schema)
        for step in map(core.innermost, schema["steps"][1:]):
            if step["type"] == "str" and self._resolve(result).get("type") == "string":
                strings.add_rule(result, self.generate_inner(step))
            elif step["type"] == "is-instance" and step["cls"] is Hashable and not result:
                result = {"type": [*_SCALARS]}
        return result

    def default_schema(self, schema: Schema) -> Any:
        result = super().default_schema(schema)
        try:
            json.dumps(result.get("default"), allow_nan=False)
        except ValueError:
            del result["default"]
        return result

    def field_is_present(self, field: Schema) -> bool:
        return field.get("init") is not False

    def model_fields_schema(self, schema: Schema) -> Schema:
        return self._with_paths(super().model_fields_schema(schema), schema["fields"].items())

    def typed_dict_schema(self, schema: Schema) -> Schema:
        return self._with_paths(super().typed_dict_schema(schema), schema["fields"].items())

    def dataclass_args_schema(self, schema: Schema) -> Schema:
        fields = ((field["name"], field) for field in schema["fields"])
        return self._with_paths(super().dataclass_args_schema(schema), fields)

    def _with_paths(self, result: Schema, fields: Iterable[tuple[str, Schema]]) -> Schema:
        if not self._config.validate_by_name:
            aliases.follow_paths(result, fields)
        return result

    def _resolve(self, result: Schema) -> Schema:
        """What `result` refers to, or itself if that is nothing or is not written yet."""
        target = self.definitions.get(self.json_to_defs_refs.get(result.get("$ref")))
        return result if target is None else self._resolve(target)

    def _only_readable(self, schema: Schema, result: Schema) -> Schema:
        """Drops the values that have no JSON spelling, such as tuples and bytes."""
        values = [result["const"]] if "const" in result else result["enum"]
        given = schema.get("expected") or [member.value for member in schema["members"]]
        if self._converters or all(type(value) in (str, int, bool) for value in given):
            return result
        readable = [value for value in values if core.reads(schema, value, self._core_definitions)]
        if not readable:
            raise PydanticInvalidForJsonSchema(f"Pydantic reads none of {given} from JSON")
        return {**result, "enum": readable}
