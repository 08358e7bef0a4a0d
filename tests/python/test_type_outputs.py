"""Pydantic reads whatever is generated for a type, and the usual spellings can be generated."""

import json
import operator
import random
from datetime import datetime, timedelta
from decimal import Decimal

import pydantic
import pytest
from type_cases import CASES, NOON, limited
from walking import EOS, TOKENS, allowed_tokens, least_budget

import guideway
from guideway._schema import parser_for

# Each walk leans on a few bytes, to reach the edges: long runs of nines, zeros or white space.
LEANINGS = [b"", b"", b"09", b"0123456789", b"19.-", b"a \\nr\xc2\x85\xa0\xc3\xa9"]


def random_output(constraint, rng):
    budget = least_budget(constraint) + rng.choice([4, 15, 40, 80])
    matcher, output = guideway.Matcher(constraint, max_tokens=budget), b""
    liked = set(rng.choice(LEANINGS))
    while allowed := allowed_tokens(matcher) - {EOS}:
        token = rng.choice(sorted((allowed & liked if rng.random() < 0.6 else None) or allowed))
        assert matcher.accept(token)
        output += TOKENS[token]
    return output.decode()


def accepts(constraint, text):
    matcher = guideway.Matcher(constraint)
    return matcher.accept_text(text) and matcher.is_complete()


def reads(parse, text):
    try:
        parse(text)
    except pydantic.ValidationError:
        return False
    return True


@pytest.mark.parametrize("name", CASES)
def test_pydantic_reads_random_outputs(walker, name):
    annotation, _ = CASES[name]
    constraint = walker.json_schema(annotation, close_objects=True, whitespace="compact")
    assert constraint.unenforced == []
    parse, rng = parser_for(annotation), random.Random(0)
    outputs = [random_output(constraint, rng) for _ in range(100)]
    assert [output for output in outputs if not reads(parse, output)] == []


@pytest.mark.parametrize("close_objects", [False, True])
@pytest.mark.parametrize("name", CASES)
def test_usual_spellings(walker, name, close_objects):
    annotation, spellings = CASES[name]
    constraint = walker.json_schema(annotation, close_objects=close_objects)
    for text in [f'"{text}"' for text in spellings] if isinstance(spellings, set) else spellings:
        assert accepts(constraint, text), text
        assert reads(parser_for(annotation), text), text


@pytest.mark.parametrize(
    "annotation", [Decimal, limited(Decimal, max_digits=20), limited(Decimal, decimal_places=18)]
)
def test_a_decimal_keeps_every_digit(walker, annotation):
    constraint, parse, rng = (
        walker.json_schema(annotation),
        parser_for(annotation),
        random.Random(0),
    )
    for _ in range(200):
        output = random_output(constraint, rng)
        assert parse(output) == Decimal(output.strip('"')), output


def test_keys_stay_distinct(walker):
    constraint = walker.json_schema(dict[int, int])
    for twin in ("-0", "00", "+0", "0.0", " 0"):
        assert not accepts(constraint, json.dumps({"0": 1, twin: 2}))


SECONDS = [0, 0.5, 1, 59, 60, 61, 3599.999999, 3600, 86400, 86401, 90000, 400 * 86400]
DECIMALS = ["0", "0.05", "0.5", "0.51", "1", "9.99", "10", "10.01", "99", "100", "100.5", "1000"]
ORDERED = {
    Decimal: [sign * Decimal(text) for text in DECIMALS[1:] for sign in (1, -1)] + [Decimal(0)],
    timedelta: [timedelta(seconds=sign * count) for count in SECONDS for sign in (1, -1)],
    datetime: [NOON + timedelta(seconds=sign * count) for count in SECONDS for sign in (1, -1)],
}


@pytest.mark.parametrize("comparison", ["gt", "ge", "lt", "le"])
@pytest.mark.parametrize("kind", ORDERED)
def test_bounds_are_exact(walker, kind, comparison):
    values, dump = ORDERED[kind], pydantic.TypeAdapter(kind).dump_json
    for bound in values:
        constraint = walker.json_schema(limited(kind, **{comparison: bound}))
        allowed = [value for value in values if accepts(constraint, dump(value))]
        assert allowed == [value for value in values if getattr(operator, comparison)(value, bound)]
