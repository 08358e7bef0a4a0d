"""The plots, drawn from the schemas of one row that every engine in it gets right."""

from pathlib import Path
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure

from .report import number
from .summary import OURS, TAIL, Json

# The label, colour and dashes. Colours are from Okabe and Ito's palette for colour-blind readers.
LOOKS = {
    OURS: ("Guideway", "#0072b2", "-"),
    "llguidance": ("llguidance", "#d55e00", "-"),
    "xgrammar-lazy": ("XGrammar, lazy", "#cc79a7", "-"),
    "glrmask-static": ("GLRMask, static", "#009e73", "-"),
    "glrmask-balanced": ("GLRMask, balanced", "#009e73", "--"),
    "glrmask-dynamic": ("GLRMask, dynamic", "#009e73", ":"),
}
STYLE = {
    "font.family": "sans-serif",
    "font.size": 10,
    "svg.fonttype": "none",  # Text stays text, which keeps the files small.
    "svg.hashsalt": "guideway",
    "axes.spines.top": False,
    "axes.spines.right": False,
}


def _duration(microseconds: float, _position: Any = None) -> str:
    for unit, size in (("s", 1e6), ("ms", 1e3)):
        if microseconds >= size:
            return f"{float(f'{microseconds / size:.2g}'):g} {unit}"
    return f"{float(f'{microseconds:.2g}'):g} µs"


def _tails(common: Json) -> Figure:
    figure = Figure(figsize=(9, 3.9), layout="constrained")
    titles = {"cold": "Mask and accept, new schema", "warm": "The same texts again"}
    panels = figure.subplots(1, 2, sharex=True, sharey=True)
    for axes, (phase, title) in zip(panels, titles.items(), strict=True):
        for engine, figures in common[phase].items():
            label, colour, dashes = LOOKS[engine]
            width = 2.6 if engine == OURS else 1.4
            axes.loglog(figures["tail"], TAIL, dashes, color=colour, linewidth=width, label=label)
        axes.set_title(title)
        axes.set_yticks([0.5, 0.1, 0.01, 1e-3, 1e-4], ["p50", "p90", "p99", "p99.9", "p99.99"])
        axes.xaxis.set_major_formatter(_duration)
        axes.minorticks_off()
        axes.grid(color="#e5e5e5")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center", frameon=False)
    return figure


def _headline(common: Json) -> Figure:
    figure = Figure(figsize=(9, 2.9), layout="constrained")
    measures = (
        ("Compile and first mask, mean", "ttfm", "mean"),
        ("Each token, mean", "cold", "mean"),
        ("Each token, p99", "cold", "p99"),
    )
    panels = figure.subplots(1, len(measures), sharey=True)
    for axes, (title, phase, name) in zip(panels, measures, strict=True):
        times = {engine: figures[name] for engine, figures in common[phase].items()}
        labels, colours, _ = zip(*(LOOKS[engine] for engine in times), strict=True)
        bars = axes.barh(labels, list(times.values()), color=colours, height=0.65)
        notes = [
            _duration(time) + ("" if engine == OURS else f" ({number(time / times[OURS])}×)")
            for engine, time in times.items()
        ]
        axes.bar_label(bars, notes, padding=3, fontsize=9)
        axes.set(xlim=(0, max(times.values()) * 1.8), xticks=[])
        axes.set_title(title, loc="left", fontsize=10, fontweight="bold")
        axes.tick_params(left=False)
        axes.spines["bottom"].set_visible(False)
    panels[0].invert_yaxis()
    return figure


def draw(row: Json, folder: Path) -> None:
    common = row["common"]
    if not common["warm"]:
        return
    schemas, steps = (common[phase][OURS]["count"] for phase in ("ttfm", "cold"))
    caption = (
        f"{row['sample']}: the {schemas:,} schemas ({steps:,} tokens) that every "
        "engine gets right. Llama 3, one core, through Python. Less is better."
    )
    with rc_context(STYLE):
        for name, plot in (("latency-tail", _tails), ("headline", _headline)):
            figure = plot(common)
            figure.supxlabel(caption, fontsize=8.5, color="#555555")
            figure.savefig(folder / f"{name}.svg", metadata={"Date": None})
            figure.savefig(folder / f"{name}.png", dpi=130)
