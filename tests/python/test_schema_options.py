"""Key order, closed objects and sets, where several keywords meet."""

import pytest

import guideway

INTEGER = {"type": "integer"}
WHY_FIRST = {"properties": {"why": True, "answer": True}, "required": ["why", "answer"]}
CONDITION = {
    "properties": {"m": {"type": "object"}},
    "if": {"properties": {"m": {"properties": {"k": {"const": 1}}}}},
    "then": {"required": ["q"]},
}
CLOSED = {"close_objects": True}


def one_key_of(count):
    return {
        "oneOf": [{"properties": {f"k{i}": INTEGER}, "required": [f"k{i}"]} for i in range(count)]
    }


def set_of(items, least):
    return {"type": "array", "items": items, "uniqueItems": True, "minItems": least}


PAIRS = {
    "type": "object",
    "propertyNames": {"enum": ["a", "b"]},
    "additionalProperties": {"type": "boolean"},
    "minProperties": 2,
}


@pytest.mark.parametrize(
    ("schema", "options", "valid", "dead"),
    [
        (CONDITION, {}, '{"m":{"z":1,"k":1},"q":1}', '{"m":{"z":1,"k":1}}'),
        (CONDITION, CLOSED, '{"m":{"z":1},"q":1}', '{"m":{"k":2},"z'),
        (
            {
                "properties": {"a": True},
                "anyOf": [{"patternProperties": {p: INTEGER}} for p in "xy"],
            },
            CLOSED,
            '{"a":1,"x":1}',
            '{"x":"","y":"',
        ),
        (one_key_of(3), CLOSED, '{"k1":1}', '{"k1":1,"z'),
        (one_key_of(40), CLOSED, '{"k1":1}', '{"k1":1,"z'),
        (one_key_of(40), {}, '{"k1":1,"k2":""}', '{"k1":1,"k2":2}'),
        (
            {
                "allOf": [
                    {"additionalProperties": WHY_FIRST},
                    {"properties": {"x": {"properties": {"answer": INTEGER}}}},
                ],
            },
            {},
            '{"x":{"why":"","answer":1}}',
            '{"x":{"a',
        ),
        (set_of({"enum": [[1], [2]]}, 2), CLOSED, "[[2],[1]]", "[[2],[2"),
        (set_of({"enum": [{"a": 1}, {"b": 1}]}, 2), CLOSED, '[{"b":1},{"a":1}]', '[{"b":1},{"b'),
        (set_of(PAIRS, 1), {}, '[{"b":true,"a":true}]', '[{"b":true,"a":true},{"a":true,"b":t'),
    ],
)
def test_language(compiler, schema, options, valid, dead):
    constraint = compiler.json_schema(schema, **options)
    matcher = guideway.Matcher(constraint)
    assert matcher.accept_text(valid)
    assert matcher.is_complete()
    assert not guideway.Matcher(constraint).accept_text(dead)


def test_objects_are_counted_exactly(compiler):
    compiler.json_schema(set_of(PAIRS, 4))
    with pytest.raises(guideway.Error) as refusal:
        compiler.json_schema(set_of(PAIRS, 5))
    assert refusal.value.code == "unsatisfiable"


def test_steps_that_are_too_large_together_are_located(compiler):
    steps = {"type": "integer", "allOf": [{"multipleOf": 10000000019}, {"multipleOf": 10000000033}]}
    with pytest.raises(guideway.Error) as refusal:
        compiler.json_schema({"type": "object", "properties": {"n": steps}, "required": ["n"]})
    assert (refusal.value.code, refusal.value.pointer) == (
        "unsupported",
        "/properties/n/allOf/1/multipleOf",
    )
