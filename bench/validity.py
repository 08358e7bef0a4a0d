"""Counts the valid outputs of a real model on each example, with Guideway and without.

    python bench/validity.py transformers MODEL
    python bench/validity.py llama.cpp MODEL_GGUF --program build/llama/llama_sample

An output is valid if the example's own read() takes it, and finished if it has a stop token within
the example's budget. Each example's samples are decoded as one batch, from fixed seeds.
"""

import argparse
import importlib
import json
import subprocess
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

import guideway

sys.path.insert(0, str(Path(__file__).parents[1] / "examples" / "python"))
import run  # noqa: E402

SAMPLING = {"temperature": 1.0, "top_k": 50}  # The defaults of Transformers.
Output = tuple[str, bool]  # The text, and whether it finished.


class Transformers(run.TransformersModel):
    def __init__(self, arguments: argparse.Namespace) -> None:
        import torch

        torch.set_num_threads(arguments.threads)
        torch.set_grad_enabled(False)
        super().__init__(arguments.model)
        self.compiler = guideway.Compiler(self.vocabulary)

    def sample(self, example: ModuleType, count: int, constrained: bool) -> list[Output]:
        import torch

        from guideway.transformers import LogitsProcessor

        prompt = self.tokenizer.apply_chat_template(
            run.chat(example), add_generation_prompt=True, return_dict=True, return_tensors="pt"
        )["input_ids"]
        cache = self.model(prompt[:, :-1], logits_to_keep=1).past_key_values
        cache.batch_repeat_interleave(count)
        guide = LogitsProcessor(example.constrain(self.compiler), max_tokens=example.MAX_TOKENS)
        torch.manual_seed(0)
        ids = self.model.generate(
            prompt.repeat(count, 1),
            attention_mask=torch.ones_like(prompt).repeat(count, 1),
            past_key_values=cache,
            logits_processor=[guide] if constrained else [],
            max_new_tokens=example.MAX_TOKENS,
            do_sample=True,
            **SAMPLING,
        )
        return [self.decode(row) for row in ids[:, prompt.shape[1] :].tolist()]

    def decode(self, ids: list[int]) -> Output:
        stops = self.vocabulary.eos_token_ids
        end = next((i for i, token in enumerate(ids) if token in stops), None)
        return self.tokenizer.decode(ids[:end]), end is not None


class Describer:
    """Stands in for a Compiler, and describes to llama_sample the call that an example makes."""

    def json_schema(self, schema: Any, *, whitespace: str) -> object:
        schema = schema if isinstance(schema, dict) else schema.model_json_schema()
        spaced = {"spaced": True, "flexible": False}[whitespace]
        return self.request({"json": schema, "disable_any_whitespace": spaced})

    def regex(self, pattern: str) -> object:
        return self.request({"regex": pattern})

    def ebnf(self, grammar: str) -> object:
        return self.request({"grammar": grammar})

    def choice(self, texts: list[str]) -> object:
        return self.request({"choice": texts})

    def request(self, request: object) -> object:
        return {"request": json.dumps(request)}

    def ban_words(self, words: list[str], *, ignore_case: bool) -> object:
        return {"ban": words, "ignore_case": ignore_case}

    def tools(self, tools: object, format: str, *, tool_choice: str) -> object:
        if tool_choice != "auto":
            raise ValueError('llama_sample has only tool_choice="auto"')
        return {"tools": json.dumps(tools), "format": format}


class LlamaCpp:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self.command = [arguments.program, arguments.model, str(arguments.threads)]

    def sample(self, example: ModuleType, count: int, constrained: bool) -> list[Output]:
        job = {
            "messages": run.chat(example),
            "constraint": example.constrain(Describer()) if constrained else None,
            "max_tokens": example.MAX_TOKENS,
            "samples": count,
            **SAMPLING,
        }
        printed = subprocess.check_output(self.command, input=json.dumps(job).encode())
        return [(text, finished) for text, finished in json.loads(printed)]


def is_valid(example: ModuleType, text: str) -> bool:
    try:
        example.read(text)
    except ValueError:
        return False
    return True


def main() -> int:
    engines = {"transformers": Transformers, "llama.cpp": LlamaCpp}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("engine", choices=engines)
    parser.add_argument("model")
    parser.add_argument("--program", default="llama_sample", help="the path of llama_sample")
    parser.add_argument("--examples", nargs="+", choices=run.NAMES, default=run.NAMES)
    parser.add_argument("--samples", type=int, default=100)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--show", action="store_true", help="print each output to standard error")
    arguments = parser.parse_args()
    engine = engines[arguments.engine](arguments)

    all_good = True
    print(f"{'example':18} {'constraint':10}  valid and finished  valid  finished  distinct")
    for name in arguments.examples:
        example = importlib.import_module(name)
        for constrained in (True, False):
            outputs = engine.sample(example, arguments.samples, constrained)
            if arguments.show:
                print(*((name, constrained, *each) for each in outputs), sep="\n", file=sys.stderr)
            valid = [finished for text, finished in outputs if is_valid(example, text)]
            all_good &= not constrained or sum(valid) == arguments.samples
            print(
                f"{name:18} {'Guideway' if constrained else 'none':10}  {sum(valid):18}"
                f"  {len(valid):5}  {sum(finished for _, finished in outputs):8}"
                f"  {len(set(outputs)):8}",
                flush=True,
            )
    return 0 if all_good else 1


if __name__ == "__main__":
    sys.exit(main())
