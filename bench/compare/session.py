"""Hands the work to the workers, one task at a time."""

import json
import subprocess
import sys
import time
from argparse import Namespace
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import TypeVar

from . import parts, summary, timing
from .cases import Case, Job, Model
from .engine import Engine
from .summary import OURS, Json
from .timing import RIGHT, Stopwatch, Timing
from .worker import START_SECONDS, Lost, Worker
from .workloads import MODEL, WARM_UP, Workload, maskbench

T = TypeVar("T")
BATCH_SCHEMAS = 32


class Session:
    def __init__(self, options: Namespace) -> None:
        self.options = options
        self.now = time.process_time_ns if options.cpu_clock else time.perf_counter_ns
        self.watch = Stopwatch(self.now, options.step_time)
        self._models: dict[str, Model] = {}
        self._workers: dict[tuple[str, str], Worker] = {}

    def close(self) -> None:
        while self._workers:
            self._workers.popitem()[1].close()

    def _model(self, name: str) -> Model:
        return self._models.setdefault(name, Model(self.options.data / "tokenizers" / name))

    def _engines(self, peers: Iterable[str]) -> list[str]:
        return [OURS, *(peer for peer in peers if peer.startswith(tuple(self.options.engines)))]

    def _worker(self, engine: str, model: str = MODEL) -> Worker:
        if (engine, model) not in self._workers:
            self._workers[engine, model] = Worker(engine, self._model(model).table)
            self._start_afresh(engine, model)
        return self._workers[engine, model]

    def _call(self, engine: str, task: Callable[[Engine], T], model: str = MODEL) -> T:
        return self._worker(engine, model).call(task, START_SECONDS)

    def _start_afresh(self, engine: str, model: str = MODEL) -> None:
        """A worker that is not running yet will do so when it starts."""
        if (engine, model) in self._workers:
            warm_up = self._model(model).job(WARM_UP)
            self._call(engine, partial(timing.start_afresh, warm_up, self.watch), model)

    def _time(self, engine: str, model: str, task: Callable[[Engine], Timing]) -> Timing:
        worker = self._worker(engine, model)
        try:
            return worker.call(task, self.options.timeout)
        except Lost as lost:
            del self._workers[engine, model]
            return Timing(str(lost))

    def workload(self, workload: Workload) -> Json:
        """The engines take turns case by case, on one core, so that drift affects all alike."""
        model, cases = self._model(workload.model), workload.cases()
        timings: dict[str, list[Timing]] = {name: [] for name in self._engines(workload.peers)}
        if workload.weighs_memory:
            self.close()
        for engine in timings:
            self._start_afresh(engine, workload.model)
        for job in map(model.job, cases):
            if workload.sample:
                task = partial(timing.time_case, job, self.watch)
            else:
                task = partial(timing.time_alone, job, model.job(WARM_UP), self.watch)
            for engine, own in timings.items():
                own.append(self._time(engine, workload.model, task))
        self._excuse_key_order(workload.model, cases, timings[OURS])
        engines = summary.summarise([case.name for case in cases], timings)
        result = {"sample": workload.sample, "model": workload.model, "engines": engines}
        if workload.weighs_memory:
            for name, engine_result in engines.items():
                engine_result["megabytes"] = self._worker(name).megabytes()
        if workload.sample:
            result["common"] = summary.common_ground(timings)
        return result

    def _excuse_key_order(self, model: str, cases: list[Case], ours: list[Timing]) -> None:
        """Tells Guideway's faults from instances that its default order of keys rules out."""
        for case, result in zip(cases, ours, strict=True):
            if result.outcome == timing.REJECTS_VALID and case.kind == "json_schema":
                job = self._model(model).job(replace(case, any_order=True))
                task = partial(timing.time_case, job, self.watch)
                if self._time(OURS, model, task).outcome == RIGHT:
                    result.outcome = timing.OUT_OF_ORDER

    def floor(self) -> Json:
        return self._call(OURS, partial(parts.time_floor, self.now))

    def vocabulary(self, model: str) -> Json:
        peers = ["llguidance", "xgrammar-lazy", "glrmask-dynamic", "outlines-core"]
        task = partial(parts.time_vocabulary, self.now)
        return {engine: self._call(engine, task, model) for engine in self._engines(peers)}

    def apply_mask(self) -> Json:
        task = partial(parts.time_apply_mask, self.now)
        return {engine: self._call(engine, task) for engine in self._engines(["xgrammar-lazy"])}

    def _jobs_all_get_right(self, engines: list[str], jobs: Iterable[Job]) -> Iterable[Job]:
        for job in jobs:
            task = partial(timing.time_case, job, self.watch)
            if all(self._time(engine, MODEL, task).outcome == RIGHT for engine in engines):
                yield job

    def _maskbench(self, every: int) -> Iterable[Job]:
        return map(self._model(MODEL).job, maskbench(self.options.data / "maskbench", every))

    def batch(self) -> Json:
        """By engine and threads. Each figure is the median of three runs from empty caches."""
        engines = self._engines(["llguidance"])
        steps = parts.BATCH_STEPS + parts.BATCH // BATCH_SCHEMAS
        long_enough = (job for job in self._maskbench(40) if len(job.valid[0]) > steps)
        right = self._jobs_all_get_right(engines, long_enough)
        jobs = list(islice(right, BATCH_SCHEMAS))

        def one_run(engine: str, threads: int) -> float:
            self._start_afresh(engine)
            self._worker(engine).pin(threads)
            elapsed = self._call(engine, partial(parts.time_batch, jobs, threads))
            self._worker(engine).pin(1)
            return elapsed

        return {
            engine: {str(n): sorted(one_run(engine, n) for _ in range(3))[1] for n in (1, 2)}
            for engine in engines
        }

    def interfaces(self) -> Json:
        """Mean times by language and phase, on the same tokens, with no peer in between."""
        if not self.options.native.exists():
            print(f"C++ and C are left out: there is no {self.options.native}", file=sys.stderr)
            return {}
        jobs = list(self._jobs_all_get_right([OURS], self._maskbench(10)))
        self._start_afresh(OURS)
        python = self._call(OURS, partial(timing.mean_times, jobs, self.watch))
        file = self.options.output / "interface_cases.json"
        file.write_text(json.dumps([{"schema": j.case.source, "texts": j.valid} for j in jobs]))
        command = [self.options.native, self._model(MODEL).file, file]
        native: Json = json.loads(
            subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
        )
        return native | {"Python": python}
