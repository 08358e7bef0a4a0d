"""A grammar backend for SGLang: `--grammar-backend guideway`."""

import dataclasses
import functools
import json
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import torch
from sglang.srt.constrained.base_grammar_backend import (
    BaseGrammarBackend,
    BaseGrammarObject,
    GrammarStats,
    InvalidGrammarObject,
    register_grammar_backend,
)
from sglang.srt.constrained.torch_ops.token_filter_torch_ops import set_token_filter_torch
from sglang.srt.parser.reasoning_parser import ReasoningParser
from sglang.srt.plugins.hook_registry import HookRegistry, HookType
from sglang.srt.runtime_context import get_serving
from sglang.srt.server_args import add_grammar_backend_choices
from sglang.srt.utils.device import is_pin_memory_available

from guideway._core import Compiler, Constraint, is_gbnf
from guideway._serving import NAME, Cursor, compile_grammar, compile_tag, load_vocabulary
from guideway.torch import apply_mask

__all__ = ["Backend", "Grammar", "register"]

_Format = dict[str, Any]  # A part of a structural tag.
_ForStops = Callable[[Sequence[int]], Constraint]


class _Masks:
    """SGLang asks a grammar for these, or the backend when it only filters thinking."""

    @staticmethod
    def allocate_vocab_mask(vocab_size: int, batch_size: int, device: object) -> torch.Tensor:
        shape = (batch_size, (vocab_size + 31) // 32)
        return torch.full(
            shape, -1, dtype=torch.int32, device="cpu", pin_memory=is_pin_memory_available()
        )

    @staticmethod
    def reset_vocab_mask(vocab_mask: torch.Tensor) -> None:
        vocab_mask.fill_(-1)

    @staticmethod
    def move_vocab_mask(vocab_mask: torch.Tensor, device: object) -> torch.Tensor:
        return vocab_mask.to(device, non_blocking=True)

    @staticmethod
    def apply_vocab_mask(logits: torch.Tensor, vocab_mask: torch.Tensor) -> None:
        apply_mask(vocab_mask, logits)


class Grammar(_Masks, BaseGrammarObject):
    """One request's position. `source` is what it was compiled from.

    `for_stops` compiles that again, if the constraint depends on the stop tokens.
    """

    def __init__(
        self, cursor: Cursor, source: str, stats: GrammarStats, for_stops: _ForStops | None
    ) -> None:
        super().__init__()
        self._cursor = cursor
        self.source = source
        self.grammar_stats = stats
        self._for_stops = for_stops

    def add_stop_tokens(self, tokens: Iterable[int]) -> None:
        """Starts again, with more tokens that may come only at the end."""
        stops = [*self._cursor.stops, *tokens]
        constraint = self._for_stops(stops) if self._for_stops else self._cursor.constraint
        self._cursor = Cursor(constraint, stops)

    def accept_token(self, token: int) -> None:
        if not self._cursor.accept(token):
            raise ValueError(str(self._cursor.failure or f"token {token} is not allowed here"))
        self.current_token = token

    def try_accept_tokens(self, tokens: list[int]) -> bool:
        if self._cursor.count_valid(tokens) < len(tokens):
            return False
        for token in tokens:
            self.accept_token(token)
        return True

    def rollback(self, k: int) -> None:
        self._cursor.rollback(k)

    def is_terminated(self) -> bool:
        return self._cursor.is_finished()

    def fill_vocab_mask(self, vocab_mask: torch.Tensor, idx: int) -> None:
        self._cursor.fill(vocab_mask, idx)

    def copy(self) -> "Grammar":
        """At the start, as SGLang's cache expects."""
        stats = dataclasses.replace(self.grammar_stats, is_cache_hit=True, tree_traversal_time=[])
        cursor = Cursor(self._cursor.constraint, self._cursor.stops)
        return Grammar(cursor, self.source, stats, self._for_stops)


class Backend(_Masks, BaseGrammarBackend):
    """One for each scheduler. `json_options` are those of `Compiler.json_schema`."""

    is_support_token_filter = True
    set_token_filter = staticmethod(set_token_filter_torch)

    def __init__(
        self, tokenizer: Any, vocab_size: int, eos_token_ids: Iterable[int], **json_options: Any
    ) -> None:
        super().__init__()
        stops = [*eos_token_ids, *(getattr(tokenizer, "additional_stop_token_ids", None) or ())]
        self._load_vocabulary = functools.partial(load_vocabulary, tokenizer, vocab_size, stops)
        self._json_options = json_options
        self.compiler = self._framing_compiler = Compiler(self._load_vocabulary())

    def dispatch_json(self, key_string: str) -> BaseGrammarObject:
        compile = functools.partial(self.compiler.json_schema, **self._json_options)
        return _dispatch("json", compile, "{}" if key_string == "$$ANY$$" else key_string)

    def dispatch_regex(self, key_string: str) -> BaseGrammarObject:
        return _dispatch("regex", self.compiler.regex, key_string)

    def dispatch_ebnf(self, key_string: str) -> BaseGrammarObject:
        return _dispatch("ebnf", functools.partial(compile_grammar, self.compiler), key_string)

    def dispatch_structural_tag(self, key_string: str) -> BaseGrammarObject:
        for_stops = functools.partial(self._structural_tag, key_string)
        return _dispatch("structural_tag", self._structural_tag, key_string, for_stops)

    def _structural_tag(self, text: str, stops: Sequence[int] = ()) -> Constraint:
        tag = json.loads(text)
        return compile_tag(
            self.compiler, json.dumps(tag) if _add_missing_schemas(tag) else text, stops
        )

    def reserve_framing_tokens(self, token_ids: Sequence[int]) -> None:
        if not all(map(self.compiler.vocabulary.is_control, token_ids)):
            self._framing_compiler = Compiler(self._load_vocabulary(token_ids))

    def compile_framed_grammar(
        self, grammar: Grammar, frame: Callable[[_Format], _Format]
    ) -> BaseGrammarObject:
        """The grammar inside the messages that some reasoning formats put around an answer."""
        kind, source = grammar.grammar_stats.dispatch_type, grammar.source
        if kind == "json":
            content = {"type": "json_schema", "json_schema": json.loads(source)}
        elif kind == "regex":
            content = {"type": "regex", "pattern": source}
        else:
            content = {"type": "grammar", "grammar": source}
            content["syntax"] = "ebnf" if is_gbnf(source) else "lark"
        compile = functools.partial(self._framing_compiler.structural_tag, **self._json_options)
        return _dispatch("structural_tag", compile, json.dumps(frame(content)))


def _dispatch(
    kind: str, compile: Callable[[str], Constraint], source: str, for_stops: _ForStops | None = None
) -> BaseGrammarObject:
    try:
        constraint = compile(source)
        cursor = Cursor(constraint, constraint.vocabulary.eos_token_ids)
    except ValueError as error:
        return InvalidGrammarObject(str(error))
    return Grammar(cursor, source, GrammarStats(dispatch_type=kind), for_stops)


def _add_missing_schemas(tag: object) -> bool:
    """SGLang leaves out the schema of a tool that takes anything. Returns whether it had."""
    changed = False
    pending = [(tag, "")]
    while pending:
        node, parent = pending.pop()
        if isinstance(node, list):
            pending += [(item, parent) for item in node]
        elif isinstance(node, dict):
            key = "schema" if parent == "structures" else "json_schema"
            needed = key == "schema" or node.get("type") in ("json_schema", "qwen_xml_parameter")
            if needed and node.get(key) is None:
                node[key] = {}
                changed = True
            children = ("structures", "format", "content", "elements", "tags", "rules")
            pending += [(node.get(child), child) for child in children]
    return changed


def _create_backend(
    server_args: object, tokenizer: Any, vocab_size: int, eos_token_ids: Iterable[int] | None
) -> BaseGrammarBackend:
    serving = get_serving()
    if serving.constrained_json_whitespace_pattern is not None:
        raise ValueError("Guideway does not support --constrained-json-whitespace-pattern")
    options: dict[str, str | int] = {}
    if serving.constrained_json_disable_any_whitespace:
        options["whitespace"] = "spaced"
    if serving.constrained_json_max_whitespace_cnt is not None:
        options["max_whitespace"] = serving.constrained_json_max_whitespace_cnt
    _hook_stop_tokens()
    return _with_reasoning(
        Backend(tokenizer, vocab_size, eos_token_ids or (), **options), tokenizer
    )


def _with_reasoning(backend: Backend, tokenizer: Any) -> BaseGrammarBackend:
    """SGLang adds this wrapper only to its own backends."""
    # It imports Transformers, which the processes that merely load the plugin may not need.
    from sglang.srt.constrained.reasoner_grammar_backend import ReasonerGrammarBackend

    serving = get_serving()
    if not serving.reasoning_parser:
        return backend
    parser = ReasoningParser(serving.reasoning_parser, stream_reasoning=False, tokenizer=tokenizer)
    if not parser.detector.get_think_end_token_ids(tokenizer):
        return backend
    return ReasonerGrammarBackend(backend, parser, tokenizer, serving.enable_strict_thinking)


@functools.cache
def _hook_stop_tokens() -> None:
    """A backend never sees a request, so hook the step that fits a new grammar to its request."""

    def add_stop_tokens(result: None, manager: object, req: Any) -> None:
        grammar = getattr(req.grammar, "grammar", req.grammar)
        if isinstance(grammar, Grammar) and req.sampling_params.stop_token_ids:
            grammar.add_stop_tokens(req.sampling_params.stop_token_ids)

    manager = "sglang.srt.constrained.grammar_manager.GrammarManager"
    HookRegistry.register(
        f"{manager}._apply_request_reasoning_config", add_stop_tokens, HookType.AFTER
    )
    HookRegistry.apply_hooks()


@functools.cache
def register() -> None:
    """The plugin's entry point. It changes nothing for a server that names another backend."""
    register_grammar_backend(NAME, _create_backend)
    add_grammar_backend_choices([NAME])
