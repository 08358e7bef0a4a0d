"""An agent that routes a message to a team, from a Pydantic model."""

from enum import Enum

from pydantic import BaseModel, ConfigDict, Field

import guideway


class Team(str, Enum):
    SALES = "sales"
    SHIPPING = "shipping"
    REFUNDS = "refunds"


class Route(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    team: Team
    order_id: int | None = Field(ge=1, le=999_999)
    confidence: float = Field(ge=0, le=1)
    reason: str = Field(max_length=60)


MESSAGES = [
    ("system", "Route as JSON. Teams: sales, shipping, refunds."),
    ("user", "Do you sell gift cards?"),
    ("assistant", '{"team": "sales", "order_id": null, "confidence": 0.9, "reason": "Buying"}'),
    ("user", "Order 7312 has not arrived."),
]
MAX_TOKENS = 48


def constrain(compiler: guideway.Compiler) -> guideway.Constraint:
    return compiler.json_schema(Route, whitespace="spaced")


def read(output: str) -> Route:
    return Route.model_validate_json(output)
