"""Greedy decoding of many prompts at once, each under several constraints.

The decoders of one prompt share a cache, and see the very same logits while their outputs agree.
Where they part, the branches run in turn, depth first, so that the cache always holds the tokens
before the next step.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

Cache = Any  # What a model keeps of one sequence.
Logits = NDArray[np.float32]
Tokens = tuple[int, ...]


class Step(NamedTuple):
    """Puts a token at a position of a sequence, in place of whatever was there and after it."""

    position: int
    token: int


Steps = Generator[Step, Logits, None]


class Model(Protocol):
    def start(self, prompt: Sequence[int], max_tokens: int) -> tuple[Cache, Logits]: ...

    def advance(self, caches: Sequence[Cache], steps: Sequence[Step]) -> list[Logits]: ...


class Decoder(ABC):
    """One output under one constraint."""

    def __init__(self, max_tokens: int) -> None:
        self.max_tokens = max_tokens
        self.tokens: list[int] = []

    @abstractmethod
    def choose(self, logits: Logits) -> int:
        """Accepts the likeliest token that is allowed. Others share the logits: do not write."""

    @abstractmethod
    def is_finished(self) -> bool: ...

    def shortened_at(self) -> int | None:
        return None


class Tree:
    """The outputs for one prompt."""

    def __init__(self, prompt_length: int, logits: Logits) -> None:
        self._prompt_length = prompt_length
        self._kept: dict[Tokens, Logits] = {(): logits}

    def decode(self, decoders: Sequence[Decoder]) -> Steps:
        """Runs the decoders to their ends. Only `decode_first` may come before it."""
        return self._decode(decoders, keep=False)

    def decode_first(self, decoder: Decoder) -> Steps:
        """Runs one decoder, and keeps its logits for those of `decode`."""
        return self._decode([decoder], keep=True)

    def _decode(self, decoders: Sequence[Decoder], keep: bool) -> Steps:
        pending: list[tuple[Tokens, Sequence[Decoder]]] = [((), decoders)]
        while pending:
            output, group = pending.pop()
            logits = self._kept.get(output)
            if logits is None:
                logits = yield Step(self._prompt_length + len(output) - 1, output[-1])
                if keep:
                    self._kept[output] = logits
            branches: dict[Tokens, list[Decoder]] = {}
            for decoder in group:
                decoder.tokens.append(decoder.choose(logits))
                if not decoder.is_finished() and len(decoder.tokens) < decoder.max_tokens:
                    branches.setdefault(tuple(decoder.tokens), []).append(decoder)
            # A kept branch runs first, before the others overwrite its tokens in the cache.
            pending += sorted(branches.items(), key=lambda branch: branch[0] in self._kept)


class Job(NamedTuple):
    prompt: Sequence[int]
    max_tokens: int
    run: Callable[[Tree], Steps]


def run_jobs(model: Model, jobs: Iterable[Job], batch_size: int) -> None:
    """Keeps the batch full. Long jobs go first, and prompts that start alike go together."""
    waiting = sorted(jobs, key=lambda job: (job.max_tokens, job.prompt))
    running: list[tuple[Cache, Steps, Step]] = []

    def resume(cache: Cache, steps: Steps, logits: Logits | None) -> None:
        with suppress(StopIteration):
            running.append((cache, steps, next(steps) if logits is None else steps.send(logits)))

    while waiting or running:
        if waiting and len(running) < batch_size:
            job = waiting.pop()
            cache, logits = model.start(job.prompt, job.max_tokens)
            resume(cache, job.run(Tree(len(job.prompt), logits)), None)
        else:
            caches, walks, next_steps = zip(*running, strict=True)
            running.clear()
            for resumed in zip(caches, walks, model.advance(caches, next_steps), strict=True):
                resume(*resumed)
