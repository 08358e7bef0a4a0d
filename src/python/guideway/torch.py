"""Masks for logits that are torch tensors, on any device."""

from collections.abc import Sequence

import torch

from guideway import _core
from guideway._error import Error

__all__ = ["apply_mask"]


def apply_mask(mask: object, logits: torch.Tensor, rows: Sequence[int] | None = None) -> None:
    """`guideway.apply_mask` for a tensor on any device. The logits change in place.

    The mask is a NumPy array or a tensor, and is copied only if it is on another device. Off the
    CPU, the work is queued on the current stream.
    """
    if logits.is_cpu:
        _core.apply_mask(mask.cpu() if isinstance(mask, torch.Tensor) else mask, logits, rows)
    else:
        _apply_on_device(mask, logits, rows)


def _apply_on_device(mask: object, logits: torch.Tensor, rows: Sequence[int] | None) -> None:
    masks = _as_matrix(torch.as_tensor(mask), "the mask")
    logits = _as_matrix(logits, "the logits")
    _check(masks, logits, rows)
    # The copy is not asynchronous, since the caller may refill the mask as soon as this returns.
    masks = masks.view(torch.int32).to(logits.device)
    if rows is None:
        _mask_rows(masks[: len(logits)], logits)
    else:
        index = torch.as_tensor(rows, dtype=torch.int64, device=logits.device)
        logits[index] = _mask_rows(masks[index], logits[index])


def _mask_rows(masks: torch.Tensor, logits: torch.Tensor) -> torch.Tensor:
    covered = min(logits.shape[1], masks.shape[1] * 32)
    if covered and len(logits):
        # Devices are little-endian, so bytes can stand for words, in a quarter of the memory.
        octets = masks.contiguous().view(torch.uint8).unsqueeze(2)
        bits = 1 << torch.arange(8, dtype=torch.uint8, device=logits.device)
        banned = ((octets & bits) == 0).flatten(1)
        logits[:, :covered].masked_fill_(banned[:, :covered], -torch.inf)
    logits[:, covered:] = -torch.inf
    return logits


def _as_matrix(tensor: torch.Tensor, name: str) -> torch.Tensor:
    if tensor.ndim not in (1, 2):
        raise _invalid(f"{name} must have one or two dimensions")
    return torch.atleast_2d(tensor)


def _check(masks: torch.Tensor, logits: torch.Tensor, rows: Sequence[int] | None) -> None:
    """Refuses on the host what would otherwise fail later, on the device."""
    if masks.dtype not in (torch.int32, torch.uint32):
        raise _invalid("the mask must be int32 or uint32")
    if logits.dtype not in (torch.float32, torch.float16, torch.bfloat16):
        raise _invalid("the logits must be float32, float16 or bfloat16")
    counts = f"there are {len(masks)} rows of masks and {len(logits)} of logits"
    if rows is None and len(masks) < len(logits):
        raise _invalid(f"masks are missing: {counts}")
    for row in () if rows is None else rows:
        if not 0 <= row < min(len(masks), len(logits)):
            raise _invalid(f"row {row} is out of range: {counts}")


def _invalid(message: str) -> Error:
    return Error(message, "invalid_argument", message, None, None, None)
