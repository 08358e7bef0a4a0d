"""SGLang's grammar and backend."""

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
)
from sglang.srt.constrained.reasoner_grammar_backend import ReasonerGrammarObject
from sglang.srt.constrained.torch_ops.token_filter_torch_ops import set_token_filter_torch
from sglang.srt.constrained.xgrammar_backend import is_pin_memory_available

from guideway._core import Batch, Constraint, is_gbnf
from guideway._serving.backend import Backend, Kind, OverrunError, refusal
from guideway._serving.cursor import Cursor, fill_masks
from guideway._serving.settings import Settings
from guideway.torch import apply_mask

_Format = dict[str, Any]  # A part of a structural tag.


def empty_masks(vocab_size: int, rows: int) -> torch.Tensor:
    """Each step has its own, since a GPU may still be reading the last step's."""
    shape = (rows, (vocab_size + 31) // 32)
    return torch.empty(shape, dtype=torch.int32, device="cpu", pin_memory=is_pin_memory_available())


class _Masks:
    """SGLang asks a grammar for these, or the backend when it only filters thinking."""

    @staticmethod
    def allocate_vocab_mask(vocab_size: int, batch_size: int, device: object) -> torch.Tensor:
        return empty_masks(vocab_size, batch_size).fill_(-1)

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

    A compile that met a limit may have passed on another rank. So its request runs on all of them,
    and fails here at its first step.
    """

    def __init__(
        self,
        backend: Backend,
        constraint: Constraint | OverrunError,
        source: str,
        stats: GrammarStats,
    ) -> None:
        super().__init__()
        self.backend, self.constraint, self.source = backend, constraint, source
        self.grammar_stats = stats
        self.reasoning: Sequence[object] = ()  # An item for each token of it so far.
        self.length = 0

    @functools.cached_property
    def cursor(self) -> Cursor:
        """A request sets its own."""
        return self.new_cursor()

    def new_cursor(self, *options: Any) -> Cursor:
        if isinstance(self.constraint, Constraint):
            return Cursor(self.backend, self.constraint, *options)
        cursor = Cursor(self.backend, self.backend.nothing, *options)
        cursor.fail(self.constraint)
        return cursor

    def ready(self) -> Cursor:
        if self.length == 0:
            self.cursor.start_after(len(self.reasoning))
        return self.cursor

    def accept_token(self, token: int) -> None:
        if not self.ready().accept(token):
            raise ValueError(f"token {token} is not allowed here")
        self.current_token = token
        self.length += 1

    def try_accept_tokens(self, tokens: list[int]) -> bool:
        if self.ready().count_valid(tokens) < len(tokens):
            return False
        for token in tokens:
            self.accept_token(token)
        return True

    def rollback(self, k: int) -> None:
        self.cursor.rollback(k)
        self.length -= k

    def is_terminated(self) -> bool:
        return self.cursor.matcher.is_finished()

    def fill_vocab_mask(self, vocab_mask: torch.Tensor, idx: int) -> None:
        fill_masks(Batch(vocab_mask.numpy()[idx : idx + 1]), [self.ready()])

    @staticmethod
    def fill_vocab_mask_batched(entries: Sequence[Any], vocab_mask: torch.Tensor) -> None:
        cursors, rows = [], []
        for row, grammar in entries:
            if (inner := answering(grammar)) is None:
                grammar.fill_vocab_mask(vocab_mask, row)
            else:
                cursors.append(inner.ready())
                rows.append(row)
        fill_masks(Batch(vocab_mask.numpy()), cursors, rows=rows)

    def copy(self) -> "Grammar":
        """At the start, as SGLang's cache expects."""
        stats = dataclasses.replace(self.grammar_stats, is_cache_hit=True, tree_traversal_time=[])
        return Grammar(self.backend, self.constraint, self.source, stats)


def answering(grammar: Any) -> Grammar | None:
    """A request's grammar, less any wrapper, if that alone decides its masks from now on."""
    if type(grammar) is ReasonerGrammarObject and grammar._is_generation():
        grammar = grammar.grammar
    return grammar if type(grammar) is Grammar else None


class GrammarBackend(_Masks, BaseGrammarBackend):
    """One for each scheduler. `layout` is as for `Backend`."""

    is_support_token_filter = True
    set_token_filter = staticmethod(set_token_filter_torch)

    def __init__(
        self,
        settings: Settings,
        tokenizer: Any,
        vocab_size: int,
        eos_token_ids: Iterable[int] = (),
        layout: dict[str, Any] | None = None,
    ) -> None:
        super().__init__()
        stops = [*eos_token_ids, *(getattr(tokenizer, "additional_stop_token_ids", None) or ())]
        self._make = functools.partial(
            Backend, settings, tokenizer, vocab_size, stops=stops, layout=layout
        )
        self.backend = self._framing = self._make()

    def dispatch_json(self, key_string: str) -> BaseGrammarObject:
        return self._dispatch("json", "json", "{}" if key_string == "$$ANY$$" else key_string)

    def dispatch_regex(self, key_string: str) -> BaseGrammarObject:
        return self._dispatch("regex", "regex", key_string)

    def dispatch_ebnf(self, key_string: str) -> BaseGrammarObject:
        return self._dispatch("ebnf", "grammar", key_string)

    def dispatch_structural_tag(self, key_string: str) -> BaseGrammarObject:
        try:
            tag = json.loads(key_string)
        except (ValueError, RecursionError):
            tag = None  # The compile says what is wrong, and where.
        text = json.dumps(tag) if _add_missing_schemas(tag) else key_string
        text = self.backend.with_control_tokens(text)
        return self._dispatch("structural_tag", "structural_tag", text)

    def _dispatch(self, name: str, kind: Kind, source: str) -> BaseGrammarObject:
        try:
            return _grammar(self.backend, self.backend.compile(kind, source), source, name)
        except ValueError as error:
            return _grammar(self.backend, error.with_traceback(None), source, name)

    def reserve_framing_tokens(self, token_ids: Sequence[int]) -> None:
        if not all(map(self.backend.compiler.vocabulary.is_control, token_ids)):
            self._framing = self._make(controls=token_ids)

    def compile_framed_grammar(
        self, grammar: Grammar, frame: Callable[[_Format], _Format]
    ) -> BaseGrammarObject:
        """The grammar inside the messages that some reasoning formats put around an answer."""
        kind, source = grammar.grammar_stats.dispatch_type, grammar.source
        if isinstance(grammar.constraint, OverrunError):
            return grammar
        if kind == "json":
            content = {"type": "json_schema", "json_schema": json.loads(source)}
        elif kind == "regex":
            content = {"type": "regex", "pattern": source}
        else:
            content = {"type": "grammar", "grammar": source}
            content["syntax"] = "ebnf" if is_gbnf(source) else "lark"
        backend, tag = self._framing, json.dumps(frame(content))
        try:
            constraint = backend.compiler.structural_tag(tag, **backend.json_options)
        except (MemoryError, ValueError) as error:
            return _grammar(backend, refusal(error), tag, "structural_tag")
        return _grammar(backend, constraint, tag, "structural_tag")


def _grammar(
    backend: Backend, outcome: Constraint | ValueError, source: str, name: str
) -> BaseGrammarObject:
    if isinstance(outcome, Constraint | OverrunError):
        return Grammar(backend, outcome, source, GrammarStats(dispatch_type=name))
    return InvalidGrammarObject(str(outcome))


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
