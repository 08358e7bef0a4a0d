"""Times 128 tools of ten parameters, from JSON text to the first mask, beside llguidance.

    python bench/compare_tools.py <folder of Qwen3's tokenizer.json>

llguidance gets the Hermes format as a Lark grammar. Its keys come in their declared order, which is
the only one it has.
"""

import json
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import llguidance
import llguidance.numpy
import numpy as np

import guideway

ROUNDS = 30
TYPES: list[dict[str, Any]] = [
    {"type": "string"},
    {"type": "integer"},
    {"type": "boolean"},
    {"type": "string", "enum": ["low", "mid", "high"]},
    {"type": "array", "items": {"type": "number"}},
]


def schemas(round_number: int) -> dict[str, dict[str, Any]]:
    """By tool name. No two rounds share a name."""
    return {
        f"tool_{round_number}_{tool}": {
            "type": "object",
            "properties": {f"key_{tool}_{key}": TYPES[key % len(TYPES)] for key in range(10)},
            "required": [f"key_{tool}_0", f"key_{tool}_1"],
            "additionalProperties": False,
        }
        for tool in range(128)
    }


def as_tools(tools: dict[str, dict[str, Any]]) -> str:
    functions = [{"name": name, "parameters": schema} for name, schema in tools.items()]
    return json.dumps([{"type": "function", "function": function} for function in functions])


def as_lark(tools: dict[str, dict[str, Any]]) -> str:
    lines = [
        r'start: TEXT (call ("\n" call)*)?',
        r"TEXT: /(.|\n)*/",
        r'call: <tool_call> "\n{\"name\": \"" named "}\n" </tool_call>',
        "named: " + " | ".join(tools),
    ]
    for name, schema in tools.items():
        lines.append(rf'{name}: "{name}\", \"arguments\": " %json {json.dumps(schema)}')
    return "\n".join(lines)


def milliseconds(run: Callable[[str], None], source: str) -> float:
    start = time.process_time()
    run(source)
    return 1e3 * (time.process_time() - start)


def main(folder: Path) -> None:
    vocabulary = guideway.Vocabulary.from_file(folder)
    compiler = guideway.Compiler(vocabulary)
    tokenizer = llguidance.LLTokenizer(
        (folder / "tokenizer.json").read_text(encoding="utf-8"),
        eos_token=vocabulary.eos_token_ids[0],
    )
    mask = np.zeros((1, vocabulary.mask_words), np.int32)

    def ours(source: str) -> None:
        guideway.Matcher(compiler.tools(source, "hermes", thinking="off")).fill_mask(mask[0])

    def theirs(source: str) -> None:
        matcher = llguidance.LLMatcher(tokenizer, source)
        llguidance.numpy.fill_next_token_bitmask(matcher, mask)
        if matcher.is_error():
            sys.exit(matcher.get_error())

    rounds = [
        (milliseconds(ours, as_tools(tools)), milliseconds(theirs, as_lark(tools)))
        for tools in map(schemas, range(ROUNDS))
    ]
    medians = [statistics.median(times) for times in zip(*rounds, strict=True)]
    print(f"{'CPU ms':12}{'first':>8}{'median':>8}")
    for name, first, median in zip(("guideway", "llguidance"), rounds[0], medians, strict=True):
        print(f"{name:12}{first:8.2f}{median:8.2f}")
    print(f"llguidance takes {medians[1] / medians[0]:.1f} times as long")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
