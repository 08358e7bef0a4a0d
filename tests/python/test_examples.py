import importlib
import subprocess
import sys
from pathlib import Path

import pytest

import guideway

FOLDER = Path(__file__).parents[2] / "examples" / "python"
CALL = '<tool_call>\n{"name": "%s", "arguments": {"order_id": "%s"}}\n</tool_call>'
ROUTE = '{"team": "sales", "order_id": null, "confidence": %s, "reason": ""}'
# For each example, a valid output and then some invalid ones.
OUTPUTS = {
    "banned_names": ["Ours is best.", "Better than ACME."],
    "due_date": ["2028-02-29", "2026-02-29", "2026-04-31", "20260401"],
    "order_status_tool": [
        "One moment. " + CALL % ("order_status", "B456"),
        CALL % ("order_status", "456"),
        CALL % ("cancel", "B456"),
        "<tool_call>\n{",
    ],
    "routing_agent": [ROUTE % "1.0", ROUTE % "1.01", ROUTE % '"1"'],
    "sentiment_label": ["neutral", "Neutral"],
    "sql_query": [
        "SELECT SUM(total) FROM orders WHERE status = 'paid';",
        "SELECT name FROM orders;",
        "DROP TABLE orders;",
        "",
    ],
    "support_ticket": [
        '{"category": "bug", "priority": 4, "summary": "Crash"}',
        '{"category": "bug", "priority": 5, "summary": "Crash"}',
        '{"category": "bug"',
    ],
}


@pytest.fixture
def run(monkeypatch):
    monkeypatch.syspath_prepend(FOLDER)
    return importlib.import_module("run")


@pytest.mark.parametrize("name", OUTPUTS)
def test_noise_gives_valid_outputs(run, name):
    example, model = importlib.import_module(name), run.RandomModel(seed=1)
    constraint = example.constrain(guideway.Compiler(model.vocabulary))
    outputs = {model.generate(example, constraint) for _ in range(50)}
    assert len(outputs) >= 3
    for output in outputs:
        example.read(output)


@pytest.mark.usefixtures("run")
@pytest.mark.parametrize("name", OUTPUTS)
def test_the_validator_and_the_constraint_agree(compiler, name):
    example = importlib.import_module(name)

    def matches(output):
        matcher = guideway.Matcher(example.constrain(compiler))
        return matcher.accept_text(output) and matcher.is_complete()

    valid, *invalid = OUTPUTS[name]
    assert matches(valid)
    example.read(valid)
    for output in invalid:
        assert not matches(output)
        with pytest.raises(ValueError, match=r"."):
            example.read(output)


def test_the_runner_runs_them_all():
    printed = subprocess.check_output([sys.executable, FOLDER / "run.py"], text=True)
    assert [line for line in printed.splitlines() if not line.startswith(" ")] == list(OUTPUTS)


def test_importing_guideway_imports_no_other_package():
    code = "import guideway, sys; assert not {'numpy', 'torch', 'transformers'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
