"""A worker's part in drafts from the constraint. The scheduler makes them, from its matchers."""

from typing import Any

import torch
from vllm.v1.worker.gpu.spec_decode.speculator import BaseSpeculator

from guideway.vllm._hooks import load_drafts_at_each_step


class Speculator(BaseSpeculator):
    def __init__(self, vllm_config: Any, device: torch.device, req_states: Any) -> None:
        self._requests = req_states
        self._padding = torch.full_like(req_states.draft_tokens, -1)
        load_drafts_at_each_step()

    def load(self, drafts: dict[str, list[int]]) -> None:
        """Puts each request's draft where the model's next pass reads it."""
        slots = self._requests.draft_tokens
        rows = [self._requests.req_id_to_index[request] for request in drafts]
        padded = [draft + [-1] * (slots.shape[1] - len(draft)) for draft in drafts.values()]
        slots[rows] = slots.new_tensor(padded)

    def propose(self, input_batch: Any, *args: object, **kwargs: object) -> torch.Tensor:
        return self._padding[: input_batch.num_reqs]

    def init_cudagraph_manager(self, cudagraph_mode: object) -> None:
        """There is no draft model to run."""

    def capture(self) -> None:
        """Nor one to capture."""
