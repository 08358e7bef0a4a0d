"""Writes results.json as Markdown."""

from collections.abc import Iterable, Iterator, Sequence

from .summary import OURS, Json, ratio
from .targets import verdicts
from .timing import PHASES, RIGHT

PLOTTED = "maskbench/modes"
FIGURES = ("mean", "p50", "p99", "p99.9")
METHOD = """\
{processor}; {versions}.

Times are in µs by the {clock} clock, through Python. A ratio is the peer's time over Guideway's, on
the inputs that both get right and the steps that both took.

- *ttfm* is a compile and the first mask. *cold* is a mask and an accept on a constraint never seen
  before, and *warm* is the same texts again.
- Engines take turns on one core, each in its own process. Each row starts from empty caches and
  one tiny schema. A single input runs up to five times, and each step counts at its median.
  Translation into a peer's notation is not timed.
- An input times out after {timeout:g} s of CPU. A pass over its texts stops after {step_time:g} s,
  and then has no warm pass.
- GLRMask allows one layout of JSON, and outlines-core one space in a gap. The others allow any.
  Engines with a lexer (llguidance, GLRMask) get each GBNF grammar as its twin in Lark.
  llguidance's limits are lifted. XGrammar compiles masks ahead (eager) or when needed (lazy).
- One copy of a mask takes {copy:.2f} µs. Every time includes {reading:.2f} µs for the clock.
"""


def number(value: float) -> str:
    """Three digits, or more before the point."""
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}" if value >= 10 else f"{value:.2f}"


def _table(title: str, head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = ["| " + " | ".join(cells) + " |" for cells in (head, *rows)]
    if len(lines) == 1:
        return ""
    return "\n".join([f"## {title}\n", lines[0], "|---" * len(head) + "|", *lines[1:], ""])


def _targets(results: Json) -> str:
    words = {True: "yes", False: "**no**", None: "unknown"}
    rows = ([v.measure, v.target, v.result, words[v.is_met]] for v in verdicts(results))
    return _table("Targets", ["Measure", "Target", "Result", "Met"], rows)


def _peers_ahead(workloads: Json) -> str:
    rows = (
        [name, engine_name, phase, figure, f"{found:.2f}×"]
        for name, row in workloads.items()
        for engine_name, engine in row["engines"].items()
        for phase in engine["phases"]
        for figure in (FIGURES if row["sample"] else ["mean"])
        if not engine_name.startswith(OURS) and (found := ratio(engine, phase, figure) or 0) < 2
    )
    head = ["Row", "Peer", "Phase", "Figure", "Ratio"]
    return _table("Where Guideway is less than twice as quick", head, rows)


def _failures(workloads: Json) -> str:
    rows = (
        [name, case, " ".join(failure.split()).replace("|", r"\|")]
        for name, row in workloads.items()
        for case, failure in row["engines"][OURS]["failures"].items()
    )
    return _table("What Guideway got wrong or refused", ["Row", "Input", "Outcome"], rows)


def _sample(name: str, row: Json) -> str:
    def cell(engine_name: str, engine: Json, phase: str) -> str:
        if phase not in engine["phases"]:
            return ""
        times = " / ".join(number(engine["phases"][phase]["theirs"][f]) for f in FIGURES)
        ratios = " / ".join(number(ratio(engine, phase, f) or 0) for f in FIGURES)
        return times if engine_name == OURS else f"{times} ({ratios}×)"

    def outcomes(engine: Json) -> str:
        counts = [f"{count:,} {outcome}" for outcome, count in engine["outcomes"].items()]
        peak = engine.get("megabytes", {}).get("peak")
        return ", ".join(counts) + (f"; peak {peak:.0f} MB" if peak else "")

    head = ["Engine", "Schemas", *(f"{phase}: {' / '.join(FIGURES)}" for phase in PHASES)]
    rows = (
        [engine_name, outcomes(engine), *(cell(engine_name, engine, phase) for phase in PHASES)]
        for engine_name, engine in row["engines"].items()
    )
    return _table(f"{name} ({row['model']}): {row['sample']}", head, rows)


def _single_inputs(workloads: Json) -> str:
    def cell(row: Json, name: str) -> str:
        engine = row["engines"].get(name, {"outcomes": {}})
        if RIGHT not in engine["outcomes"] or not engine["phases"]:
            return "".join(engine["outcomes"])
        text = " / ".join(number(phase["theirs"]["mean"]) for phase in engine["phases"].values())
        steps = engine["phases"]["cold"]["theirs"]["count"]
        return text + (
            f" ({steps:,} steps)" if name == OURS or "warm" not in engine["phases"] else ""
        )

    singles = {name: row for name, row in workloads.items() if not row["sample"]}
    engines = list(dict.fromkeys(name for row in singles.values() for name in row["engines"]))
    rows = ([name, *(cell(row, engine) for engine in engines)] for name, row in singles.items())
    return _table(
        "Single inputs: ttfm / mean cold step / mean warm step", ["Input", *engines], rows
    )


def _grid(title: str, rows: Json) -> str:
    columns = list(next(iter(rows.values()), {}))
    cells = ([name, *(number(row[column]) for column in columns)] for name, row in rows.items())
    return _table(title, ["", *columns], cells)


def _sections(results: Json) -> Iterator[str]:
    rows, setting, floor = results["rows"], results["setting"], results["floor"]
    versions = ", ".join(f"{name} {version}" for name, version in setting["versions"].items())
    fields = setting | {"versions": versions, "copy": floor["mask copy"], "reading": floor["clock"]}
    yield "# Guideway beside its peers\n\n" + METHOD.format_map(fields)
    workloads = {name: row for name, row in rows.items() if "engines" in row}
    yield _targets(results)
    yield _peers_ahead(workloads)
    yield _failures(workloads)
    yield from (_sample(name, row) for name, row in workloads.items() if row["sample"])
    yield _single_inputs(workloads)
    vocabularies = {name: row for name, row in rows.items() if name.startswith("vocabulary/")}
    yield _grid("From token bytes to a compiler", vocabularies)
    yield _grid("apply_mask on float32, by the share allowed", rows.get("apply-mask", {}))
    yield _grid("Filling a batch of 256 masks, by threads", rows.get("batch", {}))
    yield _grid("Guideway alone, by language: means", rows.get("interfaces", {}))


def markdown(results: Json) -> str:
    return "\n".join(filter(None, _sections(results)))
