"""Times quotes by whole words beside llguidance's substring_words, in the CPU time of one thread.

The first mask includes the compile. A step accepts a token and fills the next mask. Each source is
new to both engines, and the quotes of it start at random words, so nearly every state is new too.
The exit status is 1 unless the first mask is 2 times and a step 10 times quicker at every size.
"""

import argparse
import ast
import json
import random
import statistics
import sys
import sysconfig
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from importlib import import_module
from pathlib import Path
from time import thread_time

import numpy as np
from tokenizers import Tokenizer

import guideway

FIRST_MASK_TARGET = 2
STEP_TARGET = 10
QUOTE_WORDS = 24
LIFTED_LIMITS = ("initial_lexer_fuel", "step_lexer_fuel", "max_lexer_states", "max_grammar_size")


@dataclass
class Cursor:
    accept: Callable[[int], bool]
    fill: Callable[[], object]
    reset: Callable[[], object]


@dataclass
class Times:
    """In seconds, for each source. A step is the mean over all the source's quotes."""

    first_masks: list[float] = field(default_factory=list)
    steps: list[float] = field(default_factory=list)


class Engines:
    def __init__(self, path: Path, eos: int) -> None:
        vocabulary = guideway.Vocabulary.from_file(path, eos_token_ids=[eos])
        self.compiler = guideway.Compiler(vocabulary)
        self.mask = np.zeros(vocabulary.mask_words, np.int32)
        self.peer = import_module("llguidance")
        self.peer_tokenizer = self.peer.LLTokenizer(str(path), vocabulary.size, eos)
        # Its default limits refuse the largest source.
        self.peer_limits = self.peer.LLParserLimits(**dict.fromkeys(LIFTED_LIMITS, 10**9))

    def ours(self, source: str) -> Callable[[], Cursor]:
        def start() -> Cursor:
            matcher = guideway.Matcher(self.compiler.substring(source, unit="word"))
            return Cursor(matcher.accept, partial(matcher.fill_mask, self.mask), matcher.reset)

        return start

    def theirs(self, source: str) -> Callable[[], Cursor]:
        grammar = "start: QUOTE\nQUOTE: %regex " + json.dumps({"substring_words": source})
        target = (self.mask.ctypes.data, self.mask.nbytes)

        def start() -> Cursor:
            matcher = self.peer.LLMatcher(
                self.peer_tokenizer, grammar, log_level=0, limits=self.peer_limits
            )
            fill = partial(matcher.unsafe_compute_mask_ptr, *target)
            return Cursor(matcher.consume_token, fill, matcher.reset)

        return start


def library_prose() -> str:
    """Python's own help topics, and then the docstrings of its library: more than 1 MB."""
    texts = list(import_module("pydoc_data.topics").topics.values())
    for path in sorted(Path(sysconfig.get_path("stdlib")).glob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
                texts.append(ast.get_docstring(node) or "")
    return " ".join(" ".join(texts).split())


def pick_quotes(source: str, tokenizer: Tokenizer, rng: random.Random) -> list[list[int]]:
    words = source.split(" ")
    count = min(max(len(source) // 1000, 1), 50)
    starts = rng.choices(range(max(len(words) - QUOTE_WORDS, 1)), k=count)
    texts = (" ".join(words[start : start + QUOTE_WORDS]) for start in starts)
    return [tokenizer.encode(text, add_special_tokens=False).ids for text in texts]


def measure(start: Callable[[], Cursor], quotes: list[list[int]], times: Times) -> None:
    began = thread_time()
    cursor = start()
    cursor.fill()
    times.first_masks.append(thread_time() - began)
    accept, fill = cursor.accept, cursor.fill
    total = 0.0
    for tokens in quotes:
        began = thread_time()
        for token in tokens:
            if not accept(token):
                raise RuntimeError("a quote was refused")
            fill()
        total += thread_time() - began
        cursor.reset()
    times.steps.append(total / sum(map(len, quotes)))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tokenizer", type=Path, help="a byte-level tokenizer.json")
    parser.add_argument("--eos", type=int, required=True, help="the stop token")
    parser.add_argument("--text", type=Path, help="prose to cut the sources from")
    parser.add_argument(
        "--sizes", type=int, nargs="+", default=[300, 1000, 10_000, 100_000, 1_000_000]
    )
    arguments = parser.parse_args()
    prose = arguments.text.read_text("utf-8") if arguments.text else library_prose()
    if len(prose) < max(arguments.sizes) + 100:
        parser.error(f"the text has only {len(prose)} characters")
    tokenizer = Tokenizer.from_file(str(arguments.tokenizer))
    engines = Engines(arguments.tokenizer, arguments.eos)
    rng = random.Random(0)

    print("Medians over the sources, in microseconds.\n")
    print("| Characters | First mask | llguidance | Ratio | Step | llguidance | Ratio |")
    print("|--:|--:|--:|--:|--:|--:|--:|")
    is_met = True
    for size in arguments.sizes:
        ours, theirs = Times(), Times()
        count = min(max(1_000_000 // size, 3), 41)
        for offset in rng.sample(range(len(prose) - size), count):
            source = prose[offset : offset + size]
            quotes = pick_quotes(source, tokenizer, rng)
            measure(engines.ours(source), quotes, ours)
            measure(engines.theirs(source), quotes, theirs)
        row = f"| {size:,} |"
        for own, other, target in [
            (ours.first_masks, theirs.first_masks, FIRST_MASK_TARGET),
            (ours.steps, theirs.steps, STEP_TARGET),
        ]:
            mine, peers = statistics.median(own) * 1e6, statistics.median(other) * 1e6
            row += f" {mine:,.1f} | {peers:,.1f} | {peers / mine:.1f} |"
            is_met &= peers >= target * mine
        print(row, flush=True)
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
