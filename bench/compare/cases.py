"""What an engine is handed: a model's tokens, and constraints with texts to judge."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import guideway

Kind = Literal["json_schema", "regex", "gbnf", "lark", "tools", "structural_tag"]
Tokens = list[int]


def dumps(value: Any) -> str:
    """Python's default layout, which is the only one that GLRMask has."""
    return json.dumps(value, ensure_ascii=False)


@dataclass(frozen=True)
class Case:
    name: str
    kind: Kind
    source: str
    valid: Sequence[str]
    invalid: Sequence[str] = ()
    # A grammar in Lark, for engines with a lexer. They would misread a word-for-word translation.
    for_lexers: str = ""
    tool_format: str = "hermes"
    # An engine that lacks one of these options does the easier job without it.
    any_order: bool = False
    spare_tokens: int | None = None  # A budget of the text's own tokens and this many more.


def schema_case(name: str, schema: Any, valid: Sequence[Any], invalid: Sequence[Any] = ()) -> Case:
    return Case(name, "json_schema", dumps(schema), [*map(dumps, valid)], [*map(dumps, invalid)])


@dataclass(frozen=True)
class Job:
    """A case whose texts are cut into one model's tokens."""

    case: Case
    valid: list[Tokens]
    invalid: list[Tokens]


@dataclass(frozen=True)
class TokenTable:
    file: Path  # The tokenizer.json.
    tokens: list[bytes]  # For a control token, its name.
    control: list[int]
    eos: int

    @property
    def mask_words(self) -> int:
        return (len(self.tokens) + 31) // 32

    def texts(self) -> dict[int, bytes]:
        control = set(self.control)
        return {i: text for i, text in enumerate(self.tokens) if i not in control}


def _without_leading_space(node: Any) -> Any:
    """A tokenizer's normalizer or pre-tokenizer, less the step that puts a space before a text."""
    if isinstance(node, list):
        return [_without_leading_space(step) for step in node if step.get("type") != "Prepend"]
    if not isinstance(node, dict):
        return node
    return {
        key: "never" if key == "prepend_scheme" else _without_leading_space(value)
        for key, value in node.items()
    }


class Model:
    def __init__(self, folder: Path) -> None:
        self.file = folder / "tokenizer.json"

    @cached_property
    def table(self) -> TokenTable:
        vocabulary = guideway.Vocabulary.from_file(self.file)
        ids = range(vocabulary.size)
        tokens = [vocabulary.token_bytes(i) or vocabulary.token_name(i).encode() for i in ids]
        control = [i for i in ids if not vocabulary.token_bytes(i)]
        return TokenTable(self.file, tokens, control, vocabulary.eos_token_ids[-1])

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        document = json.loads(self.file.read_bytes())
        for stage in ("normalizer", "pre_tokenizer"):
            document[stage] = _without_leading_space(document[stage])
        tokenizer = Tokenizer.from_str(json.dumps(document))
        tokenizer.encode_special_tokens = True  # Text that spells a control token stays text.
        return tokenizer

    def job(self, case: Case) -> Job:
        def encode(texts: Sequence[str]) -> list[Tokens]:
            cut = self._tokenizer.encode_batch_fast(list(texts), add_special_tokens=False)
            return [encoding.ids for encoding in cut]

        return Job(case, encode(case.valid), encode(case.invalid))
