"""The agent calls as Python takes them, and random walks whose outputs are read back."""

import dataclasses
import json
import random

import jsonschema
import numpy as np
import pydantic
import pytest

import guideway
from guideway import Reply, ToolCall, ToolFormat

SCHEMAS = {
    "get": {
        "properties": {
            "a": {"type": "string", "maxLength": 3},
            "ab": {"type": ["integer", "null"], "minimum": 0, "maximum": 99},
            "b": {"enum": ["1", 2, "null", True]},
        },
        "required": ["a"],
        "additionalProperties": False,
    },
    "get_all": {
        "$defs": {"tag": {"type": "string", "pattern": "^[ab1]{1,2}$"}},
        "properties": {
            "a": {"type": "array", "items": {"$ref": "#/$defs/tag"}, "uniqueItems": True},
            "b": {"anyOf": [{"$ref": "#/$defs/tag"}, {"type": "boolean"}]},
        },
        "additionalProperties": {"type": ["string", "boolean"]},
        "dependentRequired": {"a": ["b"]},
        "maxProperties": 3,
    },
    "put": {"additionalProperties": False},
}
TOOLS = [
    {"type": "function", "function": {"name": name, "parameters": schema}}
    for name, schema in SCHEMAS.items()
]
CONTROLS = (
    "<eos> <|start|> <|channel|> <|message|> <|end|> <|constrain|> <|call|> <|return|> "
    "<|python_tag|> <|eom_id|> [TOOL_CALLS] [ARGS] [CALL_ID] [THINK] [/THINK]"
)
# Whole markers, parts of them, and tokens that cross seams.
WORDS = (
    '<tool_call> </tool_call> <think> </think> <tool _call> a<tool_call>\n >\n }}\n "} ", {"name": '
    "<｜tool▁calls▁begin｜> <｜tool▁calls▁end｜> <｜tool▁call▁begin｜> <｜tool▁call▁end｜> "
    "\n</parameter> </parameter> <parameter= a>\n c>\n c>\na\n</parameter>\n<parameter=c> <|chan "
    "nel|> <function= [TOOL _CALLS] </function> true null"
)
TEXTS = [bytes([byte]) for byte in range(256)] + [word.encode() for word in WORDS.split(" ")]
TOKENS = TEXTS + CONTROLS.split()
LIKELY = {*b'abc1"}]<>', *range(256, len(TOKENS))}


@pytest.fixture(scope="module")
def compiler():
    controls = list(range(len(TEXTS), len(TOKENS)))
    return guideway.Compiler(
        guideway.Vocabulary.from_tokens(
            TOKENS, eos_token_ids=controls[:1], control_token_ids=controls
        )
    )


def accepts(constraint, text):
    matcher = guideway.Matcher(constraint)
    return matcher.accept_text(text) and matcher.is_complete()


def walk(constraint, rng):
    """The tokens of a random output, or None if it runs long."""
    matcher = guideway.Matcher(constraint)
    mask = np.zeros(constraint.vocabulary.mask_words, np.int32)
    tokens = []
    while not matcher.is_finished() and len(tokens) < 600:
        matcher.fill_mask(mask)
        allowed = np.flatnonzero(np.unpackbits(mask.view(np.uint8), bitorder="little")).tolist()
        probe = rng.randrange(256, len(TOKENS))
        assert matcher.fork().accept(probe) == (probe in allowed)
        likely = [token for token in allowed if token in LIKELY]
        tokens.append(rng.choice(likely if likely and rng.random() < 0.9 else allowed))
        assert matcher.accept(tokens[-1])
    return tokens if matcher.is_finished() else None


def distinct(pairs):
    assert len(dict(pairs)) == len(pairs)
    return dict(pairs)


@pytest.mark.parametrize("name", ToolFormat.names())
@pytest.mark.parametrize("tool_choice", ["auto", "required"])
def test_random_turns_read_back_as_valid_calls(compiler, name, tool_choice):
    constraint = compiler.tools(TOOLS, name, tool_choice=tool_choice)
    rng = random.Random(name)
    calls = 0
    for tokens in filter(None, (walk(constraint, rng) for _ in range(40))):
        reply = compiler.read_reply(tokens, TOOLS, name)
        assert reply.calls or tool_choice == "auto"
        for trigger in ToolFormat.named(name).triggers:
            assert trigger not in reply.content
        for call in reply.calls:
            arguments = json.loads(call.arguments, object_pairs_hook=distinct)
            jsonschema.Draft202012Validator(SCHEMAS[call.name]).validate(arguments)
        calls += len(reply.calls)
    assert calls >= 5


def test_composes(compiler):
    item = compiler.alternative([compiler.literal("a"), compiler.marker("<|end|>")])
    whole = compiler.sequence([compiler.free_text("::"), compiler.repeat(item, 1, max=2)])
    assert accepts(whole, "x::a<|end|>")
    assert not accepts(whole, "x::y::a")
    assert accepts(compiler.free_text(["a", b"b"], max_tokens=3), "xb")
    token = compiler.vocabulary.find_token("<|end|>")
    for name in (token, "<|end|>"):
        assert guideway.Matcher(compiler.special_token(name)).accept(token)
    with pytest.raises(TypeError):
        compiler.sequence(["a"])


def test_reasons_first(compiler):
    answer = compiler.regex("[0-9]")
    assert accepts(compiler.reasoning(answer), "<think>a</think>\n1")
    started = compiler.reasoning(answer, format="(${text})", thinking="started", max_tokens=0)
    assert accepts(started, ")1")
    assert not accepts(started, "a)1")


def test_takes_requests_as_objects(compiler):
    schema = {"properties": {"a": {}, "b": {}}, "required": ["a", "b"]}
    assert accepts(compiler.request({"json": schema}, key_order="any"), '{"b":1,"a":2}')
    assert not accepts(compiler.request({"json": schema}), '{"b":1,"a":2}')
    assert accepts(compiler.structural_tag({"format": {"type": "const_string", "value": "é"}}), "é")
    with pytest.raises(guideway.Error) as caught:
        compiler.request({"regex": "("})
    assert (caught.value.pointer, caught.value.column) == ("/regex", 1)
    with pytest.raises(TypeError):
        compiler.request({"json": schema}, keyorder="any")


def test_takes_a_pydantic_model_as_parameters(compiler):
    tools = [{"name": "put", "parameters": pydantic.create_model("Put", n=(int, ...))}]
    constraint = compiler.tools(tools, "mistral_v11")
    assert accepts(constraint, '[TOOL_CALLS]put[ARGS]{"n": 1}')
    assert not accepts(constraint, "[TOOL_CALLS]put[ARGS]{}")


def test_takes_openai_tool_choice(compiler):
    put = "[TOOL_CALLS]put[ARGS]{}"
    for choice in ({"type": "function", "function": {"name": "put"}}, {"name": "put"}):
        constraint = compiler.tools(TOOLS, "mistral_v11", tool_choice=choice)
        assert accepts(constraint, put)
        assert not accepts(constraint, "[TOOL_CALLS]get_all[ARGS]{}")
    assert not accepts(compiler.tools(TOOLS, "mistral_v11", parallel=False), put + put)
    for choice in ("put", {"type": "allowed_tools"}):
        with pytest.raises(guideway.Error, match="tool_choice"):
            compiler.tools(TOOLS, "hermes", tool_choice=choice)


def test_takes_formats_as_data(compiler):
    own = ToolFormat(triggers=["@"], calls=["@${name}(${arguments})"])
    assert accepts(compiler.tools(TOOLS, own), "a@put({})")
    varied = dataclasses.replace(ToolFormat.named("mistral_v11"), reasoning="(${text})")
    reply = compiler.read_reply("(a)b[TOOL_CALLS]put[ARGS]{}", TOOLS, varied)
    assert reply == Reply("a", "b", [ToolCall("put", "{}")])
    with pytest.raises(TypeError):
        compiler.tools(TOOLS, dataclasses.replace(own, triggers="@"))
