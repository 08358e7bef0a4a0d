"""Turns generated tokens into text and a value."""

import codecs
from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass, field
from typing import Any

from guideway import Matcher, Vocabulary
from guideway.transformers._tokens import spell, spell_output


@dataclass(frozen=True)
class Result:
    """A finished output. It includes any prefix, and not the stop token."""

    value: Any  # An instance of the type, plain JSON for a schema, or the text for a Constraint.
    text: str  # Control tokens appear by name.
    shortened: bool  # Whether max_tokens may have changed the output.
    tokens: list[int] = field(repr=False)


class Transcript:
    """An output so far. `written` is the part of it that was in the prompt, and led to `start`."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        start: Matcher,
        written: list[int],
        parse: Callable[[str], Any],
    ) -> None:
        self._vocabulary = vocabulary
        self._matcher = start.fork()
        self._tokens = list(written)
        self._parse = parse
        self._utf8 = codecs.getincrementaldecoder("utf-8")("replace")
        self._pieces: list[str] = []
        self._spelled = 0  # How many of the tokens are in the pieces.

    def extend(self, tokens: Iterable[int]) -> str:
        """Takes tokens up to the stop token, and returns the whole characters not yet returned."""
        for token in tokens:
            if self._matcher.is_finished():
                break
            if not self._matcher.accept(token):
                raise RuntimeError(f"generate() chose token {token}, which its mask ruled out")
            if not self._matcher.is_finished():
                self._tokens.append(token)
        spell_new = spell if self._spelled else spell_output
        data = spell_new(self._vocabulary, self._tokens[self._spelled :])
        self._spelled = len(self._tokens)
        self._pieces.append(self._utf8.decode(data, final=self._matcher.is_finished()))
        return self._pieces[-1]

    def result(self) -> Result:
        if not self._matcher.is_finished():
            raise RuntimeError("generation stopped before the output was finished")
        text = "".join(self._pieces)
        shortened = self._matcher.shortened_at() is not None
        return Result(self._parse(text), text, shortened, self._tokens)


class Stream:
    """An iterator over the pieces of an output's text. The model runs only to get the next one."""

    def __init__(self, transcript: Transcript, steps: Generator[list[int], None, None]) -> None:
        self._transcript = transcript
        self._steps = steps
        self._result: Result | None = None

    def __iter__(self) -> "Stream":
        return self

    def __next__(self) -> str:
        for tokens in self._steps:
            if piece := self._transcript.extend(tokens):
                return piece
        raise StopIteration

    @property
    def result(self) -> Result:
        """The whole output. Any of it that is still to come is generated first."""
        if self._result is None:
            for _ in self:
                pass
            self._result = self._transcript.result()
        return self._result

    def close(self) -> None:
        """Frees the generation's memory at once. Dropping the stream does the same."""
        self._steps.close()

    def __enter__(self) -> "Stream":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
