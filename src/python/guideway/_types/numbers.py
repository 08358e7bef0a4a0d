"""Numbers, as JSON numbers and inside strings."""

from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

from guideway._types.ranges import (
    KEYWORDS,
    Bound,
    Schema,
    bounds_of,
    either,
    magnitude_above,
    matching,
    to_decimal,
    with_sign,
    within,
)

_MAX_DIGITS = 40  # As for JSON numbers.
_DOUBLE_DIGITS = 15  # Any decimal of this many digits survives the trip through a double.
# Marks the numbers of a type whose strings are given beside them.
HAS_STRING_FORM = "also a string"
_DECIMAL_PRECISION = 28  # Of the division by which Pydantic checks a Decimal's step.
# Pydantic wants a float to be a multiple to within 1e-9, which rounding can exceed from here on.
_MAX_ROUNDED_MULTIPLE = 2**22
_END = r"(?![\d.])"
_MAX_ENDINGS = 200
_MAX_DENOMINATOR = 16


def keywords(core: Schema) -> Schema:
    """The bounds and the step of a core schema, as JSON Schema writes them."""
    result = {}
    for value, lower, inclusive in bounds_of(core):
        number = _json_number(value)
        # A bound that was rounded may lie outside the range.
        result[KEYWORDS[lower, inclusive and to_decimal(number) == to_decimal(value)]] = number
    if step := core.get("multiple_of"):
        result["multipleOf"] = _json_number(step)
    return result


def float_schema(core: Schema) -> Schema:
    schema = {"type": "number", **keywords(core)}
    if not (step := schema.get("multipleOf")):
        return schema
    # Nothing is rounded if the step is exact in binary, and no whole number if it is nearly so.
    error = abs(Fraction(step) / Fraction(str(step)) - 1)
    countable = _below(step * 10**_DOUBLE_DIGITS)
    if error == 0:
        return {**schema, "allOf": [countable]}
    whole = [{"type": "integer", **countable}] if error <= 2**-54 else []
    return {**schema, "anyOf": [_below(_MAX_ROUNDED_MULTIPLE), *whole]}


def decimal_schema(core: Schema) -> Schema:
    digits, places, step = (core.get(k) for k in ("max_digits", "decimal_places", "multiple_of"))
    whole = _MAX_DIGITS if digits is None else max(digits - (places or 0), 0)
    if places is None:
        places = _MAX_DIGITS if digits is None else digits
    if step:
        step = to_decimal(step).normalize()
        whole = min(whole, _DECIMAL_PRECISION + step.adjusted())
        places = min(places, max(len(f"{step:f}".partition(".")[2]), 2))
    number = {**keywords(core), **_decimal_number(whole, places, digits or _MAX_DIGITS)}
    if (multiple := _multiples(step)) is None:
        return number
    count = _at_most(digits) if digits else ""
    return _number_or_text(number, count + multiple + numeral(bounds_of(core), whole, places))


def fraction_schema(core: Schema) -> Schema:
    bounds = bounds_of(core)
    if step := core.get("multiple_of"):
        return unchecked_step(matching(_ratio(bounds)), step)
    number = {**keywords(core), **_decimal_number(_DOUBLE_DIGITS, _DOUBLE_DIGITS, _DOUBLE_DIGITS)}
    text = either([numeral(bounds, _DOUBLE_DIGITS, _DOUBLE_DIGITS), _ratio(bounds)])
    return _number_or_text(number, text)


def complex_schema() -> Schema:
    part = rf"\d{{1,{_MAX_DIGITS}}}(?:\.\d{{1,{_MAX_DIGITS}}})?(?:e[+-]?\d\d?)?"
    return matching(f"-?{part}(?:j|[+-]{part}j)?")


def numeral(bounds: Sequence[Bound], whole: int = _MAX_DIGITS, places: int = 0) -> str:
    """A number with at most so many digits before and after the point, and no exponent."""
    start = f"(?!-[0.]*{_END}){within(bounds, with_sign(magnitude_above))}-?"
    fraction = rf"\.\d{{1,{places}}}"
    if whole <= 0:
        return f"{start}0{fraction}"
    return rf"{start}(?:0|[1-9]\d{{0,{whole - 1}}})" + (f"(?:{fraction})?" if places else "")


def numeral_for(schema: Schema) -> str | None:
    """The numerals that a JSON Schema of numbers allows, unless no pattern can say its step."""
    bounds, step = bounds_of(schema, KEYWORDS), schema.get("multipleOf")
    if (multiple := _multiples(step)) is None:
        return None
    if schema["type"] == "integer":
        return multiple + numeral(bounds)
    # With more digits, a number could round to a bound or off its step.
    whole = len(str(_MAX_ROUNDED_MULTIPLE)) - 1 if step else _DOUBLE_DIGITS
    return multiple + _at_most(_DOUBLE_DIGITS) + numeral(bounds, whole, _DOUBLE_DIGITS)


def _at_most(digits: int) -> str:
    """A lookahead that counts a numeral's digits, but for a zero before the point."""
    return rf"(?=-?(?:0\.)?(?:\.?\d){{1,{digits}}}{_END})"


def unchecked_step(schema: Schema, step: Any) -> Schema:
    """Names a step as an unknown format, so that the constraint lists it as unenforced."""
    return {**schema, "format": f"multiple of {step}"} if step else schema


def _multiples(step: Any) -> str | None:
    """A lookahead for the multiples of `step`, if their last few digits give them away."""
    if not step:
        return ""
    step = to_decimal(step)
    power = step.adjusted()
    while (period := Decimal(1).scaleb(power)) % step:
        if period > step * _MAX_ENDINGS:
            return None
        power += 1
    endings = (_ending(step * count, power) for count in range(int(period / step)))
    return f"(?=-?{either(endings)}{_END})"


def _ratio(bounds: Sequence[Bound]) -> str:
    if not any(bound.value for bound in bounds):
        return rf"{numeral(bounds)}(?:/[1-9]\d{{0,{_MAX_DIGITS - 1}}})?"
    return either(
        numeral([bound._replace(value=bound.value * denominator) for bound in bounds])
        + (f"/{denominator}" if denominator > 1 else "")
        for denominator in range(1, _MAX_DENOMINATOR + 1)
    )


def _ending(remainder: Decimal, power: int) -> str:
    """The numerals that leave `remainder` when divided by that power of ten."""
    whole, _, fraction = f"{remainder:f}".partition(".")
    whole = rf"(?:\d*{whole.zfill(power)}|{whole})" if power > 0 else r"\d+"
    free = max(-power, 0)
    if fraction := fraction[free:].rstrip("0"):
        return rf"{whole}\.\d{{{free}}}{fraction}0*"
    return rf"{whole}(?:\.\d{{0,{free}}}0*)?"


def _decimal_number(whole: int, places: int, digits: int) -> Schema:
    """Pydantic reads a JSON number through a double, unless it is written as an integer."""
    digits = min(digits, _DOUBLE_DIGITS)
    # Of the ways to share out the digits, the one with the most places for each whole width.
    shares = {min(whole, digits - after): after for after in range(min(places, digits) + 1)}
    options = [
        {"multipleOf": float(f"1e-{after}"), **_below(_json_number(Decimal(1).scaleb(before)))}
        for before, after in shares.items()
    ]
    if whole > digits:
        options.append({"type": "integer", **_below(10**whole)})
    # Pydantic counts a lone zero as a whole digit.
    nonzero = {"not": {"const": 0}} if whole <= 0 else {}
    return {"type": "number", "anyOf": options, **nonzero}


def _number_or_text(number: Schema, pattern: str) -> Schema:
    return {"anyOf": [{**number, "$comment": HAS_STRING_FORM}, matching(pattern)]}


def _below(magnitude: float) -> Schema:
    return {"exclusiveMinimum": -magnitude, "exclusiveMaximum": magnitude}


def _json_number(number: Any) -> float:
    if isinstance(number, float):
        return number
    return int(number) if number == int(number) else float(number)
