"""Walks each MaskBench schema at random, with token budgets and banned words, and times each step.

A walk fails if it meets an error or an empty mask, overruns its budget, or ends in an output that
has a banned word or that jsonschema finds invalid. The exit status is 1 if any does.

With --least-budget it also compares the least budget with the tokens of the shortest valid instance
that it can find by shrinking the shortest example: every part is taken out or emptied that can be.
"""

import argparse
import decimal
import functools
import json
import random
import re
import sys
import time
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import jsonschema
import numpy as np
import referencing
from tokenizers import Tokenizer

import guideway

LARGEST_TIGHT_BUDGET = 200
ROOMY_BUDGET = 4096  # Beyond the least.
STEPS_WITHOUT_A_TIGHT_BUDGET = 100  # Such a walk is then left unfinished.
MOST_SHRINKING_STEPS = 300
BANNED = ["true", "0", "the", "id"]
FAILURES = ["error", "stuck", "late", "invalid", "unclean"]
PUNCTUATION = [b'"}]:,{[', b'}]":,{[']  # Two orders of preference that lead towards the end.
ECMA_SPELLINGS = {".": r"[^\n\r\u2028\u2029]", "$": r"\Z"}
FORMATS = jsonschema.FormatChecker(["date", "ipv4", "ipv6", "uuid"])


@dataclass(frozen=True)
class Mode:
    budget: str  # "none", "least", "tight" or "roomy".
    bans: bool


MODES = {
    "plain": Mode("none", False),
    "least": Mode("least", False),
    "tight": Mode("tight", False),
    "roomy": Mode("roomy", False),
    "ban": Mode("none", True),
    "ban+tight": Mode("tight", True),
    "ban+roomy": Mode("roomy", True),
}


def ecma_search(pattern: str, text: str) -> re.Match[str] | None:
    if re.search(r"\\[sS]", pattern) and re.search(r"(?![ -~\t-\r])[\s\ufeff]", text):
        raise ValueError("Python and ECMA-262 differ on this whitespace")
    pattern = re.sub(
        r"\\.|\[(?:\\.|[^]])*]|[.$]", lambda m: ECMA_SPELLINGS.get(m[0], m[0]), pattern
    )
    return re.search(pattern, text, re.ASCII)


def read_exactly(text: str | bytes) -> Any:
    def number(digits: str) -> int | decimal.Decimal:
        value = decimal.Decimal(digits)
        return int(value) if value == value.to_integral_value() else value

    return json.loads(text, parse_float=number)


def make_judge(source: str) -> Callable[[str | bytes], str]:
    schema = read_exactly(source)
    kind = jsonschema.validators.validator_for(schema, jsonschema.Draft202012Validator)
    validator = kind(schema, format_checker=FORMATS, registry=referencing.Registry())

    def judge(text: str | bytes) -> str:
        value = read_exactly(text)
        try:
            return "valid" if validator.is_valid(value) else "invalid"
        except Exception:  # A schema or a pattern that the validator cannot read.
            return "unjudged"

    return judge


def compact(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def shrink(instance: Any, is_valid: Callable[[str], bool]) -> str:
    root = [instance]
    pending: list[tuple[Any, Any]] = [(root, 0)]
    for _ in range(MOST_SHRINKING_STEPS):
        if not pending:
            break
        parent, key = pending.pop()
        value = parent[key]
        for smaller in (type(value)(), "a" if isinstance(value, str) else 1):
            parent[key] = smaller
            if len(compact(smaller)) < len(compact(value)) and is_valid(compact(root[0])):
                break
        else:
            parent[key] = value
            if isinstance(value, list):
                parent[key] = value[:1]
                if not is_valid(compact(root[0])):
                    parent[key] = value
                pending += [(parent[key], index) for index in range(len(parent[key]))]
            elif isinstance(value, dict):
                for name in list(value):
                    parent[key] = {k: v for k, v in value.items() if k != name}
                    value = parent[key] if is_valid(compact(root[0])) else value
                parent[key] = value
                pending += [(value, name) for name in value]
    return compact(root[0])


def least_budget(constraint: guideway.Constraint) -> int:
    try:
        guideway.Matcher(constraint, max_tokens=0)
    except guideway.Error as error:
        if error.code != "invalid_argument":
            raise
        return int(error.message.split(": ")[-1].split()[0])
    raise AssertionError("no output fits in no tokens")


def choose_budget(kind: str, constraint: guideway.Constraint, rng: random.Random) -> int | None:
    if kind == "none":
        return None
    least = least_budget(constraint)
    if kind == "tight":
        most = rng.choice([least + 20, LARGEST_TIGHT_BUDGET])
        return rng.randint(least, max(least, most))
    return least + ROOMY_BUDGET if kind == "roomy" else least


def is_clean(output: bytes, words: list[str]) -> bool:
    decoded = re.sub(r'"(\\.|[^"\\])*"', lambda m: f'"{json.loads(m[0])}"', output.decode())
    return not any(word in decoded for word in words)


class Walker:
    """Takes the walks, and keeps their verdicts and times."""

    def __init__(self, args: argparse.Namespace) -> None:
        self.args = args
        self.vocabulary = guideway.Vocabulary.from_file(args.tokenizer)
        self.compiler = guideway.Compiler(self.vocabulary)
        self.mask = np.zeros(self.vocabulary.mask_words, np.uint32)
        texts = map(self.vocabulary.token_bytes, range(self.vocabulary.size))
        self.bytes = {text[0]: token for token, text in enumerate(texts) if len(text) == 1}
        self.counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.milliseconds: defaultdict[str, array[float]] = defaultdict(lambda: array("f"))
        self.slowest: dict[str, tuple[float, str]] = {}

    @functools.cached_property
    def tokenizer(self) -> Any:
        return Tokenizer.from_file(str(self.args.tokenizer))

    def check_schema(self, path: Path) -> None:
        case = json.loads(path.read_text("utf-8"))
        source = json.dumps(case["schema"])
        try:
            constraint = self.compiler.json_schema(source, key_order=self.args.key_order)
        except guideway.Error:
            self.counts["schemas"]["refused"] += 1
            return
        self.counts["schemas"]["compiled"] += 1
        judge = (lambda _: "unjudged") if self.args.no_validate else make_judge(source)
        for name in self.args.modes:
            verdict, details = self.check_mode(constraint, judge, name, path.stem)
            self.counts[name][verdict] += 1
            if verdict in FAILURES:
                print(verdict, path.stem, name, details[:300], flush=True)
        if self.args.least_budget:
            self.compare_least_budget(constraint, judge, case.get("tests", []))

    def check_mode(
        self, constraint: guideway.Constraint, judge: Callable[[bytes], str], name: str, schema: str
    ) -> tuple[str, str]:
        """A verdict, and the details of a failure."""
        mode, rng = MODES[name], random.Random(f"{self.args.seed} {schema} {name}")
        words = rng.sample(BANNED, rng.randint(1, len(BANNED))) if mode.bans else []
        try:
            constraint = self.compiler.ban_words(words, constraint) if words else constraint
        except guideway.Error as error:
            return "unsatisfiable" if error.code == "unsatisfiable" else "error", f"{words} {error}"
        budget, output, times, verdict = None, bytearray(), [0.0], "error"
        try:
            # The first step includes making the matcher, and finding the least budget.
            start = time.thread_time()
            budget = choose_budget(mode.budget, constraint, rng)
            matcher = guideway.Matcher(constraint, max_tokens=budget)
            times[0] = time.thread_time() - start
            verdict = self.walk(matcher, budget, mode.budget, rng, output, times)
        except guideway.Error as error:
            return "error", f"{words} {budget} {error} after {bytes(output[-100:])!a}"
        finally:
            self.milliseconds[name].extend(1e3 * seconds for seconds in times)
            step = f"{schema}, step {times.index(max(times))}"
            self.slowest[name] = max(self.slowest.get(name, (0, "")), (1e3 * max(times), step))
        if verdict == "finished":
            verdict = judge(bytes(output)) if is_clean(bytes(output), words) else "unclean"
        return verdict, f"{words} {budget} {bytes(output)!a}"

    def walk(
        self,
        matcher: guideway.Matcher,
        budget: int | None,
        kind: str,
        rng: random.Random,
        output: bytearray,
        times: list[float],
    ) -> str:
        """Adds to the output and the times. Under a tight budget it stops only when it must."""
        is_tight = kind in ("least", "tight")
        steps = budget if budget and is_tight else STEPS_WITHOUT_A_TIGHT_BUDGET
        for step in range(steps):
            if step:
                times.append(0)
            start = time.thread_time()
            try:
                matcher.fill_mask(self.mask)
            finally:
                times[-1] += time.thread_time() - start
            token = self.choose_token(rng, closes=not is_tight and rng.random() < 0.7)
            if token is None:
                return "stuck"
            start = time.thread_time()
            is_taken = matcher.accept(token)
            times[-1] += time.thread_time() - start
            if not is_taken:
                return "stuck"
            if matcher.is_finished():
                return "finished"
            output += self.vocabulary.token_bytes(token)
        return "late" if is_tight else "unfinished"

    def choose_token(self, rng: random.Random, closes: bool) -> int | None:
        """An allowed token. Single bytes are favoured, since they make for more structure."""
        for byte in rng.choice(PUNCTUATION) if closes else ():
            token = self.bytes[byte]
            if self.mask.item(token >> 5) >> (token & 31) & 1:
                return token
        words = self.mask[:3].nonzero()[0] if rng.random() < 0.5 else ()  # Low ids are bytes.
        if not len(words) and not len(words := (self.mask != 0).nonzero()[0]):
            return None
        word = int(words[rng.randrange(len(words))])
        bits, first = self.mask.item(word), rng.randrange(32)
        return 32 * word + next(i % 32 for i in range(first, first + 32) if bits >> i % 32 & 1)

    def compare_least_budget(
        self, constraint: guideway.Constraint, judge: Callable[[str], str], tests: list[Any]
    ) -> None:
        def is_valid(text: str) -> bool:
            # The validator knows few formats, and does not mind the others being emptied.
            matcher = guideway.Matcher(constraint)
            return judge(text) == "valid" and matcher.accept_text(text) and matcher.is_complete()

        if examples := [test["data"] for test in tests if test["valid"]]:
            shortest = shrink(min(examples, key=lambda value: len(compact(value))), is_valid)
            tokens = len(self.tokenizer.encode(shortest, add_special_tokens=False).ids)
            is_close = least_budget(constraint) <= 1.25 * tokens + 2
            self.counts["least budget"]["close" if is_close else "far"] += 1

    def report(self) -> None:
        print(f"\n{'mode':10}{'steps':>9}{'p50':>8}{'p99':>8}{'p99.9':>8}{'slowest':>9} (CPU ms)")
        for name, times in self.milliseconds.items():
            percentiles = "".join(f"{ms:8.3f}" for ms in np.percentile(times, [50, 99, 99.9]))
            slowest, where = self.slowest[name]
            print(f"{name:10}{len(times):9}{percentiles}{slowest:9.2f} {where}")
        print()
        for name, counts in self.counts.items():
            print(f"{name}: {json.dumps(dict(sorted(counts.items())))}")
        print(f"failures: {self.failures()}")

    def failures(self) -> int:
        return sum(counts[verdict] for counts in self.counts.values() for verdict in FAILURES)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("maskbench", type=Path, help="a folder of schemas, or one of its files")
    parser.add_argument("tokenizer", type=Path)
    parser.add_argument("--every", type=int, default=1, help="take every nth schema")
    parser.add_argument("--offset", type=int, default=0, help="the first schema to take")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--key-order", choices=["required", "declared", "any"], default="required")
    parser.add_argument("--modes", nargs="+", choices=list(MODES), default=list(MODES))
    validation = parser.add_mutually_exclusive_group()
    validation.add_argument("--no-validate", action="store_true", help="do not run jsonschema")
    validation.add_argument("--least-budget", action="store_true", help="see above")
    args = parser.parse_args()
    jsonschema._keywords.re = jsonschema._utils.re = SimpleNamespace(search=ecma_search)
    decimal.getcontext().prec = 1000
    paths = sorted(args.maskbench.glob("*.json")) if args.maskbench.is_dir() else [args.maskbench]
    walker = Walker(args)
    for path in paths[args.offset :: args.every]:
        walker.check_schema(path)
    walker.report()
    sys.exit(walker.failures() > 0)


if __name__ == "__main__":
    main()
