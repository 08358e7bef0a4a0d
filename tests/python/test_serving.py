"""The part of the server backends that needs no engine."""

import logging
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
import tokenizers

import guideway
from guideway._serving.backend import Backend
from guideway._serving.cursor import Cursor, fill_masks
from guideway._serving.releases import Releases
from guideway._serving.settings import Settings

A, B, SPACE_A, STOP, OTHER_STOP, SIZE = 0, 1, 2, 5, 6, 7


def backend(**settings):
    """Its tokenizer drops a leading space, as Llama 2's does."""
    pieces = {"a": A, "b": B, "▁a": SPACE_A, "(": 3, ")": 4}
    tokenizer = tokenizers.Tokenizer(tokenizers.models.BPE(pieces, []))
    tokenizer.decoder = tokenizers.decoders.Metaspace()
    tokenizer.add_special_tokens(["</s>", "<end>"])
    wrapper = SimpleNamespace(backend_tokenizer=tokenizer, all_special_ids=[], eos_token_id=STOP)
    return Backend(Settings.read(settings), wrapper, SIZE)


def cursor_for(regex, **options):
    server = backend()
    return Cursor(server, server.compile("regex", regex), **options)


def allowed(*cursors):
    masks = np.zeros((len(cursors), 1), np.int32)
    fill_masks(guideway.Batch(masks), cursors)
    return [[token for token in range(SIZE) if row[0] >> token & 1] for row in masks]


def test_importing_guideway_or_a_plugin_imports_nothing_heavy():
    imports = "import guideway.sglang, guideway.vllm, sys"
    code = f"{imports}; sys.exit(bool({{'torch', 'vllm', 'sglang'}} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_another_release_stops_only_a_server_that_asks(monkeypatch, caplog):
    releases = Releases("NumPy", ("0.1", "0.2", np.__version__[:-1] + "99"))
    caplog.set_level(logging.INFO)
    monkeypatch.setattr(sys, "argv", ["serve", "models/guideway", "--grammar-backend", "other"])
    assert not releases.can_load()
    assert [record.levelname for record in caplog.records] == ["INFO"]
    for flags in (["--grammar-backend", "guideway"], ["--config", '{"backend": "guideway"}']):
        monkeypatch.setattr(sys, "argv", ["serve", *flags])
        with pytest.raises(SystemExit, match=rf"with NumPy 0.1, 0.2 and .* is {np.__version__}"):
            releases.can_load()
    with pytest.raises(RuntimeError, match="works with"):
        releases.require()
    assert Releases("NumPy", ("0.1", np.__version__.rpartition(".")[0])).can_load()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"step_time": 1}, "no setting 'step_time'. It has step_work"),
        ({"step_work": "many"}, "step_work"),
        ({"key_order": "sorted"}, "sorted"),
        ({"finish_in_time": "soon"}, "true or false"),
        ({"min_chance": 2}, "from 0 to 1"),
    ],
)
def test_a_bad_setting_is_named(settings, message):
    with pytest.raises(ValueError, match=message):
        backend(**settings)


def test_a_request_overrides_the_server_s_budget():
    for default in (False, True):
        settings = Settings.read({"finish_in_time": default})
        assert settings.has_budget(None) == settings.has_budget({"other": 1}) == default
        for value, meaning in [(True, True), (1, True), ("true", True), (0, False), ("0", False)]:
            assert settings.has_budget({"guideway_finish_in_time": value}) == meaning


def test_no_space_may_lead():
    assert allowed(cursor_for("a")) == [[A]]


def test_a_refused_token_changes_nothing():
    cursor = cursor_for("ab")
    for bad in [B, -1, SIZE, 2**40]:
        assert not cursor.accept(bad)
        assert cursor.count_valid([A, A if bad == B else bad, B]) == 1
        assert allowed(cursor) == [[A]]


def test_tokens_after_the_stop_are_rolled_back_first():
    cursor = cursor_for("a")
    assert cursor.count_valid([A, STOP, B]) == 2
    assert all(map(cursor.accept, [A, STOP, B, STOP]))
    cursor.rollback(2)
    assert cursor.matcher.is_finished()
    cursor.rollback(1)
    assert not cursor.matcher.is_finished()
    with pytest.raises(ValueError, match="roll back"):
        cursor.rollback(2)


def test_a_request_s_stop_tokens_join_the_model_s():
    assert allowed(cursor_for("", stops=[OTHER_STOP, SIZE, -1])) == [[STOP, OTHER_STOP]]


def test_reasoning_comes_out_of_the_budget():
    cursor = cursor_for("a{2,}", max_tokens=9)
    cursor.start_after(6)
    assert cursor.count_valid([A] * 9) == 2
    cursor.start_after(5)
    assert cursor.count_valid([A] * 9) == 3
    assert not cursor.is_shortened()
    assert all(map(cursor.accept, [A, A, A, STOP]))
    assert cursor.is_shortened()


def test_a_budget_that_is_too_small_is_refused_only_at_the_start():
    with pytest.raises(ValueError, match="max_tokens"):
        cursor_for("aaaa", max_tokens=4)
    cursor = cursor_for("aaaa", max_tokens=5)
    cursor.start_after(9)
    assert cursor.count_valid([A] * 9) == 4


@pytest.mark.parametrize("fills", [True, False])
def test_a_limit_fails_one_request_without_an_exception(caplog, fills):
    strict = backend(step_work=40)
    hard = Cursor(strict, strict.compile("grammar", 'root ::= "a" root root? | "(" root ")" | "a"'))
    other = cursor_for("ab")
    for _ in range(200):
        if fills:
            assert allowed(hard, other)[1] == [A]
        assert hard.accept(A)
    assert "step_work" in hard.failure
    assert len(caplog.records) == 1
    assert allowed(hard, None, other) == [[STOP], list(range(SIZE)), [A]]
    assert hard.accept(STOP)
    assert hard.matcher.is_finished()


def test_a_dead_end_leaves_the_stop_tokens():
    cursor = cursor_for("aba", stops=[B])
    cursor.accept(A)
    assert allowed(cursor) == [[B, STOP]]
    assert "stop token" in cursor.failure


def test_tells_the_grammar_dialects_apart():
    server = backend()
    for text in ['root ::= "a"', 'start: "a"', '// not ::=\nstart: "a" | "::="']:
        assert Cursor(server, server.compile("grammar", text)).count_valid([A, STOP]) == 2
    with pytest.raises(ValueError, match="absent"):
        server.compile("grammar", "root ::= absent")
