"""guideway.torch's kernel for GPUs. Triton comes with torch's CUDA builds for Linux."""

import torch
import triton
import triton.language as tl

_PACKET_BYTES = 16  # The most that a thread can read or write with one instruction.
_FEW_PACKETS = 500_000  # A job this small ends soonest if each thread takes only one.


def mask_rows(masks: torch.Tensor, logits: torch.Tensor, rows: torch.Tensor | None) -> None:
    """Takes matrices on one device, each with contiguous rows, and indices that are in range."""
    count = (logits if rows is None else rows).shape[0]
    width = logits.shape[1]
    size = _PACKET_BYTES // logits.element_size()
    block = 128 if count * width < _FEW_PACKETS * size else 512
    with torch.cuda.device(logits.get_device()):
        _kernel[(count * (width // (size * block) + 1),)](
            masks, masks.stride(0), masks.shape[1], logits, logits.stride(0), width, rows,
            size, block,
        )  # fmt: skip


# Triton reads the annotations as its own, so mypy cannot have any.
@triton.jit  # type: ignore[untyped-decorator]
def _kernel(  # type: ignore[no-untyped-def]
    masks, mask_stride, words, logits, stride, width, rows, size: tl.constexpr, block: tl.constexpr
):
    blocks = width // (size * block) + 1
    row = tl.program_id(0) // blocks
    if rows is not None:
        row = tl.load(rows + row)
    masks += row.to(tl.int64) * mask_stride
    logits += row.to(tl.int64) * stride

    # A packet is read only if it keeps some logits, and written only if it loses some.
    starts = (tl.program_id(0) % blocks * block + tl.arange(0, block)[:, None]) * size
    lanes = tl.arange(0, size)[None, :]
    word = tl.load(masks + starts // 32, starts // 32 < words, other=0)
    every = (1 << size) - 1
    allowed = (word >> (starts % 32)) & every
    changes = (allowed != every) & (starts + size <= width)
    values = tl.load(logits + starts + lanes, changes & (allowed != 0))
    is_allowed = ((allowed >> lanes) & 1) != 0
    fill = tl.full((1, 1), float("-inf"), values.dtype)
    tl.store(logits + starts + lanes, tl.where(is_allowed, values, fill), changes)

    if width % size != 0 and tl.program_id(0) % blocks == 0:
        last = width // size * size + lanes
        last_word = tl.load(masks + last // 32, last // 32 < words, other=0)
        tl.store(logits + last, fill, (last < width) & (((last_word >> (last % 32)) & 1) == 0))
