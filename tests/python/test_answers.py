"""The parts of bench/answers that need no model."""

import json
import re

import jsonschema
import numpy as np
import pytest

from bench.answers import prompts
from bench.answers.decoding import Decoder, Job, run_jobs
from bench.answers.extraction import Invoice, LineItem
from bench.answers.intervals import paired_interval
from bench.answers.item import FREE_TEXT, Item
from bench.answers.quotes import with_quotes
from bench.answers.report import Report
from bench.answers.results import Column, Output, Question, Results
from bench.answers.rows import ROOMY, TIGHT_ROWS
from bench.answers.scoring import score
from bench.answers.tasks import TASKS, generate

each_task = pytest.mark.parametrize("task", TASKS)


def right_text(item):
    return prompts.hermes_call(item.answer) if item.tools else json.dumps(item.truth)


def whole_words_of_source(validator, quote, value, schema):
    text = quote if isinstance(quote, str) else quote["text"]
    if isinstance(value, str) and not re.search(rf"\b{re.escape(value)}\b", text):
        yield jsonschema.ValidationError(f"{value!r} is not in {text!r}")


Validator = jsonschema.validators.extend(
    jsonschema.Draft202012Validator, {"substringOf": whole_words_of_source}
)


@each_task
def test_items_depend_only_on_the_seed_and_their_place(task):
    assert generate(task, 1, 30)[:20] == generate(task, 1, 20)
    assert len({item.source for seed in (1, 2) for item in generate(task, seed, 50)}) > 90


@each_task
def test_truths_are_valid_and_quote_their_sources(task):
    for item in generate(task, 0, 200):
        Validator(with_quotes(item.schema, item.source)).validate(item.truth)
        assert score(item, right_text(item), finished=True) == 1


def test_free_text_enums_and_dates_are_not_quoted():
    ticket, invoice = (with_quotes(item.schema, "") for item in generate("extraction", 0, 2))
    fields = ticket["properties"] | invoice["properties"]
    quoted = {key for key, field in fields.items() if "substringOf" in json.dumps(field)}
    assert quoted == {"customer_name", "email", "order_id", "product", "invoice_number", "vendor"}
    assert "substringOf" in invoice["$defs"]["LineItem"]["properties"]["description"]


@each_task
def test_optional_fields_are_sometimes_present(task):
    items = generate(task, 0, 200)
    fields = [(item.schema, *field) for item in items for field in item.truth.items()]
    seen = {(schema["title"], key, value is None) for schema, key, value in fields}
    for schema, key, _ in fields:
        assert (schema["title"], key, False) in seen
        assert ((schema["title"], key, True) in seen) == (key not in schema["required"])


@each_task
def test_prompts_name_the_keys_only_when_asked(task):
    for item in generate(task, 0, 9):
        named, bare = (json.dumps(prompts.messages(item, keys)) for keys in (True, False))
        assert all(key in named for key in item.truth)
        assert not any(key in bare for key in item.truth if "_" in key or key in FREE_TEXT)


@pytest.mark.parametrize(
    ("change", "wrong"),
    [
        ({}, 0),
        ({"vendor": " acme.", "total": "512.090", "extra": 1}, 0),
        ({"total": 5}, 1),
        ({"total": [512.09]}, 1),
        ({"due_date": "2026-01-01"}, 1),
        ({"items": [{"description": "fan", "quantity": True, "unit_price": 512.09}]}, 1),
        ({"items": [{"description": "fan", "quantity": 1, "unit_price": 512.09}] * 2}, 1),
        ({"items": "fan"}, 4),
    ],
)
def test_the_score_is_the_share_of_right_fields(change, wrong):
    lines = [LineItem(description="fan", quantity=1, unit_price=512.09)]
    answer = Invoice(invoice_number="F-1", vendor="Acme", currency="USD", items=lines, total=512.09)
    text = json.dumps(answer.model_dump(exclude_none=True) | change)
    assert score(Item("", answer, 1), f"Here: {text} {{}}", finished=True) == (9 - wrong) / 9


def test_broken_outputs_and_wrong_tools_score_nothing():
    item = generate("tools", 0, 1)[0]
    text = right_text(item)
    assert score(item, text, finished=False) == 0
    for broken in ("", "[1]", text.replace("}}", "}"), text.replace("search_flights", "other")):
        assert score(item, broken, finished=True) == 0


def test_intervals_resample_the_columns_of_a_task_together():
    assert paired_interval([np.full((3, 5), 1.0), np.full((1, 5), 5.0)]) == (2, 2, 2)
    column = np.tile([1.0, -1.0], (1, 50))
    assert paired_interval([column]) == pytest.approx((0, -0.196, 0.196), abs=0.02)
    assert paired_interval([np.vstack([column, column])]) == paired_interval([column])


class EchoModel:
    """Its logits are the tokens that it has seen."""

    steps = 0

    def start(self, prompt, max_tokens):
        return list(prompt), list(prompt)

    def advance(self, caches, steps):
        self.steps += len(steps)
        for cache, step in zip(caches, steps, strict=True):
            cache[step.position :] = [step.token]
        return [list(cache) for cache in caches]


class Scripted(Decoder):
    def __init__(self, prompt, script):
        super().__init__(max_tokens=5)
        self.prompt, self.script = prompt, script

    def choose(self, logits):
        assert logits == [*self.prompt, *self.tokens]
        return self.script[len(self.tokens)]

    def is_finished(self):
        return self.tokens[-1] == "."


def test_decoders_share_steps_and_see_only_their_own_tokens():
    outputs = []

    def job(prompt):
        def run(tree):
            first, *rest = (Scripted(prompt, s) for s in ("abc.", "abcd.", "ax.", "abc.", "yyyyyy"))
            yield from tree.decode_first(first)
            yield from tree.decode(rest)
            outputs.append(["".join(decoder.tokens) for decoder in rest])

        return Job(prompt, 5, run)

    model = EchoModel()
    run_jobs(model, map(job, ["p", "qq", "rrr"]), batch_size=2)
    assert outputs == [["abcd.", "ax.", "abc.", "yyyyy"]] * 3
    assert model.steps == 3 * len(["a", "ab", "abc", "abcd", "ax", "y", "yy", "yyy", "yyyy"])


def test_tables_come_from_the_latest_saved_outputs(tmp_path):
    question = Question("135M", "float32", True, generate("tools", 0, 1)[0])
    right, wrong = Output(right_text(question.item), 9, True, None), Output("{}", 2, True, None)
    path = tmp_path / "outputs.jsonl"
    Results(path).add(question, {"xgrammar": wrong, "llguidance": wrong, "guideway": wrong})
    Results(path).add(
        question, {"guideway": right, ROOMY: right} | dict.fromkeys(TIGHT_ROWS, wrong)
    )
    report = Report([Column("tools", "calls", [question])], Results(path))
    assert "| calls | 0.0 | 0.0 | 100.0 |" in report.engines()
    assert "| guideway | +100.0 [+100.0, +100.0] |" in report.engines()
    assert "| 0.60, leave_room=False | 0.0 |  | 1 | 1 | 0 |" in report.tight()
