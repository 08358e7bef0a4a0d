"""Random schemas, in both directions, against the jsonschema package."""

import json
import os
import random
import re
from decimal import Decimal
from types import SimpleNamespace

import jsonschema
import numpy as np
import pytest
from random_schemas import random_schema, random_value

import guideway

SEEDS = range(int(os.environ.get("GUIDEWAY_TEST_SEEDS", "12")))
SCHEMAS_PER_SEED = 50
BYTES = [bytes([byte]) for byte in range(256)]
# Tokens that cross several members, repeat keys and items, and hide them behind escapes.
SPANNING = (
    '{" ": ", "} "] "," ":" ":1," ":1,"a" ":1,"b": "a","a" "a","b"] a": a" b", ab" [1,1 ,1, ,2] '
    'true, null} ,"a ,"b" [[ ]] }} }, },{ ],[ {} [] "" "","" \\u0061 \\u0061" \\u00 e9" \\"" é é" '
    '{"a":1,"a" {"b":1,"a" 1.0 .5 e-1 0, "a":[],"a":'
)
TOKENS = BYTES + [text.encode() for text in SPANNING.split()] + [b"<eos>"]
EOS = len(TOKENS) - 1
CLOSERS = list(b'"]}:,')
USUAL = [*CLOSERS, *b'ab012-.[{tfn\\\xc3\xa9', *range(256, EOS)]


@pytest.fixture(scope="module")
def compiler():
    return guideway.Compiler(guideway.Vocabulary.from_tokens(TOKENS, eos_token_ids=[EOS]))


@pytest.fixture(autouse=True)
def _ecma_patterns(monkeypatch):
    def search(pattern, text):
        pattern = pattern.replace("$", r"\Z").replace(".", r"[^\n\r\u2028\u2029]")
        return re.search(pattern, text)

    for module in (jsonschema._keywords, jsonschema._utils):
        monkeypatch.setattr(module, "re", SimpleNamespace(search=search))


def read(text):
    def number(digits):
        value = Decimal(digits)
        return int(value) if value == value.to_integral_value() else value

    def distinct(pairs):
        assert len(dict(pairs)) == len(pairs), text
        return dict(pairs)

    return json.loads(text, parse_float=number, object_pairs_hook=distinct)


def allowed_tokens(matcher):
    mask = np.zeros((len(TOKENS) + 31) // 32, np.int32)
    matcher.fill_mask(mask)
    return set(np.flatnonzero(np.unpackbits(mask.view(np.uint8), bitorder="little")).tolist())


def takes(matcher, token):
    if not matcher.accept(token):
        return False
    matcher.rollback(1)
    return True


def generate(constraint, rng):
    """A random output, or None if it runs on. Each mask must agree with accept()."""
    matcher, output = guideway.Matcher(constraint), b""
    for step in range(150):
        allowed = allowed_tokens(matcher)
        assert allowed, output
        if step < 25:
            assert allowed & {*USUAL} == {token for token in USUAL if takes(matcher, token)}, output
        if EOS in allowed and (len(allowed) == 1 or rng.random() < 0.7):
            return output
        liked = CLOSERS if rng.random() < step / 30 else USUAL
        token = rng.choice([t for t in liked if t in allowed] or sorted(allowed - {EOS}))
        assert matcher.accept(token), output
        output += TOKENS[token]
    return None


def check_schema(compiler, schema, rng):
    """Returns how many outputs and how many valid values it checked."""
    source = json.dumps(schema)
    validator = jsonschema.Draft202012Validator(read(source))
    texts = [json.dumps(random_value(rng), ensure_ascii=False) for _ in range(60)]
    valid = {text for text in texts if validator.is_valid(read(text))}
    try:
        ordered, unordered = (
            compiler.json_schema(source, key_order=order, max_whitespace=1)
            for order in ("declared", "any")
        )
    except guideway.Error as error:
        assert error.code == "unsatisfiable", error  # noqa: PT017
        assert not valid
        return 0, 0
    for text in texts:
        matcher = guideway.Matcher(unordered)
        assert (matcher.accept_text(text) and matcher.is_complete()) == (text in valid), text
    outputs = [generate(constraint, rng) for constraint in (ordered, unordered) * 2]
    outputs = [output.decode() for output in outputs if output is not None]
    for output in outputs:
        assert validator.is_valid(read(output)), output
    return len(outputs), len(valid)


@pytest.mark.parametrize("seed", SEEDS)
def test_random_schemas(compiler, seed):
    outputs = values = 0
    for number in range(SCHEMAS_PER_SEED):
        rng = random.Random(f"{seed}/{number}")
        schema = random_schema(rng, rng.randint(1, 3))
        try:
            new_outputs, new_values = check_schema(compiler, schema, rng)
        except Exception as error:
            raise AssertionError(json.dumps(schema)) from error
        outputs += new_outputs
        values += new_values
    assert outputs > SCHEMAS_PER_SEED
    assert values > SCHEMAS_PER_SEED
