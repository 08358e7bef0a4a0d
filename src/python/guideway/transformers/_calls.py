"""Tells a logits processor when a new `generate()` has begun.

Transformers does not say, and the ids cannot: a prompt may be exactly the last call's next step.
But each call makes its own copy of the generation config, which can be found on the stack.
"""

import inspect
from typing import Any

import torch
import transformers

_GENERATE = inspect.unwrap(transformers.GenerationMixin.generate).__code__


def running_config() -> Any:
    """The config of the outermost `generate()`, since an assistant's runs inside it, or None."""
    outermost = None
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        if frame.f_code is _GENERATE:
            outermost = frame
    return outermost and outermost.f_locals.get("generation_config")


class Call:
    """One `generate()`, or one run of a caller's own loop, which has no config."""

    def __init__(self, prompts: torch.Tensor, config: Any) -> None:
        self._config = config
        self._prompt_length = prompts.shape[1]
        self._seen = set(_hashes(prompts))

    def takes_step(self, input_ids: torch.Tensor, config: Any) -> bool:
        """Whether each row adds a token to a row that this call has seen. If so, notes them."""
        ids = input_ids.cpu()
        if (
            config is not self._config
            or ids.shape[1] <= self._prompt_length
            or not self._seen.issuperset(_hashes(ids[:, :-1]))
        ):
            return False
        self._seen.update(_hashes(ids))
        return True


def _hashes(ids: torch.Tensor) -> list[int]:
    return [hash(row.tobytes()) for row in ids.cpu().numpy()]
