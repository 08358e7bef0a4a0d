"""These tests need the installed wheel, an engine, and SmolLM2's tokenizer from Hugging Face."""

import pytest


def pytest_configure(config):
    config.addinivalue_line("filterwarnings", "ignore")  # The engines warn as they are imported.


@pytest.fixture(scope="session")
def model_folder(tmp_path_factory):
    """SmolLM2 without its weights, with markers for thinking and with padded logits."""
    from served import MODEL, WIDTH
    from transformers import AutoConfig, AutoTokenizer

    folder = tmp_path_factory.mktemp("model")
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    tokenizer.add_tokens(["<think>", "</think>", "<tool_call>", "</tool_call>"])
    tokenizer.save_pretrained(folder)
    AutoConfig.from_pretrained(MODEL, vocab_size=WIDTH).save_pretrained(folder)
    return str(folder)
