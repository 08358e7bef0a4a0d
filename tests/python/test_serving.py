"""The part of the server backends that needs no engine."""

import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest

import guideway
from guideway._serving import Cursor, compile_grammar

A, B, STOP = ord("a"), ord("b"), 257


def allowed(cursor):
    masks = np.full((2, 10), -1, np.int32)
    cursor.fill(SimpleNamespace(numpy=lambda: masks), 1)
    assert (masks[0] == -1).all()
    return np.flatnonzero(np.unpackbits(masks[1].view(np.uint8), bitorder="little")).tolist()


def test_importing_guideway_imports_nothing_heavy():
    code = "import guideway, sys; sys.exit(bool({'torch', 'vllm', 'sglang'} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_refused_run_changes_nothing(compiler):
    cursor = Cursor(compiler.regex("ab"), [STOP])
    for bad in [A, -1, 259, 2**40]:
        assert not cursor.accept_all([A, bad])
        assert cursor.count_valid([A, bad, B]) == 1
        assert allowed(cursor) == [A, 256]


def test_tokens_after_the_stop_are_rolled_back_first(compiler):
    cursor = Cursor(compiler.regex("a"), [STOP])
    assert cursor.count_valid([A, STOP, B]) == 2
    assert cursor.accept_all([A, STOP, B, STOP])
    cursor.rollback(2)
    assert cursor.is_finished()
    cursor.rollback(1)
    assert not cursor.is_finished()
    assert allowed(cursor) == [STOP]
    with pytest.raises(ValueError, match="roll back"):
        cursor.rollback(2)


def test_stop_tokens_must_be_in_the_vocabulary(compiler):
    assert allowed(Cursor(compiler.regex(""), [258, 259, -1])) == [258]
    with pytest.raises(ValueError, match="needs a stop token"):
        Cursor(compiler.regex(""), [259])


@pytest.mark.parametrize("fills", [True, False])
def test_a_limit_fails_the_request_without_an_exception(compiler, caplog, fills):
    strict = guideway.Compiler(compiler.vocabulary, step_work=1)
    cursor = Cursor(strict.ebnf('root ::= root root | "a" | "(" root ")"'), [STOP, 31])
    for _ in range(200):
        if fills:
            allowed(cursor)
        cursor.accept(A)
    assert cursor.failure.code == "limit_exceeded"
    assert len(caplog.records) == 1
    assert allowed(cursor) == [31, STOP]
    assert not cursor.accept(STOP)


def test_tells_the_grammar_dialects_apart(compiler):
    for text in ['root ::= "a"', 'start: "a"', '// not ::=\nstart: "a" | "::="']:
        assert Cursor(compile_grammar(compiler, text), [STOP]).accept_all([A, STOP])
    with pytest.raises(guideway.Error, match="absent"):
        compile_grammar(compiler, "root ::= absent")
