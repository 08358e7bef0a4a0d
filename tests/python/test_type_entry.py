"""Where types are taken, what is refused, and what is remembered."""

import enum
import gc
import json
import subprocess
import sys
import weakref
from collections.abc import Callable
from datetime import timedelta
from decimal import Decimal
from typing import Annotated, Literal

import pydantic
import pytest
from pydantic import BaseModel, Field, TypeAdapter
from pydantic.json_schema import GenerateJsonSchema
from test_type_outputs import accepts
from type_cases import Cat, Colour, Point, limited

from guideway._schema import parser_for, to_text


def test_types_in_documents_tools_and_requests(compiler):
    schema = {"$ref": "urn:counts"}
    for constraint in (
        compiler.json_schema(schema, documents={"urn:counts": dict[int, Colour]}),
        compiler.request({"json": TypeAdapter(dict[int, Colour])}),
    ):
        assert accepts(constraint, '{"1":"red"}')
        assert not accepts(constraint, '{"a":"red"}')
    tools = compiler.tools([{"name": "put", "parameters": Point}], "mistral_v11")
    assert accepts(tools, '[TOOL_CALLS]put[ARGS]{"x": 1, "y": "2.5"}')
    assert not accepts(tools, '[TOOL_CALLS]put[ARGS]{"x": 1, "y": "a"}')


def test_annotations_around_a_model_count():
    assert json.loads(to_text(Annotated[Cat, Field(description="a pet")]))["description"] == "a pet"


class Opaque:
    pass


class Plain(enum.Enum):
    one = 1


@pytest.mark.parametrize(
    "annotation",
    [
        Opaque,
        list[Opaque],
        Callable[[], int],
        type[int],
        type[int] | Callable[[], int],
        list["Undefined"],  # noqa: F821
        dict[tuple[int, int], int],
        dict[Plain, int],
        Literal[b"x"],
    ],
)
def test_a_type_without_a_schema(compiler, annotation):
    with pytest.raises(TypeError, match="has no JSON Schema"):
        compiler.json_schema(annotation)


def test_a_validator_may_convert_what_pydantic_cannot_read(compiler):
    one = Annotated[Literal[Plain.one], pydantic.BeforeValidator(lambda value: Plain(int(value)))]
    assert accepts(compiler.json_schema(dict[one, one]), '{"1":1}')


@pytest.mark.parametrize(
    "annotation",
    [
        pydantic.FilePath,
        pydantic.Json[list[Decimal]],
        dict[limited(int, multiple_of=3), int],
        limited(timedelta, multiple_of=timedelta(minutes=15)),
    ],
)
def test_what_no_schema_can_say_is_listed(compiler, annotation):
    assert len(compiler.json_schema(annotation).unenforced) == 1


def test_a_models_own_schema_counts(compiler):
    class Extra(BaseModel, json_schema_extra={"required": ["n"]}):
        n: int = Field(0, json_schema_extra={"minimum": 5})

    class Bare(BaseModel):
        n: int = 0

        @classmethod
        def model_json_schema(cls):
            return Extra.model_json_schema()

    class Duck:
        model_json_schema = Extra.model_json_schema

    for schema in (Extra, Extra(), Bare, Duck, Duck()):
        constraint = compiler.json_schema(schema)
        assert [accepts(constraint, text) for text in ('{"n":5}', '{"n":4}', "{}")] == [1, 0, 0]


def test_an_override_that_passes_its_arguments_on_stays_exact(compiler):
    class AlwaysTrue(GenerateJsonSchema):
        def bool_schema(self, schema):
            return {"const": True}

    class Paid(BaseModel):
        price: Decimal
        paid: bool

        @classmethod
        def model_json_schema(cls, schema_generator=AlwaysTrue, **options):
            return super().model_json_schema(schema_generator=schema_generator, **options)

    constraint = compiler.json_schema(Paid)
    assert accepts(constraint, '{"price":"1.5","paid":true}')
    assert not accepts(constraint, '{"price":"1.5","paid":false}')
    assert not accepts(constraint, '{"price":"a","paid":true}')


def test_parsers():
    assert [parser_for(schema) for schema in ({}, True, "{}", b"{}")] == [json.loads] * 4
    assert parser_for(Cat)("{}") == Cat()
    assert parser_for(list[Point])('[{"x":1}]') == [Point(1)]
    assert parser_for(TypeAdapter(Decimal))('"12.50"') == Decimal("12.50")
    with pytest.raises(TypeError, match="not list"):
        parser_for([])
    with pytest.raises(TypeError, match="has no JSON Schema"):
        parser_for(Opaque)


def test_a_schema_is_written_once():
    for make in (lambda: Cat, lambda: list[Cat | None], lambda: dict[str, Literal[1]]):
        assert to_text(make()) is to_text(make())


def test_equal_types_are_told_apart():
    assert to_text(list[int | str]) != to_text(list[str | int])
    assert to_text(Literal[1]) != to_text(Literal[True])
    assert to_text(Literal["a", "b"]) != to_text(Literal["b", "a"])


def test_a_schema_that_may_change_is_written_again():
    names = ["a"]

    class Choice(BaseModel):
        name: str = Field(json_schema_extra=lambda schema: schema.update(enum=names))

    before = to_text(Choice)
    names.append("b")
    assert to_text(Choice) != before
    assert to_text(pydantic.FutureDate) is not to_text(pydantic.FutureDate)


def test_a_rebuilt_model_is_written_again():
    model = pydantic.create_model("Rebuilt", name=(str, ...))
    assert "maxLength" not in to_text(list[model])
    model.model_config["str_max_length"] = 3
    model.model_rebuild(force=True)
    assert "maxLength" in to_text(list[model])


def test_no_class_is_kept_alive():
    model = pydantic.create_model("Passing", n=(int, ...))
    assert to_text(model) != to_text(list[model])
    reference = weakref.ref(model)
    del model
    gc.collect()
    assert reference() is None


def test_without_pydantic():
    program = """
import sys
sys.modules["pydantic"] = None
import guideway
compiler = guideway.Compiler(guideway.Vocabulary.from_tokens(["1", "."], eos_token_ids=[1]))
class Duck:
    model_json_schema = staticmethod(lambda: {"const": 1})
compiler.json_schema({"type": "integer"})
compiler.request({"json": Duck})
compiler.json_schema(int)
"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert "TypeError: a type as a schema needs Pydantic" in result.stderr
    assert "line 10, in <module>" in result.stderr
