"""Measures the rows that were asked for, and writes the results."""

import json
import platform
import sys
import time
from argparse import Namespace
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial
from importlib import metadata
from pathlib import Path

from . import report
from .environment import PEERS
from .peers import ENGINES
from .session import Session
from .summary import Json
from .workloads import MODELS_BY_SIZE, workloads


def _rows(session: Session) -> dict[str, Callable[[], Json]]:
    options = session.options
    return {
        **{w.name: partial(session.workload, w) for w in workloads(options.data, options.thin)},
        **{f"vocabulary/{model}": partial(session.vocabulary, model) for model in MODELS_BY_SIZE},
        "apply-mask": session.apply_mask,
        "batch": session.batch,
        "interfaces": session.interfaces,
    }


def _setting(options: Namespace) -> Json:
    versions = {"Python": platform.python_version()}
    for package in PEERS:
        with suppress(metadata.PackageNotFoundError):
            versions[package] = metadata.version(package)
    _, _, processor = Path("/proc/cpuinfo").read_text().partition("model name")
    return {
        "processor": processor.partition("\n")[0].strip("\t: ") or platform.machine(),
        "versions": versions,
        "clock": "CPU" if options.cpu_clock else "wall",
        "timeout": options.timeout,
        "step_time": options.step_time,
    }


def _measure(session: Session, file: Path) -> None:
    only = tuple(session.options.only)
    rows = {name: row for name, row in _rows(session).items() if name.startswith(only)}
    if not rows:
        sys.exit("no row has such a name: see --list")
    results: Json = {"setting": _setting(session.options), "floor": session.floor(), "rows": {}}
    for name, measure in rows.items():
        start = time.monotonic()
        results["rows"][name] = measure()
        print(f"{name}: {time.monotonic() - start:.1f} s", file=sys.stderr)
        file.write_text(json.dumps(results, indent=1))  # An interrupted run keeps its rows.


def run(options: Namespace) -> None:
    file = options.output / "results.json"
    with closing(Session(options)) as session:
        if options.list:
            print("Rows:", *_rows(session), "\nEngines:", *ENGINES, sep="\n")
            return
        if not options.redraw:
            options.output.mkdir(parents=True, exist_ok=True)
            _measure(session, file)
    results = json.loads(file.read_text())
    text = report.markdown(results)
    (options.output / "results.md").write_text(text, "utf-8")
    print(text)
    if report.PLOTTED in results["rows"]:
        from . import plots

        plots.draw(results["rows"][report.PLOTTED], options.output)
