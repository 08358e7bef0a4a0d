"""The items of each task, from a seed."""

from random import Random

from . import calls, classification, extraction
from .item import Item

TASKS = {
    "extraction": extraction.MAKERS,
    "classification": classification.MAKERS,
    "tools": calls.MAKERS,
}


def generate(task: str, seed: int, count: int) -> list[Item]:
    """The task's schemas take turns. A larger count adds items and changes none."""
    makers = TASKS[task]
    return [makers[i % len(makers)](Random(f"{task} {seed} {i}")) for i in range(count)]
