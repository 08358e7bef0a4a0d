"""Regular expressions that compare digits with a bound. They look ahead, and consume nothing."""

from collections.abc import Callable, Iterable, Mapping
from decimal import Context, Decimal
from fractions import Fraction
from typing import Any, NamedTuple

Schema = dict[str, Any]
# Given a value and whether to include it, the start of the texts that stand for more.
Above = Callable[[Any, bool], str]


class Bound(NamedTuple):
    value: Any
    lower: bool
    inclusive: bool


# The names that Pydantic and JSON Schema give to each (lower, inclusive).
CORE_NAMES = {(True, True): "ge", (True, False): "gt", (False, True): "le", (False, False): "lt"}
KEYWORDS = {
    (True, True): "minimum",
    (True, False): "exclusiveMinimum",
    (False, True): "maximum",
    (False, False): "exclusiveMaximum",
}


def bounds_of(schema: Schema, names: Mapping[tuple[bool, bool], str] = CORE_NAMES) -> list[Bound]:
    return [
        Bound(schema[name], *side)
        for side, name in names.items()
        if schema.get(name) not in (None, float("inf"), float("-inf"))
    ]


def either(patterns: Iterable[str]) -> str:
    return f"(?:{'|'.join(patterns) or '(?!)'})"


def matching(pattern: str) -> Schema:
    return {"type": "string", "pattern": f"^(?:{pattern})$"}


def to_decimal(number: Any) -> Decimal:
    if isinstance(number, Fraction):
        return Context(prec=60).divide(number.numerator, number.denominator)
    return Decimal(str(number))


def within(bounds: Iterable[Bound], above: Above) -> str:
    return "".join(
        f"(?={above(value, inclusive)})" if lower else f"(?!{above(value, not inclusive)})"
        for value, lower, inclusive in bounds
    )


def digits_above(text: str, inclusive: bool) -> str:
    """For texts laid out like `text`, in which digits left off the end count as zeros."""
    pattern = "" if inclusive else "[0.:T ]*[1-9]"
    for character in reversed(text.rstrip("0.:T")):
        if character in "012345678":
            pattern = f"(?:[{int(character) + 1}-9]|{character}{pattern})"
        else:
            pattern = {".": r"\.", "T": "[T ]"}.get(character, character) + pattern
    return pattern


def magnitude_above(number: Any, inclusive: bool) -> str:
    """For numbers with no sign, exponent or leading zero."""
    text = f"{to_decimal(number).copy_abs():f}"
    width = len(text.partition(".")[0])
    return rf"(?:\d{{{width + 1}}}|(?=\d{{{width}}}){digits_above(text, inclusive)})"


def with_sign(above: Above) -> Above:
    """Extends a comparison of magnitudes to texts that may start with a minus, but for zero."""

    def signed_above(value: Any, inclusive: bool) -> str:
        if value < type(value)(0):
            return f"(?!-{above(value, not inclusive)})"
        return f"(?!-){above(value, inclusive)}"

    return signed_above
