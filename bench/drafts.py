"""Counts the passes of a model that writes each MaskBench schema's first valid instance.

A pass checks one draft of up to 16 tokens, keeps its right part and adds the next one. Drafts come
from Matcher.propose, with and without the schema as the prompt, and from n-gram lookup with it.
"""

import argparse
import json
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path

from tokenizers import Tokenizer

import guideway

LONGEST_DRAFT = 16
LONGEST_OUTPUT = 400
# Takes the matcher, and the prompt with the output so far.
Source = Callable[[guideway.Matcher, list[int]], list[int]]


def propose(matcher: guideway.Matcher, _: list[int]) -> list[int]:
    return matcher.propose(LONGEST_DRAFT)


def look_up(matcher: guideway.Matcher, tokens: list[int]) -> list[int]:
    """What followed the last three tokens, or else two or one, as far as that is valid."""
    for size in (3, 2, 1):
        for end in range(len(tokens) - 1, size - 1, -1):
            if tokens[end - size : end] == tokens[-size:]:
                draft = tokens[end : end + LONGEST_DRAFT]
                return draft[: matcher.count_valid(draft)]
    return []


def play(
    matcher: guideway.Matcher, source: Source, prompt: list[int], output: list[int]
) -> Counter[str]:
    counts, done = Counter(tokens=len(output)), 0
    while done < len(output):
        known, start = prompt + output[:done], time.perf_counter_ns()
        draft = source(matcher, known)
        counts.update(ns=time.perf_counter_ns() - start, passes=1, proposed=len(draft))
        while done < len(output):
            token, done = output[done], done + 1
            assert matcher.accept(token)
            if not draft or draft.pop(0) != token:
                break
            counts["right"] += 1
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("maskbench", type=Path)
    parser.add_argument("tokenizer", type=Path)
    parser.add_argument("--every", type=int, default=10, help="take every nth schema")
    arguments = parser.parse_args()
    tokenizer = Tokenizer.from_file(str(arguments.tokenizer))
    vocabulary = guideway.Vocabulary.from_file(arguments.tokenizer)
    sources = {"propose": propose, "propose, prompt": propose, "n-grams, prompt": look_up}
    compilers = defaultdict[str, guideway.Compiler](lambda: guideway.Compiler(vocabulary))
    totals = defaultdict[str, Counter[str]](Counter)

    def encode(value: object, indent: int | None = None) -> list[int]:
        text = json.dumps(value, ensure_ascii=False, indent=indent)
        return list(tokenizer.encode(text, add_special_tokens=False).ids)

    for path in sorted(arguments.maskbench.glob("*.json"))[:: arguments.every]:
        case = json.loads(path.read_bytes())
        for test in [test for test in case.get("tests", []) if test["valid"]][:1]:
            schema_tokens = encode(case["schema"])
            for layout, indent in ("one line", None), ("indented", 2):
                output = encode(test["data"], indent)
                for name, source in sources.items():
                    row, prompt = f"{name} | {layout}", schema_tokens if "prompt" in name else []
                    try:
                        constraint = compilers[row].json_schema(case["schema"])
                    except guideway.Error:
                        continue
                    matcher = guideway.Matcher(constraint, prompt=prompt)
                    if matcher.count_valid(output) == len(output) <= LONGEST_OUTPUT:
                        totals[row] += play(matcher, source, prompt, output)
    print("| Source | Layout | Tokens a pass | Right | µs |\n|---|---|---|---|---|")
    for row, total in sorted(totals.items()):
        passes, right = total["passes"], total["right"] / total["proposed"]
        tokens, micros = total["tokens"] / passes, total["ns"] / passes / 1e3
        print(f"| {row} | {tokens:.2f} | {right:.0%} | {micros:.1f} |")


if __name__ == "__main__":
    main()
