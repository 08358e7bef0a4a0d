"""One question for a model, with its right answer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import Any

from pydantic import BaseModel

Json = Any

# Fields of these names are in the model's own words. They are empty in a truth, and not scored.
FREE_TEXT = frozenset({"summary", "reason"})


@dataclass(frozen=True)
class Item:
    """Asks for an object of `answer`'s type or, if there are `tools`, for a call of one."""

    source: str
    answer: BaseModel
    max_tokens: int  # The cap on new tokens, a stop token included.
    instruction: str = ""
    tools: Sequence[Json] = ()  # As OpenAI's API lists them.

    @cached_property
    def schema(self) -> Json:
        return self.answer.model_json_schema()

    @property
    def truth(self) -> Json:
        """The right object, or the right call's arguments. What the source lacks is None."""
        return self.answer.model_dump(mode="json")


Maker = Callable[[Random], Item]
