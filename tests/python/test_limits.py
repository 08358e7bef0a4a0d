import gc
import itertools
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import guideway

EXPONENTIAL = {
    "type": "string",
    "allOf": [{"pattern": "^[ab]*a[ab]{30}$"}, {"pattern": "^[ab]*b[ab]{30}$"}],
}


def test_a_blow_up_names_the_limit_on_memory(compiler):
    frugal = guideway.Compiler(compiler.vocabulary, constraint_bytes=1 << 20)
    with pytest.raises(guideway.Error, match="constraint_bytes") as caught:
        frugal.json_schema(EXPONENTIAL)
    assert caught.value.code == "limit_exceeded"


def test_another_thread_cancels_a_compile(compiler):
    own = guideway.Compiler(compiler.vocabulary, compile_work=1 << 40)
    cancellation = guideway.Cancellation()
    threading.Timer(0.02, cancellation.cancel).start()
    with pytest.raises(guideway.Error) as caught:
        own.with_cancellation(cancellation).json_schema(EXPONENTIAL)
    assert caught.value.code == "cancelled"
    assert cancellation.is_cancelled()
    assert guideway.Matcher(own.regex("a")).accept_text("a")


def test_a_second_thread_cannot_enter_a_matcher(compiler):
    matcher = guideway.Matcher(compiler.regex("cab"))
    assert matcher.accept_text("c")
    mask = np.zeros(compiler.vocabulary.mask_words, np.int32)
    calls = [
        matcher.reset,
        matcher.fork,
        lambda: matcher.accept(ord("a")),
        lambda: matcher.fill_mask(mask),
        lambda: guideway.fill_masks([matcher], mask),
    ]
    with ThreadPoolExecutor(1) as pool:

        def encode(text):
            for call in calls:
                assert "in use" in str(pool.submit(call).exception())
            return list(text.encode())

        assert matcher.forced_tokens(encode) == list(b"ab")
    assert matcher.accept_text("ab")


@pytest.mark.parametrize("order", list(itertools.permutations(range(4))))
def test_objects_may_be_dropped_in_any_order(order):
    vocabulary = guideway.Vocabulary.from_tokens(["<eos>", "a"], eos_token_ids=[0])
    compiler = guideway.Compiler(vocabulary, cache_bytes=0)
    constraint = compiler.regex("a*")
    objects = [vocabulary, compiler, constraint, guideway.Matcher(constraint)]
    del vocabulary, compiler, constraint
    uses = [
        lambda vocabulary: vocabulary.size == 2,
        lambda compiler: guideway.Matcher(compiler.regex("a")).accept(1),
        lambda constraint: guideway.Matcher(constraint).accept(1),
        lambda matcher: matcher.fork().accept(1),
    ]
    for dropped in order:
        objects[dropped] = None
        gc.collect(0)
        assert all(use(kept) for use, kept in zip(uses, objects, strict=True) if kept)


@pytest.mark.filterwarnings("ignore:nanobind")
def test_objects_that_are_missing_or_never_made_raise(compiler):
    def unmade(kind):
        return kind.__new__(kind)

    mask = np.zeros((1, compiler.vocabulary.mask_words), np.int32)
    matcher = guideway.Matcher(compiler.regex("a"))
    for call in [
        lambda: guideway.Matcher(None),
        lambda: guideway.Matcher(unmade(guideway.Constraint)),
        lambda: guideway.Compiler(unmade(guideway.Vocabulary)),
        lambda: unmade(guideway.Compiler).regex("a"),
        lambda: compiler.with_cancellation(None),
        lambda: compiler.with_cancellation(unmade(guideway.Cancellation)),
        lambda: compiler.sequence([None]),
        lambda: guideway.fill_masks([None], mask),
        lambda: guideway.fill_masks([unmade(guideway.Matcher)], mask),
        lambda: matcher.__init__(compiler.regex("b")),
        lambda: matcher.rollback(-1),
        lambda: matcher.count_valid([1 << 40]),
    ]:
        with pytest.raises((TypeError, guideway.Error)):
            call()
    assert matcher.accept_text("a")
