"""The command line. It needs only the standard library until it has entered its environment."""

import argparse
from pathlib import Path

from . import environment

DESCRIPTION = """Times Guideway beside its peers, on Linux, and writes results.json, results.md and
the plots. A Guideway on PYTHONPATH is used as it is. Otherwise this checkout is built."""


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m bench.compare", description=DESCRIPTION)
    build = environment.ROOT / "build"
    add = parser.add_argument
    add("data", type=Path, help="holds maskbench/ and tokenizers/<model>/tokenizer.json")
    add("--only", nargs="+", default=[""], metavar="NAME", help="rows whose names start so")
    add("--engines", nargs="+", default=[""], metavar="NAME", help="peers whose names start so")
    add("--list", action="store_true", help="print the names of rows and engines")
    add("--environment", type=Path, help="a virtual environment that has the peers already")
    add("--output", type=Path, default=build / "compare", help="default: build/compare")
    add("--native", type=Path, default=build / "release/bench/c_api_bench", help="for C++ and C")
    add("--thin", type=float, default=1, metavar="X", help="make samples X times thinner")
    add("--timeout", type=float, default=2.5, metavar="S", help="CPU seconds an input (2.5)")
    add("--step-time", type=float, default=0.5, metavar="S", help="seconds for a pass (0.5)")
    add("--cpu-clock", action="store_true", help="for a busy machine; slower to read")
    add("--redraw", action="store_true", help="only redo tables and plots from results.json")
    return parser.parse_args()


def main() -> None:
    arguments = parse_arguments()
    environment.enter(arguments.environment)
    from .run import run

    run(arguments)


if __name__ == "__main__":
    main()
