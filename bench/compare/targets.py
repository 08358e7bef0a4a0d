"""The speed targets, and how a run stands against each."""

from collections.abc import Iterator
from dataclasses import dataclass

from .summary import OURS, Json, ratio

BESIDE_LLGUIDANCE = {
    "cold": {"mean": 30, "p99": 60, "p99.9": 50},
    "warm": {"mean": 50},
    "ttfm": {"mean": 10},
}
BESIDE_GLRMASK = (("cold", "mean", 2), ("cold", "p99", 2), ("cold", "p99.9", 2), ("warm", "p99", 2))
UNDER_A_TIGHT_BUDGET = {"mean": 8, "p99.9": 4}
MOST_MEGABYTES = 200
FEW_ALLOWED = 1  # Per cent.


@dataclass(frozen=True)
class Verdict:
    measure: str
    target: str
    result: str
    is_met: bool | None  # None if there was nothing to compare with.


def _at_least(measure: str, least: float, found: float | None, beside: str = "") -> Verdict:
    if found is None:
        return Verdict(measure, f"{least}×", "no peer finished", None)
    return Verdict(measure, f"{least}×", f"{found:,.1f}× {beside}".strip(), found >= least)


def closest(row: Json, peers: tuple[str, ...], phase: str, figure: str) -> tuple[float | None, str]:
    """The least ratio among the peers whose names start so, and whose it is."""
    ratios = [
        (found, name)
        for name, engine in row["engines"].items()
        if name.startswith(peers) and (found := ratio(engine, phase, figure)) is not None
    ]
    return min(ratios) if ratios else (None, "")


def _maskbench(rows: Json) -> Iterator[Verdict]:
    if row := rows.get("maskbench/llguidance"):
        for phase, figures in BESIDE_LLGUIDANCE.items():
            for figure, least in figures.items():
                found = closest(row, ("llguidance",), phase, figure)
                yield _at_least(f"MaskBench, {phase} {figure}", least, *found)
    if row := rows.get("maskbench/glrmask"):
        for phase, figure, least in BESIDE_GLRMASK:
            found = closest(row, ("glrmask",), phase, figure)
            yield _at_least(f"MaskBench, {phase} {figure}", least, *found)
    if row := rows.get("budget/tight"):
        for figure, least in UNDER_A_TIGHT_BUDGET.items():
            found = closest(row, ("llguidance",), "cold", figure)
            yield _at_least(f"A tight budget, cold {figure}", least, *found)
    if row := rows.get("maskbench/all"):
        used = row["engines"][OURS]["megabytes"]
        result = "{peak:.0f} MB, of which Python and this harness {idle:.0f}".format_map(used)
        measure = f"Peak memory, {row['sample']}"
        yield Verdict(measure, f"{MOST_MEGABYTES} MB", result, used["peak"] < MOST_MEGABYTES)


def _one_input(name: str, row: Json) -> Iterator[Verdict]:
    ours = row["engines"][OURS]
    if not ours["phases"]:
        yield Verdict(name, "right", ", ".join(ours["outcomes"]), False)
        return
    peers = tuple(engine for engine in row["engines"] if engine != OURS)
    yield _at_least(f"{name}, step", 2, *closest(row, peers, "cold", "mean"))
    yield _at_least(f"{name}, first mask", 2, *closest(row, peers, "ttfm", "mean"))


def _parts(rows: Json) -> Iterator[Verdict]:
    for name, row in rows.items():
        if name.startswith("vocabulary/") and "llguidance" in row:
            yield _at_least(name, 5, row["llguidance"] / row[OURS], "llguidance")
    for density, theirs in rows.get("apply-mask", {}).get("xgrammar-lazy", {}).items():
        least = 20 if float(density.rstrip("%")) <= FEW_ALLOWED else 2
        found = theirs / rows["apply-mask"][OURS][density]
        yield _at_least(f"apply_mask, {density} allowed", least, found, "xgrammar")
    if row := rows.get("batch"):
        yield _at_least(
            "A batch on two threads", 1.8, row[OURS]["1"] / row[OURS]["2"], "one thread"
        )


def verdicts(results: Json) -> Iterator[Verdict]:
    rows = results["rows"]
    yield from _maskbench(rows)
    for name, row in rows.items():
        if row.get("sample") == "":
            yield from _one_input(name, row)
    yield from _parts(rows)
