"""Asks Pydantic for the schema and the parser of a type."""

import inspect
import json
from collections.abc import Callable
from typing import Annotated, Any, get_type_hints

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PydanticUndefinedAnnotation,
    PydanticUserError,
    TypeAdapter,
    create_model,
)
from pydantic.json_schema import GenerateJsonSchema

from guideway._types.cache import TypeCache
from guideway._types.generator import ExactSchema

_texts = TypeCache()


def schema_text(annotation: Any) -> str:
    if isinstance(annotation, BaseModel):
        annotation = type(annotation)
    if text := _texts.get(annotation):
        return text
    try:
        if _overrides_schema(annotation):
            return json.dumps(_overridden_schema(annotation))
        generators = []

        def new_generator(**options: Any) -> ExactSchema:
            generators.append(ExactSchema(**options))
            return generators[0]

        text = json.dumps(_adapter(annotation).json_schema(schema_generator=new_generator))
    except (PydanticUserError, PydanticUndefinedAnnotation) as error:
        raise _no_schema(annotation, error) from error
    if not generators[0].may_change:
        _texts.put(annotation, text)
    return text


def parameters_text(function: Callable[..., object]) -> str:
    """Each parameter is a field under an alias, since a model's own names are not free for use."""
    fields: dict[str, Any] = {}
    extra: Any = "forbid"
    hints = get_type_hints(function, include_extras=True)
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD:
            extra = "allow"
        elif parameter.kind is parameter.POSITIONAL_ONLY:
            raise TypeError(f"{function.__name__} cannot be a tool: {name} is positional only")
        elif parameter.kind is not parameter.VAR_POSITIONAL:
            default = ... if parameter.default is parameter.empty else parameter.default
            annotation = Annotated[hints.get(name, Any), Field(alias=name)]  # type: ignore[valid-type]
            fields[f"field_{len(fields)}"] = (annotation, default)
    try:
        model = create_model(function.__name__, __config__=ConfigDict(extra=extra), **fields)
    except PydanticUserError as error:
        raise _no_schema(function, error) from error
    return schema_text(model)


def parser_for(annotation: Any) -> Any:
    if isinstance(annotation, BaseModel) or _is_model(annotation):
        return annotation.model_validate_json
    try:
        return _adapter(annotation).validate_json
    except PydanticUserError as error:
        raise _no_schema(annotation, error) from error


def _adapter(annotation: Any) -> Any:
    return annotation if isinstance(annotation, TypeAdapter) else TypeAdapter(annotation)


def _is_model(annotation: Any) -> bool:
    return isinstance(annotation, type(BaseModel))


def _overrides_schema(annotation: Any) -> bool:
    name = "model_json_schema"
    return _is_model(annotation) and (
        inspect.getattr_static(annotation, name) is not inspect.getattr_static(BaseModel, name)
    )


def _overridden_schema(model: Any) -> Any:
    """What the model's own method returns, given the exact generator if it takes one."""
    method: Callable[..., Any] = model.model_json_schema
    generator: type = ExactSchema
    parameter = inspect.signature(method).parameters.get("schema_generator")
    if parameter and GenerateJsonSchema in getattr(parameter.default, "__mro__", ())[1:]:
        generator = type("ExactSchema", (parameter.default, ExactSchema), {})
    try:
        return method(schema_generator=generator)
    except TypeError as error:
        if "schema_generator" not in str(error):
            raise
    return method()


def _no_schema(annotation: Any, error: Any) -> TypeError:
    return TypeError(f"{annotation!r} has no JSON Schema: {error.message}")
