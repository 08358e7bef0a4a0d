"""Times what a scheduler does for one step of 256 constrained requests, under each backend.

Run it where vLLM or SGLang 1.0 is installed. It calls the engine's own classes, and no model runs.
The requests share 32 of MaskBench's schemas, with Qwen3's vocabulary. A step fills the masks, for a
draft too if there is one, and then accepts a token.
"""

import argparse
import importlib.util
import json
import os
import shutil
import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Protocol

import numpy as np
import torch
import transformers

REQUESTS, SCHEMAS, STEPS, DRAFT = 256, 32, 40, 4
WIDTH, STOP = 151_936, 151_645
Case = tuple[str, list[int]]  # A schema, and the tokens of an instance.


class Scheduler(Protocol):
    def admit(self, schema: str) -> Any:
        """The request. It raises if the backend refuses the schema."""

    def step(self, requests: list[Any], drafts: list[list[int]], tokens: list[int]) -> float:
        """The seconds that it took. It raises if a token is refused."""


class Vllm:
    BACKENDS = ("guideway", "xgrammar", "guidance")

    def __init__(self, config: Any) -> None:
        from vllm.v1.engine.input_processor import InputProcessor
        from vllm.v1.structured_output import StructuredOutputManager

        self.front_end, self.manager = InputProcessor(config), StructuredOutputManager(config)

    @staticmethod
    @contextmanager
    def start(folder: str, backend: str, draft: int) -> Iterator[Scheduler]:
        from vllm import AsyncEngineArgs
        from vllm.platforms import current_platform
        from vllm.utils.argparse_utils import FlexibleArgumentParser

        current_platform.device_type = current_platform.device_type or "cpu"
        flags = [f"--model={folder}", f"--max-num-seqs={REQUESTS}"]
        flags.append(f"--structured-outputs-config.backend={backend}")
        if draft:
            flags.append(
                f'--speculative-config={{"method":"ngram","num_speculative_tokens":{draft}}}'
            )
        parsed = AsyncEngineArgs.add_cli_args(FlexibleArgumentParser()).parse_args(flags)
        yield Vllm(AsyncEngineArgs.from_cli_args(parsed).create_engine_config())

    def admit(self, schema: str) -> Any:
        from vllm.sampling_params import SamplingParams, StructuredOutputsParams
        from vllm.v1.request import Request

        params = SamplingParams(structured_outputs=StructuredOutputsParams(json=schema))
        prompt = {"type": "token", "prompt_token_ids": np.array([1], np.int32)}
        sent = self.front_end.process_inputs("id", prompt, params, ("generate",))
        request = Request.from_engine_core_request(sent, None)
        self.manager.grammar_init(request)
        request.structured_output_request._grammar.result()
        assert request.structured_output_request.grammar
        return request

    def step(self, requests: list[Any], drafts: list[list[int]], tokens: list[int]) -> float:
        by_name = {str(i): request for i, request in enumerate(requests)}
        scheduled = {str(i): draft for i, draft in enumerate(drafts) if draft}
        start = time.perf_counter()
        self.manager.grammar_bitmask(by_name, list(by_name), scheduled)
        filling = time.perf_counter() - start
        sampled = [[token] for token in tokens]
        for request, new in zip(requests, sampled, strict=True):
            request.append_output_token_ids(new)
        start = time.perf_counter()
        assert all(map(self.manager.accept_tokens, requests, sampled))
        return filling + time.perf_counter() - start


class Sglang:
    BACKENDS = ("guideway", "xgrammar", "llguidance")

    def __init__(self, backend: Any) -> None:
        self.backend = backend

    @staticmethod
    @contextmanager
    def start(folder: str, backend: str, draft: int) -> Iterator[Scheduler]:
        from sglang.srt.constrained.base_grammar_backend import create_grammar_backend
        from sglang.srt.plugins import load_plugins
        from sglang.srt.runtime_context import get_context

        load_plugins()
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        with get_context().override_server_args(grammar_backend=backend):
            yield Sglang(create_grammar_backend(SimpleNamespace(), tokenizer, WIDTH, {STOP}))

    def admit(self, schema: str) -> Any:
        key = ("json", schema)
        if key not in self.backend.cache:
            self.backend.set_cache(key, self.backend.dispatch_json(schema))
        return self.backend.cache[key].copy()

    def step(self, requests: list[Any], drafts: list[list[int]], tokens: list[int]) -> float:
        from sglang.srt.sampling import grammar_mask

        trees = torch.tensor([[0, *draft] for draft in drafts])
        children = torch.tensor([[*range(1, trees.shape[1]), -1]] * len(requests))
        siblings = torch.full_like(children, -1)
        start = time.perf_counter()
        if drafts[0]:
            grammar_mask._generate_token_bitmask(requests, children, siblings, trees, WIDTH)
        else:
            grammar_mask.build_grammar_mask(requests, vocab_size=WIDTH, device="cpu")
        for request, token in zip(requests, tokens, strict=True):
            request.accept_token(token)
        return time.perf_counter() - start


def instances(maskbench: Path, tokenizer: Any) -> Iterator[Case]:
    for path in sorted(maskbench.glob("Github_easy*.json")):
        case = json.loads(path.read_bytes())
        for test in [test for test in case.get("tests", []) if test["valid"]][:1]:
            if len(tokens := tokenizer.encode(json.dumps(test["data"]))) > STEPS + DRAFT:
                yield json.dumps(case["schema"]), tokens


def takes(scheduler: Scheduler, case: Case) -> bool:
    try:
        request = scheduler.admit(case[0])
        for token in case[1][: STEPS + DRAFT]:
            scheduler.step([request], [[]], [token])
    except Exception:  # Each backend refuses in its own way.
        return False
    return True


def microseconds(starting: AbstractContextManager[Scheduler], cases: list[Case], draft: int) -> int:
    texts = [cases[i % len(cases)][1] for i in range(REQUESTS)]
    with starting as scheduler:
        requests = [scheduler.admit(cases[i % len(cases)][0]) for i in range(REQUESTS)]
        times = [
            scheduler.step(requests, [t[i : i + draft] for t in texts], [t[i] for t in texts])
            for i in range(STEPS)
        ]
    return round(statistics.mean(times[1:]) * 1e6)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="holds maskbench/ and tokenizers/qwen3/")
    data = parser.parse_args().data
    os.environ.update(VLLM_NO_USAGE_STATS="1", VLLM_LOGGING_LEVEL="CRITICAL")
    engine: type[Vllm | Sglang] = Vllm if importlib.util.find_spec("vllm") else Sglang
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(data / "tokenizers/qwen3", folder, dirs_exist_ok=True)
        settings = {"architectures": ["LlamaForCausalLM"], "eos_token_id": STOP}
        transformers.LlamaConfig(vocab_size=WIDTH, **settings).save_pretrained(folder)
        tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
        cases = list(instances(data / "maskbench", tokenizer))[: 2 * SCHEMAS]
        for backend in engine.BACKENDS:
            with engine.start(folder, backend, 0) as scheduler:
                cases = [case for case in cases if takes(scheduler, case)]
        for draft in (0, DRAFT):
            times = {
                backend: microseconds(engine.start(folder, backend, draft), cases[:SCHEMAS], draft)
                for backend in engine.BACKENDS
            }
            ours, *peers = times.values()
            print(f"drafts of {draft}: {times} µs, {min(peers) / ours:.1f} times the quicker peer")


if __name__ == "__main__":
    main()
