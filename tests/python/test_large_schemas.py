"""Large but ordinary schemas fit in a fiftieth of the default work, and in a small stack."""

import json
import random

import pytest

import guideway

KEYS = {f"key{i}": i for i in range(1000)}
SHUFFLED = dict(random.Random(0).sample(sorted(KEYS.items()), len(KEYS)))
WIDE = {"type": "object", "properties": dict.fromkeys(KEYS, {"type": "integer"})}
TAGGED = [
    {
        "type": "object",
        "properties": {"tag": {"const": key}, key: {"type": "null"}},
        "required": ["tag"],
    }
    for key in KEYS
]
EITHER_KEY = [
    {"anyOf": [{"properties": {key: True}, "required": [key]} for key in (f"a{i}", f"b{i}")]}
    for i in range(40)
]
CASES = {
    "optional keys": (WIDE, KEYS, {"key1": ""}),
    "required keys": (WIDE | {"required": list(KEYS)}, SHUFFLED, dict(list(SHUFFLED.items())[1:])),
    "tagged union": ({"oneOf": TAGGED}, {"tag": "key7", "key7": None}, {"tag": "key7", "key7": 1}),
    "one of these keys": (
        WIDE | {"oneOf": [{"required": [key]} for key in KEYS]},
        {"key500": 1},
        {"key500": 1, "key3": 1},
    ),
    "product of alternatives": (
        {"allOf": EITHER_KEY},
        {f"{'ab'[i % 2]}{i}": 0 for i in range(40)},
        {f"a{i}": 0 for i in range(39)},
    ),
    "enum": ({"enum": [f"v{i}" for i in range(100_000)]}, "v99999", "v100000"),
    "set of strings": (
        {"uniqueItems": True, "items": {"type": "string"}},
        list(KEYS),
        [*KEYS, "key5"],
    ),
}


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("key_order", ["any", "required"])
def test_large_schema(compiler, on_a_small_stack, name, key_order):
    schema, *values = CASES[name]
    if (name, key_order) == ("required keys", "required"):
        schema = schema | {"required": list(KEYS)[:1]}
        values = SHUFFLED, {"key1": 1}
    frugal = guideway.Compiler(compiler.vocabulary, compile_work=1_000_000, step_work=1_000_000)

    def judge(value):
        matcher = guideway.Matcher(frugal.json_schema(schema, key_order=key_order))
        return all(map(matcher.accept, json.dumps(value).encode())) and matcher.is_complete()

    assert on_a_small_stack(lambda: [judge(value) for value in values]) == [True, False]


@pytest.mark.parametrize(
    "link",
    [
        lambda ref: {"type": "object", "properties": {"a": ref}, "required": ["a"]},
        lambda ref: {"type": "object", "not": {"properties": {"a": {"not": ref}}}},
        lambda ref: {"type": "array", "contains": ref, "uniqueItems": True, "minItems": 2},
        lambda ref: {"allOf": [ref, ref], "minLength": 1},
    ],
)
def test_a_long_chain_is_refused_before_the_stack_runs_out(compiler, on_a_small_stack, link):
    chain = {str(i): link({"$ref": f"#/$defs/{i + 1}"}) for i in range(3000)}
    schema = {"$defs": chain | {"3000": True}, "$ref": "#/$defs/0"}
    with pytest.raises(guideway.Error, match="nesting"):
        on_a_small_stack(lambda: compiler.json_schema(schema))
