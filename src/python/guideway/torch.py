"""Masks for logits that are torch tensors, on any device."""

import functools
from collections.abc import Callable, Sequence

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
    index = None if rows is None else torch.as_tensor(rows, dtype=torch.int64, device=logits.device)
    if _suits_kernel(masks, logits) and (kernel := _find_kernel(logits.device)):
        kernel(masks, logits, index)
    elif index is None:
        _mask_rows(masks[: len(logits)], logits)
    else:
        logits[index] = _mask_rows(masks[index], logits[index])


def _suits_kernel(masks: torch.Tensor, logits: torch.Tensor) -> bool:
    return bool(
        logits.is_cuda
        and not logits.requires_grad
        and masks.stride(1) == logits.stride(1) == 1
        and 0 < logits.shape[1] <= logits.stride(0)
    )


@functools.cache
def _find_kernel(device: torch.device) -> Callable[..., None] | None:
    """The Triton kernel, if it runs on this device."""
    masks = torch.zeros(1, 1, dtype=torch.int32, device=device)
    logits = torch.zeros(1, 32, dtype=torch.float32, device=device)
    try:
        from guideway._triton import mask_rows

        mask_rows(masks, logits, None)
    except Exception:  # Triton may be missing, lack a C compiler, or not know the GPU.
        return None
    return mask_rows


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
    return tensor if tensor.ndim == 2 else tensor[None]


def _check(masks: torch.Tensor, logits: torch.Tensor, rows: Sequence[int] | None) -> None:
    """Refuses on the host what would otherwise fail later, on the device."""
    if masks.dtype not in (torch.int32, torch.uint32):
        raise _invalid("the mask must be int32 or uint32")
    if logits.dtype not in (torch.float32, torch.float16, torch.bfloat16):
        raise _invalid("the logits must be float32, float16 or bfloat16")
    mask_rows, logits_rows = masks.shape[0], logits.shape[0]
    counts = f"there are {mask_rows} rows of masks and {logits_rows} of logits"
    if rows is None and mask_rows < logits_rows:
        raise _invalid(f"masks are missing: {counts}")
    for row in () if rows is None else rows:
        if not 0 <= row < min(mask_rows, logits_rows):
            raise _invalid(f"row {row} is out of range: {counts}")


def _invalid(message: str) -> Error:
    return Error(message, "invalid_argument", message, None, None, None)
