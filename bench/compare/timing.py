"""The time of one constraint's compile and steps. These tasks run in a worker."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .cases import Job, Tokens
from .engine import Engine, Unsupported

# ttfm: a compile and the first mask. cold: a mask and an accept, on a constraint never seen
# before. warm: the same texts again.
PHASES = ("ttfm", "cold", "warm")
RIGHT = "right"
REJECTS_VALID = "rejects valid"
OUT_OF_ORDER = "keys out of order"  # Right once keys may come in any order.
# An input that is timed alone is repeated, while that is quick, and each time is a median.
MOST_ROUNDS = 5
SECONDS_OF_ROUNDS = 0.25

Times = NDArray[np.float64]  # Microseconds.


@dataclass(frozen=True)
class Stopwatch:
    now: Callable[[], int]  # Nanoseconds.
    step_seconds: float  # A pass over a case's texts stops after this long.


@dataclass
class Timing:
    outcome: str
    detail: str = ""
    times: dict[str, Times] = field(default_factory=dict)  # By phase, if the outcome is right.


class _RejectsValid(Exception):
    pass


def _budget(job: Job, tokens: Tokens) -> int | None:
    spare = job.case.spare_tokens
    return None if spare is None else len(tokens) + 1 + spare


def _time_steps(engine: Engine, compiled: Any, job: Job, watch: Stopwatch) -> list[int]:
    times: list[int] = []
    now, words = watch.now, engine.mask.data
    deadline = now() + int(watch.step_seconds * 1e9)
    for number, tokens in enumerate(job.valid):
        _, fill, accept, is_complete = engine.start(compiled, _budget(job, tokens))
        for position, token in enumerate(tokens):
            start = now()
            fill()
            accepted = accept(token)
            end = now()
            times.append(end - start)
            if not (accepted and words[token >> 5] >> (token & 31) & 1):
                before = b"".join(engine.table.tokens[t] for t in tokens[: position + 1])
                raise _RejectsValid(f"text {number}, at the end of {before[-60:]!r}")
            if end > deadline:
                return times
        if not is_complete():
            raise _RejectsValid(f"text {number} may not end")
    return times


def _time_case(engine: Engine, job: Job, watch: Stopwatch) -> Timing:
    compile_case = engine.compiler_of(job.case)
    budget = _budget(job, job.valid[0])
    start = watch.now()
    compiled = compile_case()
    engine.start(compiled, budget).fill()
    ttfm = [watch.now() - start]
    cold = _time_steps(engine, compiled, job, watch)
    is_whole = len(cold) == sum(map(len, job.valid))
    warm = _time_steps(engine, compiled, job, watch) if is_whole else []
    for number, tokens in enumerate(job.invalid):
        if engine.matches(compiled, tokens):
            return Timing("accepts invalid", f"text {number}")
    times = (np.array(nanoseconds) / 1e3 for nanoseconds in (ttfm, cold, warm))
    return Timing(RIGHT, times=dict(zip(PHASES, times, strict=True)))


def time_case(job: Job, watch: Stopwatch, engine: Engine) -> Timing:
    try:
        return _time_case(engine, job, watch)
    except Unsupported:
        return Timing("unsupported")
    except _RejectsValid as error:
        return Timing(REJECTS_VALID, str(error))
    except BaseException as error:  # A panic in Rust is no Exception.
        return Timing("refused", str(error)[:200])


def start_afresh(warm_up: Job, watch: Stopwatch, engine: Engine) -> None:
    """Empties the caches, and then lets the engine finish any setup that it puts off."""
    engine.forget()
    timing = time_case(warm_up, watch, engine)
    if timing.outcome != RIGHT:
        raise RuntimeError(f"the warm-up failed: {timing.outcome} {timing.detail}")


def time_alone(job: Job, warm_up: Job, watch: Stopwatch, engine: Engine) -> Timing:
    """Follows `start_afresh`, and does it again before each further round."""
    rounds: list[Timing] = []
    spent = 0.0
    while len(rounds) < MOST_ROUNDS and spent < SECONDS_OF_ROUNDS:
        if rounds:
            start_afresh(warm_up, watch, engine)
        start = time.process_time()
        rounds.append(time_case(job, watch, engine))
        spent += time.process_time() - start
        if rounds[-1].outcome != RIGHT:
            return rounds[-1]

    def median(phase: str) -> Times:
        length = min(len(timing.times[phase]) for timing in rounds)
        return np.asarray(np.median([timing.times[phase][:length] for timing in rounds], axis=0))

    return Timing(RIGHT, times={phase: median(phase) for phase in PHASES})


def mean_times(jobs: list[Job], watch: Stopwatch, engine: Engine) -> dict[str, float]:
    timings = [_time_case(engine, job, watch).times for job in jobs]
    return {phase: float(np.concatenate([t[phase] for t in timings]).mean()) for phase in PHASES}
