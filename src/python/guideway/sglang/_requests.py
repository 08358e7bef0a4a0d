"""What depends on a request, which SGLang never shows to a backend."""

from http import HTTPStatus
from typing import Any

from sglang.srt.runtime_context import get_spec

from guideway.sglang._backend import Grammar, GrammarBackend


def name_stop_tokens(manager: Any, req: Any) -> None:
    """Makes the request's stop tokens part of its tag, and so of the key of SGLang's cache."""
    params = req.sampling_params
    ours = getattr(manager.grammar_backend, "grammar_backend", manager.grammar_backend)
    if isinstance(ours, GrammarBackend) and params.structural_tag and params.stop_token_ids:
        tag, stops = params.structural_tag, params.stop_token_ids
        params.structural_tag = ours.backend.with_control_tokens(tag, stops)


def fit(_: None, manager: object, req: Any) -> None:
    """Gives a new grammar its request's stop tokens, budget and prompt."""
    if (grammar := _grammar_of(req)) is None:
        return
    params, backend = req.sampling_params, grammar.backend
    grammar.reasoning = getattr(req.grammar, "_thinking_match_history", ())
    # Before several samples, SGLang sends a request for no tokens, which only caches the prompt.
    budget = params.max_new_tokens or None
    try:
        grammar.cursor = grammar.new_cursor(
            params.stop_token_ids or (),
            budget if backend.settings.has_budget(params.custom_params) else None,
            req.origin_input_ids_unpadded if get_spec().speculative_algorithm == "NGRAM" else (),
        )
    except ValueError as error:
        req.set_finish_with_abort(f"Failed to start the constraint: {error}")


def give_finish_reason(reasons: Any, _: None, req: Any, *args: object, **kwargs: object) -> None:
    """Changes only how a finished output is reported, so that no rank ends one sooner."""
    if req.finished_reason is None or (grammar := _grammar_of(req)) is None:
        return
    if failure := grammar.cursor.failure:
        status = HTTPStatus.BAD_REQUEST
        req.finished_reason = reasons.FINISH_ABORT(failure, status, "BadRequestError")
    elif (
        type(req.finished_reason) is reasons.FINISH_MATCHED_TOKEN and grammar.cursor.is_shortened()
    ):
        # It keeps the matched token, by which the detokenizer knows to drop that.
        length = {"type": "length", "length": len(req.output_ids)}
        req.finished_reason.to_json = (req.finished_reason.to_json() | length).copy


def _grammar_of(req: Any) -> Grammar | None:
    grammar = getattr(req.grammar, "grammar", req.grammar)
    return grammar if isinstance(grammar, Grammar) else None
