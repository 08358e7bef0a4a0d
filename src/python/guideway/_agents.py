import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from guideway import _core, _schema


@dataclass(frozen=True, kw_only=True)
class ToolFormat:
    """How a model writes its turn, as templates. docs/agents.md describes each field."""

    calls: Sequence[str]
    triggers: Sequence[str] = ()
    begin: str = ""
    separator: str = ""
    end: str = ""
    parallel: bool = True
    parameter: str = ""
    answer: str = "${text}"
    preamble: str = "${text}"
    reasoning: str = ""
    stops: Sequence[str] = ()
    token_ids: Mapping[str, int] = field(default_factory=dict)

    @staticmethod
    def named(name: str) -> "ToolFormat":
        """A built-in format, which `dataclasses.replace` can vary."""
        return ToolFormat(**_core._tool_format(name))

    @staticmethod
    def names() -> list[str]:
        return _core._tool_format_names()


@dataclass(frozen=True)
class ToolCall:
    name: str
    arguments: str  # A JSON object.
    id: str = ""  # Empty unless the model wrote one.


@dataclass(frozen=True)
class Reply:
    """A finished turn. Its texts are as the model wrote them, white space included."""

    reasoning: str
    content: str
    calls: list[ToolCall]


def to_text(request: object) -> str:
    return json.dumps(request, default=_plain)


def _plain(value: object) -> object:
    if isinstance(value, Mapping):
        return dict(value)
    if _schema.is_type(value):
        return json.loads(_schema.to_text(value))
    raise TypeError(f"a request holds JSON values and types, not {type(value).__name__}")


def chosen_function(tool_choice: object) -> object:
    """The name in a `tool_choice` object, as Chat Completions or as Responses writes it."""
    if not isinstance(tool_choice, Mapping) or tool_choice.get("type", "function") != "function":
        return None
    function = tool_choice.get("function", tool_choice)
    return function.get("name") if isinstance(function, Mapping) else None
