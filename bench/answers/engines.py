"""Each engine through its documented calls, with its own defaults. A peer is imported when used."""

import json
from collections.abc import Callable
from functools import cached_property, partial
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

import guideway

from ..compare.dialects import CALL_CLOSE, CALL_OPEN, call_head
from .decoding import Decoder, Logits
from .item import Item, Json
from .quotes import with_quotes
from .scoring import first_json

Mask = NDArray[np.int32]


class Unconstrained(Decoder):
    """Stops at the end of the first JSON value, since nothing after it is scored."""

    def __init__(self, max_tokens: int, tokenizer: Any) -> None:
        super().__init__(max_tokens)
        self._tokenizer = tokenizer

    def choose(self, logits: Logits) -> int:
        return int(logits.argmax())

    def is_finished(self) -> bool:
        has_stopped: bool = self.tokens[-1] == self._tokenizer.eos_token_id
        return has_stopped or first_json(self._tokenizer.decode(self.tokens)) is not None


class Masked(Decoder):
    """Takes an engine's masks, so that all engines break ties between logits in the same way."""

    def __init__(
        self,
        max_tokens: int,
        stop_token: int,
        fill: Callable[[Mask], object],
        accept: Callable[[int], bool],
    ) -> None:
        super().__init__(max_tokens)
        self._stop_token, self.fill, self.accept = stop_token, fill, accept

    def choose(self, logits: Logits) -> int:
        mask = np.zeros((1, -(-len(logits) // 32)), np.int32)
        self.fill(mask)
        allowed = np.unpackbits(mask.view(np.uint8), count=len(logits), bitorder="little")
        token = int(np.where(allowed, logits, -np.inf).argmax())
        if not self.accept(token):
            raise RuntimeError(f"token {token} was in the mask but refused, after {self.tokens}")
        return token

    def is_finished(self) -> bool:
        return self.tokens[-1] == self._stop_token


class Budgeted(Masked):
    """Guideway with a budget, which is raised to the least that it accepts."""

    def __init__(
        self, constraint: guideway.Constraint, stop_token: int, max_tokens: int, **options: Any
    ) -> None:
        while True:
            try:
                matcher = guideway.Matcher(constraint, max_tokens=max_tokens, **options)
                break
            except guideway.Error as error:
                if "too small" not in error.message:
                    raise
                max_tokens += 1
        super().__init__(max_tokens, stop_token, _filler(matcher), matcher.accept)
        self._matcher = matcher

    def shortened_at(self) -> int | None:
        return self._matcher.shortened_at()


def _filler(matcher: guideway.Matcher) -> Callable[[Mask], None]:
    return lambda mask: matcher.fill_mask(mask[0])


def _required_calls_in_lark(item: Item) -> str:
    """llguidance's structural tags cannot require a call, so this is its documented Lark form."""
    calls = " | ".join(
        f"{json.dumps(call_head(function['name']))} %json {json.dumps(function['parameters'])}"
        for function in (tool["function"] for tool in item.tools)
    )
    return f'start: call ("\\n" call)*\ncall: "{CALL_OPEN}" ({calls}) "}}\\n{CALL_CLOSE}"\n'


class Engines:
    """Makes decoders for a Transformers tokenizer whose size is that of the model's logits."""

    def __init__(self, tokenizer: Any) -> None:
        self.tokenizer = tokenizer
        self._stop_token: int = tokenizer.eos_token_id

    def unconstrained(self, item: Item) -> Decoder:
        return Unconstrained(item.max_tokens, self.tokenizer)

    @cached_property
    def _xgrammar_compiler(self) -> Any:
        lib = import_module("xgrammar")
        return lib.GrammarCompiler(lib.TokenizerInfo.from_huggingface(self.tokenizer))

    def xgrammar(self, item: Item) -> Masked:
        lib, compiler = import_module("xgrammar"), self._xgrammar_compiler
        if item.tools:  # Qwen3's format is Hermes's.
            tag = lib.get_model_structural_tag("qwen_3", item.tools, "required", "disabled")
            matcher = lib.GrammarMatcher(compiler.compile_structural_tag(tag))
        else:
            matcher = lib.GrammarMatcher(compiler.compile_json_schema(item.schema))
        fill = matcher.fill_next_token_bitmask
        return Masked(item.max_tokens, self._stop_token, fill, matcher.accept_token)

    @cached_property
    def _llguidance_tokenizer(self) -> Any:
        return import_module("llguidance.hf").from_tokenizer(self.tokenizer)

    def llguidance(self, item: Item) -> Masked:
        matcher_type = import_module("llguidance").LLMatcher
        if item.tools:
            grammar = matcher_type.grammar_from_lark(_required_calls_in_lark(item))
        else:
            grammar = matcher_type.grammar_from_json_schema(item.schema)
        matcher = matcher_type(self._llguidance_tokenizer, grammar)
        if matcher.is_error():
            raise ValueError(matcher.get_error())
        fill = partial(import_module("llguidance.numpy").fill_next_token_bitmask, matcher)
        return Masked(item.max_tokens, self._stop_token, fill, matcher.consume_token)

    @cached_property
    def _compiler(self) -> guideway.Compiler:
        return guideway.Compiler(guideway.Vocabulary.from_transformers(self.tokenizer))

    def _constraint(self, item: Item, quotes: bool, **options: Any) -> guideway.Constraint:
        source: Json = item.tools or item.schema
        if quotes:
            source = with_quotes(source, item.source)
        if item.tools:
            return self._compiler.tools(source, "hermes", tool_choice="required", **options)
        return self._compiler.json_schema(source, **options)

    def plain(self, item: Item, quotes: bool = False, **schema_options: Any) -> Decoder:
        """Guideway without a budget."""
        matcher = guideway.Matcher(self._constraint(item, quotes, **schema_options))
        return Masked(item.max_tokens, self._stop_token, _filler(matcher), matcher.accept)

    def budgeted(
        self, item: Item, budget: int | None = None, quotes: bool = False, **matcher_options: Any
    ) -> Decoder:
        """Guideway with a budget, by default the item's cap."""
        constraint = self._constraint(item, quotes)
        return Budgeted(constraint, self._stop_token, budget or item.max_tokens, **matcher_options)
