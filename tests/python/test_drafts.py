"""Matcher.propose: what it guesses, how it cuts, and what it must never depend on."""

import json
import random
import runpy
from pathlib import Path

import models
import numpy as np
import pytest
from walking import EOS, TOKENS, allowed_tokens

import guideway

STRING = {"type": "string"}
PERSON = {
    "type": "object",
    "properties": {
        "name": STRING,
        "nickname": STRING,
        "role": {"enum": ["administrator", "guest"]},
        "address": {"type": "object", "properties": {"city": STRING, "zip": {"type": "integer"}}},
        "active": {"type": "boolean"},
    },
    "required": ["name", "role"],
}
PEOPLE = {"type": "array", "items": PERSON}
FAMILIES = ["llama2", "llama3", "qwen3", "gemma3", "deepseek_v3", "gptoss"]


@pytest.fixture(scope="module")
def model():
    return models.made_up([])


def guess(model, constraint, written, prompt="", min_chance=0.35):
    matcher = guideway.Matcher(constraint, prompt=model.encode(prompt))
    assert all(map(matcher.accept, model.encode(written)))
    return model.decode(matcher.propose(100, min_chance))


@pytest.mark.parametrize(
    ("written", "start"),
    [
        ('{"name": "Ada"', ', "nickname": "'),
        ('{"name":"Ada","', 'nickname":"'),
        ('{"name": "Ada", "r', 'ole": "'),
        ('{"name": "Ada", "role": "ad', 'ministrator", "address": {"city": "'),
        ('{"name": "Ada", "role": "guest", "active": t', "rue}"),
        ('{\n  "name": "Ada"', ',\n  "nickname": "'),
        ('{\n    "name": "Ada",\n    "role": "g', 'uest",\n    "address": {\n        "city": "'),
        ('{\n\t"name": "",\n\t"role": "guest",\n\t"address": {\n\t\t"zip": 1\n', '\t},\n\t"active'),
        ('{\n  "name": "Ada",\n  "role": "guest"\n', "}"),
    ],
)
def test_it_guesses_the_next_declared_key_in_the_models_layout(model, written, start):
    assert guess(model, model.compiler.json_schema(PERSON), written).startswith(start)


@pytest.mark.parametrize("schema", [PEOPLE, True])
def test_it_follows_the_keys_of_the_item_before(model, schema):
    written = '[{"name": "Ada", "active": true, "role": "guest"}, {"name": "Bob"'
    assert guess(model, model.compiler.json_schema(schema), written).startswith(', "active": ')


def test_it_copies_from_the_prompt_as_far_as_the_phrase_goes(model):
    constraint, written = model.compiler.json_schema(PERSON), '{"name": "Grac'
    prompt = "Please add Grace Hopper, who is a guest."
    assert guess(model, constraint, written, prompt, 0.25).startswith('e Hopper", "')
    assert "Hopper" not in guess(model, constraint, written)


def test_every_kind_of_constraint_has_drafts(model):
    compiler, source = model.compiler, "The meeting moved to Thursday afternoon"
    tools = [{"name": "get_weather", "parameters": {"properties": {"city": STRING}}}]
    call = '<tool_call>\n{"name": "get_weather", "arguments": {"city": "'
    for constraint, written, start in [
        (compiler.regex(r"ID-\d{2}-end"), "ID-42", "-end"),
        (compiler.choice(["positive", "negative"]), "n", "egative"),
        (compiler.ebnf('root ::= "SELECT" [ ]+ "*" [ ]+ "FROM t"'), "S", "ELECT * FROM t"),
        (compiler.lark('start: "let" NAME "=" "1"\nNAME: /[a-z]+/\n%ignore " "'), "l", "et"),
        (compiler.substring(source), "moved to Th", "ursday"),
        (compiler.json_schema({"substringOf": source}), '"moved to Th', "ursday"),
        (compiler.tools(tools, "hermes", tool_choice="required"), "<to", call[3:]),
        (compiler.regex("[a-z ]*"), "a quick brown fox saw a quick bro", "wn"),
    ]:
        assert guess(model, constraint, written).startswith(start)


def test_a_draft_goes_through_control_tokens_and_a_healed_prefix(compiler):
    matcher = guideway.Matcher(compiler.ebnf('root ::= "xy" <end> "ab" [0-9]'))
    assert matcher.propose(9) == [ord("x"), ord("y"), 258, 256]
    healed = guideway.Matcher(compiler.regex("[a-z]+"), prefix="xyz", prompt=[ord("x")])
    assert healed.propose(9) == [ord("y"), ord("z")]


def test_min_chance_trades_length_for_certainty(model):
    constraint, written = model.compiler.json_schema(PERSON), '{"name": "Ada", "ro'
    drafts = [guess(model, constraint, written, min_chance=chance) for chance in (1, 0.35, 0)]
    assert drafts[0] == 'le": "'
    assert len(drafts[0]) < len(drafts[1]) <= len(drafts[2])
    for chance in (-0.1, 1.5, float("nan")):
        with pytest.raises(guideway.Error, match="min_chance must be from 0 to 1"):
            guideway.Matcher(constraint).propose(4, chance)


def hard_constraints(compiler):
    keys = {"a": {"enum": ["ab", "a", 1]}, "b": {"type": "array", "uniqueItems": True}}
    record = compiler.json_schema({"type": "array", "items": {"properties": keys}})
    return [
        record,
        compiler.json(),
        compiler.ban_words(["ab", "true"], record),
        compiler.json_schema(PEOPLE, whitespace="indented"),
        compiler.ebnf('root ::= "a" root | root "b" | "[" root* "]" | [ ]'),
        compiler.sequence([compiler.free_text(["]]"], max_tokens=6), compiler.regex("é+a{3}")]),
    ]


@pytest.mark.parametrize("max_tokens", [None, 40])
def test_drafts_are_valid_and_depend_only_on_the_steps(walker, max_tokens):
    """A twin in an ever-full cache of its own takes detours, and must propose the same."""
    vocabulary = guideway.Vocabulary.from_tokens(TOKENS, eos_token_ids=[EOS])
    crowded = guideway.Compiler(vocabulary, cache_bytes=1 << 14)
    rng, proposed = random.Random(1), 0
    for pair in list(zip(hard_constraints(walker), hard_constraints(crowded), strict=True)) * 6:
        prompt = rng.choices(range(EOS + 1), k=rng.randrange(30))
        matcher, twin = (guideway.Matcher(c, max_tokens=max_tokens, prompt=prompt) for c in pair)
        for _ in range(40):
            most, chance = rng.choice([0, 1, 3, 16]), rng.choice([0, 0.1, 0.35, 1])
            draft = matcher.propose(most, chance)
            assert len(draft) <= most
            assert EOS not in draft
            assert matcher.count_valid(draft) == len(draft)
            assert twin.propose(most, chance) == draft == matcher.fork().propose(most, chance)
            if matcher.is_finished():
                break
            proposed += len(draft)
            allowed = sorted(allowed_tokens(matcher))
            assert twin.accept(rng.choice(allowed))
            twin.propose(4)
            twin.rollback(1)
            token = draft[0] if draft and rng.random() < 0.8 else rng.choice(allowed)
            assert matcher.accept(token)
            assert twin.accept(token)
    assert proposed > 300


def test_a_batch_proposes_and_fills_the_rows_of_its_drafts(model):
    constraint = model.compiler.json_schema(PERSON)
    matchers = [guideway.Matcher(constraint), None, guideway.Matcher(constraint)]
    tokens = [model.encode('{"na'), [], model.encode('{"name": "')]
    masks = np.zeros((15, model.compiler.vocabulary.mask_words), np.int32)
    batch, expected = guideway.Batch(masks), np.zeros_like(masks[:5])
    results = batch.step(matchers, tokens, propose=4)
    assert results.proposed == [model.encode('me":'), [], []]
    assert results.valid == [4, 0, 0]
    for i in (0, 2):
        matchers[i].fill_draft_masks((results.proposed[i] + [-1] * 4)[:4], expected)
        assert (masks[5 * i : 5 * i + 5] == expected).all()
    assert (masks[5:10] == -1).all()
    assert "cannot both" in batch.step(matchers[:1], drafts=[[1]], propose=1).errors[0].message


@models.needs_data
@pytest.mark.parametrize("name", FAMILIES)
def test_text_is_cut_as_the_tokenizer_cuts_it(name):
    real = models.real(name)
    record = {"customerName": "Grace Hopper", "order_id": 1234567, "tags": ["naïve", "x-ray"]}
    value = {"shipping_address": record, "lineItems": [{"unit_price": 19.99, "inStock": True}]}
    for text in (json.dumps(value, ensure_ascii=False, indent=n) for n in (None, 2, 4)):
        assert guideway.Matcher(real.compiler.literal(text)).propose(200) == real.encode(text)


def test_the_example_marks_the_drafted_tokens(model):
    example = runpy.run_path(str(Path(__file__).parents[2] / "examples/drafts.py"))
    constraint = model.compiler.regex("ID-[0-9]{2}-end")
    shown = example["show"](constraint, [], model.encode("ID-42-end"))
    assert shown == "«ID-»42«-end»\n10 tokens in 3 passes"
