"""The pieces with which a value is written as JSON, or as the arguments of a tool call."""

import json

from oracle.language import Way, plain, up_to

WHITESPACE = " \t\n\r"
SPACE = up_to(8, WHITESPACE)  # A tool format's ${space}.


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
    """Text that a control token of that name may stand for, if the vocabulary has one."""
    return (plain(name), Way((name,), ""))


def parameters(arguments, options, before, between, after):
    for key, value in arguments.items():
        yield from (before, key, between)
        yield from (value,) if isinstance(value, str) else as_json(value, options)
        yield from after


def hermes(name, arguments, options):
    yield from (marker("<tool_call>"), '\n{"name":', *SPACE, f'"{name}",', *SPACE, '"arguments":')
    yield from (*SPACE, *as_json(arguments, options), "}\n", marker("</tool_call>"))


def qwen3_coder(name, arguments, options):
    yield from (marker("<tool_call>"), f"\n<function={name}>\n")
    after = ["\n</parameter>", *up_to(1, "\n")]  # White space that ends a parameter is optional.
    yield from parameters(arguments, options, "<parameter=", ">\n", after)
    yield from ("</function>\n", marker("</tool_call>"))


def short_json(name, arguments, options):
    yield from (marker("<tool_call>"), f"{name}(", *as_json(arguments, options), ")")


def short_tagged(name, arguments, options):
    yield f"@{name}:"
    yield from parameters(arguments, options, "<", ">", ["</>"])
    yield "."


# For each way to write a call: the name of its format, or the fields of a ToolFormat.
TOOL_FORMATS = {
    hermes: "hermes",
    qwen3_coder: "qwen3_coder",
    short_json: {"triggers": ["<tool_call>"], "calls": ["<tool_call>${name}(${arguments})"]},
    short_tagged: {
        "triggers": ["@"],
        "calls": ["@${name}:${parameters}."],
        "parameter": "<${key}>${value}</>",
    },
}
TAGGED = (qwen3_coder, short_tagged)
CONTROL_TOKENS = ["<tool_call>", "</tool_call>"]
