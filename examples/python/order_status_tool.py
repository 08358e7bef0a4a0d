"""A tool with tool_choice="auto": the model may answer in words, but any call is well formed."""

import json
import re

import jsonschema

import guideway

PARAMETERS = {
    "type": "object",
    "properties": {"order_id": {"type": "string", "pattern": "^[A-Z][0-9]{3}$"}},
    "required": ["order_id"],
    "additionalProperties": False,
}
TOOLS = [{"type": "function", "function": {"name": "order_status", "parameters": PARAMETERS}}]

CALL = '<tool_call>\n{"name": "order_status", "arguments": {"order_id": "A123"}}\n</tool_call>'
MESSAGES = [
    ("system", "To look up an order, call the tool order_status."),
    ("user", "Where is order A123?"),
    ("assistant", CALL),
    ("user", "Where is order B456?"),
]
MAX_TOKENS = 48


def constrain(compiler: guideway.Compiler) -> guideway.Constraint:
    return compiler.tools(TOOLS, "hermes", tool_choice="auto")


def read(output: str) -> object:
    """The calls, or else the answer. Compiler.read_reply does this; here it is a second opinion."""
    answer, *blocks = output.split("<tool_call>")
    calls = []
    for block in blocks:
        body = re.match(r"(.*?)</tool_call>", block, re.DOTALL)  # More words may follow.
        call = json.loads(body[1]) if body else None
        if not isinstance(call, dict) or call.get("name") != "order_status":
            raise ValueError("not a call of order_status")
        if not jsonschema.Draft202012Validator(PARAMETERS).is_valid(call.get("arguments")):
            raise ValueError("the arguments do not fit")
        calls.append(call)
    return calls or answer
