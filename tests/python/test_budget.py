"""Token budgets. test_random_schemas.py also walks each of its schemas under one."""

import json
import random
import re

import pytest
from walking import EOS, TOKENS, USUAL, allowed_tokens, generate, least_budget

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


@pytest.mark.parametrize("liked", [b"1[", b'a"['])
def test_an_item_that_must_come_again_leaves_room_for_its_copy(liked):
    vocabulary = guideway.Vocabulary.from_tokens([*TOKENS[:256], b"<eos>"], eos_token_ids=[256])
    schema = {"type": "array", "not": {"uniqueItems": True}}
    matcher = guideway.Matcher(guideway.Compiler(vocabulary).json_schema(schema), max_tokens=40)
    output = []
    while not matcher.is_finished():
        allowed = allowed_tokens(matcher)
        output.append(next((token for token in liked if token in allowed), max(allowed)))
        assert matcher.accept(output[-1])
        assert len(output) <= 40
    array = json.loads(bytes(output[:-1]))
    assert any(array.count(item) > 1 for item in array)


@pytest.mark.parametrize(("earlier", "start"), [('{"a":1}', '{"a":'), ("[1]", "[")])
def test_a_space_that_ends_a_repeated_value_pays_for_a_difference(earlier, start):
    vocabulary = guideway.Vocabulary.from_tokens([*TOKENS[:256], b"<eos>"], eos_token_ids=[256])
    schema = {"type": "array", "uniqueItems": True}
    constraint = guideway.Compiler(vocabulary).json_schema(schema)
    verdicts = set()
    for budget in range(5, 16):
        matcher = guideway.Matcher(constraint, max_tokens=budget)
        assert matcher.accept_text(f"[{earlier},{start}1")
        verdicts.add(matcher.accept(ord(" ")))
        for _ in range(budget - 1):
            if not matcher.is_finished():
                assert matcher.accept(max(allowed_tokens(matcher) & {*b'0,":]}', 256}))
        assert matcher.is_finished()
    assert verdicts == {False, True}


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


@pytest.mark.parametrize(
    ("kind", "source", "trap"),
    [
        ("regex", r"a|b\x04", "b"),
        ("regex", r"(a|b[\x04\x7f]c)+", "ab"),
        ("regex", r"a|b.{0,3}\U00100000", "b"),
        ("ebnf", r'root ::= "a" | "(" root ")" | "[" root "\x04"', "(["),
        ("json_schema", {"enum": ["a", "b\x7f"]}, '"b'),
        ("json_schema", {"properties": {"b": {"const": "\x7f"}, "bc": {}}}, '{"b"'),
    ],
)
@pytest.mark.parametrize("banned", [False, True])
def test_no_token_forces_a_byte_that_the_vocabulary_lacks(kind, source, trap, banned):
    compiler = compiler_lacking(b"\x04\x7f\xf4")
    constraint = getattr(compiler, kind)(source)
    if banned:
        constraint = compiler.ban_words(["xyz"], constraint)
    matcher = guideway.Matcher(constraint, max_tokens=1000)
    assert matcher.count_valid(list(trap.encode())) == len(trap) - 1


def compiler_lacking(lacking):
    tokens = [b"<%d>" % byte if byte in lacking else bytes([byte]) for byte in range(256)]
    vocabulary = guideway.Vocabulary.from_tokens([*tokens, b"<eos>"], eos_token_ids=[256])
    return guideway.Compiler(vocabulary)


def test_a_longer_output_stands_in_for_one_that_cannot_be_spelled():
    constraint = compiler_lacking(b"\x04").regex(r"\x04|b{3}")
    assert least_budget(constraint) == 4
    assert guideway.Matcher(constraint, max_tokens=4).count_valid([*b"bbb", 256]) == 4


def test_an_endless_shortest_output_is_called_so(walker):
    rules = "".join(f'r{i} ::= "(" r{i + 1} r{i + 1} ")" | "[" r{i} "]"\n' for i in range(45))
    with pytest.raises(guideway.Error, match="shortest output has over"):
        guideway.Matcher(walker.ebnf(f'root ::= r0\n{rules}r45 ::= "a"'), max_tokens=100)


SPANNED = {"type": "object", "required": ["a", "b"], "additionalProperties": {"type": "array"}}


@pytest.mark.parametrize(
    "schema",
    [
        {"type": "string", "minLength": 3, "maxLength": 5},
        {"type": "string", "pattern": "^[ab]+1$", "maxLength": 6},
        {"type": "number", "multipleOf": 7, "minimum": 1},
        {"properties": {"ab": SPANNED}, "patternProperties": {"^1": SPANNED}},
        {"items": {"type": "string", "pattern": "^[ab]+$"}, "uniqueItems": True},
        {"properties": {"a": {"type": "string"}, "b": SPANNED}, "required": ["a"]},
    ],
)
@pytest.mark.parametrize("words", [None, ["ab", "b1"], ['a"', "é"]])
@pytest.mark.parametrize("whole_words", [False, True])
def test_a_tight_mask_is_as_if_each_token_were_priced_alone(walker, schema, words, whole_words):
    """accept_text() prices one text, and takes nothing from the budget."""
    constraint = walker.json_schema(schema, max_whitespace=1, close_objects=False)
    if words:
        constraint = walker.ban_words(words, constraint, whole_words=whole_words)
    rng, least = random.Random(whole_words), least_budget(constraint)
    for _ in range(8):
        budget = least + rng.choice([1, 2, 3, 5, 9, 14, 500])
        matcher = guideway.Matcher(constraint, max_tokens=budget, leave_room=False)
        judge = guideway.Matcher(constraint, max_tokens=budget - 1)
        output = b""
        for _ in range(8):
            expected = {token for token in range(EOS) if fits(judge, output + TOKENS[token])}
            assert allowed_tokens(matcher) - {EOS} >= expected, (budget, output)
            assert len(allowed_tokens(matcher) - {EOS} - expected) <= 1, (budget, output)
            if not (liked := sorted(expected & {*USUAL})):
                break
            text = TOKENS[rng.choice(liked)]
            assert matcher.accept_text(text)
            output += text


def fits(matcher, text):
    matcher.reset()
    return matcher.accept_text(text)


@pytest.mark.parametrize(
    ("schema", "text"),
    [
        ({"uniqueItems": True}, '["a", 1, {"a": 1}, {"a": 2}, [], "b"]'),
        ({"uniqueItems": True, "items": {"type": "string"}}, '["a", "b", "ab"]'),
        ({"properties": {"a": {}}, "patternProperties": {"^b": {}}}, '{"a": 1, "ab": 1, "b": 1}'),
    ],
)
def test_room_to_spare_changes_no_mask_that_depends_on_the_text(schema, text):
    tokens = [*TOKENS[:256], b", ", b'", ', b"}, ", b'", "', b"<eos>"]
    vocabulary = guideway.Vocabulary.from_tokens(tokens, eos_token_ids=[len(tokens) - 1])
    constraint = guideway.Compiler(vocabulary).json_schema(schema)
    free, limited = guideway.Matcher(constraint), guideway.Matcher(constraint, max_tokens=5000)
    for byte in text.encode():
        assert allowed_tokens(limited) == allowed_tokens(free)
        assert free.accept(byte)
        assert limited.accept(byte)
