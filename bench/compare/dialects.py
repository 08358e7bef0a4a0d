"""The same constraint in each peer's own notation. No timing includes these translations."""

import json
import re
from collections.abc import Iterator
from typing import Any

from .cases import Case

CALL_OPEN, CALL_CLOSE = "<tool_call>", "</tool_call>"


def one_rule_a_line(gbnf: str) -> str:
    return re.sub(r"\n +", " ", gbnf)


def as_lark(case: Case) -> str:
    if case.kind == "regex":
        return "start: ALL\nALL: /" + case.source.replace("/", r"\/") + "/\n"
    return case.for_lexers or case.source


def call_head(name: str) -> str:
    """What stands between the opening marker and the arguments, in the Hermes format."""
    return f'\n{{"name": "{name}", "arguments": '


def _functions(tools: str) -> Iterator[tuple[str, Any]]:
    for tool in json.loads(tools):
        yield tool["function"]["name"], tool["function"]["parameters"]


def _named_calls(tools: str) -> str:
    calls = [
        f"tool{i}: {json.dumps(call_head(name))} %json {json.dumps(schema)}\n"
        for i, (name, schema) in enumerate(_functions(tools))
    ]
    return "named: " + " | ".join(f"tool{i}" for i in range(len(calls))) + "\n" + "".join(calls)


def tools_as_lark_of_tokens(tools: str) -> str:
    """Free text and then Hermes calls, whose markers are single tokens."""
    return rf"""start: TEXT (call ("\n" call)*)?
TEXT: /(.|\n)*/
call: {CALL_OPEN} named "}}\n" {CALL_CLOSE}
{_named_calls(tools)}"""


def tools_as_lark_of_text(tools: str) -> str:
    """The same with markers as text. Free text is simpler here, as it holds no `<`."""
    return rf"""start: TEXT? (call ("\n" call)*)?
TEXT: /[^<]+/
call: "{CALL_OPEN}" named "}}\n{CALL_CLOSE}"
{_named_calls(tools)}"""


def tools_as_structural_tag(tools: str) -> str:
    tags = [
        {
            "type": "tag",
            "begin": CALL_OPEN + call_head(name),
            "content": {"type": "json_schema", "json_schema": schema},
            "end": "}\n" + CALL_CLOSE,
        }
        for name, schema in _functions(tools)
    ]
    calls = {"type": "triggered_tags", "triggers": [CALL_OPEN], "tags": tags}
    return json.dumps({"type": "structural_tag", "format": calls})
