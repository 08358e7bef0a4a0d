"""Draft trees in any release of SGLang, beside its own walk of them. No model runs."""

import random
from types import SimpleNamespace

import pytest

pytest.importorskip("sglang")

import numpy as np
import torch
from served import STOP, WIDTH, allowed, is_free
from sglang.srt.constrained.base_grammar_backend import create_grammar_backend
from sglang.srt.plugins import load_plugins
from sglang.srt.runtime_context import get_context
from transformers import AutoTokenizer

from guideway.sglang import _drafts, _hooks


@pytest.fixture
def server(model_folder):
    load_plugins()
    tokenizer = AutoTokenizer.from_pretrained(model_folder)
    settings = {"grammar_backend": "guideway", "reasoning_parser": "deepseek-r1"}
    with get_context().override_server_args(**settings):
        backend = create_grammar_backend(None, tokenizer, WIDTH, {STOP})

        def admit(regex, reasoning=False):
            grammar = backend._init_value_dispatch(("regex", regex), reasoning)
            return SimpleNamespace(rid=regex, grammar=grammar)

        yield SimpleNamespace(admit=admit, encode=tokenizer.encode)


def random_tree(pick, words, size):
    """Each node's first child, next sibling and token."""
    children, siblings = [-1] * size, [-1] * size
    for node in reversed(range(1, size)):
        parent = pick.randrange(node)
        siblings[node], children[parent] = children[parent], node
    return children, siblings, pick.choices(words, k=size)


def test_a_batch_of_trees_has_the_masks_of_sglang_s_own_walk(server):
    module, pick, size = _hooks._module(_hooks._TREES), random.Random(1), 7
    requests = [SimpleNamespace(rid="free", grammar=None), server.admit("[ab]+", reasoning=True)]
    requests += map(server.admit, ["(ab?)+", "[ab]{2}", "b+a"])
    grammars = [request.grammar for request in requests]
    owners = requests if "spec_utils" in module.__name__ else grammars
    words = [*(server.encode(word)[0] for word in ("a", "b", "</think>")), STOP, WIDTH]
    for _ in range(30):
        trees = torch.tensor([random_tree(pick, words, size) for _ in grammars]).unbind(1)
        masks, applier = getattr(module, _hooks._FILL_TREES)(owners, *trees, WIDTH)
        assert type(applier).__module__.startswith("guideway")
        assert is_free(masks[:size])
        for i, grammar in enumerate(grammars[1:], 1):
            expected = grammar.allocate_vocab_mask(WIDTH, size, "cpu")
            module.traverse_tree(*(part[i] for part in trees), grammar, expected, WIDTH)
            for row, own in zip(masks[i * size :], expected, strict=False):
                # No output reaches a row that SGLang leaves free, unless it is still thinking.
                assert torch.equal(row, own) or (is_free(own) and allowed(row) == [STOP])


def test_a_proposal_replaces_an_n_gram_tree(server):
    requests, size = [server.admit("One, two[a-z]"), server.admit("a", reasoning=True)], 6
    tokens, ancestors = np.arange(2 * size), np.ones(2 * size * size, np.int64)
    worker, batch = SimpleNamespace(draft_token_num=size), SimpleNamespace(reqs=requests)
    _drafts.propose((tokens, ancestors), worker, batch)
    assert tokens.tolist() == [0, *server.encode("One, two"), 0, 0, *range(size, 2 * size)]
    rows = ["".join(map(str, row)) for row in ancestors.reshape(-1, size)]
    assert rows == ["100000", "110000", "111000", "111100", "100010", "100001", *["111111"] * size]
