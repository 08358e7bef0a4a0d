"""Small inputs of the kinds that trip other engines. The cases are model-written."""

import json
from pathlib import Path

import pytest

import guideway

LINES = (Path(__file__).parents[1] / "data" / "pitfalls.jsonl").read_text("utf-8").split("\n")
CASES = [json.loads(line) for line in LINES if line]


def compile_case(compiler, case):
    method = getattr(compiler, "ebnf" if case["kind"] == "gbnf" else case["kind"])
    return method(case["constraint"], **case.get("options", {}))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_pitfall(compiler, case):
    if case.get("error"):
        with pytest.raises(guideway.Error):
            compile_case(compiler, case)
        return
    constraint = compile_case(compiler, case)
    for text in case["accept"] + case["reject"]:
        matcher = guideway.Matcher(constraint)
        assert (matcher.accept_text(text) and matcher.is_complete()) == (text in case["accept"])
    for text in case.get("dead", []):
        assert not guideway.Matcher(constraint).accept_text(text), text
