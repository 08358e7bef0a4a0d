"""The pieces with which a value is written as JSON, or as the arguments of a tool call."""

import json

import guideway
from oracle.language import Way, plain, up_to

WHITESPACE = " \t\n\r"
SPACE = up_to(8, WHITESPACE)  # A tool format's ${space}.
NEWLINE = up_to(1, "\n")


def shortest_string(text):
    yield '"'
    for character in text:
        written = json.dumps(character, ensure_ascii=False)[1:-1]
        yield character if written == character else (Way(written.encode(), character),)
    yield '"'


def as_json(value, options, depth=0, string=shortest_string):
    layout = options["whitespace"]

    def gap(fixed=""):
        if layout == "flexible":
            return up_to(options["max_whitespace"], WHITESPACE)
        return (fixed,) if fixed and layout != "compact" else ()

    def line(level, fixed=""):
        return ("\n" + " " * options["indent"] * level,) if layout == "indented" else gap(fixed)

    if isinstance(value, str):
        yield from string(value)
    elif isinstance(value, list | dict):
        opening, closing = "[]" if isinstance(value, list) else "{}"
        yield opening
        for index, part in enumerate(value):
            yield from (*gap(), ",", *line(depth + 1, " ")) if index else line(depth + 1)
            if isinstance(value, dict):
                yield from (*string(part), *gap(), ":", *gap(" "))
            inner = value[part] if isinstance(value, dict) else part
            yield from as_json(inner, options, depth + 1, string)
        yield from line(depth) if value else gap()
        yield closing
    else:
        yield json.dumps(value)


def marker(name):
    """A control token of that name if the vocabulary has one, and otherwise the text."""
    return (plain(name), Way((name,), ""))


def members(arguments, write_member, separator=()):
    for index, (key, value) in enumerate(arguments.items()):
        yield from separator if index else ()
        yield from write_member(key, value)


def bare(value, options):
    return (value,) if isinstance(value, str) else as_json(value, options)


def hermes(name, arguments, options):
    yield from (*NEWLINE, marker("<tool_call>"), *SPACE, "{", *SPACE, '"name":', *SPACE)
    yield from (f'"{name}",', *SPACE, '"arguments":', *SPACE, *as_json(arguments, options))
    yield from (*SPACE, "}", *SPACE, marker("</tool_call>"), *SPACE)


def coder(name, arguments, options):
    def member(key, value):
        is_constant = value is None or isinstance(value, bool)
        body = (
            [(plain(json.dumps(value)), plain(str(value)))] if is_constant else bare(value, options)
        )
        return (f"<parameter={key}>", *NEWLINE, *body, *NEWLINE, "</parameter>", *NEWLINE)

    yield from (
        marker("<tool_call>"),
        f"{name}>",
        *members(arguments, member),
        marker("</tool_call>"),
    )


def short_json(name, arguments, options):
    yield from (marker("<tool_call>"), f"{name}(", *as_json(arguments, options), ")")


def short_tagged(name, arguments, options):
    member = lambda key, value: (f"<{key}>", *bare(value, options), "</>")  # noqa: E731
    yield from (f"@{name}:", *members(arguments, member), ".")


def short_nested(name, arguments, options):
    def element(key, value):
        if isinstance(value, dict):
            body = members(value, element)
        elif isinstance(value, list):
            body = [piece for item in value for piece in element("item", item)]
        else:
            body = bare(value, options)
        return (f"<{key}>", *body, f"</{key}>")

    yield from (f"@{name}:", *members(arguments, element), ".")


def short_braces(name, arguments, options):
    def write(value):
        if isinstance(value, dict):
            return ("{", *members(value, lambda key, part: (f"{key}:", *write(part)), ","), "}")
        if isinstance(value, list):
            return ("[", *members(dict(enumerate(value)), lambda _, item: write(item), ","), "]")
        quote = marker("</tool_call>")
        return (quote, value, quote) if isinstance(value, str) else as_json(value, options)

    yield from (f"@{name}", *write(arguments))


QWEN3_CODER = guideway.ToolFormat.named("qwen3_coder")
# For each way to write a call: the name of its format, or the fields of a ToolFormat.
TOOL_FORMATS = {
    hermes: "hermes",
    short_json: {"triggers": ["<tool_call>"], "calls": ["<tool_call>${name}(${arguments})"]},
    coder: {
        "triggers": ["<tool_call>"],
        "calls": ["<tool_call>${name}>${parameters}</tool_call>"],
        "parameter": QWEN3_CODER.parameter,
        "values": QWEN3_CODER.values,
    },
    short_tagged: {
        "triggers": ["@"],
        "calls": ["@${name}:${parameters}."],
        "parameter": "<${key}>${value}</>",
    },
    short_nested: {
        "triggers": ["@"],
        "calls": ["@${name}:${parameters}."],
        "parameter": "<${key}>${value}</${key}>",
        "values": {
            "array": ["${items}"],
            "object": ["${parameters}"],
            "item": ["<item>${value}</item>"],
        },
    },
    short_braces: {
        "triggers": ["@"],
        "calls": ["@${name}{${parameters}}"],
        "parameter": "${key}:${value}",
        "values": {
            "string": ["</tool_call>${text}</tool_call>"],
            "array": ["[${items}]"],
            "object": ["{${parameters}}"],
            "separator": [","],
        },
    },
}
NESTED = (short_nested, short_braces)
TAGGED = (coder, short_tagged, *NESTED)
CONTROL_TOKENS = ["<tool_call>", "</tool_call>"]
