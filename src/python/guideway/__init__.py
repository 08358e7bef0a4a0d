"""Constrained decoding: masks that keep a language model inside a schema, regex or grammar."""

from guideway import _tokenizer
from guideway._agents import Reply, ToolCall, ToolFormat
from guideway._batch import StepResults
from guideway._core import (
    Batch,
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
    "Batch",
    "Cancellation",
    "Compiler",
    "Constraint",
    "Error",
    "Matcher",
    "Reply",
    "ReplyDelta",
    "ReplyReader",
    "StepResults",
    "ToolCall",
    "ToolFormat",
    "Unenforced",
    "Vocabulary",
    "apply_mask",
    "fill_masks",
]
