"""What a tight budget shortens first, and whether it says so."""

import json
import random

import numpy as np
import pytest
from models import made_up, needs_data, real

import guideway

TEXT, NUMBER = {"type": "string"}, {"type": "number"}
WORDS = ["summary", "name", "items", "price", "total", "note", " word", "Ada", " Lovelace", "Nail"]
PUNCTUATION = ['{"', '":', ' "', '",', '"}', " {", " [", "},", "}]", '":"', '","', "],", "}],"]
RAMBLING = " word" * 500


@pytest.fixture(params=["made up", pytest.param("qwen3", marks=needs_data)], scope="module")
def model(request):
    if request.param != "made up":
        return real(request.param)
    return made_up([*WORDS, *PUNCTUATION, "=" * 64])


def record(optional=(), **fields):
    required = [name for name in fields if name not in optional]
    return {"type": "object", "properties": fields, "required": required}


def write(model, matcher, parts):
    """Writes each part for as long as the masks let it. A part that is a list is tried whole."""
    tokens = []
    for part in parts:
        ids = model.encode("".join(part))
        if isinstance(part, list) and matcher.count_valid(ids[:2]) < len(ids[:2]):
            continue
        for token in ids:
            if not model.mask(matcher)[token]:
                break
            assert matcher.accept(token)
            tokens.append(token)
    assert matcher.accept(model.stop), model.decode(tokens)
    return model.decode(tokens)


@pytest.mark.parametrize("optional", [(), ("name", "total")])
@pytest.mark.parametrize("budget", [60, 100, 400])
def test_an_early_string_leaves_room_for_the_fields_after_it(model, budget, optional):
    constraint = model.compiler.json_schema(record(optional, summary=TEXT, name=TEXT, total=NUMBER))
    matcher = guideway.Matcher(constraint, max_tokens=budget)
    parts = ['{"summary": "', RAMBLING, '", "name": "Ada Lovelace", "total": 512.09}']
    text = write(model, matcher, parts)
    value = json.loads(text)
    assert (value["name"], value["total"]) == ("Ada Lovelace", 512.09)
    assert value["summary"].count("word") > budget - 50
    assert 0 <= text.index('", ') - matcher.shortened_at() <= 3 * len(" word")


def test_with_too_little_for_all_prose_is_cut_to_a_few_words_and_a_name_is_not(model):
    fields = dict.fromkeys(["summary", "name", "note", "items"], TEXT)
    matcher = guideway.Matcher(model.compiler.json_schema(record(**fields)), max_tokens=34)
    rest = '", "name": "Ada Lovelace", "note": "Nail", "items": "Nail"}'
    value = json.loads(write(model, matcher, ['{"summary": "', RAMBLING, rest.replace(", ", ",")]))
    assert 4 <= value["summary"].count("word") <= 6
    assert value["name"] == "Ada Lovelace"


@pytest.mark.parametrize("budget", range(50, 130, 7))
def test_a_list_ends_before_a_number_is_cut(model, budget):
    items = {"type": "array", "items": record(name=TEXT, price=NUMBER)}
    constraint = model.compiler.json_schema(record(items=items, total=NUMBER))
    item = '{"name": "Nail", "price": 12.75}'
    parts = ['{"items": [', item, *[[", ", item]] * 30, '], "total": -512.09}']
    matcher = guideway.Matcher(constraint, max_tokens=budget)
    value = json.loads(write(model, matcher, parts))
    assert value["total"] == -512.09
    assert {(item["name"], item["price"]) for item in value["items"]} == {("Nail", 12.75)}
    assert len(value["items"]) > (budget - 50) // 20
    assert matcher.shortened_at() is not None


def test_a_list_stays_empty_rather_than_cut_its_first_number(model):
    items = {"type": "array", "items": record(price=NUMBER)}
    constraint = model.compiler.json_schema(record(items=items, total=NUMBER))
    for budget, may_start in [(16, False), (40, True)]:
        matcher = guideway.Matcher(constraint, prefix='{"items": [', max_tokens=budget)
        assert matcher.allows(*model.encode("{")) == may_start


def test_thinking_and_xml_parameters_leave_room_too(model):
    tools = [{"name": "f", "parameters": record(note=TEXT, total=NUMBER)}]
    constraint = model.compiler.tools(tools, "qwen3_coder", tool_choice="required", thinking="off")
    parts = ["<tool_call>\n<function=f>\n<parameter=note>\n", RAMBLING]
    parts += ["\n</parameter>\n<parameter=total>\n512.09\n</parameter>\n</function>\n</tool_call>"]
    assert "512.09" in write(model, guideway.Matcher(constraint, max_tokens=200), parts)

    answer = model.compiler.json_schema(record(total=NUMBER))
    matcher = guideway.Matcher(model.compiler.reasoning(answer), max_tokens=80)
    assert "512.09" in write(model, matcher, ["<think>", RAMBLING, '</think>{"total": 512.09}'])


def test_without_leave_room_a_string_may_take_all(model):
    constraint = model.compiler.json_schema(record(summary=TEXT, total=NUMBER))
    counts = []
    for leave_room in [True, False]:
        matcher = guideway.Matcher(constraint, max_tokens=60, leave_room=leave_room)
        counts.append(matcher.count_valid(model.encode('{"summary": "' + RAMBLING)))
    assert counts[0] + 6 <= counts[1] < 60


def test_shortened_at_is_where_the_masks_first_differ(model):
    schema = record(["note"], summary=TEXT, items={"type": "array"}, note=TEXT, total=NUMBER)
    constraint, rng = model.compiler.json_schema(schema), random.Random(0)
    usual = model.encode(" ".join(WORDS + PUNCTUATION) + ' 1 " , ] } {')
    for budget in [25, 30, 40, 60]:
        tight, free = guideway.Matcher(constraint, max_tokens=budget), guideway.Matcher(constraint)
        unmasked, size, expected, offsets = tight.fork(), 0, None, []
        while not tight.is_finished():
            mask = model.mask(tight)
            if expected is None and (mask != model.mask(free)).any():
                expected = size
            assert tight.shortened_at() == expected
            offsets.append(expected)
            token = rng.choice([t for t in usual if mask[t]] or np.flatnonzero(mask).tolist())
            assert [each.accept(token) for each in (tight, free, unmasked)] == [True] * 3
            size += len(constraint.vocabulary.token_bytes(token))
        assert unmasked.shortened_at() == tight.fork().shortened_at() == expected
        for offset in reversed(offsets):
            tight.rollback(1)
            assert tight.shortened_at() == offset
        tight.reset()
        assert tight.shortened_at() is free.shortened_at() is None


def test_a_budget_with_room_shortens_nothing(model):
    constraint = model.compiler.json_schema(record(name=TEXT, total=NUMBER))
    matcher = guideway.Matcher(constraint, max_tokens=50)
    write(model, matcher, ['{"name": "Ada Lovelace", "total": 512.09}'])
    assert matcher.shortened_at() is None
