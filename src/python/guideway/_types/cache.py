"""Remembers a text for each type, and keeps no type alive."""

import weakref
from collections.abc import Hashable
from typing import Annotated, get_args, get_origin

_CAPACITY = 1024


class TypeCache:
    """Safe among threads: each change is one operation on a dict."""

    def __init__(self) -> None:
        self._entries: dict[Hashable, tuple[str, list[weakref.ref[object]]]] = {}

    def get(self, annotation: object) -> str | None:
        entry = self._entries.get(_key(annotation, []))
        return entry[0] if entry else None

    def put(self, annotation: object, text: str) -> None:
        parts: list[object] = []
        key = _key(annotation, parts)
        try:
            # The entry goes with the first of its parts, before that part's id can be reused.
            watches = [weakref.ref(part, lambda _: self._entries.pop(key, None)) for part in parts]
        except TypeError:
            return
        if len(self._entries) >= _CAPACITY:
            self._entries.clear()
        self._entries[key] = text, watches


def _key(annotation: object, parts: list[object]) -> Hashable:
    """Appends to `parts` each object whose id is in the key.

    Types cannot be their own keys: `int | str` equals `str | int`, and 1 equals True.
    """
    if annotation is None or annotation is ... or type(annotation) in (bool, int, str, bytes):
        return repr(annotation)
    origin, arguments = get_origin(annotation), get_args(annotation)
    if arguments and origin is not Annotated:
        return tuple(_key(part, parts) for part in (origin, *arguments))
    parts.append(annotation)
    # Rebuilding a model gives it a new signature.
    if isinstance(annotation, type) and (signature := vars(annotation).get("__signature__")):
        parts.append(signature)
        return id(annotation), "built as", id(signature)
    return id(annotation)
