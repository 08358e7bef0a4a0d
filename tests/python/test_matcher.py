import array

import numpy as np
import pytest

import guideway

A, B, C, AB, EOS, END = *b"abc", 256, 257, 258
WORDS = 9


def set_bits(mask):
    bits = np.unpackbits(np.frombuffer(mask, np.uint8), bitorder="little")
    return np.flatnonzero(bits).tolist()


def allowed(matcher):
    mask = np.full(WORDS, -1, np.int32)
    matcher.fill_mask(mask)
    return set_bits(mask)


@pytest.fixture
def matcher(compiler):
    return guideway.Matcher(compiler.choice(["ab", "abc"]))


def test_the_life_of_a_sequence(matcher):
    assert allowed(matcher) == [A, AB]
    assert matcher.accept(B) is False
    assert matcher.accept(np.int64(AB)) is True
    assert allowed(matcher) == [C, EOS]
    assert matcher.is_complete()

    fork = matcher.fork()
    assert fork.accept(EOS)
    assert fork.is_finished()
    assert not matcher.is_finished()

    fork.rollback(2)
    assert fork.accept_text("a")
    assert not fork.accept_text(b"c")
    assert allowed(fork) == [B]
    matcher.reset()
    assert allowed(matcher) == [A, AB]


def test_stop_tokens_of_one_request(compiler):
    matcher = guideway.Matcher(compiler.choice(["a"]), stop_token_ids=[END])
    assert matcher.accept(A)
    assert allowed(matcher) == [END]


@pytest.mark.parametrize(
    "mask",
    [
        np.ones(WORDS, np.uint32),
        np.ones((3, WORDS), np.int32)[1],
        np.ones((1, WORDS), np.int32),
        array.array("i", [1] * WORDS),
        memoryview(bytearray(4 * WORDS)).cast("I"),
    ],
)
def test_any_buffer_of_words_is_filled_in_place(matcher, mask):
    matcher.fill_mask(mask)
    assert set_bits(mask) == [A, AB]


def test_a_torch_tensor_is_filled_in_place(matcher):
    torch = pytest.importorskip("torch")
    masks = torch.zeros((2, WORDS), dtype=torch.int32)
    matcher.fill_mask(masks[1])
    assert [set_bits(row) for row in masks.numpy()] == [[], [A, AB]]


@pytest.mark.parametrize(
    "mask",
    [
        np.zeros(WORDS - 1, np.int32),
        np.zeros(0, np.int32),
        np.zeros(WORDS, np.float32),
        np.zeros(WORDS, np.int64),
        np.zeros(WORDS, np.dtype(np.int32).newbyteorder()),
        np.zeros(2 * WORDS, np.int32)[::2],
        np.zeros((2, WORDS), np.int32),
        np.frombuffer(bytes(4 * WORDS), np.int32),
        np.frombuffer(bytearray(4 * WORDS + 1), np.int32, offset=1),
        [0] * WORDS,
        None,
    ],
)
def test_a_bad_mask_is_refused_untouched(matcher, mask):
    with pytest.raises(guideway.Error, match="mask") as caught:
        matcher.fill_mask(mask)
    assert caught.value.code == "invalid_argument"
    assert not np.any(mask)


@pytest.mark.parametrize("token", [-1, 259, 2**32 + A, 2**80])
def test_an_id_outside_the_vocabulary_is_an_error(matcher, token):
    with pytest.raises(guideway.Error, match="vocabulary"):
        matcher.accept(token)
    assert allowed(matcher) == [A, AB]


def test_wrong_types_raise(matcher):
    with pytest.raises(TypeError):
        matcher.accept(97.0)
    with pytest.raises(TypeError):
        guideway.Matcher.accept("not a matcher", A)
    with pytest.raises(TypeError):
        guideway.Matcher.__new__(guideway.Matcher).accept(A)
