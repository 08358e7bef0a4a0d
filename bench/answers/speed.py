"""Times greedy answers to the extraction and tool tasks, one at a time, under each engine.

By default it runs Transformers, and needs what `python -m bench.answers` does. With --gguf it runs
llama.cpp, through the program llama_drafts, and needs llama-cpp-python to turn schemas into GBNF.

The unconstrained model writes as many tokens as Guideway did, whatever they are.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from guideway.torch import apply_mask
from guideway.transformers import Generator

from ..compare.dialects import CALL_CLOSE, CALL_OPEN
from .engines import Engines, Masked
from .item import Item, Json
from .prompts import messages
from .tasks import generate

TASKS = ("extraction", "tools")
OURS, UNDRAFTED, FREE = "Guideway", "Guideway, no drafts", "Unconstrained"
# An item, and whether its prompt names the keys.
Question = tuple[Item, bool]


def _encode(tokenizer: Any, question: Question) -> list[int]:
    ids: list[int] = tokenizer.apply_chat_template(
        messages(*question), add_generation_prompt=True, return_dict=False
    )
    return ids


def _timed(call: Callable[[], list[int]]) -> Json:
    start = time.perf_counter()
    tokens = call()
    return {"seconds": time.perf_counter() - start, "tokens": tokens}


class _PeerProcessor:
    def __init__(self, decoder: Masked, prompt_length: int) -> None:
        self._decoder, self._prompt_length = decoder, prompt_length

    def __call__(self, input_ids: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        if input_ids.shape[1] > self._prompt_length:
            self._decoder.accept(int(input_ids[0, -1]))
        mask = np.zeros((1, -(-scores.shape[1] // 32)), np.int32)
        self._decoder.fill(mask)
        apply_mask(torch.from_numpy(mask), scores)
        return scores


class InTransformers:
    """No compile is timed, since an engine's server would do that while it reads the prompt."""

    def __init__(self, name: str, tokenizer: Any) -> None:
        self._model = transformers.AutoModelForCausalLM.from_pretrained(name, dtype="float32")
        self._tokenizer, self._engines = tokenizer, Engines(tokenizer)
        self._generator = Generator(self._model, tokenizer)

    def _generate(self, prompt: list[int], **options: Any) -> list[int]:
        ids = torch.tensor([prompt])
        output = self._model.generate(
            ids, attention_mask=torch.ones_like(ids), do_sample=False, **options
        )
        tokens: list[int] = output[0, len(prompt) :].tolist()
        return tokens

    def _guided(self, question: Question, constraint: Any, **options: Any) -> list[int]:
        result = self._generator(
            messages(*question), constraint, max_tokens=question[0].max_tokens, **options
        )
        return [*result.tokens, self._tokenizer.eos_token_id]

    def run(self, question: Question) -> Json:
        item, prompt = question[0], _encode(self._tokenizer, question)
        compiler, plain = self._generator.compiler, partial(self._generate, prompt)
        constraint = (
            compiler.tools(item.tools, "hermes", tool_choice="required")
            if item.tools
            else compiler.json_schema(item.schema)
        )
        guided = partial(self._guided, question, constraint, do_sample=False)
        outputs = {OURS: _timed(guided), UNDRAFTED: _timed(partial(guided, max_draft=0))}
        length = len(outputs[OURS]["tokens"])
        outputs[FREE] = _timed(partial(plain, min_new_tokens=length, max_new_tokens=length))
        for name, peer in ("XGrammar", Engines.xgrammar), ("llguidance", Engines.llguidance):
            masks = [_PeerProcessor(peer(self._engines, item), len(prompt))]
            masked = partial(plain, logits_processor=masks, max_new_tokens=item.max_tokens)
            outputs[name] = _timed(masked)
        reading = _timed(partial(plain, max_new_tokens=1))["seconds"]
        # Each call has read the prompt, and so has had its first token for nothing.
        for output in outputs.values():
            output["seconds"] -= reading
        return {"prompt": reading, "outputs": outputs, "free": 1}


def _gbnf(item: Item) -> str:
    convert = import_module("llama_cpp.llama_grammar").json_schema_to_gbnf
    if not item.tools:
        return str(convert(json.dumps(item.schema)))
    calls = [
        {
            "properties": {"name": {"const": each["name"]}, "arguments": each["parameters"]},
            "required": ["name", "arguments"],
        }
        for each in (tool["function"] for tool in item.tools)
    ]
    rules = ("\n" + convert(json.dumps({"anyOf": calls}))).replace("\nroot ::=", "\ncall ::=")
    return f"root ::= {json.dumps(CALL_OPEN)} call {json.dumps(CALL_CLOSE)}{rules}"


def in_llama_cpp(arguments: Any, tokenizer: Any, questions: Sequence[Question]) -> list[Json]:
    def case(question: Question) -> Json:
        item = question[0]
        return {
            "prompt": _encode(tokenizer, question),
            "max_tokens": item.max_tokens,
            "gbnf": _gbnf(item),
            "tools" if item.tools else "schema": json.dumps(item.tools or item.schema),
        }

    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "cases.json")
        file.write_text(json.dumps([case(question) for question in questions]))
        command = [arguments.program, arguments.gguf, file, str(arguments.threads)]
        lines = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.splitlines()
    return [json.loads(line) for line in lines]


def rows(task: str, runs: Sequence[Json]) -> Iterator[str]:
    def speeds(name: str) -> tuple[float, float]:
        """Tokens a second after the prompt, and with it."""
        tokens = sum(len(run["outputs"][name]["tokens"]) for run in runs)
        seconds = sum(run["outputs"][name]["seconds"] for run in runs)
        free = sum(run.get("free", 0) for run in runs)
        return (tokens - free) / seconds, tokens / (seconds + sum(run["prompt"] for run in runs))

    base = speeds(FREE)
    for name in runs[0]["outputs"]:
        after, whole = speeds(name)
        yield f"| {task} | {name} | {after:.1f} | {after / base[0]:.2f} | {whole / base[1]:.2f} |"
    same = sum(
        run["outputs"][OURS]["tokens"] == run["outputs"][UNDRAFTED]["tokens"] for run in runs
    )
    yield f"| {task} | The same with and without drafts | {same} of {len(runs)} | | |"


def main() -> None:
    parser = argparse.ArgumentParser("python -m bench.answers.speed", description=__doc__)
    add = parser.add_argument
    add("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    add("--items", type=int, default=20, metavar="N", help="of each task (20)")
    add("--seed", type=int, default=0, help="chooses the items (0)")
    add("--threads", type=int, default=os.cpu_count(), metavar="N", help="default: one a core")
    add("--gguf", type=Path, help="the same model, for llama.cpp")
    add("--program", type=Path, default=Path("build/llama/llama_drafts"))
    arguments = parser.parse_args()
    torch.set_num_threads(arguments.threads)
    tokenizer = transformers.AutoTokenizer.from_pretrained(arguments.model)
    engine = None if arguments.gguf else InTransformers(arguments.model, tokenizer)
    print("| Task | Method | Tokens a second | Ratio | Ratio, with the prompt's time |")
    print("|---|---|---|---|---|")
    for task in TASKS:
        items = generate(task, arguments.seed, arguments.items)
        questions = [(item, i % 2 == 0) for i, item in enumerate(items)]
        runs = (
            [engine.run(question) for question in questions]
            if engine
            else in_llama_cpp(arguments, tokenizer, questions)
        )
        print(*rows(task, runs), sep="\n", flush=True)


if __name__ == "__main__":
    main()
