"""Dates, times and durations."""

import datetime as dt
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

from guideway._types.numbers import numeral, unchecked_step
from guideway._types.ranges import (
    Bound,
    Schema,
    bounds_of,
    digits_above,
    either,
    magnitude_above,
    matching,
    with_sign,
    within,
)

_FOURS = "(?:[02468][048]|[13579][26])"
_DATE = "(?!0000)" + either(
    [
        r"\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])",
        r"\d{4}-(?:0[13-9]|1[0-2])-(?:29|30)",
        r"\d{4}-(?:0[13578]|1[02])-31",
        rf"(?:\d\d(?!00){_FOURS}|{_FOURS}00)-02-29",
    ]
)
_MINUTE = r"(?:[01]\d|2[0-3]):[0-5]\d"
_TIME = rf"{_MINUTE}(?::[0-5]\d(?:\.\d{{1,6}})?)?"
_OFFSET = f"(?:Z|[+-]{_MINUTE})"
_DAY = dt.timedelta(days=1)
# A future time must still be one when the output is read.
_TIME_TO_GENERATE = dt.timedelta(minutes=10)


def date_schema(core: Schema) -> Schema:
    bounds = bounds_of(core) + _clock_bounds(core, dt.date.today())
    schema = {"type": "string", "format": "date"}
    return {**schema, "pattern": f"^{within(bounds, _clock_above)}"} if bounds else schema


def time_schema(core: Schema) -> Schema:
    return _zoned(core, bounds_of(core), _TIME)


def datetime_schema(core: Schema) -> Schema:
    now = dt.datetime.now().astimezone().replace(second=0, microsecond=0)
    if core.get("now_op") == "future":
        now += _TIME_TO_GENERATE
    bounds = bounds_of(core) + _clock_bounds(core, now)
    return _zoned(core, bounds, f"{_DATE}[T ]{_TIME}")


def _clock_bounds(core: Schema, now: dt.date) -> list[Bound]:
    return [Bound(now, core["now_op"] == "future", False)] if core.get("now_op") else []


def _clock_above(value: Any, inclusive: bool) -> str:
    naive = value.replace(tzinfo=None) if hasattr(value, "tzinfo") else value
    return digits_above(naive.isoformat(), inclusive)


def _zoned(core: Schema, bounds: Sequence[Bound], clock: str) -> Schema:
    """Pydantic compares instants if both sides have an offset, and otherwise the digits."""
    required = core.get("tz_constraint")
    own = {bound.value.utcoffset() for bound in bounds} - {None}
    # Each is an offset's spelling, and the least and the most that it may stand for.
    offsets: list[tuple[str, dt.timedelta, dt.timedelta]] = []
    if isinstance(required, int):
        offsets = [_fixed(dt.timedelta(seconds=required))]
    elif required != "naive":
        exact = sorted({*own, dt.timedelta(0)}) if own else []
        offsets = [*map(_fixed, exact), (_OFFSET, -_DAY, _DAY)]
    options = [within(bounds, _clock_above) + clock] if required in (None, "naive") else []
    for spelling, least, most in offsets:
        with suppress(OverflowError):
            moved = [_at_offset(bound, most if bound.lower else least) for bound in bounds]
            options.append(within(moved, _clock_above) + clock + spelling)
    return matching(either(options))


def _fixed(offset: dt.timedelta) -> tuple[str, dt.timedelta, dt.timedelta]:
    hours, minutes = divmod(abs(offset) // dt.timedelta(minutes=1), 60)
    spelling = f"[{'-' if offset.days < 0 else '+'}]{hours:02}:{minutes:02}"
    return (spelling if offset else f"(?:Z|{spelling})"), offset, offset


def _at_offset(bound: Bound, offset: dt.timedelta) -> Bound:
    """The bound as a clock at that offset shows it. Raises OverflowError if no clock can."""
    if bound.value.utcoffset() is None:
        return bound
    shift = offset - bound.value.utcoffset()
    if isinstance(bound.value, dt.datetime):
        return bound._replace(value=bound.value + shift)
    moved = dt.datetime.combine(dt.date.min, bound.value) + shift
    if moved.date() != dt.date.min:
        raise OverflowError("the bound falls on another day")
    return bound._replace(value=moved.time())


class _Unit(NamedTuple):
    letter: str
    seconds: int
    digits: int  # Few enough that Pydantic can hold the sum of all units.


_YEARS, _MONTHS = _Unit("Y", 365 * 86400, 4), _Unit("M", 30 * 86400, 4)
_WEEKS, _DAYS = _Unit("W", 7 * 86400, 5), _Unit("D", 86400, 8)
_CLOCK = (_Unit("H", 3600, 5), _Unit("M", 60, 7), _Unit("S", 1, 9))
# In these series each count after the first stays below the unit before it, so that durations
# compare unit by unit.
_SERIES = [
    (_YEARS, _DAYS, *_CLOCK),
    (_MONTHS,),
    (_WEEKS,),
    (_DAYS, *_CLOCK),
    *(_CLOCK[first:] for first in range(len(_CLOCK))),
]


def timedelta_schema(core: Schema) -> Schema:
    if bounds := bounds_of(core):
        pattern = "(?!-[^1-9]*$)" + either(_bounded_duration(bounds, units) for units in _SERIES)
    else:
        units = (_YEARS, _MONTHS, _WEEKS, _DAYS, *_CLOCK)
        counts = {unit: rf"\d{{1,{unit.digits}}}(?:\.\d{{1,6}})?" for unit in units}
        pattern = r"(?!.*\.\d+[A-Z].)" + _duration(counts)  # Only the last count has a fraction.
    return unchecked_step(matching(pattern), core.get("multiple_of"))


def _duration(counts: dict[_Unit, str]) -> str:
    def part(on_clock: bool) -> str:
        units = (unit for unit in counts if (unit in _CLOCK) == on_clock)
        return "".join(f"(?:{counts[unit]}{unit.letter})?" for unit in units)

    return rf"-?P(?=.){part(False)}(?:T(?=\d){part(True)})?"


def _bounded_duration(bounds: Sequence[Bound], units: Sequence[_Unit]) -> str:
    counts = {}
    for larger, unit in zip([None, *units], units, strict=False):
        limit = [Bound(larger.seconds // unit.seconds, False, False)] if larger else []
        counts[unit] = "(?!-)" + numeral(limit, unit.digits, 6 if unit.seconds == 1 else 0)
    return within(bounds, with_sign(partial(_duration_above, units))) + _duration(counts)


def _duration_above(units: Sequence[_Unit], value: dt.timedelta, inclusive: bool) -> str:
    unit, *smaller = units
    size = dt.timedelta(seconds=unit.seconds)

    def count_above(count: Fraction | int, or_equal: bool) -> str:
        if or_equal and not count:
            return ""  # A unit that is left out counts as zero.
        return rf"(?=.*[A-Z](?={magnitude_above(count, or_equal)})[\d.]+{unit.letter})"

    if not smaller:
        tick = dt.timedelta.resolution
        return count_above(Fraction(abs(value) // tick, size // tick), inclusive)
    count, rest = divmod(abs(value), size)
    tie = count_above(count, True) + _duration_above(smaller, rest, inclusive)
    return either([count_above(count, False), tie])
