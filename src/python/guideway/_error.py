from dataclasses import dataclass
from typing import Literal


@dataclass(eq=False)
class Error(ValueError):
    """Every failure that Guideway reports. Its text is the message, then the location."""

    text: str
    code: Literal[
        "syntax", "unsupported", "unsatisfiable", "limit_exceeded", "invalid_argument", "cancelled"
    ]
    message: str
    pointer: str | None  # A JSON Pointer; "" is the root.
    line: int | None  # From 1.
    column: int | None  # From 1, in code points.

    def __str__(self) -> str:
        return self.text


Error.__module__ = "guideway"
