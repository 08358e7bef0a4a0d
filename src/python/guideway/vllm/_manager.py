"""What vLLM's scheduler calls for a constrained request."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

import numpy as np
from vllm.v1.request import RequestStatus
from vllm.v1.structured_output import StructuredOutputManager
from vllm.v1.structured_output.backend_types import StructuredOutputGrammar
from vllm.v1.structured_output.request import get_structured_output_key
from vllm.v1.structured_output.utils import strip_speculative_padding

from guideway._core import Batch, Constraint
from guideway._serving.backend import Backend
from guideway._serving.cursor import Cursor, fill_masks
from guideway._serving.releases import NAME
from guideway._serving.settings import Settings

_STOPPED = RequestStatus.FINISHED_STOPPED


def settings_of(config: Any) -> Settings:
    extra = config.additional_config
    return Settings.read(extra.get(NAME, {}) if isinstance(extra, dict) else {})


def has_drafts(config: Any) -> bool:
    """Whether drafts come from the constraint."""
    return config.speculative_config is not None and config.speculative_config.custom_method == NAME


def make_backend(config: Any, tokenizer: Any) -> Backend:
    is_spaced = config.structured_outputs_config.disable_any_whitespace
    layout = {"whitespace": "spaced"} if is_spaced else {}
    size = config.model_config.get_vocab_size()
    return Backend(settings_of(config), tokenizer, size, layout=layout)


def compile_request(backend: Backend, params: Any) -> Constraint:
    option, source = get_structured_output_key(params.structured_outputs)
    kind = option.name.lower()
    if kind == "structural_tag":
        source = backend.with_control_tokens(source, params.all_stop_token_ids)
    return backend.compile(kind, source)


@StructuredOutputGrammar.register
class Grammar(Cursor):
    """It has only what vLLM's own part of the manager calls."""

    def validate_tokens(self, tokens: list[int]) -> list[int]:
        return tokens[: self.count_valid(tokens)]

    def is_terminated(self) -> bool:
        return self.matcher.is_finished()


class Manager(StructuredOutputManager):
    """Takes the place of vLLM's manager, and leaves to that only where reasoning ends.

    It gives each request's `structured_output_request` a member `answering`, which is its Grammar
    once any reasoning is over, and None before.
    """

    def __init__(self, vllm_config: Any) -> None:
        super().__init__(vllm_config)
        self.guideway = make_backend(vllm_config, self.tokenizer)
        self.failures: dict[str, str] = {}  # The reasons for this step's, by request.
        # vLLM may have one thread, and then all requests would wait for one that is slow.
        self.executor = ThreadPoolExecutor(8)
        self._has_drafts = has_drafts(vllm_config)
        self._max_draft = vllm_config.num_speculative_tokens
        self._stride = 1 + getattr(vllm_config, "num_spec_tokens_for_verification", self._max_draft)
        rows = vllm_config.scheduler_config.max_num_seqs * self._stride
        self._masks = np.full((rows, self.guideway.compiler.vocabulary.mask_words), -1, np.int32)
        self._batch = Batch(self._masks)

    def grammar_init(self, request: Any) -> None:
        if (state := request.structured_output_request) is not None:
            state.answering = None
            state.grammar = future = self.executor.submit(self._admit, request)
            if not self._use_async_grammar_compilation:
                wait([future])

    def _admit(self, request: Any) -> Grammar:
        params, backend = request.sampling_params, self.guideway
        room = self.vllm_config.model_config.max_model_len - request.num_prompt_tokens
        has_budget = backend.settings.has_budget(params.extra_args)
        prompt = request.prompt_token_ids if self._has_drafts else None
        return Grammar(
            backend,
            compile_request(backend, params),
            params.all_stop_token_ids,
            min(request.max_tokens, room) if has_budget else None,
            () if prompt is None else np.asarray(prompt).tolist(),
        )

    def grammar_bitmask(
        self, requests: dict[str, Any], ids: list[str], scheduled: dict[str, list[int]]
    ) -> Any:
        if not ids:
            return None
        cursors = [requests[name].structured_output_request.answering for name in ids]
        drafts = list(map(scheduled.get, ids))
        rows = list(range(0, len(ids) * self._stride, self._stride))
        reasoning = [] if all(cursors) else [i for i, each in enumerate(cursors) if each is None]
        barred, lent = [], []
        for i in reasoning:
            request, draft = requests[ids[i]], drafts[i] or []
            first, masked = self._get_constraint_bounds(request, strip_speculative_padding(draft))
            if masked == 0:
                cursors[i] = self._start_answer(request, request.num_output_tokens)
                continue
            # The rows before `masked` are free. Any others go on from the end of the reasoning.
            drafts[i] = draft[: masked - 1]
            barred.append((rows[i], masked, self._masked_reasoning_ends(request)))
            if masked <= len(draft):
                cursor = request.structured_output_request.grammar
                cursor.start_after(request.num_output_tokens + first)
                lent.append((cursor, sum(map(cursor.accept, draft[first:masked]))))
                cursors.append(cursor)
                drafts.append(draft[masked:])
                rows.append(rows[i] + masked)
        fill_masks(self._batch, cursors, drafts=drafts, rows=rows)
        for cursor, count in lent:
            cursor.rollback(count)
        for row, count, tokens in barred:
            for token in tokens:
                self._masks.view(np.uint32)[row : row + count, token // 32] &= ~np.uint32(
                    1 << token % 32
                )
        return self._masks[: len(ids) * self._stride]

    def accept_tokens(self, request: Any, new_token_ids: list[int]) -> bool:
        if (state := request.structured_output_request) is None:
            return True
        tokens: Sequence[int] = new_token_ids
        if (cursor := state.answering) is None:
            first, _ = self._get_constraint_bounds(request, tokens, spec_tokens_committed=True)
            if first > len(tokens):
                return True
            tokens = tokens[first:]
            cursor = self._start_answer(request, request.num_output_tokens - len(tokens))
        for token in tokens:
            if not cursor.accept(token):
                cursor.fail(f"the engine chose token {token}, which is not allowed here")
        if cursor.failure:
            self.failures[request.request_id] = cursor.failure
            return False
        if request.status is _STOPPED and cursor.is_shortened():
            request.status, request.stop_reason = RequestStatus.FINISHED_LENGTH_CAPPED, None
            new_token_ids.pop()  # vLLM hides a stop token only from an output that it has stopped.
        return True

    def trim_spec_tokens(self, request: Any, spec_tokens: list[int]) -> list[int]:
        if not self._has_drafts:
            trimmed: list[int] = super().trim_spec_tokens(request, spec_tokens)
            return trimmed
        state = request.structured_output_request
        return state.answering.propose(self._max_draft) if state and state.answering else []

    def _start_answer(self, request: Any, spent: int) -> Any:
        state = request.structured_output_request
        state.reasoning_ended, state.answering = True, state.grammar
        state.answering.start_after(spent)
        return state.answering
