"""Rows of token ids, as text and as tensors."""

from collections.abc import Iterable, Sequence

import torch

from guideway import Vocabulary


def spell(vocabulary: Vocabulary, tokens: Iterable[int]) -> bytes:
    """The tokens' bytes, with control tokens by their names."""
    return b"".join(
        vocabulary.token_bytes(token) or vocabulary.token_name(token).encode() for token in tokens
    )


def spell_output(vocabulary: Vocabulary, tokens: Iterable[int]) -> bytes:
    """As `spell`, for tokens that start an output, where decoding may drop a space."""
    return spell(vocabulary, tokens).removeprefix(b" " if vocabulary.strips_leading_space else b"")


def padded(
    rows: Sequence[list[int]], filler: int, device: torch.device, *, left: bool = True
) -> dict[str, torch.Tensor]:
    """The rows as a model's inputs. The mask hides the filler, so any token will do."""
    width = max(map(len, rows))

    def pad(row: list[int], value: int) -> list[int]:
        padding = [value] * (width - len(row))
        return padding + row if left else row + padding

    return {
        "input_ids": torch.tensor([pad(row, filler) for row in rows], device=device),
        "attention_mask": torch.tensor([pad([1] * len(row), 0) for row in rows], device=device),
    }
