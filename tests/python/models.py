"""Tokenizers for tests that run on a made-up one, and on a real one too where there is data."""

import functools
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

import guideway

DATA = os.environ.get("GUIDEWAY_TEST_DATA")
needs_data = pytest.mark.skipif(not DATA, reason="GUIDEWAY_TEST_DATA is not set")


@dataclass
class Model:
    compiler: guideway.Compiler
    encode: Callable[[str], list[int]]

    @property
    def stop(self):
        return self.compiler.vocabulary.eos_token_ids[0]

    def decode(self, tokens):
        return b"".join(map(self.compiler.vocabulary.token_bytes, tokens)).decode(errors="replace")

    def mask(self, matcher):
        """For each token, whether it is allowed."""
        words = np.zeros(self.compiler.vocabulary.mask_words, np.int32)
        matcher.fill_mask(words)
        return np.unpackbits(words.view(np.uint8), bitorder="little").view(bool)

    def follows(self, matcher, tokens):
        """Advances by the tokens, and says whether each was in its mask."""
        for token in tokens:
            if not self.mask(matcher)[token]:
                return False
            assert matcher.accept(token)
        return True


def made_up(words, **options):
    """A token for each byte and each word. Text is cut by longest match."""
    tokens = [bytes([byte]) for byte in range(256)] + [word.encode() for word in words]
    ids, longest = {text: token for token, text in enumerate(tokens)}, max(map(len, tokens))

    def encode(text):
        rest, result = text.encode(), []
        while rest:
            size = next(size for size in range(longest, 0, -1) if rest[:size] in ids)
            result.append(ids[rest[:size]])
            rest = rest[size:]
        return result

    vocabulary = guideway.Vocabulary.from_tokens(
        [*tokens, "<eos>"], eos_token_ids=[len(tokens)], **options
    )
    return Model(guideway.Compiler(vocabulary), encode)


@functools.cache
def real(name):
    folder = Path(DATA, "tokenizers", name)
    tokenizer = pytest.importorskip("tokenizers").Tokenizer.from_file(f"{folder}/tokenizer.json")
    return Model(
        guideway.Compiler(guideway.Vocabulary.from_file(folder)),
        lambda text: tokenizer.encode(text, add_special_tokens=False).ids,
    )
