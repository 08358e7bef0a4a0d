"""The keys that an object offers, which are worked out from those that it offered before."""

import json
import random

import jsonschema
import pytest
from walking import allowed_tokens

import guideway
from bench import stress_cases as cases


def random_wide_object(rng, keys):
    def condition():
        key = rng.choice(keys)
        return rng.choice([{"required": [key]}, {"properties": {key: {"const": 1}}}])

    def rule():
        return rng.choice(
            [
                {"if": condition(), "then": condition()},
                {"anyOf": [condition(), {"not": condition()}]},
            ]
        )

    schema = {
        "type": "object",
        "properties": {key: {"enum": [0, 1]} if rng.random() < 0.9 else False for key in keys},
        "additionalProperties": False,
        "allOf": [True, *(rule() for _ in range(rng.choice([0, 1, 12])))],
    }
    schema["required"] = [k for k in keys if schema["properties"][k] and rng.random() < 0.1]
    if rng.random() < 0.4:
        schema |= {"minProperties": rng.randrange(6), "maxProperties": rng.randrange(3, 8)}
    return schema


@pytest.mark.parametrize("key_order", ["declared", "any"])
def test_the_keys_on_offer_are_those_of_some_valid_object(walker, key_order):
    keys = list("fcaebd")
    objects = [{}]
    for key in keys:
        objects = [start | more for start in objects for more in ({}, {key: 0}, {key: 1})]
    for seed in range(12):
        rng = random.Random(seed)
        schema = random_wide_object(rng, keys)
        valid = list(filter(jsonschema.Draft202012Validator(schema).is_valid, objects))
        if not valid:
            continue
        constraint = walker.json_schema(schema, key_order=key_order, whitespace="compact")
        for goal in rng.choices(valid, k=8):
            order = list(goal) if key_order == "declared" else rng.sample(list(goal), len(goal))
            matcher, left = guideway.Matcher(constraint), valid
            for count, key in enumerate(order):
                assert matcher.accept_text(',"' if count else '{"')
                rests = [[k for k in other if k not in order[:count]] for other in left]
                span = slice(1 if key_order == "declared" else None)
                expected = {ord(k) for rest in rests for k in rest[span]}
                assert {t for t in allowed_tokens(matcher) if t < 256} == expected, schema
                assert matcher.accept_text(f'{key}":{goal[key]}')
                left = [
                    other
                    for other, rest in zip(left, rests, strict=True)
                    if key in rest[span] and other[key] == goal[key]
                ]


@pytest.mark.parametrize("key_order", ["declared", "any"])
def test_masks_follow_the_keys_of_a_wide_object(key_order):
    keys = cases.words(600, 5, "abcd")
    tokens = [*'{}:,"1abcd', *cases.words(300, 3, 'abcd"'), *(f'{key}":' for key in keys[::9])]
    vocabulary = guideway.Vocabulary.from_tokens([*tokens, "<eos>"], eos_token_ids=[len(tokens)])
    schema = cases.record(keys, additionalProperties=False)
    constraint = guideway.Compiler(vocabulary).json_schema(schema, key_order=key_order)
    rng = random.Random(0)
    mask = memoryview(bytearray(4 * vocabulary.mask_words)).cast("i")
    for share in (1, 0.1, 0.5):
        chosen = [key for key in keys if rng.random() < share]
        matcher = guideway.Matcher(constraint)
        for count, key in enumerate(chosen if key_order == "declared" else chosen[::-1]):
            for text in ("," if count else "{", '"', key[0]):
                assert matcher.accept_text(text)
                matcher.fill_mask(mask)
                for token in range(len(tokens)):
                    assert mask[token // 32] >> token % 32 & 1 == matcher.allows(token)
            assert matcher.accept_text(key[1:] + '":1')


@pytest.mark.parametrize("others", [False, {"const": 0}])
def test_each_of_many_patterns_keeps_its_own_keys(compiler, others):
    patterns = {f"^k{i}_": {"const": i} for i in range(40)} | {"z$": {"maximum": 20}}
    schema = {"patternProperties": patterns, "additionalProperties": others}
    constraint = compiler.json_schema(schema)
    validator = jsonschema.Draft202012Validator(schema)
    for i in range(41):
        for value in ({key: n} for key in (f"k{i}_", f"k{i}_z", f"k{i}") for n in (0, i, i + 1)):
            matcher = guideway.Matcher(constraint)
            assert matcher.accept_text(json.dumps(value)) == validator.is_valid(value), value
