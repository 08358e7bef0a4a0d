import numpy as np
import pytest

import guideway


def random_masks(rows, words):
    return np.random.default_rng(1).integers(-(2**31), 2**31, (rows, words), np.int32)


def masked(masks, logits):
    bits = np.unpackbits(masks.view(np.uint8), axis=-1, count=logits.shape[-1], bitorder="little")
    return np.where(bits, logits, -np.inf).astype(logits.dtype)


@pytest.mark.parametrize("dtype", [np.float32, np.float16])
@pytest.mark.parametrize("width", [70, 96, 100])
@pytest.mark.parametrize("shape", [(-1,), (1, -1)])
@pytest.mark.parametrize("writeable", [False, True])
def test_one_row(dtype, width, shape, writeable):
    mask = random_masks(1, 3).reshape(shape)
    mask.flags.writeable = writeable
    logits = np.arange(width, dtype=dtype).reshape(shape)
    expected = masked(mask, logits)
    guideway.apply_mask(mask, logits)
    np.testing.assert_array_equal(logits, expected)


@pytest.mark.parametrize("rows", [None, [2, 0], []])
def test_a_strided_batch(rows):
    masks = random_masks(3, 2)
    buffer = np.ones((6, 80), np.float32)
    expected = buffer.copy()
    for row in range(3) if rows is None else rows:
        expected[2 * row, 5:65] = masked(masks[row], buffer[2 * row, 5:65])
    guideway.apply_mask(masks, buffer[::2, 5:65], rows)
    np.testing.assert_array_equal(buffer, expected)


def test_torch_bfloat16_in_place():
    torch = pytest.importorskip("torch")
    logits = torch.ones(3, dtype=torch.bfloat16)
    guideway.apply_mask(torch.tensor([0b101], dtype=torch.int32), logits)
    assert logits.tolist() == [1, -np.inf, 1]


def test_torch_tensors_that_are_not_plain_rows_are_refused():
    torch = pytest.importorskip("torch")
    mask = torch.zeros(1, dtype=torch.int32)
    for logits, message in [
        (torch.zeros(8)[::2], "contiguous"),
        (torch.zeros(1).expand(8), "contiguous"),
        (torch.zeros(8, device="meta"), "must be"),
        (torch.zeros(8).to_sparse(), "must be"),
        (torch.zeros(8, dtype=torch.int32), "float32, float16 or bfloat16"),
        (torch.zeros(()), "dimensions"),
    ]:
        with pytest.raises(guideway.Error, match=message):
            guideway.apply_mask(mask, logits)


@pytest.mark.parametrize(
    ("logits", "rows", "message"),
    [
        (np.zeros(8), None, "float32, float16 or bfloat16"),
        (np.zeros(8, np.dtype(np.float32).newbyteorder()), None, "must be"),
        (np.zeros(8, np.float32)[::2], None, "contiguous"),
        (np.zeros((2, 8), np.float32)[::-1], None, "ascending"),
        (np.frombuffer(bytes(32), np.float32), None, "writable"),
        (np.zeros((1, 1, 8), np.float32), None, "dimensions"),
        (np.zeros((3, 8), np.float32), None, "masks are missing"),
        (np.zeros((2, 8), np.float32), [0, 2], "row 2 is out of range"),
    ],
)
def test_bad_logits_are_refused_untouched(logits, rows, message):
    with pytest.raises(guideway.Error, match=message):
        guideway.apply_mask(np.zeros((2, 1), np.int32), logits, rows)
    assert not logits.any()
