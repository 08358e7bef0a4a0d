"""Constrained decoding: masks that keep a language model inside a schema, regex or grammar."""

from guideway import _tokenizer
from guideway._agents import Reply, ToolCall, ToolFormat
from guideway._core import (
    Cancellation,
    Compiler,
    Constraint,
    Matcher,
    ReplyDelta,
    ReplyReader,
    Unenforced,
    Vocabulary,
    apply_mask,
    fill_masks,
)
from guideway._error import Error

Vocabulary.from_transformers = staticmethod(_tokenizer.from_transformers)  # type: ignore[method-assign]

__all__ = [
    "Cancellation",
    "Compiler",
    "Constraint",
    "Error",
    "Matcher",
    "Reply",
    "ReplyDelta",
    "ReplyReader",
    "ToolCall",
    "ToolFormat",
    "Unenforced",
    "Vocabulary",
    "apply_mask",
    "fill_masks",
]
