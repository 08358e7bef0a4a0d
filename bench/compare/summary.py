"""Reduces a workload's timings to what results.json holds. All times are in microseconds."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from .timing import OUT_OF_ORDER, PHASES, RIGHT, Times, Timing

Json = dict[str, Any]
OURS = "guideway"
PERCENTILES = {"p50": 50, "p99": 99, "p99.9": 99.9, "max": 100}
# The shares of steps that are slower than each point of a tail plot.
TAIL = np.concatenate([np.linspace(1, 0.2, 17), np.geomspace(0.15, 1e-4, 40)])


def _shared_times(sides: Sequence[Sequence[Timing]], phase: str) -> list[Times]:
    """For each side, its times on the cases that all get right and the steps that all took."""
    kept: list[list[Times]] = [[np.zeros(0)] for _ in sides]
    for timings in zip(*sides, strict=True):
        if all(timing.outcome == RIGHT for timing in timings):
            steps = min(len(timing.times[phase]) for timing in timings)
            for side, timing in zip(kept, timings, strict=True):
                side.append(timing.times[phase][:steps])
    return [np.concatenate(side) for side in kept]


def _statistics(times: Times) -> Json:
    figures = {name: np.percentile(times, share) for name, share in PERCENTILES.items()}
    figures = {"mean": times.mean(), **figures}
    return {"count": len(times)} | {name: round(float(value), 3) for name, value in figures.items()}


def _beside(ours: Sequence[Timing], theirs: Sequence[Timing]) -> Json:
    shared = {phase: _shared_times([ours, theirs], phase) for phase in PHASES}
    return {
        phase: {"ours": _statistics(our_times), "theirs": _statistics(their_times)}
        for phase, (our_times, their_times) in shared.items()
        if len(our_times) > 0
    }


def summarise(names: Sequence[str], timings: Mapping[str, Sequence[Timing]]) -> Json:
    """By engine: how its cases came out, and each phase's times beside Guideway's."""
    return {
        engine: {
            "outcomes": dict(Counter(timing.outcome for timing in own).most_common()),
            "failures": {
                name: f"{timing.outcome} {timing.detail}".strip()
                for name, timing in zip(names, own, strict=True)
                if timing.outcome not in (RIGHT, OUT_OF_ORDER)
                and (engine == OURS or len(names) == 1)
            },
            "phases": _beside(timings[OURS], own),
        }
        for engine, own in timings.items()
    }


def common_ground(timings: Mapping[str, Sequence[Timing]]) -> Json:
    """By phase and engine, the figures and the tail on the cases that every engine gets right."""
    return {
        phase: {
            engine: _statistics(times) | {"tail": np.quantile(times, 1 - TAIL).round(2).tolist()}
            for engine, times in zip(
                timings, _shared_times(list(timings.values()), phase), strict=True
            )
            if len(times) > 0
        }
        for phase in PHASES
    }


def ratio(engine: Json, phase: str, figure: str = "mean") -> float | None:
    """The engine's time over Guideway's, on the same steps."""
    if phase not in engine["phases"]:
        return None
    sides = engine["phases"][phase]
    return float(sides["theirs"][figure] / sides["ours"][figure])
