"""Tokenizers without a tokenizer.json, in the wrappers of each library and engine."""

import io
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

transformers = pytest.importorskip("transformers")
sentencepiece = pytest.importorskip("sentencepiece")
DATA = Path(pytest.importorskip("mistral_common").__file__).parent / "data"

import guideway

TEXT = 'a 🦒  über\n\t{"b": 12}'
MISTRAL_FILES = {
    "tekken.json": "tekken_240911.json",
    "tokenizer.model.v3": "mistral_instruct_tokenizer_240323.model.v3",
}


def check(tokenizer, control, strips):
    vocabulary = guideway.Vocabulary.from_transformers(tokenizer)
    assert vocabulary.strips_leading_space == strips
    assert vocabulary.is_control(vocabulary.find_token(control))
    tokens = tokenizer.encode(TEXT, add_special_tokens=False)
    assert b"".join(map(vocabulary.token_bytes, tokens)).decode() == " " * strips + TEXT
    matcher = guideway.Matcher(guideway.Compiler(vocabulary).choice([TEXT]))
    assert all(map(matcher.accept, [*tokens, tokenizer.eos_token_id]))
    return vocabulary


@pytest.mark.parametrize("name", MISTRAL_FILES)
@pytest.mark.parametrize("wrapper", ["transformers", "vllm"])
def test_mistral(tmp_path, name, wrapper):
    shutil.copy(DATA / MISTRAL_FILES[name], tmp_path / name)
    if wrapper == "vllm":
        load = pytest.importorskip("vllm.tokenizers.mistral").MistralTokenizer.from_pretrained
    else:
        load = transformers.MistralCommonBackend.from_pretrained
    check(load(tmp_path), "[INST]", name != "tekken.json")


def test_sentencepiece_in_transformers_with_added_tokens():
    tokenizer = transformers.SentencePieceBackend(
        vocab_file=str(DATA / "tokenizer.model.v1"), eos_token="</s>", unk_token="<unk>"
    )
    tokenizer.add_tokens(["<think>"])
    tokenizer.add_tokens(["<|end|>"], special_tokens=True)
    vocabulary = check(tokenizer, "<|end|>", True)
    assert vocabulary.token_bytes(vocabulary.find_token("<think>")) == b"<think>"


@pytest.mark.parametrize("module", ["vllm.tokenizers.ergo", "sglang.srt.tokenizer.ergo_tokenizer"])
def test_ergo(tmp_path, module):
    wrapper, model = pytest.importorskip(module).ErgoTokenizer, io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(["a word or two", "and then some more"]),
        model_writer=model,
        vocab_size=300,
        hard_vocab_limit=False,
        byte_fallback=True,
        pad_id=3,
        minloglevel=2,
        add_dummy_prefix=False,
        remove_extra_whitespaces=False,
        normalization_rule_name="identity",
        control_symbols=[f"<ctrl{number}>" for number in (0, 1, 2, 3, 4, 100)],
    )
    (tmp_path / "tokenizer.model").write_bytes(model.getvalue())
    tokenizer = wrapper(str(tmp_path / "tokenizer.model"))
    check(tokenizer, "<ctrl3>", False)
    if hasattr(tokenizer, "init_xgrammar"):  # That is all that some tokenizers have.
        names = ["init_xgrammar", "all_special_ids", "convert_ids_to_tokens"]
        names += ["encode", "eos_token_id"]
        check(SimpleNamespace(**{n: getattr(tokenizer, n) for n in names}), "<ctrl3>", False)
