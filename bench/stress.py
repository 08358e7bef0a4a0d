"""Times sources that are made to blow up, and shows how time and memory grow with size.

    python -m bench.stress TOKENIZER [--only TEXT]

Each job has its own process, with 1 GB of address space and a 512 KB stack. Times are CPU time.
Memory is the growth of the resident set. Texts are split by greedy longest match. The exit status
is 1 if a blow-up crashes, takes over 2 s or ends otherwise than is listed. Linux only.
"""

import argparse
import array
import os
import pickle
import resource
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import guideway

from .stress_cases import BLOW_UPS, LENGTHS, OK, SIZES, Job

ADDRESS_SPACE = 1 << 30
STACK = 512 << 10
MOST_SECONDS = 2
PATIENCE = 20  # Seconds, after which a job is killed.
LONG_OUTPUT = 100_000
WINDOW = 1000  # A step's cost is the mean of so many.


@dataclass
class Result:
    outcome: str = "crashed"
    seconds: float = 0
    megabytes: float = 0
    early: float = 0  # Microseconds a step, from token 100 on.
    late: float = 0  # The same, at the end.


class Splitter:
    def __init__(self, vocabulary: guideway.Vocabulary) -> None:
        self.ids = {vocabulary.token_bytes(token): token for token in range(vocabulary.size)}

    def split(self, text: str) -> list[int]:
        data, tokens, start = text.encode(), [], 0
        while start < len(data):
            end = next(e for e in range(start + 12, start, -1) if data[start:e] in self.ids)
            tokens.append(self.ids[data[start:end]])
            start = end
        return tokens


def resident(field: str) -> float:
    status = Path("/proc/self/status").read_text()
    return int(status.split(field + ":")[1].split()[0]) / 1024


def measure(compiler: guideway.Compiler, job: Job, tokens: list[int]) -> Result:
    mask = array.array("i", [0]) * compiler.vocabulary.mask_words
    cuts = [0, 100, 100 + WINDOW, max(100 + WINDOW, len(tokens) - WINDOW), None]
    parts = [tokens[first:end] for first, end in zip(cuts, cuts[1:], strict=False)]
    result, costs = Result(OK), [0.0] * len(parts)
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before, start = resident("VmRSS"), time.thread_time()
    try:
        matcher = guideway.Matcher(job.compile(compiler))
        for index, part in enumerate(parts):
            began = time.thread_time()
            for token in part:
                matcher.fill_mask(mask)
                if not matcher.accept(token):
                    result.outcome = "rejected"
            costs[index] = (time.thread_time() - began) * 1e6 / max(len(part), 1)
    except guideway.Error as error:
        result.outcome = error.code
    except MemoryError:
        result.outcome = "out of memory"
    result.seconds = time.thread_time() - start
    result.megabytes = resident("VmHWM") - before
    result.early, result.late = costs[1], costs[3]
    return result


class Runner:
    def __init__(self, vocabulary: guideway.Vocabulary) -> None:
        self.compiler = guideway.Compiler(vocabulary)
        self.splitter = Splitter(vocabulary)

    def run(self, make: Callable[[], Job], most_tokens: int | None = None) -> Result:
        reader, writer = os.pipe()
        child = os.fork()
        if child == 0:
            try:
                self.serve(make(), most_tokens, writer)
            finally:
                os._exit(0)
        os.close(writer)
        with os.fdopen(reader, "rb") as pipe:
            answer = pipe.read()
        usage = os.wait4(child, 0)[2]
        return pickle.loads(answer) if answer else Result(seconds=usage.ru_utime + usage.ru_stime)

    def serve(self, job: Job, most_tokens: int | None, writer: int) -> None:
        tokens = self.splitter.split(job.text)[:most_tokens]
        resource.setrlimit(resource.RLIMIT_AS, (ADDRESS_SPACE, ADDRESS_SPACE))
        resource.setrlimit(resource.RLIMIT_CPU, (PATIENCE, PATIENCE))
        threading.stack_size(STACK)
        thread = threading.Thread(
            target=lambda: os.write(writer, pickle.dumps(measure(self.compiler, job, tokens)))
        )
        thread.start()
        thread.join()


def growth(small: Result, large: Result) -> str:
    time_ratio = large.seconds / small.seconds
    memory_ratio = large.megabytes / max(small.megabytes, 1)
    problems = " ".join({small.outcome, large.outcome} - {OK})
    return (
        f"{small.seconds * 1e3:8.1f} {large.seconds * 1e3:8.1f} {time_ratio:6.1f}"
        f" {small.megabytes:7.1f} {large.megabytes:7.1f} {memory_ratio:6.1f} {problems}"
    ).rstrip()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("tokenizer", help="a tokenizer.json, or its folder")
    parser.add_argument("--only", default="", help="run the cases with this text in their names")
    arguments = parser.parse_args()
    runner = Runner(guideway.Vocabulary.from_file(arguments.tokenizer))
    show = partial(print, flush=True)
    failures = 0

    show(f"{'Blow-up':32} {'ms':>8} {'MB':>8} outcome")
    for name, (expected, make) in BLOW_UPS.items():
        if arguments.only in name:
            result = runner.run(make)
            failed = result.outcome != expected or result.seconds > MOST_SECONDS
            failures += failed
            figures = f"{result.seconds * 1e3:8.1f} {result.megabytes:8.1f}"
            show(f"{name:32} {figures} {result.outcome}{' FAILED' * failed}")

    columns = f"{'ms':>8} {'at 10x':>8} {'ratio':>6} {'MB':>7} {'at 10x':>7} {'ratio':>6}"
    show(f"\n{'Size':32} {columns}")
    for name, (size, sized) in SIZES.items():
        if arguments.only in name:
            small, large = (runner.run(partial(sized, n)) for n in (size, 10 * size))
            show(f"{name:32} {growth(small, large)}")

    show(f"\n{'Output, 10,000 tokens':32} {'us at 100':>9} {'100,000':>8} {columns}")
    for name, sized in LENGTHS.items():
        if arguments.only in name:
            lengths = (LONG_OUTPUT // 10, LONG_OUTPUT)
            small, large = (runner.run(partial(sized, n), n) for n in lengths)
            show(f"{name:32} {large.early:9.1f} {large.late:8.1f} {growth(small, large)}")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
