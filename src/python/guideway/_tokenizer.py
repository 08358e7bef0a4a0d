from collections.abc import Sequence
from typing import Any

from guideway._core import Vocabulary


def from_transformers(
    tokenizer: Any,
    model: Any = None,
    *,
    eos_token_ids: Sequence[int] | None = None,
    control_token_ids: Sequence[int] = (),
    size: int | None = None,
    strips_leading_space: bool | None = None,
) -> Vocabulary:
    """From a Transformers tokenizer. The model gives the stop tokens and the logits' width."""
    backend = getattr(tokenizer, "backend_tokenizer", None)
    if backend is None:
        raise TypeError(
            "expected a Transformers tokenizer that is backed by the tokenizers library, "
            f"not {type(tokenizer).__name__}"
        )
    if size is None and model is not None:
        size = model.config.get_text_config(decoder=True).vocab_size
    return Vocabulary.from_json(
        backend.to_str(),
        eos_token_ids=_stop_tokens(tokenizer, model) if eos_token_ids is None else eos_token_ids,
        control_token_ids=[*control_token_ids, *tokenizer.all_special_ids],
        size=size,
        strips_leading_space=strips_leading_space,
    )


def _stop_tokens(tokenizer: Any, model: Any) -> list[int]:
    """The model's come first, because generate() stops at no others."""
    for source in (getattr(model, "generation_config", None), tokenizer):
        ids = getattr(source, "eos_token_id", None)
        if ids is not None:
            return [ids] if isinstance(ids, int) else list(ids)
    raise ValueError("the stop tokens are unknown: give eos_token_ids")
