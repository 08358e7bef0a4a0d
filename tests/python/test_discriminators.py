"""Objects whose other members depend on a tag that may come after them."""

import itertools
import json

import jsonschema
import models
import pytest

import guideway

TAGS = [f"t{number}" for number in range(30)]


def accepts(constraint, value):
    matcher = guideway.Matcher(constraint)
    return matcher.accept_text(json.dumps(value)) and matcher.is_complete()


def with_key(key):
    return {"type": "object", "properties": {key: {"type": "integer"}}}


@pytest.fixture(scope="module")
def compiler():
    return models.made_up([]).compiler


@pytest.mark.parametrize("required", [[], ["type"], ["config"]])
@pytest.mark.parametrize("key_order", ["declared", "any"])
def test_a_member_may_come_before_the_tag_that_decides_its_schema(compiler, required, key_order):
    cases = [
        {
            "if": {"properties": {"type": {"const": tag}}},
            "then": {"properties": {"config": with_key(tag)}},
        }
        for tag in TAGS
    ]
    schema = {
        "type": "object",
        "properties": {"config": {}, "type": {"type": "string"}},
        "required": required,
        "allOf": cases,
    }
    constraint = compiler.json_schema(schema, key_order=key_order)
    validator = jsonschema.Draft202012Validator(schema)
    configs = [1, {}, {"t3": 1}, {"t3": "a"}, {"t3": "a", "t29": "b"}, {"t3": 1, "t29": "b"}]
    firsts = [{}, *({"config": config} for config in configs)]
    seconds = [{}, *({"type": tag} for tag in ["t0", "t3", "t29", "other", 5])]
    for first, second in itertools.product(firsts, seconds):
        value = first | second
        assert accepts(constraint, value) == validator.is_valid(value), value
    assert not guideway.Matcher(constraint).accept_text('{"config":{"t3":"a"},"type":"t3"')


def test_an_option_with_a_pattern_for_its_tag_ignores_the_options_that_it_cannot_meet(compiler):
    def option(tag, config):
        return {"properties": {"config": config, "type": tag}, "required": ["type"]}

    options = [option({"const": tag}, {"items": with_key(tag)}) for tag in [*TAGS, "x1"]]
    options.append(option({"type": "string", "pattern": "^x"}, {}))
    constraint = compiler.json_schema({"type": "object", "oneOf": options}, key_order="any")
    assert accepts(constraint, {"config": [{"t1": "a"}], "type": "x2"})
    assert accepts(constraint, {"config": [{"x1": "a"}], "type": "x1"})
    assert not accepts(constraint, {"config": [{"x1": 1}], "type": "x1"})


def test_objects_inside_an_alternative_of_maps_keep_their_order_and_are_closed(compiler):
    inner = {"type": "object", "properties": {"b": {}, "a": {}}}
    maps = [{"type": "object", "additionalProperties": value} for value in [inner, {"const": 1}]]
    constraint = compiler.json_schema({"anyOf": maps}, key_order="declared")
    assert accepts(constraint, {"k": {"b": 1, "a": 1}})
    assert not accepts(constraint, {"k": {"a": 1, "b": 1}})
    assert not accepts(constraint, {"k": {"c": 1}})
