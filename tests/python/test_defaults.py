"""Closed objects, the order of keys and the spelling of numbers, with no option set."""

import itertools
import json

import pytest

import guideway

INTEGER = {"type": "integer"}


def record(keys, required="", **more):
    properties = dict.fromkeys(keys, INTEGER)
    return {"type": "object", "properties": properties, "required": list(required), **more}


def accepts(constraint, value):
    matcher = guideway.Matcher(constraint)
    return matcher.accept_text(json.dumps(value)) and matcher.is_complete()


def test_required_keys_keep_their_order_and_others_come_anywhere(compiler):
    constraint = compiler.json_schema(record("abcde", "db"))
    for count in range(6):
        for keys in itertools.permutations("abcdex", count):
            is_right = [key for key in keys if key in "bdx"] == ["b", "d"]
            assert accepts(constraint, dict.fromkeys(keys, 1)) == is_right, keys


def test_undeclared_keys_follow_the_required_ones(compiler):
    constraint = compiler.json_schema(record("ab", "b", additionalProperties=True))
    assert accepts(constraint, dict.fromkeys("bxay", 1))
    assert not accepts(constraint, dict.fromkeys("xb", 1))


@pytest.mark.parametrize("budget", [None, 1200])
def test_a_wide_object_has_the_same_order(compiler, budget):
    keys = [f"k{i}" for i in range(100)]
    matcher = guideway.Matcher(compiler.json_schema(record(keys, keys[::2])), max_tokens=budget)
    shuffled = [key for pair in zip(keys[::2], keys[::-2], strict=True) for key in pair]
    text = json.dumps(dict.fromkeys(shuffled, 1), separators=",:")
    assert all(map(matcher.accept, text.encode()))
    assert matcher.is_complete()
    matcher.reset()
    assert not matcher.accept_text('{"k1":1,"k2"')


@pytest.mark.parametrize(
    ("schema", "value"),
    [
        (record("a", minProperties=2), {"a": 1, "x": 1}),
        (record("a", "a") | {"not": {"maxProperties": 1}}, {"a": 1, "x": 1}),
        ({"oneOf": [record("a"), record("b")]}, {"b": "x"}),
        (record("a") | {"not": {"propertyNames": {"const": "a"}}}, {"x": 1}),
    ],
)
def test_only_an_object_that_would_have_no_value_stays_open(compiler, schema, value):
    constraint = compiler.json_schema({"properties": {"open": schema, "closed": record("a")}})
    assert accepts(constraint, {"open": value})
    assert not accepts(constraint, {"closed": {"x": 1}})
    assert not accepts(constraint, {"x": 1})


@pytest.mark.parametrize(
    ("schema", "value"),
    [
        (
            {"type": "object", "properties": {"a": {"$ref": "#"}}, "minProperties": 1},
            {"a": {"x": 1}},
        ),
        (
            {
                "type": "array",
                "items": {"type": "object", "properties": {"a": {"const": 1}}},
                "uniqueItems": True,
                "minItems": 3,
            },
            [{}, {"a": 1}, {"x": 1}],
        ),
    ],
)
def test_closing_never_leaves_a_schema_with_no_value(compiler, schema, value):
    assert accepts(compiler.json_schema(schema), value)


def test_a_condition_does_not_open_the_object_that_it_looks_at(compiler):
    condition = {"if": {"properties": {"p": {"maxProperties": 1}}}, "else": {"required": ["q"]}}
    constraint = compiler.json_schema({"properties": {"p": record("a"), "q": {}}} | condition)
    assert not accepts(constraint, {"p": {"a": 1, "x": 1}, "q": 1})


def test_empty_properties_close_only_the_root(compiler):
    empty = record("")
    for schema in [empty, {"$ref": "#/$defs/e", "$defs": {"e": empty}}, {"allOf": [empty]}]:
        assert not accepts(compiler.json_schema(schema), {"x": 1})
        assert accepts(compiler.json_schema(schema, close_objects=False), {"x": 1})
    assert accepts(compiler.json_schema({"items": empty}), [{"x": 1}])


def test_every_entry_point_has_the_defaults(compiler):
    schema = record("abc", "ab")
    tag = {"format": {"type": "json_schema", "json_schema": schema}}
    for constraint in [
        compiler.request({"json": schema}),
        compiler.request({"json": schema, "disable_any_whitespace": True}),
        compiler.request({"type": "json_schema", "json_schema": {"name": "n", "schema": schema}}),
        compiler.structural_tag(tag),
    ]:
        assert accepts(constraint, dict.fromkeys("cab", 1))
        assert not accepts(constraint, dict.fromkeys("ba", 1))
        assert not accepts(constraint, dict.fromkeys("abx", 1))


@pytest.mark.parametrize(
    ("schema", "valid", "dead"),
    [
        ({"multipleOf": 0.01}, ["12.34", "12.340", "12.34e2", "1.2345e+20"], "12.345"),
        ({"maximum": 10}, ["10.0", "1.2e-05"], "12"),
        ({"minimum": 100}, ["125", "12e1", "1.5e+20"], "12."),
    ],
)
def test_a_long_number_is_not_led_into_an_exponent_that_would_rescale_it(
    compiler, schema, valid, dead
):
    constraint = compiler.json_schema({"type": "number", **schema})
    assert all(guideway.Matcher(constraint, prefix=text).is_complete() for text in valid)
    assert not guideway.Matcher(constraint).accept_text(dead)
