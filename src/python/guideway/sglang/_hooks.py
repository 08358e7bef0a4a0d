"""Every change that the plugin makes to SGLang, beyond adding a backend.

They are made only once a scheduler has asked for that backend.
"""

import functools
import importlib
import json
from collections.abc import Callable, Iterable
from typing import Any

from sglang.srt.constrained.base_grammar_backend import register_grammar_backend
from sglang.srt.plugins.hook_registry import HookRegistry, HookType
from sglang.srt.runtime_context import get_model, get_serving, get_spec
from sglang.srt.server_args import add_grammar_backend_choices

from guideway._serving.releases import NAME
from guideway._serving.settings import Settings
from guideway.sglang import RELEASES

# For each release: the module of `Req`, and the module and function that mask draft trees.
_REQUESTS, _TREES, _FILL_TREES = {
    "0.5.23": ("managers.schedule_batch", "speculative.spec_utils", "generate_token_bitmask"),
    "1.0": ("managers.req", "sampling.grammar_mask", "_generate_token_bitmask"),
}[str(RELEASES.installed())]


@functools.cache
def install() -> None:
    register_grammar_backend(NAME, _create_backend)
    add_grammar_backend_choices([NAME])


def _create_backend(
    server_args: object, tokenizer: Any, vocab_size: int, eos_token_ids: Iterable[int] | None
) -> Any:
    # These import Transformers, which the processes that merely load the plugin may not need.
    from sglang.srt.constrained.reasoner_grammar_backend import ReasonerGrammarBackend
    from sglang.srt.parser.reasoning_parser import ReasoningParser

    from guideway.sglang._backend import GrammarBackend

    serving = get_serving()
    if serving.constrained_json_whitespace_pattern is not None:
        raise ValueError("Guideway does not support --constrained-json-whitespace-pattern")
    layout: dict[str, str | int] = {}
    if serving.constrained_json_disable_any_whitespace:
        layout["whitespace"] = "spaced"
    if serving.constrained_json_max_whitespace_cnt is not None:
        layout["max_whitespace"] = serving.constrained_json_max_whitespace_cnt
    settings = Settings.read(json.loads(get_model().json_model_override_args).get(NAME, {}))
    backend = GrammarBackend(settings, tokenizer, vocab_size, eos_token_ids or (), layout)
    _hook_scheduler()
    # SGLang adds this wrapper only to its own backends.
    if serving.reasoning_parser:
        parser = ReasoningParser(serving.reasoning_parser, False, tokenizer=tokenizer)
        if parser.detector.get_think_end_token_ids(tokenizer):
            strict = serving.enable_strict_thinking
            return ReasonerGrammarBackend(backend, parser, tokenizer, strict)
    return backend


@functools.cache
def _hook_scheduler() -> None:
    from sglang.srt.constrained.reasoner_grammar_backend import ReasonerGrammarObject

    from guideway.sglang import _drafts, _requests
    from guideway.sglang._backend import Grammar

    ReasonerGrammarObject.fill_vocab_mask_batched = staticmethod(Grammar.fill_vocab_mask_batched)
    manager = "constrained.grammar_manager.GrammarManager"
    _hook(f"{manager}.process_req_with_grammar", HookType.BEFORE, _requests.name_stop_tokens)
    _hook(f"{manager}._apply_request_reasoning_config", HookType.AFTER, _requests.fit)
    finish = functools.partial(_requests.give_finish_reason, _module(_REQUESTS))
    _hook(f"{_REQUESTS}.Req.update_finish_state", HookType.AFTER, finish)
    fill = functools.partial(_drafts.fill_trees, _module(_TREES))
    _hook(f"{_TREES}.{_FILL_TREES}", HookType.AROUND, fill)
    if get_spec().speculative_algorithm == "NGRAM":
        worker = "speculative.ngram_worker.NGRAMWorker"
        _hook(f"{worker}._prepare_draft_tokens", HookType.AFTER, _drafts.propose)
    HookRegistry.apply_hooks()


def _hook(target: str, when: Any, hook: Callable[..., Any]) -> None:
    HookRegistry.register(f"sglang.srt.{target}", hook, when)


def _module(name: str) -> Any:
    return importlib.import_module(f"sglang.srt.{name}")
