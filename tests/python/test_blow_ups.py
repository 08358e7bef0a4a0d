"""Sources that are made to blow up end as is listed, and work grows no faster than the job."""

import json

import pytest

import guideway
from bench import stress_cases as cases

FRUGAL = 500_000  # Work enough to see a blow-up through to its refusal, and no more.


def outcome(compiler, job):
    mask = memoryview(bytearray(4 * compiler.vocabulary.mask_words)).cast("i")
    try:
        matcher = guideway.Matcher(job.compile(compiler))
        for byte in job.text.encode():
            matcher.fill_mask(mask)
            if not (mask[byte // 32] >> byte % 32 & 1 and matcher.accept(byte)):
                return "rejected"
    except guideway.Error as error:
        return error.code
    return cases.OK


@pytest.mark.parametrize("name", cases.BLOW_UPS)
def test_a_blow_up_is_absorbed_or_refused(compiler, on_a_small_stack, name):
    expected, make = cases.BLOW_UPS[name]
    if expected == cases.LIMIT:
        compiler = guideway.Compiler(compiler.vocabulary, compile_work=FRUGAL, step_work=FRUGAL)
    assert on_a_small_stack(lambda: outcome(compiler, make())) == expected


@pytest.mark.parametrize("name", cases.LENGTHS)
def test_a_late_step_takes_little_work(compiler, name):
    job = cases.LENGTHS[name](12_000)
    assert outcome(guideway.Compiler(compiler.vocabulary, step_work=5000), job) == cases.OK


def test_steps_that_may_meet_are_refused_at_once(compiler):
    steps = [{"multipleOf": 2**31 - 1}, {"multipleOf": 2**61 - 1, "maximum": 2**62}]
    compiler.json_schema({"properties": dict(zip("ab", steps, strict=True))})
    schema = {"allOf": [{"properties": {"a": {"items": step}}} for step in steps]}
    pointer = "/allOf/1/properties/a/items/multipleOf"
    with pytest.raises(guideway.Error, match="common multiple") as error:
        compiler.json_schema(schema)
    assert (error.value.code, error.value.pointer) == ("unsupported", pointer)
    lenient = compiler.json_schema(schema, lenient=True)
    assert [note.pointer for note in lenient.unenforced] == [pointer]
    for number, is_valid in [(2**31 - 1, True), (2**31, False), ((2**31 - 1) << 40, False)]:
        assert guideway.Matcher(lenient).accept_text(json.dumps({"a": [number]})) == is_valid
