"""Schemas as clients send them, through each entry point. tests/schema has every spelling."""

import json

import pytest

import guideway

LOOSE = {
    "type": "OBJECT",
    "properties": {
        "count": {"type": "int", "minimum": "2", "format": None},
        "tags": {"items": {"$ref": "#/$defs/Tag"}, "$defs": {"Tag": {"type": "str"}}},
    },
    "required": {},
    "additionalProperties": None,
}


def accepts(constraint, text):
    matcher = guideway.Matcher(constraint)
    return all(matcher.accept(byte) for byte in text.encode()) and matcher.is_complete()


def tool(parameters):
    return [{"type": "function", "function": {"name": "f", "parameters": parameters}}]


def hermes_call(arguments):
    return f'<tool_call>\n{{"name": "f", "arguments": {arguments}}}\n</tool_call>'


def xml_call(key, value):
    parameter = f"<parameter={key}>\n{value}\n</parameter>\n"
    return f"<tool_call>\n<function=f>\n{parameter}</function>\n</tool_call>"


@pytest.mark.parametrize(
    ("value", "valid"),
    [
        ('{"count": 2, "tags": ["a"]}', True),
        ('{"count": 1}', False),
        ('{"tags": [1]}', False),
        ('{"other": 1}', False),
    ],
)
def test_every_entry_point_reads_loose_spellings(compiler, value, valid):
    tag = {"type": "structural_tag", "format": {"type": "json_schema", "json_schema": LOOSE}}
    documents = {"other": json.dumps(LOOSE)}
    assert accepts(compiler.json_schema(LOOSE), value) == valid
    assert accepts(compiler.json_schema({"$ref": "other"}, documents=documents), value) == valid
    assert accepts(compiler.request(tag), value) == valid
    assert accepts(compiler.tools(tool(LOOSE), "hermes"), hermes_call(value)) == valid


def test_an_empty_list_of_properties_closes_the_root(compiler):
    constraint = compiler.json_schema({"type": "dict", "properties": []})
    assert accepts(constraint, "{}")
    assert not accepts(constraint, '{"a": 1}')


def test_a_nullable_object_keeps_its_keys_and_their_order(compiler):
    members = {"properties": {"a": {}, "b": {}}, "required": ["a", "b"]}
    constraint = compiler.json_schema({"type": "object", "nullable": True} | members)
    assert accepts(constraint, "null")
    assert accepts(constraint, '{"a": 1, "b": 2}')
    assert not accepts(constraint, '{"b": 2, "a": 1}')
    assert not accepts(constraint, '{"a": 1, "b": 2, "c": 3}')


@pytest.mark.parametrize(("text", "value"), [("null", None), ("low", "low")])
def test_a_nullable_xml_parameter_reads_back(compiler, text, value):
    level = {"type": "STRING", "enum": ["low"], "nullable": True}
    tools = tool({"properties": {"level": level}, "nullable": True})
    constraint = compiler.tools(tools, "qwen3_coder")
    assert accepts(constraint, xml_call("level", text))
    assert not accepts(constraint, xml_call("level", "high"))
    reply = compiler.read_reply(list(xml_call("level", text).encode()), tools, "qwen3_coder")
    assert json.loads(reply.calls[0].arguments) == {"level": value}


@pytest.mark.parametrize(
    ("member", "code", "pointer"),
    [
        ({"type": "int", "maxItems": "1.5"}, "syntax", "/properties/a/maxItems"),
        ({"type": "uint8", "minimum": "300"}, "unsatisfiable", "/properties/a"),
    ],
)
def test_errors_name_the_place_as_written(compiler, member, code, pointer):
    with pytest.raises(guideway.Error) as raised:
        compiler.json_schema({"type": "dict", "properties": {"a": member}, "required": "a"})
    assert (raised.value.code, raised.value.pointer) == (code, pointer)


def test_a_long_fraction_is_generated_on_neither_side_of_not(compiler):
    text = f'"10:00:00.{"0" * 21}Z"'
    assert not accepts(compiler.json_schema({"format": "time"}), text)
    negated = compiler.json_schema({"not": {"format": "time"}})
    assert not accepts(negated, text)
    assert accepts(negated, '"noon"')
