"""Constrained decoding with Hugging Face Transformers."""

from guideway.transformers._generator import Generator
from guideway.transformers._output import Result, Stream
from guideway.transformers._processor import LogitsProcessor

__all__ = ["Generator", "LogitsProcessor", "Result", "Stream"]
