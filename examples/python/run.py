"""Runs the examples in this folder, on random logits or through Transformers.

Each example has MESSAGES, MAX_TOKENS, constrain(compiler), and read(output), which does not use
Guideway and raises ValueError if the output is invalid.
"""

import argparse
import importlib
import string
from pathlib import Path
from types import ModuleType

import numpy as np

import guideway

FOLDER = Path(__file__).parent
NAMES = sorted(path.stem for path in FOLDER.glob("*.py") if path.stem != "run")


def chat(example: ModuleType) -> list[dict[str, str]]:
    return [{"role": role, "content": content} for role, content in example.MESSAGES]


class RandomModel:
    """Pure noise over a small vocabulary."""

    WORDS = (
        '{"|": |": "|", "|, "|"}|}}|category|priority|summary|team|order_|confidence|reason|null|'
        "SELECT | FROM |orders|name|arguments|status|<tool_call>|</tool_call>|Ac|me|Glob|ex|ive"
    )

    def __init__(self, seed: int | None = None) -> None:
        tokens = ["<eos>", *string.printable, *self.WORDS.split("|")]
        self.vocabulary = guideway.Vocabulary.from_tokens(tokens, eos_token_ids=[0])
        self.random = np.random.default_rng(seed)

    def generate(self, example: ModuleType, constraint: guideway.Constraint) -> str:
        matcher = guideway.Matcher(constraint, max_tokens=example.MAX_TOKENS)
        mask = np.empty(self.vocabulary.mask_words, np.int32)
        output = b""
        while not matcher.is_finished():
            logits = self.random.standard_normal(self.vocabulary.size, np.float32)
            matcher.fill_mask(mask)
            guideway.apply_mask(mask, logits)
            token = int(logits.argmax())
            matcher.accept(token)
            output += self.vocabulary.token_bytes(token)
        return output.decode()


class TransformersModel:
    def __init__(self, name: str) -> None:
        from transformers import AutoModelForCausalLM, AutoTokenizer

        from guideway.transformers import Generator

        self.tokenizer = AutoTokenizer.from_pretrained(name)
        self.model = AutoModelForCausalLM.from_pretrained(name, dtype="float32")
        self.generator = Generator(self.model, self.tokenizer)
        self.vocabulary = self.generator.compiler.vocabulary

    def generate(self, example: ModuleType, constraint: guideway.Constraint) -> str:
        result = self.generator(
            chat(example), constraint, max_tokens=example.MAX_TOKENS, do_sample=True
        )
        return result.text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("example", nargs="?", choices=NAMES, help="by default, all of them")
    parser.add_argument("--model", help="a chat model's name or folder; by default, random logits")
    arguments = parser.parse_args()
    model = TransformersModel(arguments.model) if arguments.model else RandomModel()
    compiler = guideway.Compiler(model.vocabulary)
    for name in [arguments.example] if arguments.example else NAMES:
        example = importlib.import_module(name)
        output = model.generate(example, example.constrain(compiler))
        print(f"{name}\n  output: {output!r}\n  read:   {example.read(output)!r}")


if __name__ == "__main__":
    main()
