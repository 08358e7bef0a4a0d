"""A tool format in one fixed spelling: as a turn's text, as Lark and as a structural tag.

Guideway takes every spelling of a format, and keys in any order. The peers get the smaller job of
one spelling, with keys in their declared order.
"""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

import guideway

from .cases import dumps

Schema = dict[str, Any]
Functions = Mapping[str, Schema]

# The markers that models have tokens for.
MARKER = re.compile(
    r'(\]<\]minimax\[>\[|｜DSML｜|<｜[^D｜]+｜>|<\|[\w"]+\|?>|<\w+\|>|\[[A-Z_]+\]'
    r"|</?(?:\w+:)?(?:tool_calls?|arg_key|arg_value)>)"
)
XGRAMMAR_STYLES = {
    "qwen3_coder": "qwen_xml",
    "mimo": "qwen_xml",
    "deepseek_v3_2": "deepseek_xml",
    "deepseek_v4": "deepseek_xml",
    "deepseek_v4_1": "deepseek_v4_1_xml",
    "glm": "glm_xml",
    "minimax_m2": "minimax_xml",
    "minimax_m3": "minimax_m3_xml",
    "kimi_k3": "kimi_k3_xml",
    "gemma4": "gemma",
    "cohere": "cohere_xml",
}
SCALARS = {"integer": "INTEGER", "number": "NUMBER", "boolean": "BOOLEAN", "string": "STRING"}
TERMINALS = r"""
TEXT: /(.|\n)*/
INTEGER: /-?(0|[1-9][0-9]*)/
NUMBER: INTEGER /(\.[0-9]+)?([eE][+-]?[0-9]+)?/
BOOLEAN: "true" | "false"
STRING: /"([^"\\\x00-\x1F\x7F]|\\["\\\/bfnrt]|\\u[0-9a-fA-F]{4})*"/
"""


def spell(template: str, **values: str) -> str:
    """With each group's first option, and no white space but line breaks."""
    group = re.compile(r"\$\{\(\}((?:(?!\$\{[()]\}).)*)\$\{\)\}", re.DOTALL)
    while group.search(template):
        template = group.sub(lambda found: found[1].split("${|}")[0], template)
    values = {"space": "", "newline": "\n", "index": "0", "id": "abc123XYZ", **values}
    return re.sub(r"\$\{(\w+)\}", lambda found: values.get(found[1], found[0]), template)


def around(template: str, **values: str) -> tuple[str, str, str]:
    """The text before the one placeholder that is left, its name, and the text after it."""
    before, body, after = re.split(r"\$\{(\w+)\}", spell(template, **values))
    return before, body, after


class Dialect:
    def __init__(self, name: str) -> None:
        self.name = name
        self.format = tool_format = guideway.ToolFormat.named(name)
        self.values = {kind: forms[0] for kind, forms in tool_format.values.items()}
        self.separator = spell(self.values.get("separator", ""))
        self.before_prose, _, after_prose = around(tool_format.preamble)
        self.begin = (after_prose + spell(tool_format.begin)).lstrip()
        if after_prose and self.begin.count(after_prose) > 1:  # It stands for an empty preamble.
            self.begin = self.begin[self.begin.rindex(after_prose) :]
        self.end = spell(tool_format.end)

    def markers(self) -> set[str]:
        return set(MARKER.findall(repr(self.format)))

    def _call(self, name: str) -> tuple[str, str, str]:
        name = self.format.function_prefix + name
        head, body, tail = around(self.format.calls[0], name=name, json_name=dumps(name))
        return self.begin + head, body, tail + self.end

    def _value(self, schema: Schema) -> tuple[str, str, str]:
        other = "${text}" if schema["type"] == "string" else self.values.get("other", "${json}")
        return around(self.values.get(schema["type"].replace("integer", "number"), other))

    def _member(self, key: str, is_nested: bool) -> tuple[str, str, str]:
        template = self.format.parameter
        return around(self.values.get("member", template) if is_nested else template, key=key)

    def turn(self, prose: str, name: str, schema: Schema, arguments: Any) -> str:
        head, body, tail = self._call(name)
        return self.before_prose + prose + head + self._write(body, schema, arguments, False) + tail

    def _write(self, body: str, schema: Schema, value: Any, is_nested: bool = True) -> str:
        def framed(frame: tuple[str, str, str], schema: Schema, value: Any) -> str:
            before, body, after = self._value(schema)
            return frame[0] + before + self._write(body, schema, value) + after + frame[2]

        if body == "parameters":
            return self.separator.join(
                framed(self._member(key, is_nested), inner, value[key])
                for key, inner in schema["properties"].items()
                if key in value
            )
        if body == "items":
            frame = around(self.values.get("item", "${value}"))
            return self.separator.join(framed(frame, schema["items"], item) for item in value)
        return str(value) if body == "text" else dumps(value)

    def structural_tag(self, functions: Functions) -> str | None:
        """None if XGrammar has no style for the format."""
        tags = []
        for name, schema in functions.items():
            head, body, tail = self._call(name)
            style = XGRAMMAR_STYLES.get(self.name) if body == "parameters" else "json"
            if style is None:
                return None
            if style == "gemma":  # Its braces are part of the style.
                head, tail = head[:-1], tail[1:]
            content = {"type": "json_schema", "json_schema": schema, "style": style}
            tags.append({"type": "tag", "begin": head, "content": content, "end": tail})
        trigger = "".join(MARKER.split(head)[:2])
        calls = {"type": "triggered_tags", "triggers": [trigger], "tags": tags}
        return json.dumps({"type": "structural_tag", "format": calls})

    def lark(self, functions: Functions, token_ids: Mapping[str, int]) -> str:
        return _LarkWriter(self, token_ids).grammar(functions)


class _LarkWriter:
    def __init__(self, dialect: Dialect, token_ids: Mapping[str, int]) -> None:
        self.dialect = dialect
        self.token_ids = token_ids
        self.rules: dict[tuple[str, str], str] = {}

    def grammar(self, functions: Functions) -> str:
        calls = []
        opening = "".join(MARKER.split(self.dialect._call("")[0])[:2])
        for name, schema in functions.items():
            head, body, tail = self.dialect._call(name)
            calls.append(self._rule(self._body(head[len(opening) :], body, schema, tail, False)))
        text = self._fixed(self.dialect.before_prose) + " " + self._text_before(opening)
        rules = [f"{name}{option}: {body}" for (option, body), name in self.rules.items()]
        return "\n".join([f"start: {text} ({' | '.join(calls)})", *rules]) + TERMINALS

    def _rule(self, body: str, option: str = "") -> str:
        return self.rules.setdefault((option, body), f"r{len(self.rules)}")

    def _fixed(self, text: str) -> str:
        pieces = filter(None, MARKER.split(text))
        return " ".join(
            f"<[{self.token_ids[piece]}]>" if piece in self.token_ids else dumps(piece)
            for piece in pieces
        )

    def _text_before(self, closer: str) -> str:
        if marker := MARKER.search(closer):
            return "TEXT " + self._fixed(closer[marker.start() :])
        return self._rule("TEXT " + dumps(closer), "[lazy]")

    def _framed(self, frame: tuple[str, str, str], schema: Schema) -> str:
        before, body, after = self.dialect._value(schema)
        return self._rule(self._body(frame[0] + before, body, schema, after + frame[2]))

    def _body(
        self, before: str, body: str, schema: Schema, after: str, is_nested: bool = True
    ) -> str:
        dialect = self.dialect
        if body == "parameters":
            inside = self._members(schema, is_nested)
        elif body == "items":
            item = self._framed(around(dialect.values.get("item", "${value}")), schema["items"])
            inside = f"({item} ({self._fixed(dialect.separator)} {item})*)?"
        elif "enum" in schema:
            texts = (dialect._write(body, schema, value) for value in schema["enum"])
            inside = f"({' | '.join(map(dumps, texts))})"
        elif body == "text":
            return f"{self._fixed(before)} {self._text_before(after)}"
        else:
            inside = SCALARS.get(schema["type"]) or self._rule("%json " + json.dumps(schema))
        return f"{self._fixed(before)} {inside} {self._fixed(after)}"

    def _members(self, schema: Schema, is_nested: bool) -> str:
        """A separator is optional, which keeps the rule as short as one without."""
        separator = self.dialect.separator and self._fixed(self.dialect.separator) + "?"
        required: Sequence[str] = schema.get("required", ())
        return " ".join(
            f"({self._framed(self.dialect._member(key, is_nested), inner)} {separator})"
            + ("" if key in required else "?")
            for key, inner in schema["properties"].items()
        )
