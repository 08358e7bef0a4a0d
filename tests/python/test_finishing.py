"""Outputs can always be finished where budgets, banned words and uniqueness meet."""

import itertools
import json
import random
import re
from fractions import Fraction

import jsonschema
import models
import numpy as np
import pytest
from walking import least_budget

import guideway

STRING = {"type": "string"}
WORDS = ["".join(letters) for letters in itertools.product("bdgkmpstvz", "aeiou", repeat=2)]
PIECES = (
    ',"|""|'
    '[[|]]|["|"]|","|"],|],[|"],["|[]|{"|":|",|"}|},|,{|": "|", "|true|false|10|12|25|id|=id|name|'
    "=name|description|parameter|function|tool_call|think|>\n|</| so| the| then| they|the| fox"
)


def made_up_and(name):
    """Runs a test on a made-up tokenizer, and on the real one of that name."""
    names = [f"like {name}", pytest.param(name, marks=models.needs_data)]
    return pytest.mark.parametrize("model", names, indirect=True)


@pytest.fixture
def model(request):
    if not request.param.startswith("like"):
        return models.real(request.param)
    pieces = PIECES.split("|") + WORDS[:300]
    return models.made_up(pieces, strips_leading_space=request.param == "like llama2")


def record(**properties):
    return {"type": "object", "properties": properties, "required": list(properties)}


def set_of(items, least=0):
    return {"type": "array", "items": items, "uniqueItems": True, "minItems": least}


def next_bytes(model, matcher):
    """The bytes with which the allowed tokens start."""
    texts = map(model.compiler.vocabulary.token_bytes, np.flatnonzero(model.mask(matcher)).tolist())
    return bytes(sorted({text[0] for text in texts}))


def generate(model, constraint, budget, choose):
    matcher, tokens = guideway.Matcher(constraint, max_tokens=budget), []
    while not matcher.is_finished():
        allowed = np.flatnonzero(model.mask(matcher))
        assert len(allowed), f"stuck after {model.decode(tokens)!r}"
        assert len(tokens) < budget, f"late after {model.decode(tokens)!r}"
        tokens.append(int(choose(allowed)))
        assert matcher.accept(tokens[-1])
    return tokens


@made_up_and("llama3")
def test_a_set_that_is_used_up_can_only_close_under_a_budget(model):
    items = {"anyOf": [record(a={"const": 1}), record(b={"const": 1})]}
    constraint = model.compiler.json_schema(set_of(items), close_objects=True)
    matcher = guideway.Matcher(constraint, max_tokens=1000)
    assert model.follows(matcher, model.encode('[{"a":1},{"b":1}'))
    assert next_bytes(model, matcher) == b"\t\n\r ]"
    assert model.follows(matcher, [*model.encode("]"), model.stop])


@made_up_and("llama3")
def test_an_item_is_not_begun_if_only_a_banned_word_could_make_it_new(model):
    item = record(id={"type": "integer"}, ok={"type": "boolean"}) | {"additionalProperties": False}
    constraint = model.compiler.ban_words(["true"], model.compiler.json_schema(set_of(item)))
    matcher = guideway.Matcher(constraint)
    assert model.follows(matcher, model.encode('[{"id":1,"ok":false},{"id":1'))
    assert next_bytes(model, matcher) == b"0123456789"
    assert model.follows(matcher, [*model.encode('2,"ok":false}]'), model.stop])


@made_up_and("llama3")
def test_sets_of_sets_finish_within_their_budgets(model):
    schema = set_of(set_of({"enum": ["a", "b", "q7zx9kvj2wq8"]}), 6)
    constraint = model.compiler.json_schema(schema, whitespace="compact")
    with pytest.raises(guideway.Error) as refusal:
        guideway.Matcher(constraint, max_tokens=1)
    least = int(refusal.value.message.split(": ")[-1].split()[0])
    # No more than a token for each byte of the shortest output, and the stop token.
    assert least <= len('[[],["a"],["b"],["a","b"],["b","a"],["q7zx9kvj2wq8"]]') + 1
    for seed in range(200):
        tokens = generate(model, constraint, least + seed % 25, random.Random(seed).choice)
        jsonschema.validate(json.loads(model.decode(tokens)), schema)


@made_up_and("qwen3")
@pytest.mark.parametrize("budget", [64, 80, 200])
def test_thinking_leaves_room_for_tagged_keys_that_a_pattern_names(model, budget):
    parameters = {
        "type": "object",
        "patternProperties": {"^(id|name|description)$": STRING},
        "additionalProperties": False,
        "minProperties": 3,
    }
    tools = [{"type": "function", "function": {"name": "get", "parameters": parameters}}]
    options = {"tool_choice": "required", "thinking": "started"}
    constraint = model.compiler.tools(tools, "qwen3_coder", **options)
    [filler] = model.encode(" so")
    tokens = generate(model, constraint, budget, lambda ids: filler if filler in ids else ids[0])
    assert budget < 200 or tokens[0] == filler  # Closing at once takes under 200 bytes.
    [call] = model.compiler.read_reply(tokens, tools, "qwen3_coder", **options).calls
    assert json.loads(call.arguments).keys() == {"id", "name", "description"}


@made_up_and("llama2")
def test_a_stripped_space_is_no_part_of_a_banned_word(model):
    vocabulary = model.compiler.vocabulary
    matcher = guideway.Matcher(model.compiler.ban_words([" the"]))
    tokens = range(vocabulary.size)
    assert model.mask(matcher)[: vocabulary.size].tolist() == list(map(matcher.allows, tokens))
    [the] = [token for token in tokens if vocabulary.token_bytes(token) == b" the"]
    assert model.follows(matcher, [the])
    assert not model.follows(matcher, [the])


@made_up_and("llama3")
@pytest.mark.parametrize(
    ("items", "values"),
    [
        (
            {"type": "integer", "minimum": 1, "maximum": 25},
            random.Random(1).sample(range(1, 26), 25),
        ),
        ({"type": "integer"}, random.Random(1).sample(range(1000), 30)),
        (STRING, WORDS[:50]),
    ],
    ids=["ranking", "integers", "strings"],
)
def test_a_roomy_budget_changes_no_mask_of_a_long_set(model, items, values):
    constraint = model.compiler.json_schema(set_of(items, len(values)))
    plain, budgeted = guideway.Matcher(constraint), guideway.Matcher(constraint, max_tokens=4096)
    for token in [*model.encode(json.dumps(values)), model.stop]:
        assert np.array_equal(model.mask(budgeted), model.mask(plain))
        assert model.follows(plain, [token])
        assert budgeted.accept(token)


@made_up_and("llama3")
def test_many_required_keys_in_any_order_fit_a_tight_budget(model):
    keys = WORDS[:300]
    schema = record(**dict.fromkeys(keys, STRING)) | {"additionalProperties": False}
    constraint = model.compiler.json_schema(schema, key_order="any")
    tokens = [*model.encode(json.dumps(dict.fromkeys(keys, "x"))), model.stop]
    assert model.follows(guideway.Matcher(constraint, max_tokens=len(tokens) * 6 // 5), tokens)


@made_up_and("llama3")
@pytest.mark.parametrize("kind", ["integer", "number"])
@pytest.mark.parametrize("step", [86400, 2**20, 2**30, 999983])
def test_a_large_multiple_is_reached_within_a_tight_budget(model, kind, step):
    schema = {"type": kind, "multipleOf": step, "minimum": 1}
    constraint, rng = model.compiler.json_schema(schema), random.Random(step)
    for spare in range(4):
        tokens = generate(model, constraint, least_budget(constraint) + spare, rng.choice)
        value = Fraction(model.decode(tokens[:-1]))
        assert value > 0
        assert value % step == 0


@made_up_and("llama3")
@pytest.mark.parametrize("count", [2, 2500])
def test_whole_words_are_banned_under_a_counted_pattern(model, count):
    text = "the quick brown fox jumps over the lazy dog and then runs far into the woods " * 3
    banned, compiler = WORDS[:count], model.compiler
    schema = {"type": "string", "pattern": "^[A-Za-z ]+$", "maxLength": 2000}
    matcher = guideway.Matcher(
        compiler.ban_words(banned, compiler.json_schema(schema), whole_words=True)
    )
    assert model.follows(matcher, model.encode(f'"{text}{banned[-1]}'))
    assert re.fullmatch(rb"[A-Za-z]{52}", next_bytes(model, matcher))
    assert model.follows(matcher, [*model.encode('s"'), model.stop])


@made_up_and("llama3")
@pytest.mark.parametrize("key_order", ["declared", "any"])
@pytest.mark.parametrize(
    "demand",
    [
        {"minProperties": 12},
        {"minProperties": 12, "additionalProperties": False},
        {"anyOf": [{"required": WORDS[3:19]}, {"required": WORDS[20:40]}]},
        {"required": WORDS[:1], "dependentRequired": {WORDS[0]: WORDS[5:25]}},
    ],
)
def test_optional_keys_that_are_needed_in_numbers_are_found(model, key_order, demand):
    # The shortest name has the longest value, and the next shortest is banned.
    properties = {"a": {"const": "x" * 300}, "qz": STRING} | dict.fromkeys(WORDS[:40], STRING)
    schema = {"type": "object", "properties": properties} | demand
    plain = model.compiler.json_schema(schema, key_order=key_order)
    rng = random.Random(1)
    for constraint in plain, model.compiler.ban_words(["qz"], plain, whole_words=True):
        text = model.decode(generate(model, constraint, 250, rng.choice)[:-1])
        jsonschema.validate(json.loads(text), schema)
        assert constraint is plain or not re.search(r"\bqz\b", text)


@pytest.mark.parametrize(
    ("tokens", "stops", "written", "cause"),
    [
        (["a", ".", "b"], [1], [0], 'after 1 bytes: it needs ".", and token 1, which spells that'),
        (["a", ".", "b"], [], [0, 1, 2], "it is complete, and there is no stop token"),
        (["a", "b", "<eos>"], [2], [0], 'it needs ".", and no token that starts so'),
    ],
)
def test_an_empty_mask_is_an_error_that_names_its_cause(tokens, stops, written, cause):
    vocabulary = guideway.Vocabulary.from_tokens(
        tokens, eos_token_ids=[stop for stop in stops if tokens[stop] == "<eos>"]
    )
    constraint = guideway.Compiler(vocabulary).regex(r"a\.b")
    matcher = guideway.Matcher(constraint, stop_token_ids=stops)
    assert all(map(matcher.accept, written))
    mask = np.full(vocabulary.mask_words, 5, np.int32)
    with pytest.raises(guideway.Error, match=re.escape(cause)) as error:
        matcher.fill_mask(mask)
    assert error.value.code == "unsatisfiable"
    assert not mask.any()


@made_up_and("llama3")
def test_white_space_may_come_if_it_bans_only_one_order_of_keys(model):
    schema = record(a=STRING, b=STRING) | {"additionalProperties": False}
    compiler = model.compiler
    constraint = compiler.json_schema(schema, key_order="any", max_whitespace=1)
    matcher = guideway.Matcher(compiler.ban_words(['\t"a'], constraint))
    assert matcher.accept_text('{\t"')
    assert next_bytes(model, matcher) == b"b"


@made_up_and("llama3")
@pytest.mark.parametrize("budget", [14, 4096])
def test_a_key_that_must_come_is_not_used_up_by_keys_of_another_class(model, budget):
    schema = {
        "type": "object",
        "not": {"propertyNames": {"not": {"const": "0"}}},
        "patternProperties": {"\\d": {"type": "boolean"}},
    }
    matcher = guideway.Matcher(
        model.compiler.json_schema(schema), max_tokens=budget, leave_room=False
    )
    assert model.follows(matcher, [*model.encode('{"ba":1,"0":true}'), model.stop])


@made_up_and("llama3")
def test_accept_takes_what_a_mask_offers_under_a_hard_pattern_and_a_ban(model):
    patterns = ["^([a-z][0-9])+$", "((k2m4n4).{4,8}){6}", "(v|7){10}$"]
    schema = {"type": "string", "minLength": 100, "allOf": [{"pattern": p} for p in patterns[:2]]}
    schema["not"] = {"pattern": patterns[2]}
    constraint = model.compiler.ban_words(["the", "id", "0"], model.compiler.json_schema(schema))
    for seed in range(4):
        text = model.decode(generate(model, constraint, 130, random.Random(seed).choice)[:-1])
        jsonschema.validate(json.loads(text), schema)


@made_up_and("llama3")
def test_an_item_that_must_be_a_copy_may_have_its_keys_in_another_order(model):
    schema = {"type": "array", "maxItems": 2, "not": {"uniqueItems": True}}
    matcher = guideway.Matcher(model.compiler.json_schema(schema))
    assert model.follows(matcher, [*model.encode('[{"a":1,"b":2},{"b":2,"a":1}]'), model.stop])
