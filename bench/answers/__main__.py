"""The command line. It imports PyTorch only if there are outputs to make."""

import argparse
import os
import sys
import time
from itertools import product
from pathlib import Path

from .report import Report
from .results import Column, Question, Results
from .rows import ROOMY, ROWS, TIGHT_ROWS
from .tasks import TASKS, generate

DESCRIPTION = """Scores SmolLM2's greedy answers under each engine, and prints Markdown tables. It
needs pydantic, torch, transformers, xgrammar and llguidance, and Guideway."""
MODELS = ("135M", "360M")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m bench.answers", description=DESCRIPTION)
    add = parser.add_argument
    add("--out", type=Path, required=True, help="JSON lines; outputs already there are kept")
    add("--seed", type=int, default=0, help="chooses the items (0)")
    add("--items", type=int, default=50, metavar="N", help="items in a column (50)")
    add("--rows", nargs="*", default=list(ROWS), choices=ROWS, help="rows to run; default: all")
    add("--tasks", nargs="+", default=list(TASKS), choices=TASKS)
    add("--models", nargs="+", default=MODELS, choices=MODELS)
    add("--dtype", default="float32", choices=["float32", "bfloat16"], help="default: float32")
    add("--threads", type=int, default=os.cpu_count(), metavar="N", help="default: one a core")
    add("--tight", action="store_true", help="run Guideway under tight budgets, and not the rows")
    add("--redo", action="store_true", help="run the rows again, even if they are in the file")
    return parser.parse_args()


def make_columns(arguments: argparse.Namespace) -> list[Column]:
    columns = []
    for task, model, with_keys in product(arguments.tasks, arguments.models, (True, False)):
        items = generate(task, arguments.seed, arguments.items)
        questions = [Question(model, arguments.dtype, with_keys, item) for item in items]
        title = f"{task}, {model}, {'keys' if with_keys else 'no keys'}"
        columns.append(Column(task, title, questions))
    return columns


def rows_to_run(arguments: argparse.Namespace, saved: set[str]) -> list[str]:
    rows = [ROOMY, *TIGHT_ROWS] if arguments.tight else arguments.rows
    missing = [row for row in rows if arguments.redo or row not in saved]
    # Tight rows run all together, so that they see the same logits as the roomy one.
    return rows if arguments.tight and missing else missing


def main() -> None:
    arguments = parse_arguments()
    columns, results = make_columns(arguments), Results(arguments.out)
    questions = {each.id: each for column in columns for each in column.questions}.values()
    for model in arguments.models:
        work = [
            (each, rows)
            for each in questions
            if each.model == model and (rows := rows_to_run(arguments, set(results.of(each))))
        ]
        if work:
            from .run import ask

            start = time.monotonic()
            ask(work, results, arguments.threads)
            seconds = time.monotonic() - start
            print(f"{model}: {len(work)} questions in {seconds:.0f} s", file=sys.stderr)
    report = Report(columns, results)
    print(f"Seed {arguments.seed}, {arguments.items} items a column, {arguments.dtype}.\n")
    print(report.tight() if arguments.tight else report.engines())


if __name__ == "__main__":
    main()
