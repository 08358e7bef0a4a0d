"""Times lists of 128 tools in each format, beside llguidance and XGrammar.

    python -m bench.compare.tools DATA_FOLDER

The tools are MaskBench's function schemas, and each list is new to every engine. A turn is two
sentences and one call. The vocabulary is Qwen3's, with the markers of all the formats added.
"""

import argparse
import json
import random
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

import guideway

from .cases import Case, Job, Model, dumps
from .inputs import prose
from .peers import ENGINES
from .timing import PHASES, RIGHT, Stopwatch, time_case
from .tool_dialects import SCALARS, Dialect, Schema

TOOLS = 128
TURNS = 8
PEERS = ("llguidance", "xgrammar-eager", "xgrammar-lazy")


@dataclass(frozen=True)
class Tool:
    name: str
    schema: Schema
    arguments: Any


def _closed(schema: Schema) -> Schema:
    """Raises KeyError for a schema that says more than the peers' grammars here would."""
    if set(schema) - {"type", "description", "enum", "properties", "required", "items"}:
        raise KeyError
    if schema["type"] == "array":
        return schema | {"items": _closed(schema["items"])}
    if schema["type"] in SCALARS:
        return schema
    properties = {key: _closed(inner) for key, inner in schema["properties"].items()}
    if not properties or set(schema.get("required", ())) - set(properties):
        raise KeyError
    return schema | {"properties": properties, "additionalProperties": False}


def _in_order(schema: Schema, value: Any) -> Any:
    if isinstance(value, list):
        return [_in_order(schema["items"], item) for item in value]
    if not isinstance(value, dict):
        return value
    declared = schema["properties"].items()
    return {key: _in_order(inner, value[key]) for key, inner in declared if key in value}


def read_tools(folder: Path) -> Iterator[Tool]:
    for file in sorted(folder.glob("Glaiveai2K---*.json")):
        content = json.loads(file.read_bytes())
        try:
            schema = _closed(content["schema"])
            valid = [test["data"] for test in content["tests"] if test["valid"]]
            yield Tool(file.stem.split("---")[1], schema, _in_order(schema, valid[0]))
        except (KeyError, IndexError):
            continue


def with_markers(source: Path, markers: set[str], special: bool, folder: Path) -> Model:
    document = json.loads((source / "tokenizer.json").read_bytes())
    added = document["added_tokens"]
    for marker in sorted(markers - {token["content"] for token in added}):
        added.append(added[-1] | {"id": added[-1]["id"] + 1, "content": marker})
    for token in added:
        if token["content"] in markers:
            token["special"] = special
    folder.mkdir()
    (folder / "tokenizer.json").write_text(json.dumps(document))
    (folder / "tokenizer_config.json").write_bytes((source / "tokenizer_config.json").read_bytes())
    return Model(folder)


def jobs(dialect: Dialect, tools: list[Tool], model: Model, strict: bool) -> dict[str, Job]:
    """For each engine that has a way to state the format."""
    functions = {tool.name: tool.schema for tool in tools}
    listed = [
        {"type": "function", "function": {"name": name, "parameters": schema, "strict": strict}}
        for name, schema in functions.items()
    ]
    turns = [
        dialect.turn(prose(120, seed), tool.name, tool.schema, tool.arguments)
        for seed, tool in enumerate(tools[:TURNS])
    ]
    unknown = dialect.turn("", "unknown", tools[0].schema, tools[0].arguments)
    job = model.job(Case(dialect.name, "tools", dumps(listed), turns, [unknown]))

    def stated(**fields: Any) -> Job:
        return replace(job, case=replace(job.case, **fields))

    ids = {
        marker: model.table.tokens.index(marker.encode(), 150_000) for marker in dialect.markers()
    }
    lark = stated(kind="lark", source=dialect.lark(functions, ids))
    tag = dialect.structural_tag(functions)
    xgrammar = stated(kind="structural_tag", source=tag) if tag else lark
    found = {"guideway": stated(tool_format=dialect.name), "llguidance": lark}
    return found | dict.fromkeys(PEERS[1:], xgrammar)


def _rounded(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 else f"{value:.1f}" if value >= 1 else f"{value:.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds maskbench and tokenizers")
    parser.add_argument("--formats", nargs="+", default=guideway.ToolFormat.names())
    parser.add_argument("--peers", nargs="*", default=PEERS, choices=PEERS)
    parser.add_argument("--lists", type=int, default=3, help="how many to take the median of")
    parser.add_argument("--strict", action="store_true", help="mark every tool as strict")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    tools = list(read_tools(options.data / "maskbench"))
    markers = set[str]().union(*(Dialect(name).markers() for name in guideway.ToolFormat.names()))
    with tempfile.TemporaryDirectory() as folder:
        source = options.data / "tokenizers" / "qwen3"
        # llguidance is quickest with markers that are no text.
        model, special = (
            with_markers(source, markers, flag, Path(folder, str(flag))) for flag in (False, True)
        )
        engines = {
            name: ENGINES[name]((special if name == "llguidance" else model).table)
            for name in ("guideway", *options.peers)
        }
        model.job(Case("", "regex", "", []))  # Reads the file while it is there.

    watch = Stopwatch(time.perf_counter_ns, step_seconds=60)
    print(f"Times are in µs. Ratios are to {' / '.join(options.peers)}.")
    print("| Format | First mask | Ratios | Cold | Ratios | Warm | Ratios |")
    for name in options.formats:
        rng = random.Random(f"{name} {options.seed}")
        rng.shuffle(tools)
        means: dict[str, list[list[float]]] = {engine: [] for engine in engines}
        # The first list is short and is not timed, so that none pays for setup that was put off.
        lists = [tools[-TURNS:], *(tools[n * TOOLS :][:TOOLS] for n in range(options.lists))]
        for listed in lists:
            for engine, job in jobs(Dialect(name), listed, model, options.strict).items():
                if engine not in engines:
                    continue
                timing = time_case(job, watch, engines[engine])
                if timing.outcome != RIGHT:
                    sys.exit(f"{name}, {engine}: {timing.outcome}: {timing.detail}")
                if listed is not lists[0]:
                    means[engine].append([timing.times[phase].mean() for phase in PHASES])
        medians = {engine: np.median(rows, axis=0) for engine, rows in means.items()}
        ours = medians.pop("guideway")
        cells = []
        for phase, own in enumerate(ours):
            ratios = " / ".join(_rounded(row[phase] / own) for row in medians.values())
            cells += [_rounded(own), ratios]
        print(f"| `{name}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
