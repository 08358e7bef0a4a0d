"""Checks cases in another process, so that a crash or a hang is reported like any other fault."""

import multiprocessing
import sys

from oracle.checks import VISITS, Report, check_case

SECONDS_FOR_A_CASE = 120


def allow_deep_recursion():
    sys.setrecursionlimit(10_000)  # Some functions recurse once for each byte of an output.


def _serve(connection, visits):
    allow_deep_recursion()
    while True:
        connection.send(check_case(connection.recv(), visits))


def reports(seeds, visits=VISITS):
    """Yields a Report for each seed."""
    context, seeds = multiprocessing.get_context("spawn"), iter(seeds)
    while True:
        ours, theirs = context.Pipe()
        worker = context.Process(target=_serve, args=(theirs, visits), daemon=True)
        worker.start()
        theirs.close()
        try:
            for seed in seeds:
                ours.send(seed)
                if not ours.poll(SECONDS_FOR_A_CASE):
                    yield Report(seed, {"hang": f"no answer in {SECONDS_FOR_A_CASE} s"})
                    break
                yield ours.recv()
            else:
                return
        except (EOFError, ConnectionError):
            worker.join()
            yield Report(seed, {"crash": f"exit code {worker.exitcode}"})
        finally:
            worker.kill()
            worker.join()
            ours.close()


def describe(report):
    return "\n".join(
        f"{kind}: {details}\n    replay: python -m oracle --case {report.seed}"
        for kind, details in report.faults.items()
    )
