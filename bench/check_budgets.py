"""Walks each MaskBench schema at random under token budgets, and has jsonschema read the outputs.

It also compares the least budget with the tokens of the shortest valid instance that it can find
by shrinking the shortest example: every part is taken out or emptied that can be.
"""

import argparse
import decimal
import json
import random
import re
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import jsonschema
import numpy as np
import referencing
from tokenizers import Tokenizer

import guideway

LARGEST_BUDGET = 200
MOST_SHRINKING_STEPS = 300
ECMA_SPELLINGS = {".": r"[^\n\r\u2028\u2029]", "$": r"\Z"}
FORMATS = jsonschema.FormatChecker(["date", "ipv4", "ipv6", "uuid"])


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
        return int(error.message.split(": ")[-1].split()[0])
    raise AssertionError("no output fits in no tokens")


def walk(constraint: guideway.Constraint, budget: int, rng: random.Random) -> bytes | None:
    """Stops only when it must. None if the budget runs out first."""
    vocabulary = constraint.vocabulary
    matcher = guideway.Matcher(constraint, max_tokens=budget)
    mask, output = np.zeros(vocabulary.mask_words, np.uint32), b""
    for _ in range(budget):
        matcher.fill_mask(mask)
        # Low ids are single bytes, and favouring them makes for more structure.
        words = np.flatnonzero(mask[:3] if rng.random() < 0.5 and mask[:3].any() else mask)
        word = int(words[rng.randrange(len(words))])
        token = 32 * word + rng.choice([bit for bit in range(32) if int(mask[word]) >> bit & 1])
        if not matcher.accept(token):
            raise AssertionError("the mask and accept() disagree")
        if matcher.is_finished():
            return output
        output += vocabulary.token_bytes(token)
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("maskbench", type=Path)
    parser.add_argument("tokenizer", type=Path)
    parser.add_argument("--every", type=int, default=1)
    parser.add_argument("--key-order", choices=["declared", "any"], default="declared")
    args = parser.parse_args()
    jsonschema._keywords.re = jsonschema._utils.re = SimpleNamespace(search=ecma_search)
    decimal.getcontext().prec = 1000
    compiler = guideway.Compiler(guideway.Vocabulary.from_file(args.tokenizer))
    tokenizer = Tokenizer.from_file(str(args.tokenizer))

    counts: Counter[str] = Counter()
    for path in sorted(args.maskbench.glob("*.json"))[:: args.every]:
        case, rng = json.loads(path.read_text("utf-8")), random.Random(path.name)
        source = json.dumps(case["schema"])
        try:
            constraint = compiler.json_schema(source, key_order=args.key_order)
        except guideway.Error:
            counts["refused"] += 1
            continue
        least, judge = least_budget(constraint), make_judge(source)
        most = max(least, LARGEST_BUDGET)
        for budget in (least, rng.randint(least, min(least + 20, most)), rng.randint(least, most)):
            output = walk(constraint, budget, rng)
            verdict = "late" if output is None else judge(output)
            counts.update(["walks", verdict])
            if verdict in ("late", "invalid"):
                print(verdict, path.name, budget, ascii(output))

        def is_valid(text: str, constraint: Any = constraint, judge: Any = judge) -> bool:
            # The validator knows few formats, and does not mind the others being emptied.
            matcher = guideway.Matcher(constraint)
            return judge(text) == "valid" and matcher.accept_text(text) and matcher.is_complete()

        if examples := [test["data"] for test in case.get("tests", []) if test["valid"]]:
            shortest = shrink(min(examples, key=lambda value: len(compact(value))), is_valid)
            tokens = len(tokenizer.encode(shortest, add_special_tokens=False).ids)
            counts["least_budget_close" if least <= 1.25 * tokens + 2 else "least_budget_far"] += 1
    print(json.dumps(counts))


if __name__ == "__main__":
    main()
