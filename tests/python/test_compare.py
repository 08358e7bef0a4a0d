"""The comparison in bench/compare, with Guideway as the only engine."""

import os
import sys
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np
import pytest

from bench.compare import inputs, report, summary, targets, timing
from bench.compare.cases import Job, TokenTable, schema_case
from bench.compare.engine import Guideway
from bench.compare.worker import Lost, Worker

TABLE = TokenTable(Path(), [bytes([byte]) for byte in range(256)] + [b"<eos>"], [256], 256)
GROUPS = (inputs.large, inputs.grammars, inputs.patterns, inputs.languages, inputs.tools)


def job_of(case):
    return Job(
        case, *([list(text.encode()) for text in side] for side in (case.valid, case.invalid))
    )


def time_case(case, step_seconds=1.0):
    """By a clock that goes on a microsecond at each reading."""
    watch = timing.Stopwatch(count(0, 1000).__next__, step_seconds)
    return timing.time_case(job_of(case), watch, Guideway(TABLE))


@pytest.mark.parametrize("case", [c for group in GROUPS for c in group()], ids=lambda c: c.name)
def test_each_input_means_what_it_says(case):
    engine, job = Guideway(TABLE), job_of(case)
    compiled = engine.compiler_of(case)()
    assert all(engine.matches(compiled, tokens) for tokens in job.valid)
    assert not any(engine.matches(compiled, tokens) for tokens in job.invalid)


@pytest.mark.parametrize(
    ("schema", "valid", "invalid", "outcome"),
    [
        ({"type": "integer"}, [12], ["x"], "right"),
        ({"type": "integer"}, ["x"], [], "rejects valid"),
        ({"const": 123}, [12], [], "rejects valid"),
        ({"type": "integer"}, [12], [13], "accepts invalid"),
        ({"type": "no such type"}, [12], [], "refused"),
    ],
)
def test_only_a_right_answer_has_times(schema, valid, invalid, outcome):
    result = time_case(schema_case("case", schema, valid, invalid))
    assert result.outcome == outcome
    assert bool(result.times) == (outcome == "right")


def test_a_budget_reaches_the_matcher():
    case = schema_case("case", {"type": "string"}, ["abc"])
    assert time_case(replace(case, spare_tokens=0)).outcome == "right"
    assert time_case(replace(case, spare_tokens=-1)).outcome == "rejects valid"


def test_a_pass_that_is_cut_short_has_no_warm_pass():
    times = time_case(schema_case("case", {"type": "string"}, ["a" * 50]), 21e-6).times
    assert [len(times[phase]) for phase in timing.PHASES] == [1, 11, 0]


def right(ttfm, cold):
    times = {"ttfm": np.array([ttfm]), "cold": np.array(cold), "warm": np.zeros(0)}
    return timing.Timing("right", times=times)


def test_ratios_count_only_what_both_sides_did():
    ours = [right(1.0, [1.0, 3.0, 500.0]), right(900.0, [900.0]), timing.Timing("refused")]
    theirs = [right(7.0, [10.0, 30.0]), timing.Timing("timeout"), right(5.0, [5.0])]
    peer = summary.summarise("abc", {"guideway": ours, "peer": theirs})["peer"]
    assert [summary.ratio(peer, phase) for phase in timing.PHASES] == [7, 10, None]
    assert peer["outcomes"] == {"right": 2, "timeout": 1}


def test_a_target_is_held_against_the_better_peer():
    timings = {
        "guideway": [right(10.0, [2.0])],
        "llguidance": [right(15.0, [100.0])],
        "xgrammar-eager": [right(900.0, [8.0])],
        "xgrammar-lazy": [timing.Timing("crash")],
    }
    setting = {"processor": "", "versions": {}, "clock": "wall", "timeout": 3, "step_time": 1}
    rows = {"large/x": {"sample": "", "engines": summary.summarise("x", timings)}}
    results = {"setting": setting, "floor": {"mask copy": 0.2, "clock": 0.1}, "rows": rows}
    assert [(verdict.result, verdict.is_met) for verdict in targets.verdicts(results)] == [
        ("4.0× xgrammar-eager", True),
        ("1.5× llguidance", False),
    ]
    assert "| 900 / 8.00 (1 steps) | crash |" in report.markdown(results)


def spin(_engine):
    while True:
        pass


def end(status, _engine):
    os._exit(status)


@pytest.mark.skipif(sys.platform != "linux", reason="workers read /proc")
@pytest.mark.parametrize(
    ("task", "seconds", "outcome"), [(spin, 0.1, "timeout"), (partial(end, 1), 60, "crash")]
)
def test_a_lost_worker_is_reported(task, seconds, outcome, monkeypatch):
    monkeypatch.setattr(os, "environ", os.environ.copy())
    with pytest.raises(Lost, match=outcome):
        Worker("guideway", TABLE).call(task, seconds)
