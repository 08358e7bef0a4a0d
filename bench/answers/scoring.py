"""The share of an output's fields that are right."""

import json
import re
from collections.abc import Iterator

from .calls import tool_name
from .item import FREE_TEXT, Item, Json


def first_json(text: str) -> Json:
    """The value that the first bracket opens, or None if there is none or it does not parse."""
    opening = re.search(r"[{\[]", text)
    try:
        return opening and json.JSONDecoder().raw_decode(text, opening.start())[0]
    except ValueError:
        return None


def _same(truth: Json, value: Json) -> bool:
    """Forgives case, outer spaces, a final full stop, and quotation marks around a number."""
    if isinstance(truth, str):
        return isinstance(value, str) and value.strip().rstrip(".").lower() == truth.lower()
    if truth is None or isinstance(truth, bool):
        return value is truth
    try:
        return float(str(value)) == float(truth)
    except ValueError:
        return False


def _marks(truth: Json, value: Json) -> Iterator[bool]:
    """One for each field. A list's length is a field, and a missing key is the same as null."""
    if isinstance(truth, dict):
        members = value if isinstance(value, dict) else {}
        for key in truth.keys() - FREE_TEXT:
            yield from _marks(truth[key], members.get(key))
    elif isinstance(truth, list):
        items = value if isinstance(value, list) else []
        yield len(items) == len(truth)
        for i, expected in enumerate(truth):
            yield from _marks(expected, items[i] if i < len(items) else None)
    else:
        yield _same(truth, value)


def score(item: Item, text: str, finished: bool) -> float:
    """From 0 to 1. Of tool calls the first counts: its name is a field, and a wrong one gets 0."""
    value = first_json(text)
    if not finished or not isinstance(value, dict):
        return 0.0
    if not item.tools:
        marks = list(_marks(item.truth, value))
    elif value.get("name") == tool_name(type(item.answer)):
        marks = [True, *_marks(item.truth, value.get("arguments"))]
    else:
        return 0.0
    return sum(marks) / len(marks)
