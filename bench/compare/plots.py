"""The plots, drawn from the schemas of one row that every engine in it gets right."""

from pathlib import Path
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator

from .summary import OURS, TAIL, Json

# The label, colour and dashes. Colours are from Okabe and Ito's palette for colour-blind readers.
LOOKS = {
    OURS: ("Guideway", "#0072b2", "-"),
    "llguidance": ("llguidance", "#d55e00", "-"),
    "xgrammar-eager": ("XGrammar, eager", "#cc79a7", "-"),
    "xgrammar-lazy": ("XGrammar, lazy", "#cc79a7", ":"),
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


def _two_digits(value: float) -> str:
    return f"{float(f'{value:.2g}'):,g}"


def _duration(microseconds: float, _position: Any = None) -> str:
    for unit, size in (("s", 1e6), ("ms", 1e3)):
        if microseconds >= size:
            return f"{_two_digits(microseconds / size)} {unit}"
    return f"{_two_digits(microseconds)} µs"


def _tails(common: Json) -> Figure:
    figure = Figure(figsize=(9, 3.9), layout="constrained")
    titles = {"cold": "Each token, on a new schema (cold)", "warm": "The same texts again (warm)"}
    panels = figure.subplots(1, 2, sharex=True, sharey=True)
    for axes, (phase, title) in zip(panels, titles.items(), strict=True):
        for engine, figures in common[phase].items():
            label, colour, dashes = LOOKS[engine]
            width = 2.6 if engine == OURS else 1.4
            # Further out, a curve would rest on a handful of steps.
            shares = TAIL[TAIL * figures["count"] >= 5]
            times = figures["tail"][: len(shares)]
            axes.loglog(times, shares, dashes, color=colour, linewidth=width, label=label)
        axes.set_title(title)
        axes.yaxis.set_major_locator(FixedLocator([0.5, 0.1, 0.01, 1e-3, 1e-4]))
        axes.yaxis.set_major_formatter(lambda share, _: f"p{100 - 100 * share:g}")
        axes.xaxis.set_major_formatter(_duration)
        axes.minorticks_off()
        axes.grid(color="#e5e5e5")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center", frameon=False)
    return figure


def _headline(common: Json) -> Figure:
    figure = Figure(figsize=(9, 3.1), layout="constrained")
    measures = (
        ("Compile and first mask, mean", "ttfm", "mean"),
        ("Each token (cold), mean", "cold", "mean"),
        ("Each token (cold), p99", "cold", "p99"),
    )
    panels = figure.subplots(1, len(measures), sharey=True)
    for axes, (title, phase, name) in zip(panels, measures, strict=True):
        times = {engine: figures[name] for engine, figures in common[phase].items()}
        labels, colours, _ = zip(*(LOOKS[engine] for engine in times), strict=True)
        values, least = list(times.values()), min(times.values()) / 2
        # Dots and not bars, since a length means nothing on a logarithmic axis.
        axes.hlines(labels, least, values, color="#dddddd", linewidth=1, zorder=1)
        axes.scatter(values, labels, color=colours, s=55, zorder=2)
        for label, (engine, time) in zip(labels, times.items(), strict=True):
            is_ours = engine == OURS
            note = _duration(time) + ("" if is_ours else f" ({_two_digits(time / times[OURS])}×)")
            font = {"fontsize": 9, "fontweight": "bold" if is_ours else "normal"}
            axes.annotate(note, (time, label), (7, -3), textcoords="offset points", **font)
        most = least * (max(values) / least) ** 1.75  # Leaves room for the notes.
        axes.set(xscale="log", xlim=(least, most), xticks=[])
        axes.minorticks_off()
        axes.margins(y=0.08)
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
        f"{row['sample']}: the {schemas:,} schemas ({steps:,} tokens) that all get "
        "right.\nLlama 3's vocabulary, one core, through Python. "
        "The scale is logarithmic, and less is better."
    )
    with rc_context(STYLE):
        for name, plot in (("latency-tail", _tails), ("headline", _headline)):
            figure = plot(common)
            figure.supxlabel(caption, fontsize=8.5, color="#555555")
            figure.savefig(folder / f"{name}.svg", metadata={"Date": None})
            figure.savefig(folder / f"{name}.png", dpi=130)
