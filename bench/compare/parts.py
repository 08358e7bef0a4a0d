"""The work around a step: vocabularies, logits, batches. These tasks run in a worker."""

import statistics
import time
from collections.abc import Callable, Sequence

import numpy as np

from .cases import Job
from .engine import Action, Engine, aligned_zeros

Clock = Callable[[], int]
DENSITIES = (0.0001, 0.001, 0.01, 0.1, 0.5, 0.9, 0.99, 0.999)
BATCH = 256
BATCH_STEPS = 60


def _microseconds(now: Clock, action: Action) -> float:
    start = now()
    result = action()
    elapsed = now() - start
    del result  # Freeing it is not part of the time.
    return elapsed / 1e3


def _median(now: Clock, action: Action, rounds: int, seconds: float = 0.5) -> float:
    times = [_microseconds(now, action)]
    while len(times) < rounds and sum(times) < seconds * 1e6:
        times.append(_microseconds(now, action))
    return statistics.median(times)


def time_vocabulary(now: Clock, engine: Engine) -> float:
    return _median(now, engine.vocabulary_builder(), 5)


def time_floor(now: Clock, engine: Engine) -> dict[str, float]:
    """One copy of a mask that is in the cache, and the timing of a step that does nothing."""
    copies = range(1000)

    def time_copies(words: int) -> float:
        source, target = engine.mask[:words].data, aligned_zeros((words,), np.int32).data

        def copy_often() -> None:
            for _ in copies:
                target[:] = source

        return _median(now, copy_often, 50) / len(copies)

    copy = time_copies(engine.mask.size) - time_copies(1)  # Less Python's own share.
    return {"mask copy": copy, "clock": _median(now, int, 1000)}


def time_apply_mask(now: Clock, engine: Engine) -> dict[str, float]:
    """By the share of tokens allowed. Each round has a new mask, as each real step has."""
    rng = np.random.default_rng(0)
    logits = aligned_zeros((engine.mask.size * 32,), np.float32)
    apply = engine.mask_applier(logits)

    def one_round(density: float) -> float:
        allowed = rng.random(logits.size, np.float32) < density
        engine.mask[:] = np.packbits(allowed, bitorder="little").view(np.int32)
        logits[:] = 1
        elapsed = _microseconds(now, apply)
        if not np.array_equal(logits == 1, allowed):
            raise RuntimeError("apply_mask gave wrong logits")
        return elapsed

    return {f"{d:.2%}": statistics.median(one_round(d) for _ in range(41)) for d in DENSITIES}


def time_batch(jobs: Sequence[Job], threads: int, engine: Engine) -> float:
    """The mean wall time of filling BATCH masks, as each sequence goes through its first text."""
    masks = aligned_zeros((BATCH, engine.mask.size), np.int32)
    masks[:] = -1  # Maps its pages.
    compiled = [engine.compiler_of(job.case)() for job in jobs]
    cursors = [engine.start_another(compiled[row % len(jobs)]) for row in range(BATCH)]
    # Sequences that share a schema are at different places in it.
    texts = [iter(jobs[row % len(jobs)].valid[0]) for row in range(BATCH)]

    def advance(rows: range) -> None:
        if not all(cursors[row].accept(next(texts[row])) for row in rows):
            raise RuntimeError("a token of the batch was refused")

    for first in range(len(jobs), BATCH, len(jobs)):
        advance(range(first, BATCH))
    fill = engine.batch_filler([cursor.matcher for cursor in cursors], masks, threads)
    times = []
    for _ in range(BATCH_STEPS):
        times.append(_microseconds(time.perf_counter_ns, fill))
        advance(range(BATCH))
    return statistics.mean(times)
