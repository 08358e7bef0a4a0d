"""The main loop, for an environment that holds Guideway and nothing else."""

import json
import random
from array import array

import guideway

tokens = [bytes([byte]) for byte in range(256)] + [b"<eos>"]
vocabulary = guideway.Vocabulary.from_tokens(tokens, eos_token_ids=[256])
schema = {"type": "array", "items": {"enum": ["low", "high"]}, "minItems": 2}
matcher = guideway.Matcher(guideway.Compiler(vocabulary).json_schema(schema), max_tokens=60)

mask = array("i", [0] * vocabulary.mask_words)
output = b""
while not matcher.is_finished():
    logits = array("f", [random.random() for _ in tokens])
    matcher.fill_mask(mask)
    guideway.apply_mask(mask, logits)
    token = logits.index(max(logits))
    assert matcher.accept(token)
    output += vocabulary.token_bytes(token)

items = json.loads(output)
assert len(items) >= 2
assert set(items) <= {"low", "high"}
print(items)
