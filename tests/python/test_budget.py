"""Token budgets. test_random_schemas.py also walks each of its schemas under one."""

import json
import random
import re

import pytest
from walking import EOS, TOKENS, allowed_tokens, generate, least_budget

import guideway


def balanced(text):
    while (shorter := re.sub(r"\[a*\]", "a", text)) != text:
        text = shorter
    return re.fullmatch("a+", text)


def test_the_error_names_the_least_budget_that_works(walker):
    constraint = walker.literal('{"a":1,"a"b')
    assert least_budget(constraint) == 3
    with pytest.raises(guideway.Error, match=r"max_tokens \(2\) is too small") as refusal:
        guideway.Matcher(constraint, max_tokens=2)
    assert refusal.value.code == "invalid_argument"
    matcher = guideway.Matcher(constraint, max_tokens=3)
    assert allowed_tokens(matcher) == {TOKENS.index(b'{"a":1,"a"')}


@pytest.mark.parametrize(
    "pattern", [r"[ab]{5,9}\.", r"(a|b{12})+1", r"\{.*\}", "é{3}[^a]?", r"(?=.*1)(?=.*2)\w+"]
)
def test_regexes_finish_in_time(walker, pattern):
    constraint, rng = walker.regex(pattern), random.Random(pattern)
    for spare in range(12):
        output = generate(constraint, rng, least_budget(constraint) + spare)
        assert re.fullmatch(pattern, output.decode())


def test_a_string_under_many_patterns_finishes_in_time(walker):
    needed = ["^.{60}$", "ab1", "b12", "bc1", "c12", "ca1", r"\d\d", "1.*2", "ac"]
    schema = {"type": "string", "not": {"anyOf": [{"not": {"pattern": part}} for part in needed]}}
    constraint = walker.json_schema(schema)
    text = json.loads(generate(constraint, random.Random(0), least_budget(constraint)))
    assert all(re.search(part, text) for part in needed)


def test_grammars_finish_in_time(walker):
    constraint = walker.ebnf('root ::= root root | "[" root? "]" | "a"')
    for budget in range(2, 30):
        assert balanced(generate(constraint, random.Random(budget), budget).decode())


def test_only_tokens_that_cannot_close_in_time_are_taken_out(walker):
    constraint = walker.regex("[0-2]+|x[ab]{4}")
    assert allowed_tokens(guideway.Matcher(constraint, max_tokens=5)) == {*b"012"}
    assert allowed_tokens(guideway.Matcher(constraint, max_tokens=6)) == {*b"012x"}


def test_room_to_spare_changes_no_mask(walker):
    constraint, rng = walker.json(), random.Random(0)
    free, limited = guideway.Matcher(constraint), guideway.Matcher(constraint, max_tokens=10_000)
    for token in [ord("[")] + [None] * 300:
        allowed = allowed_tokens(free)
        assert allowed_tokens(limited) == allowed
        token = token or rng.choice([t for t in sorted(allowed) if b"]" not in TOKENS[t]])
        assert free.accept(token)
        assert limited.accept(token)


def test_rollback_and_fork_give_tokens_back(walker):
    matcher = guideway.Matcher(walker.regex("a*"), max_tokens=3)
    assert matcher.accept(ord("a"))
    fork = matcher.fork()
    assert matcher.accept(ord("a"))
    assert allowed_tokens(matcher) == {EOS}
    assert not matcher.accept(ord("a"))
    matcher.rollback(1)
    assert allowed_tokens(matcher) == allowed_tokens(fork) == {ord("a"), EOS}


def test_text_is_free_but_must_leave_time_to_finish(walker):
    matcher = guideway.Matcher(walker.regex("a*(xbbbb)?"), max_tokens=3)
    assert matcher.accept_text("a" * 50)
    assert not matcher.accept_text("x")
    assert matcher.accept_text("xbb")


def test_a_stop_token_with_text_is_not_used_to_finish(walker):
    constraint = walker.literal("]]")
    stop = TOKENS.index(b"]]")
    guideway.Matcher(constraint, max_tokens=2)
    with pytest.raises(guideway.Error, match="3 is enough"):
        guideway.Matcher(constraint, max_tokens=2, stop_token_ids=[stop])


@pytest.mark.parametrize("tool_format", ["hermes", "qwen3_coder"])
def test_tool_calls_finish_in_time(walker, tool_format):
    names = [f"p{i}" for i in range(25)]
    schema = {
        "properties": {name: {"type": "integer"} for name in names},
        "required": names,
        "additionalProperties": {"type": "boolean"},
        "minProperties": 27,
    }
    tools = [{"type": "function", "function": {"name": "f", "parameters": schema}}]
    constraint = walker.tools(tools, tool_format, tool_choice="required")
    for spare in (0, 9, 40):
        output = generate(constraint, random.Random(spare), least_budget(constraint) + spare)
        reply = walker.read_reply(output, tools, tool_format, tool_choice="required")
        assert len(json.loads(reply.calls[0].arguments)) >= 27
