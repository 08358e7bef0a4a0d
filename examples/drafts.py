"""Shows which tokens of a model's answer came from Guideway's drafts, and so cost it no pass.

python examples/drafts.py [MODEL]
"""

import sys
from collections.abc import Sequence

import guideway

PROMPT = (
    "Extract the booking as JSON, with guest_name, hotel, city and nights: Dear Maria Okafor, your "
    "stay at Juniper Lodge in Cape Town is confirmed for 4 nights."
)
FIELDS = {"guest_name": "string", "hotel": "string", "city": "string", "nights": "integer"}
SCHEMA = {
    "type": "object",
    "properties": {name: {"type": kind} for name, kind in FIELDS.items()},
    "required": list(FIELDS),
}


def show(constraint: guideway.Constraint, prompt: Sequence[int], output: Sequence[int]) -> str:
    """The output with each accepted draft between « and », and the number of passes."""
    matcher, spell = guideway.Matcher(constraint, prompt=prompt), constraint.vocabulary.token_bytes
    text, done, passes = b"", 0, 0
    while done <= len(output):
        right = 0
        for drafted, token in zip(matcher.propose(16), output[done:], strict=False):
            if drafted != token:
                break
            right += 1
        # The pass that checks a draft also gives the token after its right part.
        tokens = output[done : done + right + 1]
        if right:
            text += "«".encode() + b"".join(map(spell, tokens[:right])) + "»".encode()
        text += b"".join(map(spell, tokens[right:]))
        assert all(map(matcher.accept, tokens))
        done, passes = done + right + 1, passes + 1
    return f"{text.decode(errors='replace')}\n{len(output) + 1} tokens in {passes} passes"


def main(name: str = "HuggingFaceTB/SmolLM2-135M-Instruct") -> None:
    from transformers import AutoModelForCausalLM, AutoTokenizer

    from guideway.transformers import Generator

    tokenizer = AutoTokenizer.from_pretrained(name)
    generate = Generator(AutoModelForCausalLM.from_pretrained(name, dtype="float32"), tokenizer)
    constraint = generate.compiler.json_schema(SCHEMA)
    print(show(constraint, tokenizer.encode(PROMPT), generate(PROMPT, constraint).tokens))


if __name__ == "__main__":
    main(*sys.argv[1:])
