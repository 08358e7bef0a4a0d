"""The table's columns, and the JSON-lines file that holds their outputs."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from .item import Item
from .prompts import messages


@dataclass(frozen=True)
class Question:
    """An item as it is put to one model."""

    model: str
    dtype: str
    with_keys: bool
    item: Item

    @property
    def messages(self) -> list[dict[str, str]]:
        return messages(self.item, self.with_keys)

    @cached_property
    def id(self) -> str:
        """A digest, so that an output is never taken for the answer to a changed question."""
        asked = [self.messages, self.item.tools or self.item.schema, self.item.max_tokens]
        digest = hashlib.sha256(json.dumps(asked).encode()).hexdigest()[:16]
        return f"{self.model}/{self.dtype}/{digest}"


class Column(NamedTuple):
    task: str
    title: str
    questions: list[Question]


class Output(NamedTuple):
    text: str
    tokens: int
    finished: bool
    shortened_at: int | None


class Results:
    """A line holds some rows' outputs for one question. Later lines replace earlier outputs."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._outputs: dict[str, dict[str, Output]] = {}
        for line in path.read_text("utf-8").splitlines() if path.exists() else []:
            record = json.loads(line)
            outputs = {row: Output(**fields) for row, fields in record["outputs"].items()}
            self._outputs.setdefault(record["id"], {}).update(outputs)

    def of(self, question: Question) -> dict[str, Output]:
        """By row."""
        return self._outputs.setdefault(question.id, {})

    def add(self, question: Question, outputs: Mapping[str, Output]) -> None:
        self.of(question).update(outputs)
        record = {
            "id": question.id,
            "with_keys": question.with_keys,
            "source": question.item.source,
            "truth": question.item.truth,
            "outputs": {row: output._asdict() for row, output in outputs.items()},
        }
        with self._path.open("a", encoding="utf-8") as file:
            file.write(json.dumps(record) + "\n")
