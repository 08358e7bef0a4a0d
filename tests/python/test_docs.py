"""Runs the Python examples of the documentation. tests/package runs its C and C++ programs."""

import json
import re
from pathlib import Path
from types import SimpleNamespace

import numpy
import pytest

import guideway

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# Examples that need an engine or a model are only parsed.
HEAVY = re.compile(r"\b(llama_cpp|outlines|sglang|torch|transformers|vllm)\b")
CALL = '<tool_call>\n{"name": "look_up", "arguments": {}}\n</tool_call>'


def examples():
    for page in PAGES:
        text = page.read_text(encoding="utf-8")
        for block in re.finditer(r"^```python\n(.*?)^```$", text, re.DOTALL | re.MULTILINE):
            line = text.count("\n", 0, block.start(1))
            yield pytest.param(page, "\n" * line + block[1], id=f"{page.name}:{line}")


@pytest.fixture
def context(tmp_path, monkeypatch):
    """What an example may leave to its reader: a tokenizer.json of ASCII, and these names."""
    tokenizer = {
        "added_tokens": [{"id": 128, "content": "<eos>", "special": True}],
        "decoder": {"type": "ByteFallback"},
        "model": {"type": "BPE", "vocab": {f"<0x{byte:02X}>": byte for byte in range(128)}},
    }
    (tmp_path / "tokenizer.json").write_text(json.dumps(tokenizer))
    (tmp_path / "tokenizer_config.json").write_text('{"eos_token": "<eos>"}')
    monkeypatch.chdir(tmp_path)
    vocabulary = guideway.Vocabulary.from_file("tokenizer.json")
    compiler = guideway.Compiler(vocabulary)
    random = numpy.random.default_rng(0)
    return {
        "guideway": guideway,
        "json": json,
        "numpy": numpy,
        "compiler": compiler,
        "matcher": guideway.Matcher(compiler.literal("forced")),
        "tokenizer": SimpleNamespace(encode=lambda text, add_special_tokens: list(text.encode())),
        "schema": {"type": "integer", "minimum": 1, "maximum": 500},
        "tools": [{"name": "look_up"}],
        "token_ids": list(CALL.encode()),
        "run": lambda name, arguments: None,
        "run_model": lambda: random.random(vocabulary.size, numpy.float32),
        "sample": numpy.argmax,
    }


@pytest.mark.parametrize(("page", "source"), list(examples()))
def test_example(page, source, context):
    code = compile(source, page, "exec")
    if HEAVY.search(source):
        pytest.skip("it needs an engine")
    exec(code, context)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    prose = re.sub(r"`[^`]*`", "", page.read_text(encoding="utf-8"))
    targets = re.findall(r"\]\((?!https?:)([^)#]+)[^)]*\)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
