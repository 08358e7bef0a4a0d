import json
import pickle
from concurrent.futures import ThreadPoolExecutor
from typing import Literal

import jsonschema
import numpy as np
import pydantic
import pytest

import guideway

PAIR = {"type": "object", "properties": {"a": {"const": 1}, "b": {"const": 2}}}


def matches(constraint, text):
    matcher = guideway.Matcher(constraint)
    return all(map(matcher.accept, text.encode())) and matcher.is_complete()


def generate(constraint, seed):
    vocabulary = constraint.vocabulary
    random = np.random.default_rng(seed)
    mask = np.empty(vocabulary.mask_words, np.int32)
    matcher = guideway.Matcher(constraint)
    text = b""
    while not matcher.is_finished():
        logits = random.random(vocabulary.size, np.float32)
        matcher.fill_mask(mask)
        guideway.apply_mask(mask, logits)
        token = logits.argmax()
        assert matcher.accept(token)
        text += vocabulary.token_bytes(token)
    return text


@pytest.mark.parametrize(
    ("kind", "source", "good", "bad"),
    [
        ("regex", r"é\d{2}", "é12", "é1"),
        ("ebnf", b'root ::= "(" root ")" | "x"', "((x))", "((x)"),
        ("lark", 'start: "(" start ")" | /x+/', "((xx))", "((x)"),
        ("choice", ("yes", b"no"), "no", "yesno"),
        ("json_schema", '{"type": "null"}', "null", "0"),
        ("json_schema", b'{"type": "null"}', "null", "0"),
        ("json_schema", {"const": "é"}, '"é"', '"e"'),
        ("json_schema", True, "[]", "["),
    ],
)
def test_each_kind_of_source(compiler, kind, source, good, bad):
    constraint = getattr(compiler, kind)(source)
    assert matches(constraint, good)
    assert not matches(constraint, bad)


@pytest.mark.parametrize(
    ("schema", "options", "text"),
    [
        (PAIR | {"required": ["a", "b"]}, {"key_order": "any"}, '{"b":2,"a":1}'),
        (PAIR, {"key_order": "declared"}, '{"b":2,"a":1}'),
        (PAIR, {"close_objects": False}, '{"c":3}'),
        (PAIR, {"whitespace": "compact"}, '{"a": 1}'),
        (PAIR, {"whitespace": "spaced"}, '{"a":1}'),
        (PAIR, {"whitespace": "indented", "indent": 3}, '{\n  "a": 1\n}'),
        (PAIR, {"max_whitespace": 1}, '{"a":  1}'),
        ({"format": "date"}, {"assert_formats": False}, '"soon"'),
    ],
)
def test_each_option_changes_the_verdict(compiler, schema, options, text):
    default = matches(compiler.json_schema(schema), text)
    assert matches(compiler.json_schema(schema, **options), text) != default


def test_any_json(compiler):
    assert matches(compiler.json(), "[1, 2]")
    assert not matches(compiler.json(whitespace="compact"), "[1, 2]")
    assert not matches(compiler.json(object_only=True), "[1, 2]")


def test_other_documents(compiler):
    constraint = compiler.json_schema({"$ref": "urn:one"}, documents={"urn:one": {"const": 1}})
    assert matches(constraint, "1")
    assert not matches(constraint, "2")


def test_unenforced_parts_are_listed(compiler):
    [part] = compiler.json_schema({"format": "colour"}).unenforced
    assert part.pointer == "/format"
    assert part.reason in repr(part)


def test_threads_sample_a_pydantic_model(compiler):
    class Route(pydantic.BaseModel, extra="forbid"):
        team: Literal["billing", "support"]
        customer: int | None
        confidence: float = pydantic.Field(ge=0, le=1)
        reason: str = pydantic.Field(max_length=12)

    def sample(seed):
        return generate(compiler.json_schema(Route), seed)

    with ThreadPoolExecutor(4) as pool:
        outputs = list(pool.map(sample, range(20)))
    assert outputs == list(map(sample, range(20)))
    for output in outputs:
        jsonschema.validate(json.loads(output), Route.model_json_schema())


def test_errors_say_where_and_cross_processes(compiler):
    with pytest.raises(guideway.Error) as caught:
        compiler.json_schema('{\n"a": 1,}')
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.code, error.pointer, error.line, error.column) == ("syntax", None, 2, 7)
    assert str(error) == f"{error.message} (line 2, column 7)"

    with pytest.raises(guideway.Error) as caught:
        compiler.json_schema({"properties": {"a/b": {"type": "prose"}}})
    assert caught.value.pointer == "/properties/a~1b/type"


def test_bad_arguments(compiler):
    with pytest.raises(guideway.Error, match="one of 'declared', 'any', 'required', not 'sorted'"):
        compiler.json_schema(True, key_order="sorted")
    with pytest.raises(guideway.Error, match="UTF-8.*column 2"):
        compiler.regex("a\ud800")
    with pytest.raises(guideway.Error, match="source_bytes"):
        guideway.Compiler(compiler.vocabulary, source_bytes=2).regex("abc")
    with pytest.raises(TypeError):
        compiler.json_schema(1.5)
    with pytest.raises(TypeError):
        compiler.choice("yes")
