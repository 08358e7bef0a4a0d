"""A structured-output backend for vLLM: `--structured-outputs-config.backend guideway`."""

import functools
import json
from collections.abc import Callable, Iterable
from typing import Any, Literal

import torch
from pydantic.dataclasses import rebuild_dataclass
from vllm.config import StructuredOutputsConfig, VllmConfig
from vllm.exceptions import VLLMValidationError
from vllm.sampling_params import SamplingParams, check_json_nesting
from vllm.v1.structured_output import StructuredOutputManager
from vllm.v1.structured_output.backend_types import (
    StructuredOutputBackend,
    StructuredOutputGrammar,
    StructuredOutputOptions,
)
from vllm.v1.structured_output.request import get_structured_output_key

from guideway._core import Compiler, Constraint
from guideway._serving import NAME, Cursor, compile_grammar, compile_tag, load_vocabulary, logger

__all__ = ["Backend", "Grammar", "register"]


class Grammar(StructuredOutputGrammar):
    """One request's position."""

    def __init__(self, cursor: Cursor) -> None:
        self._cursor = cursor

    def accept_tokens(self, request_id: str, tokens: list[int]) -> bool:
        return self._cursor.accept_all(tokens)

    def validate_tokens(self, tokens: list[int]) -> list[int]:
        return tokens[: self._cursor.count_valid(tokens)]

    def rollback(self, num_tokens: int) -> None:
        self._cursor.rollback(num_tokens)

    def fill_bitmask(self, bitmask: torch.Tensor, batch_index: int) -> None:
        self._cursor.fill(bitmask, batch_index)

    def is_terminated(self) -> bool:
        return self._cursor.is_finished()

    def reset(self) -> None:
        self._cursor.reset()


class Backend(StructuredOutputBackend):
    """One for each engine. Its thread pool compiles without the GIL."""

    def __init__(self, vllm_config: Any, tokenizer: Any, vocab_size: int) -> None:
        super().__init__(vllm_config, tokenizer, vocab_size)
        self.compiler = Compiler(load_vocabulary(tokenizer, vocab_size))

    def compile_grammar(
        self,
        request_type: StructuredOutputOptions,
        grammar_spec: str,
        stop_token_ids: set[int] | None = None,
    ) -> Grammar:
        config = self.vllm_config.structured_outputs_config
        constraint = _compile(
            self.compiler, config, request_type, grammar_spec, stop_token_ids or ()
        )
        return Grammar(Cursor(constraint, stop_token_ids or constraint.vocabulary.eos_token_ids))

    def destroy(self) -> None:
        del self.compiler


def _compile(
    compiler: Compiler,
    config: Any,
    kind: StructuredOutputOptions,
    source: str,
    stops: Iterable[int] = (),
) -> Constraint:
    layout: Literal["spaced", "flexible"]
    layout = "spaced" if config.disable_any_whitespace else "flexible"
    match kind:
        case StructuredOutputOptions.JSON:
            return compiler.json_schema(source, whitespace=layout)
        case StructuredOutputOptions.JSON_OBJECT:
            return compiler.json(object_only=True, whitespace=layout)
        case StructuredOutputOptions.REGEX:
            return compiler.regex(source)
        case StructuredOutputOptions.GRAMMAR:
            return compile_grammar(compiler, source)
        case StructuredOutputOptions.CHOICE:
            return compiler.choice(json.loads(source))
        case StructuredOutputOptions.STRUCTURAL_TAG:
            # A tool call keeps the white space that its model was trained on.
            return compile_tag(compiler, source, stops)
    raise ValueError(f"Guideway does not support requests of type {kind}")


@functools.lru_cache(maxsize=1)
def _front_end_compiler(tokenizer: Any, vocab_size: int) -> Compiler:
    return Compiler(load_vocabulary(tokenizer, vocab_size))


def _validate(
    original: Callable[..., None],
    params: SamplingParams,
    model_config: Any,
    structured_outputs_config: Any,
    tokenizer: Any,
) -> None:
    """Compiles in the front end too, so that a bad request gets its 400 before a stream starts."""
    config, request = structured_outputs_config, params.structured_outputs
    if request is None or config is None or config.backend != NAME:
        return original(params, model_config, config, tokenizer)
    if model_config.is_diffusion or tokenizer is None or request._backend not in (None, NAME):
        # vLLM refuses these whatever the backend.
        return original(params, model_config, config, tokenizer)
    check_json_nesting(request.json)
    check_json_nesting(request.structural_tag, structural_tag=True)
    try:
        compiler = _front_end_compiler(tokenizer, model_config.get_vocab_size())
        _compile(compiler, config, *get_structured_output_key(request))
    except (TypeError, ValueError) as error:
        message = f"Invalid structured outputs: {error}"
        raise VLLMValidationError(message, parameter="structured_outputs") from error
    request._backend = NAME


def _get_backend(original: Callable[..., Any], manager: Any, backend_name: str) -> Any:
    # The engine's setting decides, since a front end that loads no plugins may name another.
    config = manager.vllm_config
    if config.structured_outputs_config.backend != NAME:
        return original(manager, backend_name)
    if NAME not in manager.backends:
        size = config.model_config.get_vocab_size()
        manager.backends[NAME] = Backend(config, manager.tokenizer, size)
    return manager.backends[NAME]


def _wrap(owner: type, name: str, wrapper: Callable[..., Any]) -> None:
    original = getattr(owner, name)

    @functools.wraps(original)
    def method(*args: Any, **kwargs: Any) -> Any:
        return wrapper(original, *args, **kwargs)

    setattr(owner, name, method)


def _allow_name() -> None:
    """Adds our name to the config's choices, with both of its JSON switches."""
    config = StructuredOutputsConfig
    check = config.__pydantic_decorators__.model_validators["_validate_structured_output_config"]
    original = check.func
    check.func = lambda self: self if self.backend == NAME else original(self)
    field = config.__dataclass_fields__["backend"]
    field.type = config.__annotations__["backend"] = Literal[field.type, NAME]
    config.__pydantic_fields__["backend"].annotation = field.type
    rebuild_dataclass(config, force=True)
    rebuild_dataclass(VllmConfig, force=True)  # It has a copy of the checks.


@functools.cache
def register() -> None:
    """The plugin's entry point. It changes nothing for an engine that names another backend.

    vLLM has no registry of backends, so this wraps the two methods that choose one.
    """
    try:
        _wrap(StructuredOutputManager, "_get_backend", _get_backend)
        _wrap(SamplingParams, "_validate_structured_outputs", _validate)
        _allow_name()  # Last, so that vLLM refuses the name unless everything is in place.
    except (AttributeError, KeyError) as error:
        logger.warning("Guideway cannot serve this version of vLLM: %r", error)
