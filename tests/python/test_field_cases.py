"""Tool lists, tags and grammars as people write them, cut by real tokenizers.

The cases are model-written. Without the outside test data, those that name no tokenizer run on
single bytes and Qwen3's markers.
"""

import functools
import json
import os
import re
from pathlib import Path

import numpy as np
import pytest
from test_pitfalls import compile_case, read_cases

import guideway

DATA = os.environ.get("GUIDEWAY_TEST_DATA")
STOPS = {
    "llama2": ["</s>"],
    "llama3": ["<|eot_id|>", "<|end_of_text|>"],
    "qwen3": ["<|im_end|>", "<|endoftext|>"],
    "gemma3": ["<end_of_turn>", "<eos>"],
    "deepseek_v3": ["<｜end▁of▁sentence｜>"],
    "gptoss": ["<|return|>", "<|call|>", "<|endoftext|>"],
}


@functools.cache
def real_model(name):
    path = Path(DATA, "tokenizers", name, "tokenizer.json")
    tokenizer = pytest.importorskip("tokenizers").Tokenizer.from_file(str(path))
    stops = [tokenizer.token_to_id(stop) for stop in STOPS[name]]
    compiler = guideway.Compiler(guideway.Vocabulary.from_file(path, eos_token_ids=stops))
    return compiler, lambda text: tokenizer.encode(text, add_special_tokens=False).ids


@functools.cache
def byte_model():
    names = [*STOPS["qwen3"], "<|im_start|>", "<think>", "</think>", "<tool_call>", "</tool_call>"]
    vocabulary = guideway.Vocabulary.from_tokens(
        [bytes([byte]) for byte in range(256)] + names,
        eos_token_ids=[256, 257],
        control_token_ids=[258],
        added_token_ids=[259, 260, 261, 262],
    )

    def encode(text):
        pieces = re.split(f"({'|'.join(map(re.escape, names))})", text)
        cut = ([256 + names.index(piece)] if piece in names else piece.encode() for piece in pieces)
        return [token for tokens in cut for token in tokens]

    return guideway.Compiler(vocabulary), encode


def follow(constraint, tokens):
    """The matcher after the tokens, or None if one is refused."""
    matcher = guideway.Matcher(constraint)
    mask = np.zeros(constraint.vocabulary.mask_words, np.int32)
    for token in tokens:
        matcher.fill_mask(mask)
        is_allowed = bool(mask[token // 32] >> token % 32 & 1)
        assert matcher.accept(token) == is_allowed
        if not is_allowed:
            return None
    return matcher


@pytest.mark.parametrize("case", read_cases("field-agents.jsonl"), ids=lambda case: case["id"])
def test_field_case(case):
    if not DATA and "tokenizer" in case:
        pytest.skip("GUIDEWAY_TEST_DATA is not set")
    compiler, encode = real_model(case.get("tokenizer", "qwen3")) if DATA else byte_model()
    if case.get("error"):
        with pytest.raises(guideway.Error):
            compile_case(compiler, case)
        return
    constraint = compile_case(compiler, case)
    accepted = case.get("accept", [])
    for text in accepted + case.get("reject", []):
        end = follow(constraint, encode(text))
        assert bool(end and (end.is_complete() or end.is_finished())) == (text in accepted), text
    for text in case.get("dead", []):
        assert not follow(constraint, encode(text)), text
    for text, calls in case.get("reply", []):
        options = dict(case["options"])
        tool_format = options.pop("format")
        reply = compiler.read_reply(encode(text), case["constraint"], tool_format, **options)
        found = [[call.name, json.loads(call.arguments)] for call in reply.calls]
        assert json.dumps(found) == json.dumps(calls)  # Unlike the values, this tells 1 from true.
