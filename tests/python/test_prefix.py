"""Outputs that go on from a prefix in the prompt. The oracle checks their masks exhaustively."""

import numpy as np
import pytest
from models import made_up, needs_data, real

import guideway

SCHEMA = {
    "type": "object",
    "properties": {"url": {"type": "string"}, "n": {"type": "integer"}},
    "required": ["url", "n"],
}


@pytest.fixture(scope="module")
def model():
    return made_up(['{"', "url", '":', ' "', "http", "://", "Say", "\n{", '",'])


def start(model, constraint, prefix, prompt=None, **options):
    prompt = model.encode("Say:" + prefix if prompt is None else prompt)
    return guideway.Matcher(constraint, prefix=prefix, prompt=prompt, **options)


def spellings(model, matcher):
    return {model.decode([token]) for token in np.flatnonzero(model.mask(matcher)).tolist()}


@pytest.mark.parametrize(
    ("prefix", "backed_off", "expected"),
    [
        ('{"url": ', 1, {" ", ' "'}),
        ('{"url": "http:', 1, {":", "://"}),
        ('{"url": "htt', 3, {"h", "http"}),
        ('{"ur', 2, {"u", "url"}),
        ('{"url": "", "n": 1}', 0, {""}),
    ],
)
def test_tokens_that_could_grow_are_written_again(model, prefix, backed_off, expected):
    matcher = start(model, model.compiler.json_schema(SCHEMA), prefix)
    assert (matcher.backed_off(), spellings(model, matcher)) == (backed_off, expected)


def test_a_token_is_kept_if_the_constraint_rules_out_the_longer_ones(model):
    assert start(model, model.compiler.regex("a:[0-9]"), "a:").backed_off() == 0
    assert start(model, model.compiler.regex("a:/*"), "a:").backed_off() == 1


def test_the_model_writes_what_the_prompt_lacks(model):
    constraint = model.compiler.json_schema(SCHEMA)
    for prompt, rest in [('Say\n{"url":', ' "x'), ("Say", '{"url": "x')]:
        matcher = start(model, constraint, '{"url": "x', prompt, token_healing=False)
        assert (matcher.backed_off(), matcher.forced_text()) == (0, rest.encode())
        assert not matcher.accept_text(rest[:-1] + "y")
        assert model.follows(matcher, [*model.encode(rest + '", "n": 1}'), model.stop])


def test_a_letter_that_ends_the_prompt_is_no_part_of_the_prefix(model):
    matcher = start(model, model.compiler.regex("[a-z]+"), "yes", "Say")
    assert matcher.forced_text() == b"yes"


def test_an_output_is_not_complete_before_its_prefix_is(model):
    matcher = start(model, model.compiler.regex("[a-z]*"), "htt")
    assert not matcher.is_complete()
    assert not matcher.allows(model.stop)
    assert matcher.accept_text("htt")
    assert matcher.is_complete()


def test_the_start_is_after_the_prefix(model):
    matcher = guideway.Matcher(model.compiler.regex("abc"), prefix="ab")
    assert matcher.accept(ord("c"))
    with pytest.raises(guideway.Error, match="cannot roll back 2 tokens of 1"):
        matcher.rollback(2)
    matcher.reset()
    assert matcher.fork().forced_text() == b"c"


def test_only_what_is_written_again_uses_the_budget(model):
    constraint = model.compiler.regex("a{100}http;")
    with pytest.raises(guideway.Error, match="6 is enough"):
        start(model, constraint, "a" * 100 + "htt", max_tokens=2)
    matcher = start(model, constraint, "a" * 100 + "h", max_tokens=6)
    assert model.follows(matcher, [*model.encode("http;"), model.stop])


@pytest.mark.parametrize(
    ("prefix", "line", "column", "culprit"),
    [('{"url": "é",\n "m', 2, 3, "m"), ("é", 1, 1, "é"), ('{"url": "", "n": 1} ', 1, 20, " ")],
)
@pytest.mark.parametrize("prompt", [None, "", "Say"])
def test_a_prefix_that_does_not_fit_says_where(model, prefix, line, column, culprit, prompt):
    with pytest.raises(guideway.Error, match=f'"{culprit}" cannot come') as error:
        start(model, model.compiler.json_schema(SCHEMA), prefix, prompt)
    assert (error.value.line, error.value.column) == (line, column)


def test_a_prefix_may_not_hold_or_force_a_banned_word(model):
    constraint = model.compiler.ban_words(["bad"], model.compiler.regex("(good|bad) [a-z]+"))
    for prefix, column in [("ba", 1), ("good bad", 8)]:
        with pytest.raises(guideway.Error) as error:
            start(model, constraint, prefix)
        assert error.value.column == column


def test_a_long_prefix_outlasts_evictions_and_small_limits(model):
    compiler = guideway.Compiler(model.compiler.vocabulary, step_work=100_000, cache_bytes=1)
    prefix = '{"url": "' + "word " * 20_000 + "htt"
    matcher = guideway.Matcher(
        compiler.json_schema(SCHEMA), prefix=prefix, prompt=list(prefix.encode())
    )
    assert model.follows(matcher, [*model.encode('http", "n": 1}'), model.stop])


@needs_data
@pytest.mark.parametrize("name", ["llama2", "llama3", "qwen3", "gemma3"])
def test_a_real_tokenizer_can_go_on_as_it_would_have(name):
    model = real(name)
    constraint = model.compiler.json_schema(SCHEMA)
    text = '{"url": "https://example.com/Zürich?q=hello world", "n": 12345}'
    whole = model.encode(text)
    for size in range(1, len(text) + 1):
        prompt = model.encode(text[:size])
        matcher = guideway.Matcher(constraint, prefix=text[:size], prompt=prompt)
        kept = prompt[: len(prompt) - matcher.backed_off()]
        assert kept == whole[: len(kept)], text[:size]
        assert model.follows(matcher, [*whole[len(kept) :], model.stop]), text[:size]


@needs_data
def test_a_prefix_may_have_control_tokens():
    model = real("qwen3")
    constraint = model.compiler.tools([{"name": "find", "parameters": SCHEMA}], "hermes")
    matcher = start(model, constraint, '<think>So.</think><tool_call>\n{"name": "fi')
    assert "find" in spellings(model, matcher)
    with pytest.raises(guideway.Error, match="im_end"):
        start(model, constraint, "Hi<|im_end|>")
