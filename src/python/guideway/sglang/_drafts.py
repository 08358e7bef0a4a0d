"""Masks for SGLang's draft trees, and drafts from the constraint.

A request's tree is a row of tokens. The first is the output's last token, and each other comes
after its parent and its elder siblings.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from guideway._core import Batch
from guideway._serving.cursor import fill_masks
from guideway.sglang._backend import answering, empty_masks


def fill_trees(
    module: Any,
    original: Callable[..., Any],
    owners: Sequence[Any],
    children: Any,
    siblings: Any,
    tokens: Any,
    vocab_size: int,
) -> Any:
    """Returns the masks, and a grammar that applies them. An owner is a request or its grammar."""
    grammars = [owner.grammar if hasattr(owner, "rid") else owner for owner in owners]
    plain = list(map(answering, grammars))
    if not any(plain):
        return original(owners, children, siblings, tokens, vocab_size)
    masks, size = empty_masks(vocab_size, tokens.numel()), tokens.shape[1]
    parents, drafts = _parents(children.numpy(), siblings.numpy())[:, 1:], tokens.numpy()[:, 1:]
    fill_masks(
        Batch(masks.numpy()),
        [grammar and grammar.ready() for grammar in plain],
        drafts=np.where((parents >= 0) & (drafts < vocab_size), drafts, -1),
        parents=np.maximum(parents - 1, -1),
    )
    for i, grammar in enumerate(grammars):
        if grammar is not None and plain[i] is None:
            rows = masks[i * size : (i + 1) * size]
            module.traverse_tree(children[i], siblings[i], tokens[i], grammar, rows, vocab_size)
    return masks, next(filter(None, plain))


def _parents(children: Any, siblings: Any) -> Any:
    """From each node's first child and next sibling. In all three, -1 is none."""
    count, size = children.shape
    parents, trees = np.full((count, size + 1), -1), np.arange(count)  # -1 is a spare column.
    for node in range(size):
        parents[trees, children[:, node]] = node
        parents[trees, siblings[:, node]] = parents[:, node]
    return parents[:, :size]


def propose(result: tuple[Any, Any], worker: Any, batch: Any) -> None:
    """Puts a proposal in place of each n-gram tree, where the constraint has one."""
    size = worker.draft_token_num
    tokens, ancestors = result[0].reshape(-1, size), result[1].reshape(-1, size, size)
    for i, req in enumerate(batch.reqs):
        if (grammar := answering(req.grammar)) and (draft := grammar.ready().propose(size - 1)):
            end = 1 + len(draft)
            tokens[i, 1:] = draft + [0] * (size - end)
            # A chain, and then spare children of the root, as SGLang pads a tree.
            ancestors[i] = np.eye(size)
            ancestors[i, :end, :end] = np.tri(end)
            ancestors[i, :, 0] = 1
