import sys
from unittest import mock

import numpy as np
import pytest

import guideway

torch = pytest.importorskip("torch")

from guideway.torch import _apply_on_device, _find_kernel, apply_mask  # noqa: E402

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")


def on_gpu(mask, logits, rows=None):
    """Copies the whole storage, so that the view keeps its alignment and its neighbours."""
    storage = torch.empty(0, dtype=logits.dtype).set_(logits.untyped_storage())
    copy = storage.cuda()
    apply_mask(mask, copy.as_strided(logits.shape, logits.stride(), logits.storage_offset()), rows)
    storage.copy_(copy)


def on_gpu_without_triton(mask, logits, rows=None):
    with mock.patch.dict(sys.modules, {"guideway._triton": None}):
        _find_kernel.cache_clear()
        on_gpu(mask, logits, rows)
    _find_kernel.cache_clear()


def with_torch_operations(mask, logits, rows=None):
    _apply_on_device(mask, logits, rows)


gpu_paths = [pytest.param(path, marks=needs_gpu) for path in (on_gpu, on_gpu_without_triton)]
every_path = pytest.mark.parametrize("apply", [apply_mask, with_torch_operations, *gpu_paths])


@every_path
@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16])
def test_agrees_with_the_kernel(apply, dtype):
    random = np.random.default_rng(1)
    for width in [0, 1, 31, 64, 95, 96, 97, 200]:
        for rows in [None, [], [2], [3, 0, 3]]:
            masks = random.integers(0, 2**32, (5, 3), dtype=np.uint32)
            storage = torch.from_numpy(random.standard_normal((4, width + 2))).to(dtype)
            expected = storage.clone()
            guideway.apply_mask(masks, expected[:, 1:-1], rows)
            for mask in [masks, torch.from_numpy(masks.view(np.int32))]:
                actual = storage.clone()
                apply(mask, actual[:, 1:-1], rows)
                assert torch.equal(actual, expected)


@every_path
@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize("width", [8192, 9003, 9600])
def test_long_rows_keep_every_bit_of_what_is_allowed(apply, dtype, width):
    random = np.random.default_rng(1)
    allowed = random.random((4, 9024)) < np.array([[0.01], [0.5], [0.99], [1]])
    masks = np.packbits(allowed, axis=1, bitorder="little").view(np.int32)
    octets = torch.from_numpy(random.integers(0, 256, (4, width * dtype.itemsize), np.uint8))
    expected = octets.clone()
    guideway.apply_mask(masks, expected.view(dtype))
    apply(masks, octets.view(dtype))
    assert torch.equal(octets, expected)


@needs_gpu
def test_triton_is_used_where_it_is_installed():
    pytest.importorskip("triton")
    assert _find_kernel(torch.device("cuda", 0)) is not None


@needs_gpu
def test_gradients_and_columns_that_lie_apart():
    mask = np.array([0b101], np.int32)
    source = torch.ones(3, device="cuda", requires_grad=True)
    logits = source * 2
    apply_mask(mask, logits)
    logits.sum().backward()
    assert source.grad.tolist() == [2, 0, 2]
    logits = torch.ones(6, device="cuda")
    apply_mask(mask, logits[::2])
    assert logits.isinf().nonzero().tolist() == [[2]]


@every_path
def test_one_row(apply):
    logits = torch.arange(33.0)
    apply(torch.tensor([-(2**31) + 4], dtype=torch.int32), logits)
    assert logits[logits.isfinite()].tolist() == [2, 31]


@every_path
@pytest.mark.parametrize(
    ("mask", "logits", "rows", "message"),
    [
        (np.zeros(1), torch.zeros(2), None, "must be int32 or uint32"),
        (np.zeros(1, np.int32), torch.zeros(2).double(), None, "must be float32, float16"),
        (np.zeros(1, np.int32), torch.zeros(1, 1, 2), None, "one or two dimensions"),
        (np.zeros(1, np.int32), torch.zeros(2, 2), None, "masks are missing"),
        (np.zeros((2, 1), np.int32), torch.zeros(3, 2), [0, 2], "row 2 is out of range"),
        (np.zeros((2, 1), np.int32), torch.zeros(2, 2), [0, -1], "row -1 is out of range"),
    ],
)
def test_a_bad_call_changes_nothing(apply, mask, logits, rows, message):
    with pytest.raises(guideway.Error, match=message):
        apply(mask, logits, rows)
    assert not logits.any()


def test_nothing_is_read_back_from_the_device():
    logits = torch.empty(3, 70, device="meta")  # It has no data, so a read would fail.
    for rows in [None, [1]]:
        apply_mask(np.zeros((3, 2), np.int32), logits, rows)
    with pytest.raises(guideway.Error, match="row 3"):
        apply_mask(np.zeros((3, 2), np.int32), logits, [3])
