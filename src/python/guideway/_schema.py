"""Tells apart the things that may be given as a schema."""

import json
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any, Protocol, get_origin, runtime_checkable


@runtime_checkable
class Model(Protocol):
    """A Pydantic model, or anything else that gives its schema as one does."""

    @classmethod
    def model_json_schema(cls) -> dict[str, Any]: ...


def to_text(schema: object) -> str:
    if isinstance(schema, dict | bool):
        return json.dumps(schema)
    if _is_for_pydantic(schema):
        return str(_adapters().schema_text(schema))
    if isinstance(schema, Model):
        return json.dumps(schema.model_json_schema())
    raise _not_a_schema(schema)


def parameters_of(function: Callable[..., object]) -> Any:
    """The schema of a function's keyword arguments."""
    return json.loads(_adapters().parameters_text(function))


def parser_for(schema: object) -> Callable[[str], Any]:
    """The function that turns an output for `schema` into a value."""
    if isinstance(schema, dict | bool | str | bytes):
        return json.loads
    parser: Callable[[str], Any]
    if _is_for_pydantic(schema):
        parser = _adapters().parser_for(schema)
    elif isinstance(schema, Model):
        parser = getattr(schema, "model_validate_json", json.loads)
    else:
        raise _not_a_schema(schema)
    return parser


def is_type(value: object) -> bool:
    """Whether `value` is a class, an annotation such as `list[int]`, or a TypeAdapter."""
    return (
        isinstance(value, type)
        or get_origin(value) is not None
        or type(value).__module__ in ("typing", "typing_extensions")
        or isinstance(value, _if_loaded("pydantic.type_adapter", "TypeAdapter"))
    )


def _is_for_pydantic(schema: object) -> bool:
    # Annotated[Model, ...] lends the model's methods, though it is no model.
    if get_origin(schema) is None and hasattr(schema, "model_json_schema"):
        cls = schema if isinstance(schema, type) else type(schema)
        return issubclass(cls, _if_loaded("pydantic.main", "BaseModel"))
    return is_type(schema)


def _if_loaded(module: str, name: str) -> tuple[type, ...]:
    """A class to test against. Until its module is imported, nothing can be of that class."""
    cls = getattr(sys.modules.get(module), name, None)
    return (cls,) if cls else ()


def _adapters() -> ModuleType:
    try:
        from guideway._types import adapters
    except ImportError as error:
        raise TypeError(f"a type as a schema needs Pydantic 2: {error}") from error
    return adapters


def _not_a_schema(value: object) -> TypeError:
    return TypeError(
        "a schema is a str, bytes, dict, bool, type, TypeAdapter or Pydantic model, "
        f"not {type(value).__name__}"
    )
