import json
from typing import Any, Protocol, runtime_checkable


@runtime_checkable
class Model(Protocol):
    """A Pydantic model."""

    @classmethod
    def model_json_schema(cls) -> dict[str, Any]: ...


def to_text(schema: object) -> str:
    if isinstance(schema, dict | bool):
        return json.dumps(schema)
    if isinstance(schema, Model):
        return json.dumps(schema.model_json_schema())
    raise TypeError(
        f"a schema is a str, bytes, dict, bool or Pydantic model, not {type(schema).__name__}"
    )
