"""Counts and sets that outlast what one state holds, against plain models of them."""

import json
import random
import re

import jsonschema
import numpy as np
import pytest
from walking import EOS, TOKENS, allowed_tokens, generate, least_budget

import guideway

PIECES = ["a", "aa", "aaaaaaa", "1", "111", ",", "a,1", "1,1,1", '"', 'aa"', "[", "]", "1]", "</>"]
STOP = len(PIECES)


@pytest.fixture(scope="module")
def small():
    vocabulary = guideway.Vocabulary.from_tokens([*PIECES, "<eos>"], eos_token_ids=[STOP])
    return guideway.Compiler(vocabulary)


def mask_of(matcher):
    mask = np.zeros(1, np.int32)
    matcher.fill_mask(mask)
    return {token for token in range(STOP + 1) if mask[0] >> token & 1}


def string(**keywords):
    return lambda compiler: compiler.json_schema({"type": "string", **keywords})


def integers(**keywords):
    schema = {"type": "array", "items": {"const": 1}, **keywords}
    return lambda compiler: compiler.json_schema(schema, whitespace="compact")


# A constraint, its whole outputs, and endings of which one finishes any prefix.
COUNTS = {
    "maxLength": (string(maxLength=700), r'"[^"]{0,700}"', ['"', '""']),
    "pattern": (string(pattern="^a+1$", maxLength=650), r'"a{1,649}1"', ['"', '1"', 'a1"', '"a1"']),
    "two counts": (
        lambda c: c.regex("a{1,400}(,1{1,500})?"),
        r"a{1,400}(,1{1,500})?",
        ["a", "1"],
    ),
    "rivals": (
        lambda c: c.ebnf('root ::= [a1]{0,300} "]" | [a1,]{0,600} "["'),
        r"[a1]{0,300}\]|[a1,]{0,600}\[",
        ["]", "["],
    ),
    "groups": (lambda c: c.regex("(aa?,){1,300}"), r"(aa?,){1,300}", [",", "a,"]),
    "maxItems": (integers(maxItems=350), r"\[(1(,1){0,349})?\]", ["]", "1]", "[]"]),
}


@pytest.mark.parametrize("name", COUNTS)
@pytest.mark.parametrize("seed", range(3))
def test_masks_count_to_the_end_through_forks_rollbacks_and_long_texts(small, name, seed):
    build, pattern, endings = COUNTS[name]
    is_whole = re.compile(pattern).fullmatch

    def is_live(text):
        return any(is_whole(text + ending) for ending in ["", *endings])

    rng, matcher, steps = random.Random(seed), guideway.Matcher(build(small)), []
    for _ in range(900):
        text = "".join(steps)
        tokens = {token for token, piece in enumerate(PIECES) if is_live(text + piece)}
        assert mask_of(matcher) == tokens | ({STOP} if is_whole(text) else set()), len(text)
        going_on = [t for t in sorted(tokens) if is_live(text + PIECES[t] * 2) or not steps]
        if rng.random() < 0.05:
            matcher = matcher.fork()
        if steps and (not tokens or rng.random() < 0.03):
            count = rng.randint(1, min(len(steps), 6))
            matcher.rollback(count)
            del steps[-count:]
        elif rng.random() < 0.03:
            long = rng.choice(["a", "1", "a,", ",1"]) * rng.randrange(20, 330)
            assert matcher.accept_text(long) == is_live(text + long)
            steps += [long] * is_live(text + long)
        else:
            token = rng.choice(going_on or sorted(tokens))
            assert matcher.accept(token)
            steps.append(PIECES[token])


@pytest.mark.parametrize("name", COUNTS)
@pytest.mark.parametrize("budget", [150, 500])
def test_a_budget_closes_a_counted_output_in_time(small, name, budget):
    build, pattern, _ = COUNTS[name]
    matcher, text = guideway.Matcher(build(small), max_tokens=budget, leave_room=False), ""
    for _ in range(budget):
        token = min(mask_of(matcher))
        assert matcher.accept(token)
        if matcher.is_finished():
            break
        text += PIECES[token]
    assert matcher.is_finished()
    assert re.fullmatch(pattern, text)


def test_thinking_has_all_its_tokens_and_no_more(small):
    constraint = small.reasoning(
        small.literal("1"), format="[${text}</>", thinking="required", max_tokens=300
    )
    matcher = guideway.Matcher(constraint)
    assert matcher.accept_text("[")
    for _ in range(2):
        assert all(matcher.accept(1) for _ in range(300))
        assert mask_of(matcher) == {PIECES.index("</>")}
        matcher.rollback(300)


ITEM = {
    "type": "object",
    "properties": {"a": {"enum": [1, 2]}, "b": {"type": "string"}, "c": {"type": "integer"}},
    "required": ["b"],
    "additionalProperties": {"type": "integer"},
}


@pytest.mark.parametrize("key_order", ["required", "declared", "any"])
@pytest.mark.parametrize("required", [["b"], ["a", "c"], ["a", "b", "c"]])
def test_a_long_set_refuses_just_its_repeats(walker, key_order, required):
    schema = {"type": "array", "items": ITEM | {"required": required}, "uniqueItems": True}
    matcher = guideway.Matcher(walker.json_schema(schema, key_order=key_order))
    rng, items = random.Random(1), []
    assert matcher.accept_text("[")
    for _ in range(300):
        item = {"a": rng.choice([1, 2]), "b": rng.choice("xyzé") * 2, "c": rng.randrange(6), "é": 0}
        members = [(k, v) for k, v in item.items() if k in required or rng.random() < 0.6]
        if key_order == "any":
            rng.shuffle(members)
        text = (", " if items else "") + json.dumps(dict(members), ensure_ascii=False)
        taken = 0
        for byte in text.encode():
            is_allowed = byte in allowed_tokens(matcher)
            assert matcher.accept(byte) == is_allowed
            if not is_allowed:
                break
            taken += 1
        assert (taken == len(text.encode())) == (dict(members) not in items), text
        if dict(members) in items:
            matcher.rollback(taken)
        else:
            items.append(dict(members))
    assert len(items) > 40


@pytest.mark.parametrize("key_order", ["required", "declared", "any"])
@pytest.mark.parametrize("names", [0, 20])
def test_a_budget_finishes_a_set_of_records_with_a_new_one(walker, key_order, names):
    properties = ITEM["properties"] | {f"k{i}": {"type": "null"} for i in range(names)}
    item = ITEM | {"properties": properties, "required": ["a", "b"]}
    schema = {"type": "array", "items": item, "uniqueItems": True}
    constraint = walker.json_schema(schema, key_order=key_order)
    start = '[{"a":1,"b":""},{"a":2,"b":""},{"a":1,"b":"a"},'
    rng, finished = random.Random(2), 0
    for spare in range(0, 40, 2):
        jsonschema.validate(
            json.loads(generate(constraint, rng, least_budget(constraint) + spare)), schema
        )
        matcher, output = guideway.Matcher(constraint, max_tokens=spare + 2), start.encode()
        if not matcher.accept_text(start):
            continue
        while not matcher.is_finished():
            allowed = allowed_tokens(matcher)
            token = rng.choice(sorted(allowed & {*b'{}]",:ab1'} or allowed))
            assert matcher.accept(token)
            output += TOKENS[token] if token != EOS else b""
        jsonschema.validate(json.loads(output), schema)
        finished += 1
    assert finished > 8
