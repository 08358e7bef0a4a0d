from collections.abc import Iterable, Sequence
from functools import partial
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
    special: Iterable[int]
    if (backend := getattr(tokenizer, "backend_tokenizer", None)) is not None:
        load, special = partial(Vocabulary.from_json, backend.to_str()), tokenizer.all_special_ids
    else:
        tokens, special = _raw_tokens(tokenizer)
        load = partial(Vocabulary.from_tokens, tokens)
    return load(
        eos_token_ids=_stop_tokens(tokenizer, model) if eos_token_ids is None else eos_token_ids,
        control_token_ids=[*control_token_ids, *special],
        size=logits_width(model) if size is None and model is not None else size,
        strips_leading_space=strips_leading_space,
    )


def logits_width(model: Any) -> int:
    return int(model.config.get_text_config(decoder=True).vocab_size)


def token_ids(setting: int | Iterable[int] | None) -> list[int]:
    """A setting such as `eos_token_id`, which holds one id, several or none."""
    return [setting] if isinstance(setting, int) else list(setting or ())


def _stop_tokens(tokenizer: Any, model: Any) -> list[int]:
    """The model's come first, because generate() stops at no others."""
    for source in (getattr(model, "generation_config", None), tokenizer):
        if ids := token_ids(getattr(source, "eos_token_id", None)):
            return ids
    raise ValueError("the stop tokens are unknown: give eos_token_ids")


def _raw_tokens(tokenizer: Any) -> tuple[list[bytes], Iterable[int]]:
    """The tokens, and which are special, of a wrapper around Tekken or tiktoken."""
    inner: Any = getattr(tokenizer, "tokenizer", None) or getattr(tokenizer, "model", None)
    if hasattr(inner, "instruct_tokenizer"):
        inner = inner.instruct_tokenizer.tokenizer
    if hasattr(inner, "id_to_byte_piece"):
        special = range(inner.num_special_tokens)
        names = [inner.id_to_piece(token).encode() for token in special]
        return names + [
            inner.id_to_byte_piece(t) for t in range(len(names), inner.n_words)
        ], special
    if hasattr(inner, "token_byte_values"):
        names = [name.encode() for name in inner.special_tokens_set]
        by_id = {inner.encode_single_token(text): text for text in inner.token_byte_values()}
        named = {inner.encode_single_token(name): name for name in names}
        by_id |= named
        return [by_id.get(token, b"") for token in range(inner.n_vocab)], named
    raise TypeError(
        "expected a Transformers tokenizer with a tokenizer.json, a Tekken tokenizer or a tiktoken "
        f"encoding, not {type(tokenizer).__name__}"
    )
