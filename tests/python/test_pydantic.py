"""Real Pydantic models: their own output is accepted, and they read what random walks write."""

import datetime
import enum
import random
import uuid
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Literal

import pydantic
import pytest
from pydantic import BaseModel, Field
from walking import generate, least_budget

import guideway


class Colour(enum.Enum):
    red = "red"
    green = "grün"


class Collections(BaseModel):
    colours: set[Colour] = Field(min_length=1)
    ids: frozenset[int] = Field(min_length=2)
    counts: dict[Colour, pydantic.PositiveInt]
    pair: tuple[bool, Annotated[str, Field(max_length=2)]]


class Circle(BaseModel):
    kind: Literal["circle"]
    radius: float = Field(gt=0, lt=1)


class Polygon(BaseModel):
    kind: Literal["triangle", "square"]
    closed: bool = True


class Drawing(BaseModel):
    shapes: list[Annotated[Circle | Polygon, Field(discriminator="kind")]] = Field(min_length=1)


class Order(BaseModel):
    id: pydantic.UUID4
    price: Decimal
    day: datetime.date
    path: Path
    secret: pydantic.SecretStr
    quantity: int = Field(multiple_of=5, ge=-10, le=100)


class Tree(BaseModel):
    label: str | None = None
    children: list["Tree"]


INSTANCES = [
    Collections(colours={*Colour}, ids={1, 2}, counts={Colour.green: 3}, pair=(True, "é")),
    Drawing(shapes=[Circle(kind="circle", radius=1e-7), Polygon(kind="square")]),
    Order(
        id=uuid.UUID(int=7, version=4),
        price=Decimal("-19.90"),
        day=datetime.date(2024, 2, 29),
        path=Path("a/b"),
        secret="x",
        quantity=15,
    ),
    Tree(children=[Tree(label="leaf", children=[])]),
]


@pytest.mark.parametrize("instance", INSTANCES, ids=lambda instance: type(instance).__name__)
def test_model(walker, instance):
    model = type(instance)
    constraint = walker.json_schema(model)
    for indent in (None, 4):
        matcher = guideway.Matcher(constraint)
        assert matcher.accept_text(instance.model_dump_json(indent=indent))
        assert matcher.is_complete()
    rng, least = random.Random(0), least_budget(constraint)
    for spare in range(0, 60, 3):
        output = generate(constraint, rng, least + spare)
        assert isinstance(model.model_validate_json(output), model), output
