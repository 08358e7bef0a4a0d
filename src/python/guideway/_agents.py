import inspect
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from guideway import _core, _schema


@dataclass(frozen=True, kw_only=True)
class ToolFormat:
    """How a model writes its turn, as templates. docs/formats.md describes each field."""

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
    values: Mapping[str, Sequence[str]] = field(default_factory=dict)
    function_prefix: str = ""
    text_after_calls: bool = False
    repeats_reasoning: bool = False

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


def tools_text(tools: object) -> str:
    if isinstance(tools, Sequence):
        tools = [_as_tool(tool) if inspect.isroutine(tool) else tool for tool in tools]
    return to_text(tools)


def _as_tool(function: Callable[..., object]) -> dict[str, object]:
    return {"name": function.__name__, "parameters": _schema.parameters_of(function)}


def _plain(value: object) -> Any:
    if isinstance(value, Mapping):
        return dict(value)
    if _schema.is_type(value):
        return json.loads(_schema.to_text(value))
    if dump := getattr(value, "model_dump", None):  # The classes of OpenAI's and MCP's packages.
        return dump(mode="json", by_alias=True, exclude_none=True)
    raise TypeError(f"a request holds JSON values and types, not {type(value).__name__}")


def with_plain_choice(options: Mapping[str, Any]) -> dict[str, Any] | None:
    """The options, with OpenAI's or Anthropic's `tool_choice` object taken apart.

    The `tool_choice` is then the name of a mode, or a tuple of one tool's name. The result is
    None if the object is of no known kind.
    """
    given = options["tool_choice"]
    choice = {"type": "auto"} if given is None else given
    try:
        choice = _plain(choice)
        kind = choice.get("type", "function")
        plain = {**options, "tool_choice": _MODES.get(kind) or (_name_in(choice),)}
        if kind == "allowed_tools":
            allowed = choice.get(kind, choice)
            plain["tool_choice"] = allowed.get("mode", "auto")
            plain["allowed_tools"] = list(filter(None, map(_name_in, allowed["tools"])))
    except (AttributeError, KeyError, TypeError):
        return None
    if isinstance(plain["tool_choice"], tuple) and not isinstance(plain["tool_choice"][0], str):
        return None
    if choice.get("disable_parallel_tool_use"):
        plain["parallel"] = False
    return plain


_MODES = {"auto": "auto", "any": "required", "none": "none"}


def _name_in(entry: Mapping[str, Any]) -> object:
    """Chat Completions wraps what Responses writes in place."""
    body = entry.get(entry.get("type", "function"), entry)
    name, space = body.get("name"), body.get("namespace")
    return f"{space}.{name}" if name and space else name
