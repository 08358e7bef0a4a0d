"""Limits the fields that are copied from an item's source to pieces of that source."""

from .item import FREE_TEXT, Json


def with_quotes(node: Json, source: str) -> Json:
    """A copy of a schema or list of tools in which each copied field quotes some whole words.

    In these tasks, every string is copied unless it is free text or has an enum or a format.
    """
    if isinstance(node, list):
        return [with_quotes(each, source) for each in node]
    if not isinstance(node, dict):
        return node
    if node.get("type") == "string" and not node.keys() & {"enum", "format"}:
        return {**node, "substringOf": {"text": source, "unit": "word"}, "minLength": 1}
    return {
        key: value if key in FREE_TEXT else with_quotes(value, source)
        for key, value in node.items()
    }
