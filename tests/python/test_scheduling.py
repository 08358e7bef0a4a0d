import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import guideway

AB, EOS = 256, 257


def tokens_of(row):
    return np.flatnonzero(np.unpackbits(row.view(np.uint8), bitorder="little")).tolist()


def new_masks(compiler, rows):
    return np.full((rows, compiler.vocabulary.mask_words), -1, dtype=np.int32)


def encode(text):
    return [AB if byte == 0 else byte for byte in text.replace("ab", "\0").encode()]


def test_looking_ahead_does_not_advance(compiler):
    matcher = guideway.Matcher(compiler.regex("ab?"))
    assert matcher.allows(AB)
    assert not matcher.allows(EOS)
    assert matcher.count_valid([97, 98, EOS, EOS]) == 3
    assert matcher.count_valid(np.array([97, -1, 98])) == 1
    assert matcher.accept(AB)
    with pytest.raises(guideway.Error, match="outside the vocabulary"):
        matcher.count_valid([1000])


def test_draft_masks(compiler):
    matcher = guideway.Matcher(compiler.regex("ax|by"), stop_token_ids=[258])
    masks = new_masks(compiler, 4)
    assert matcher.fill_draft_masks([97, 121, -1], masks) == 1
    assert [tokens_of(row) for row in masks] == [[97, 98], [120], [258], [258]]
    assert matcher.fill_draft_masks([97, 98, 121], masks, parents=[-1, -1, 1]) == 3
    assert [tokens_of(row) for row in masks] == [[97, 98], [120], [121], [258]]
    with pytest.raises(guideway.Error, match="4 rows and need 5"):
        matcher.fill_draft_masks([97] * 4, masks)


def test_forced_text_and_tokens(compiler):
    matcher = guideway.Matcher(compiler.regex("abéa[bc]"))
    assert matcher.forced_text() == "abéa".encode()
    assert matcher.forced_text(max_bytes=3) == b"ab\xc3"
    assert matcher.forced_tokens(encode) == [AB, 0xC3, 0xA9]
    with pytest.raises(TypeError, match="token ids"):
        matcher.forced_tokens(lambda text: text)
    with pytest.raises(ZeroDivisionError):
        matcher.forced_tokens(lambda text: [1 // 0])
    assert matcher.accept(AB)


@pytest.mark.parametrize("threads", [1, 3, 100])
def test_fill_masks(compiler, threads):
    matchers = [guideway.Matcher(compiler.regex(str(digit))) for digit in range(5)]
    masks = new_masks(compiler, 6)
    guideway.fill_masks(matchers, masks, [5, 4, 3, 2, 1], threads=threads)
    assert (masks[0] == -1).all()
    assert [tokens_of(row) for row in masks[1:]] == [[52], [51], [50], [49], [48]]
    guideway.fill_masks([], masks, threads=threads)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork")
@pytest.mark.filterwarnings("ignore::DeprecationWarning")  # Of forking with threads.
def test_fill_masks_starts_new_threads_after_a_fork(compiler):
    def fills_every_row(threads):
        masks = np.zeros((40, 9), np.int32)
        constraint = compiler.regex("\\x01")
        guideway.fill_masks([guideway.Matcher(constraint) for _ in masks], masks, threads=threads)
        return (masks[:, 0] == 2).all()

    assert fills_every_row(2)
    if (child := os.fork()) == 0:
        status = 1
        try:
            status = int(not (fills_every_row(3) and fills_every_row(2)))
        finally:
            os._exit(status)
    assert os.waitpid(child, 0)[1] == 0
    assert fills_every_row(3)


def test_fill_masks_refuses_a_bad_batch(compiler):
    matcher = guideway.Matcher(compiler.regex("a"))
    masks = new_masks(compiler, 2)
    with pytest.raises(guideway.Error, match="twice"):
        guideway.fill_masks([matcher, matcher], masks)
    with pytest.raises(guideway.Error, match="missing"):
        guideway.fill_masks([matcher, None], masks)
    with pytest.raises(guideway.Error, match="at least 1"):
        guideway.fill_masks([matcher], masks, threads=0)
    with pytest.raises(TypeError, match="expected a Matcher"):
        guideway.fill_masks(["a"], masks)
    assert (masks == -1).all()


@pytest.mark.parametrize("threads", [1, 2])
def test_a_batch_accepts_checks_drafts_and_fills(compiler, threads):
    matchers = [guideway.Matcher(compiler.regex(text)) for text in ("abc", "xyz")]
    masks = new_masks(compiler, 5)
    batch = guideway.Batch(masks, threads=threads)
    results = batch.step([*matchers, None], [97, None, [1, 2]], drafts=[[98, 98], [], []])
    assert results == ([1, 0, 2], [1, 0, 0], {}, [])
    assert [tokens_of(row) for row in masks[:4]] == [[98], [99], [EOS], [120]]
    assert (masks[4] == -1).all()
    results = batch.step(matchers, np.array([[98, 99], [120, -1]]), rows=np.array([3, 0]))
    assert results.accepted == [2, 1]
    assert (tokens_of(masks[3]), tokens_of(masks[0])) == ([EOS], [121])
    assert batch.step(matchers[1:], drafts=[[120, 121]], parents=[[-1, -1]]).valid == [1]


def test_a_request_of_a_batch_fails_alone(compiler):
    matchers = [guideway.Matcher(compiler.regex("ab")) for _ in range(2)]
    masks = new_masks(compiler, 2)
    results = guideway.Batch(masks).step(matchers, [[97, 1000], [97]])
    assert {i: error.code for i, error in results.errors.items()} == {0: "invalid_argument"}
    assert [tokens_of(row) for row in masks] == [[], [98]]
    assert matchers[0].accept(97)


def test_a_batch_refuses_bad_arguments(compiler):
    matcher = guideway.Matcher(compiler.regex("ab"))
    batch = guideway.Batch(new_masks(compiler, 2))
    for arguments in ({"tokens": [97, 98]}, {"rows": [2]}, {"rows": [-1]}, {"drafts": [[1, 2]]}):
        with pytest.raises(guideway.Error):
            batch.step([matcher], **arguments)
    for tokens in (["a"], [1.5], [2**40], 97):
        with pytest.raises(TypeError):
            batch.step([matcher], tokens)
    assert matcher.accept(97)


def test_other_threads_run_during_a_step(compiler):
    batch, tokens = guideway.Batch(new_masks(compiler, 1)), [[97] * 100_000]
    constraint, refusals = compiler.regex("a*"), []

    def work():
        for _ in range(1000):
            if not refusals:
                batch.step([guideway.Matcher(constraint)], tokens)

    with ThreadPoolExecutor(1) as pool:
        steps = pool.submit(work)
        while not refusals and not steps.done():
            try:
                batch.forget()
            except guideway.Error as error:
                refusals.append(error.message)
    assert refusals == ["the batch is in use by another call"]


def test_precompute_can_be_cancelled(compiler):
    constraint, cancellation = compiler.json(), guideway.Cancellation()
    assert constraint.precompute(3, cancellation=cancellation) == 3
    cancellation.cancel()
    with pytest.raises(guideway.Error) as caught:
        constraint.precompute(cancellation=cancellation)
    assert caught.value.code == "cancelled"


def test_precompute_on_another_thread(compiler):
    small = guideway.Compiler(
        compiler.vocabulary, cached_constraints=1, cached_constraint_bytes=1 << 20
    )
    constraint = small.regex("a{20}")
    with ThreadPoolExecutor(1) as pool:
        count = pool.submit(constraint.precompute)
        assert guideway.Matcher(constraint).count_valid([97] * 30) == 20
    assert count.result() == 21
    assert constraint.precompute(limit=5) == 5
