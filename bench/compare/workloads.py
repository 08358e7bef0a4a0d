"""Which engines run which inputs, on which vocabulary."""

import json
import random
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from . import inputs
from .cases import Case, dumps, schema_case

MODEL = "llama3"
MODELS_BY_SIZE = ("llama2", MODEL, "gemma3")
XGRAMMAR = ("xgrammar-eager", "xgrammar-lazy")
GLRMASK = ("glrmask-static", "glrmask-balanced", "glrmask-dynamic")
EVERY_PEER = ("llguidance", *XGRAMMAR, *GLRMASK, "outlines-core")
# Every engine compiles and runs this first, so that no input pays for setup that was put off.
WARM_UP = schema_case("warm-up", inputs.record({"w": {"type": "string"}}), [{"w": "up"}])


@dataclass(frozen=True)
class Workload:
    name: str
    peers: Sequence[str]
    cases: Callable[[], list[Case]]
    sample: str = ""  # Which schemas these are. Empty for one input that is timed alone.
    model: str = MODEL
    weighs_memory: bool = False  # Whether it starts new processes, and reports their peaks.


def _is_about_regex_syntax(test: dict[str, Any]) -> bool:
    """No engine enforces the format "regex"."""
    reasons = f"{test.get('rust_error')} {test.get('python_error')}"
    return re.search("""is not a ['"]regex['"]""", reasons) is not None


@cache
def _read(file: Path) -> Case:
    content = json.loads(file.read_bytes())
    tests = [test for test in content.get("tests", []) if not _is_about_regex_syntax(test)]
    valid, invalid = ([t["data"] for t in tests if t["valid"] == flag] for flag in (True, False))
    return schema_case(file.stem, content["schema"], valid, invalid)


def maskbench(folder: Path, every: int) -> list[Case]:
    """The schemas with a valid instance. None comes twice, so no compile is a cache hit."""
    cases = map(_read, sorted(folder.glob("*.json"))[::every])
    return list({case.source: case for case in cases if case.valid}.values())


def _shuffled(case: Case) -> Case:
    rng = random.Random(case.name)

    def shuffle(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        return dict(rng.sample(pairs, len(pairs)))

    texts = [dumps(json.loads(text, object_pairs_hook=shuffle)) for text in case.valid]
    return replace(case, valid=texts, any_order=True)


def _samples(folder: Path, thin: float) -> Iterator[Workload]:
    def sample(
        name: str,
        every: int,
        peers: Sequence[str],
        note: str = "",
        change: Callable[[Case], Case | None] = lambda case: case,
        **fields: Any,
    ) -> Workload:
        every = max(1, round(every * thin))
        words = f"1 in {every} of MaskBench's files" if every > 1 else "all of MaskBench"

        def cases() -> list[Case]:
            return list(filter(None, map(change, maskbench(folder, every))))

        return Workload(name, peers, cases, f"{words}{note}", **fields)

    def with_patterns(case: Case) -> Case | None:
        return case if case.source.count('"pattern":') >= 5 else None

    yield sample("maskbench/all", 1, [], weighs_memory=True)
    yield sample("maskbench/llguidance", 5, ["llguidance"], weighs_memory=True)
    yield sample("maskbench/glrmask", 25, ["glrmask-static"])  # Its mode with the quickest masks.
    yield sample("maskbench/modes", 75, ["llguidance", *XGRAMMAR, *GLRMASK])
    yield sample("maskbench/slow", 800, ["glrmask-auto", "outlines-core"])
    yield sample(
        "patterns/maskbench", 10, ["llguidance"], ", with 5 patterns or more", with_patterns
    )
    beside = ["guideway-plain", "llguidance"]
    any_order = partial(replace, any_order=True)
    yield sample("any-order/as-given", 40, beside, "; only Guideway takes any order", any_order)
    yield sample("any-order/shuffled", 100, ["xgrammar-lazy"], ", keys shuffled", _shuffled)
    for name, spare in (("tight", 8), ("loose", 4096)):
        note = f"; only Guideway has a budget, with {spare} tokens to spare"
        yield sample(f"budget/{name}", 40, beside, note, partial(replace, spare_tokens=spare))
    for model in MODELS_BY_SIZE:
        peers = ["llguidance", "xgrammar-lazy", "glrmask-dynamic"]
        yield sample(f"models/{model}", 200, peers, model=model)


def workloads(data: Path, thin: float) -> Iterator[Workload]:
    yield from _samples(data / "maskbench", thin)
    for group in (inputs.large, inputs.grammars, inputs.patterns, inputs.languages, inputs.tools):
        model = "qwen3" if group is inputs.tools else MODEL
        for case in group():
            name = f"{group.__name__}/{case.name}"
            # The other peers have run the same Lark text in the row before.
            peers = ("llguidance", *XGRAMMAR) if case.kind == "lark" else EVERY_PEER
            yield Workload(name, peers, partial(list[Case], [case]), model=model)
