import json
import os
from pathlib import Path

import pytest
import tokenizers

import guideway

DATA = os.environ.get("GUIDEWAY_TEST_DATA")
PUBLISHED = sorted(Path(DATA).glob("tokenizers/*/tokenizer.json")) if DATA else []

TOKENIZER = json.dumps(
    {
        "added_tokens": [{"id": 2, "content": "<|fin é|>", "special": True}],
        "decoder": {"type": "ByteLevel"},
        "model": {"vocab": {"Ġa": 0, "ÿ": 1}},
    }
)


def test_a_folder_gives_tokens_and_stops(tmp_path):
    (tmp_path / "tokenizer.json").write_text(TOKENIZER)
    (tmp_path / "generation_config.json").write_text('{"eos_token_id": 2}')
    vocabulary = guideway.Vocabulary.from_file(tmp_path, size=33)
    assert (vocabulary.size, vocabulary.mask_words, vocabulary.eos_token_ids) == (33, 2, [2])
    assert [vocabulary.token_bytes(token) for token in range(4)] == [b" a", b"\xff", b"", b""]
    assert vocabulary.is_control(2)
    assert vocabulary.token_name(2) == "<|fin é|>"
    assert vocabulary.find_token("<|fin é|>") == 2
    assert vocabulary.find_token("a") is None


def test_options_reach_the_library():
    vocabulary = guideway.Vocabulary.from_json(
        TOKENIZER, eos_token_ids=[2], control_token_ids=[0], strips_leading_space=True
    )
    assert vocabulary.is_control(0)
    assert vocabulary.strips_leading_space


@pytest.mark.parametrize("tokens", [[b"a", b"\xc3\xa9", b""], [b"a", "é", ""], (b"a", "é", b"")])
def test_tokens_are_any_sequence_of_bytes_or_str(tokens):
    vocabulary = guideway.Vocabulary.from_tokens(tokens, eos_token_ids=[2])
    assert [vocabulary.token_bytes(token) for token in range(3)] == [b"a", "é".encode(), b""]
    with pytest.raises(TypeError, match="not str"):
        guideway.Vocabulary.from_tokens("abc", eos_token_ids=[2])


def test_bad_arguments():
    with pytest.raises(guideway.Error, match="give eos_token_ids"):
        guideway.Vocabulary.from_json(TOKENIZER)
    with pytest.raises(TypeError, match="str or bytes, not int"):
        guideway.Vocabulary.from_tokens([b"a", 1], eos_token_ids=[0])


@pytest.mark.parametrize("path", PUBLISHED, ids=lambda path: path.parent.name)
def test_every_token_decodes_as_in_hugging_face(path):
    reference = tokenizers.Tokenizer.from_file(str(path))
    vocabulary = guideway.Vocabulary.from_file(path)
    content = json.loads(path.read_bytes())
    ids = [*content["model"]["vocab"].values(), *(token["id"] for token in content["added_tokens"])]
    assert vocabulary.size == max(ids) + 1
    [letter] = reference.encode("a", add_special_tokens=False).ids
    start = reference.decode([letter])
    for token in range(vocabulary.size):
        text = vocabulary.token_bytes(token).decode(errors="replace")
        assert reference.decode([letter, token]) == start + text, token

    # Tokens that hold part of a character only show in whole texts.
    text = "".join(map(chr, range(0x4E00, 0x9FFF, 7))) + " naïve 🦀𝄞\t\n\x00 Ελλάδα"
    ids = reference.encode(text, add_special_tokens=False).ids
    joined = b"".join(map(vocabulary.token_bytes, ids)).decode()
    assert joined == (" " if vocabulary.strips_leading_space else "") + text
