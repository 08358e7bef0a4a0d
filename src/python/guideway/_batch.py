from typing import NamedTuple

from guideway._error import Error


class StepResults(NamedTuple):
    """What `Batch.step` did, in the order of its matchers."""

    accepted: list[int]  # How many of its tokens each took.
    valid: list[int]  # How many tokens of its draft are valid.
    errors: dict[int, Error]  # By index. Such a matcher has not moved, and its rows allow nothing.
    proposed: list[list[int]]  # Each one's draft. It is empty unless the step asked for them.


StepResults.__module__ = "guideway"
