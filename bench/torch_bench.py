"""guideway.torch.apply_mask on a GPU, beside XGrammar's Triton and CUDA kernels.

It needs torch, xgrammar and nvcc. The batches and the method are those of cuda_bench.cu, so the
figures of both can stand in one table. They are microseconds on the GPU, except for the last row:
the host's time to queue a call.
"""

import functools
import statistics
import time
from collections.abc import Callable

import torch
from xgrammar.kernels.apply_token_bitmask_inplace_cuda import apply_token_bitmask_inplace_cuda
from xgrammar.kernels.apply_token_bitmask_inplace_triton import apply_token_bitmask_inplace_triton

import guideway.torch

TOKENS = 128256
ROWS = 2048  # Of all the batches together.

Apply = Callable[[torch.Tensor, torch.Tensor], None]
ENGINES: dict[str, Apply] = {
    "guideway": lambda logits, masks: guideway.torch.apply_mask(masks, logits),
    "xgr triton": apply_token_bitmask_inplace_triton,
    "xgr cuda": apply_token_bitmask_inplace_cuda,
}


@functools.cache
def random_masks(density: float) -> torch.Tensor:
    allowed = torch.rand(ROWS, TOKENS // 8, 8, device="cuda") < density
    weights = 1 << torch.arange(8, dtype=torch.uint8, device="cuda")
    return (allowed * weights).sum(2, dtype=torch.uint8).view(torch.int32)


def gpu_time(apply: Apply, logits: torch.Tensor, masks: torch.Tensor, batch: int) -> float:
    apply(logits[:batch], masks[:batch])
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        for arguments in zip(logits.split(batch), masks.split(batch), strict=True):
            apply(*arguments)
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    milliseconds = []
    for _ in range(15):
        graph.replay()  # Keeps the GPU busy while the next one is queued.
        start.record()
        graph.replay()
        end.record()
        end.synchronize()
        milliseconds.append(start.elapsed_time(end))
    return 1000 * statistics.median(milliseconds) / (ROWS // batch)


def host_time(apply: Apply, logits: torch.Tensor, masks: torch.Tensor) -> float:
    seconds = []
    for _ in range(500):
        start = time.perf_counter()
        apply(logits, masks)
        seconds.append(time.perf_counter() - start)
    return 1e6 * statistics.median(seconds)


def main() -> None:
    torch.manual_seed(1)
    print(f"{torch.cuda.get_device_name()}, torch {torch.__version__}")
    print("type      allowed batch" + "".join(f"{name:>12}" for name in ENGINES))
    for name in ("float32", "float16", "bfloat16"):
        logits = torch.randn(ROWS, TOKENS, dtype=getattr(torch, name), device="cuda")
        for density in (0.001, 0.5, 0.98, 0.999):
            masks = random_masks(density)
            for batch in (1, 8, 64, 256):
                times = (gpu_time(apply, logits, masks, batch) for apply in ENGINES.values())
                print(f"{name:9} {density:7.1%} {batch:5}" + "".join(f"{t:12.2f}" for t in times))
    times = (host_time(apply, logits[:1], masks[:1]) for apply in ENGINES.values())
    print(f"{'host':23}" + "".join(f"{t:12.2f}" for t in times))


if __name__ == "__main__":
    main()
