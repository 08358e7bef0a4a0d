from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from guideway._core import Vocabulary


class _Tokens(NamedTuple):
    texts: Sequence[bytes]  # Or names, for the special ones.
    special: Iterable[int]
    strips_leading_space: bool = False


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
        tokens, special, strips = _read(tokenizer)
        strips_leading_space = strips if strips_leading_space is None else strips_leading_space
        added = list(getattr(tokenizer, "_added_tokens_decoder", ()))
        load = partial(Vocabulary.from_tokens, tokens, added_token_ids=added)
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


def _unwrapped(tokenizer: Any) -> Iterator[Any]:
    """The tokenizer, and those inside it. Each library and engine has wrappers of its own."""
    yield tokenizer
    for name in (
        "tokenizer",
        "instruct_tokenizer",
        "model",
        "_model",
        "_tokenizer",
        "sp_model",
        "sp",
    ):
        inner = getattr(tokenizer, name, None)
        if inner is not None and inner is not tokenizer:
            yield from _unwrapped(inner)


def _read(tokenizer: Any) -> _Tokens:
    """From SentencePiece, Tekken or tiktoken, or else from what the tokenizer offers XGrammar."""
    for inner in _unwrapped(tokenizer):
        if hasattr(inner, "id_to_byte_piece"):
            return _read_tekken(inner)
        if hasattr(inner, "token_byte_values"):
            return _read_tiktoken(inner)
        if hasattr(inner, "get_piece_size"):
            return _read_sentencepiece(inner, tokenizer)
    if hasattr(tokenizer, "init_xgrammar"):
        texts, special = list(tokenizer.init_xgrammar()[0].decoded_vocab), tokenizer.all_special_ids
        for token, name in zip(special, tokenizer.convert_ids_to_tokens(special), strict=True):
            texts[token] = name.encode()
        return _Tokens(texts, special)
    raise TypeError(
        "expected a Transformers tokenizer with a tokenizer.json, or a SentencePiece, Tekken or "
        f"tiktoken one, not {type(tokenizer).__name__}"
    )


def _read_tekken(tekken: Any) -> _Tokens:
    special = range(tekken.num_special_tokens)
    names = [tekken.id_to_piece(token).encode() for token in special]
    texts = [tekken.id_to_byte_piece(token) for token in range(len(names), tekken.n_words)]
    return _Tokens(names + texts, special)


def _read_tiktoken(encoding: Any) -> _Tokens:
    names = [name.encode() for name in encoding.special_tokens_set]
    named = {encoding.encode_single_token(name): name for name in names}
    by_id = {encoding.encode_single_token(text): text for text in encoding.token_byte_values()}
    by_id |= named
    return _Tokens([by_id.get(token, b"") for token in range(encoding.n_vocab)], named)


def _read_sentencepiece(model: Any, wrapper: Any) -> _Tokens:
    pieces = model.id_to_piece(list(range(model.get_piece_size())))
    if hasattr(wrapper, "sp_model") and hasattr(wrapper, "added_tokens_decoder"):
        # Transformers may add tokens, and may number the model's own in another way.
        pieces = wrapper.convert_ids_to_tokens(list(range(len(wrapper))))
    tokens, special = [], list(getattr(wrapper, "all_special_ids", ()))
    for token, piece in enumerate(pieces):
        own = model.piece_to_id(piece)
        is_own = model.id_to_piece(own) == piece
        if is_own and model.is_byte(own):
            tokens.append(bytes.fromhex(piece[3:5]))
        elif is_own and (model.is_control(own) or model.is_unknown(own) or model.is_unused(own)):
            tokens.append(piece.encode())
            special.append(token)
        else:
            tokens.append((piece.replace("▁", " ") if is_own else piece).encode())
    # A model that adds a space before it encodes drops one when it decodes.
    return _Tokens(tokens, special, model.encode("a", out_type=str)[0].startswith("▁"))
