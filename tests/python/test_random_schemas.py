"""Random schemas, in both directions, against the jsonschema package."""

import decimal
import json
import os
import random
import re
from types import SimpleNamespace

import jsonschema
import pytest
from random_schemas import random_schema, random_value
from walking import generate, least_budget

import guideway

SEEDS = range(int(os.environ.get("GUIDEWAY_TEST_SEEDS", "12")))
SCHEMAS_PER_SEED = 50


@pytest.fixture(autouse=True)
def _ecma_patterns(monkeypatch):
    def search(pattern, text):
        pattern = pattern.replace("$", r"\Z").replace(".", r"[^\n\r\u2028\u2029]")
        return re.search(pattern, text)

    for module in (jsonschema._keywords, jsonschema._utils):
        monkeypatch.setattr(module, "re", SimpleNamespace(search=search))
    monkeypatch.setattr(decimal.getcontext(), "prec", 1000)  # For multipleOf on 1e300.


def read(text):
    def number(digits):
        value = decimal.Decimal(digits)
        return int(value) if value == value.to_integral_value() else value

    def distinct(pairs):
        assert len(dict(pairs)) == len(pairs), text
        return dict(pairs)

    return json.loads(text, parse_float=number, object_pairs_hook=distinct)


def check_schema(walker, schema, rng):
    """Returns how many outputs and how many valid values it checked."""
    source = json.dumps(schema)
    validator = jsonschema.Draft202012Validator(read(source))
    texts = [json.dumps(random_value(rng), ensure_ascii=False) for _ in range(60)]
    valid = {text for text in texts if validator.is_valid(read(text))}
    try:
        unordered = walker.json_schema(
            source, key_order="any", close_objects=False, max_whitespace=1
        )
    except guideway.Error as error:
        if error.code != "unsatisfiable":
            raise
        assert not valid
        return 0, 0
    # Closing objects never takes the last value away.
    options = {
        "key_order": rng.choice(["required", "declared"]),
        "close_objects": rng.random() < 0.7,
    }
    ordered = walker.json_schema(source, max_whitespace=1, **options)
    for text in texts:
        matcher = guideway.Matcher(unordered)
        assert (matcher.accept_text(text) and matcher.is_complete()) == (text in valid), text
    outputs = [generate(constraint, rng) for constraint in (ordered, unordered) * 2]
    for constraint in (ordered, unordered):
        least = least_budget(constraint)
        outputs += [generate(constraint, rng, least + spare) for spare in (0, rng.randrange(20))]
    outputs = [output.decode() for output in outputs if output is not None]
    for output in outputs:
        assert validator.is_valid(read(output)), output
    return len(outputs), len(valid)


@pytest.mark.parametrize("seed", SEEDS)
def test_random_schemas(walker, seed):
    outputs = values = refusals = 0
    for number in range(SCHEMAS_PER_SEED):
        rng = random.Random(f"{seed}/{number}")
        schema = random_schema(rng, rng.randint(1, 3))
        try:
            new_outputs, new_values = check_schema(walker, schema, rng)
        except Exception as error:
            if isinstance(error, guideway.Error) and error.code == "limit_exceeded":
                refusals += 1  # Such as for a set whose items hold the set's own schema.
                continue
            raise AssertionError(json.dumps(schema)) from error
        outputs += new_outputs
        values += new_values
    assert refusals <= 1
    assert outputs > SCHEMAS_PER_SEED
    assert values > SCHEMAS_PER_SEED
