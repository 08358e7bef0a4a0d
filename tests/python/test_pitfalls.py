"""Small inputs of the kinds that trip other engines. The cases are model-written."""

import json
from pathlib import Path

import pytest

import guideway

FOLDER = Path(__file__).parents[1] / "data"
STOPS = ["<eos>", "<end_of_turn>"]
NAMES = [*STOPS, "<start_of_turn>"]


def read_cases(*names):
    lines = [line for name in names for line in (FOLDER / name).read_text("utf-8").split("\n")]
    return [json.loads(line) for line in lines if line]


@pytest.fixture(scope="module")
def compiler():
    tokens = [bytes([byte]) for byte in range(256)] + NAMES
    vocabulary = guideway.Vocabulary.from_tokens(
        tokens, eos_token_ids=[256, 257], control_token_ids=[258]
    )
    return guideway.Compiler(vocabulary)


def compile_case(compiler, case):
    options = dict(case.get("options", {}))
    if case["kind"] == "tools":
        return compiler.tools(case["constraint"], options.pop("format"), **options)
    method = getattr(compiler, "ebnf" if case["kind"] == "gbnf" else case["kind"])
    return method(case["constraint"], **options)


def follow(constraint, text):
    """The matcher after a text, which may end in the name of a control token, or else None."""
    matcher = guideway.Matcher(constraint)
    name = next(filter(text.endswith, NAMES), "")
    tokens = [*text.removesuffix(name).encode(), *([256 + NAMES.index(name)] if name else [])]
    return matcher if all(map(matcher.accept, tokens)) else None


@pytest.mark.parametrize(
    "case", read_cases("pitfalls.jsonl", "field-schemas.jsonl"), ids=lambda case: case["id"]
)
def test_pitfall(compiler, case):
    if case.get("error"):
        with pytest.raises(guideway.Error):
            compile_case(compiler, case)
        return
    constraint = compile_case(compiler, case)
    for text in case["accept"] + case.get("reject", []):
        matcher = follow(constraint, text)
        assert bool(matcher and matcher.is_complete()) == (text in case["accept"]), text
    for text in case.get("dead", []):
        assert not follow(constraint, text), text
