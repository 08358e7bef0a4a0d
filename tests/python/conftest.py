import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from walking import EOS, TOKENS

import guideway


@pytest.fixture(scope="session")
def compiler():
    """Token n is byte n, 256 is "ab", 257 stops, and 258 is another control token."""
    tokens = [bytes([byte]) for byte in range(256)] + ["ab", "<eos>", "<end>"]
    vocabulary = guideway.Vocabulary.from_tokens(
        tokens, eos_token_ids=[257], control_token_ids=[258]
    )
    return guideway.Compiler(vocabulary)


@pytest.fixture(scope="session")
def walker():
    """A compiler for the walks in walking.py."""
    return guideway.Compiler(guideway.Vocabulary.from_tokens(TOKENS, eos_token_ids=[EOS]))


@pytest.fixture(scope="session")
def on_a_small_stack():
    usual = threading.stack_size(512 << 10)
    with ThreadPoolExecutor(1) as pool:
        pool.submit(int).result()
        threading.stack_size(usual)
        yield lambda work: pool.submit(work).result()
