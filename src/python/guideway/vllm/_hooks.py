"""Every change that the plugin makes to vLLM, which has no registry of backends.

None of them has an effect on an engine that names another backend.
"""

import asyncio
import functools
import importlib.util
from collections.abc import Callable
from typing import Any, Literal

from pydantic.dataclasses import rebuild_dataclass
from vllm.config import StructuredOutputsConfig, VllmConfig
from vllm.exceptions import VLLMValidationError
from vllm.outputs import RequestError
from vllm.sampling_params import SamplingParams, check_json_nesting
from vllm.v1.engine.input_processor import InputProcessor
from vllm.v1.structured_output import StructuredOutputManager
from vllm.v1.worker.gpu.spec_decode.speculator_config import (
    SpeculatorConfig,
    register_speculative_method,
)

from guideway._serving.releases import NAME
from guideway.vllm._manager import Manager, compile_request, has_drafts, make_backend, settings_of


@functools.cache
def install() -> None:
    StructuredOutputManager.__new__ = staticmethod(_new_manager)
    _wrap(VllmConfig, "__post_init__", _check_config)
    _wrap(SamplingParams, "_validate_structured_outputs", _validate_request)
    _wrap(InputProcessor, "process_inputs", _compile_offline)
    register_speculative_method(NAME, _DraftConfig)
    _keep_rust_front_end()
    _allow_name()  # Last, so that vLLM refuses the name unless everything is in place.


@functools.cache
def _wrap(owner: object, name: str, wrapper: Callable[..., Any]) -> None:
    original = getattr(owner, name)

    @functools.wraps(original)
    def method(*args: Any, **kwargs: Any) -> Any:
        return wrapper(original, *args, **kwargs)

    setattr(owner, name, method)


def _is_ours(config: Any) -> bool:
    return bool(config is not None and config.backend == NAME)


# The configuration


def _allow_name() -> None:
    """Adds our name to the config's choices, with both of its JSON switches."""
    config = StructuredOutputsConfig
    check = config.__pydantic_decorators__.model_validators["_validate_structured_output_config"]
    original = check.func
    check.func = lambda self: self if _is_ours(self) else original(self)
    field = config.__dataclass_fields__["backend"]
    field.type = config.__annotations__["backend"] = Literal[field.type, NAME]
    config.__pydantic_fields__["backend"].annotation = field.type
    rebuild_dataclass(config, force=True)
    rebuild_dataclass(VllmConfig, force=True)  # It has a copy of the checks.


def _check_config(original: Callable[..., None], config: Any) -> None:
    if _is_ours(config.structured_outputs_config):
        settings_of(config)
    if has_drafts(config):
        if not _is_ours(config.structured_outputs_config):
            raise ValueError(f"Guideway's drafts need --structured-outputs-config.backend {NAME}")
        # In both, the next step is scheduled before this one's tokens are known.
        if config.scheduler_config.async_scheduling:
            raise ValueError("Guideway's drafts do not work with --async-scheduling")
        if config.parallel_config.pipeline_parallel_size > 1:
            raise ValueError("Guideway's drafts do not work with pipeline parallelism")
        config.scheduler_config.async_scheduling = False
    original(config)


def _keep_rust_front_end() -> None:
    """vLLM gives up its Rust front end for any plugin. Only a server that uses this one must."""
    name = "vllm.entrypoints.launchers.frontend_selection"
    if importlib.util.find_spec(name) is not None:
        module: Any = importlib.import_module(name)
        module._FRONTEND_NEUTRAL_GENERAL_PLUGINS |= {(NAME, NAME)}
        _wrap(module, "outside_rollout_scope", _needs_python_front_end)


def _needs_python_front_end(original: Callable[..., Any], args: Any, facts: Any) -> Any:
    if _is_ours(args.structured_outputs_config):
        return f"general-plugin: {NAME}"
    return original(args, facts)


# The front end


def _validate_request(
    original: Callable[..., None], params: Any, model_config: Any, config: Any, tokenizer: Any
) -> None:
    """Stands in for vLLM's checks, which would compile the request with another backend."""
    request = params.structured_outputs
    if request is None or not _is_ours(config):
        return original(params, model_config, config, tokenizer)
    if model_config.is_diffusion or tokenizer is None or request._backend not in (None, NAME):
        # vLLM refuses these whatever the backend.
        return original(params, model_config, config, tokenizer)
    if request.json_object is False:
        raise VLLMValidationError("Invalid structured outputs: json_object must be true, if given")
    check_json_nesting(request.json)
    check_json_nesting(request.structural_tag, structural_tag=True)
    request._backend = NAME


def _compile_offline(original: Callable[..., Any], processor: Any, *args: Any, **rest: Any) -> Any:
    """Makes `LLM.generate` raise for a bad constraint.

    A server's client hears of one from the engine, since a compile here would hold up every stream.
    """
    request, config = original(processor, *args, **rest), processor.vllm_config
    params = request.sampling_params
    if params is None or params.structured_outputs is None:
        return request
    if _is_ours(config.structured_outputs_config) and asyncio._get_running_loop() is None:
        if not hasattr(processor, NAME):
            processor.guideway = make_backend(config, processor.tokenizer)
        try:
            compile_request(processor.guideway, params)
        except ValueError as error:
            message = f"Invalid structured outputs: {error}"
            raise VLLMValidationError(message, parameter="structured_outputs") from error
    return request


# The scheduler


def _new_manager(cls: type, vllm_config: Any) -> Any:
    is_wanted = _is_ours(vllm_config.structured_outputs_config)
    if is_wanted and not vllm_config.model_config.skip_tokenizer_init:
        from vllm.v1.core.sched.scheduler import Scheduler

        _wrap(Scheduler, "update_from_output", _give_reasons)
        cls = Manager
    return object.__new__(cls)


def _give_reasons(original: Callable[..., Any], scheduler: Any, *args: Any, **rest: Any) -> Any:
    """vLLM has no way for a backend to tell a client why its output failed."""
    result = original(scheduler, *args, **rest)
    if failures := getattr(scheduler.structured_output_manager, "failures", None):
        for output in (output for batch in result.values() for output in batch.outputs):
            if output.request_id in failures:
                output.error = RequestError("validation_error", failures[output.request_id])
        failures.clear()
    return result


# The workers


class _DraftConfig(SpeculatorConfig):
    speculator_class = "guideway.vllm._speculator.Speculator"

    @classmethod
    def default_model(cls, spec: Any) -> str:
        return NAME

    @classmethod
    def configure(cls, spec: Any) -> None:
        spec.num_speculative_tokens = spec.num_speculative_tokens or 8
        super().configure(spec)


def load_drafts_at_each_step() -> None:
    """A worker expects to have made its drafts itself, and reads only their lengths from a step."""
    from vllm.v1.worker.gpu.model_runner import GPUModelRunner

    _wrap(GPUModelRunner, "update_requests", _load_drafts)


def _load_drafts(original: Callable[..., None], runner: Any, step: Any) -> None:
    original(runner, step)
    if has_drafts(runner.vllm_config) and step.scheduled_spec_decode_tokens:
        runner.speculator.load(step.scheduled_spec_decode_tokens)
