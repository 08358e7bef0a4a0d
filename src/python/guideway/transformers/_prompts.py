"""Turns a prompt and a prefix into token ids."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from guideway import Vocabulary
from guideway.transformers._tokens import spell_output

Prompt: TypeAlias = str | Sequence[Mapping[str, Any]]


def split_prefill(prompt: Prompt, prefix: str) -> tuple[Prompt, str]:
    """A last message from the assistant is the start of the output, as it is in a pipeline."""
    if isinstance(prompt, str):
        return prompt, prefix
    if not _is_chat(prompt):
        raise TypeError("a prompt is a str or a list of messages; for several prompts, use batch()")
    *earlier, last = prompt
    if last.get("role") != "assistant" or last.get("tool_calls"):
        return prompt, prefix
    if prefix or not isinstance(last.get("content"), str):
        raise ValueError(
            "a last message from the assistant is the prefix: its content must be a str, "
            "and there can be no other prefix"
        )
    return earlier, last["content"]


def encode_prompt(
    tokenizer: Any, prompt: Prompt, raw: bool, template_options: Mapping[str, Any]
) -> list[int]:
    if isinstance(prompt, str):
        if raw or not _has_template(tokenizer, template_options):
            if template_options:
                raise ValueError(f"{', '.join(template_options)} needs a chat template")
            return _encode_text(tokenizer, prompt)
        prompt = [{"role": "user", "content": prompt}]
    elif raw:
        raise ValueError("raw=True takes a str, not messages")
    options = {"add_generation_prompt": True, **template_options}
    encoded = tokenizer.apply_chat_template(list(prompt), return_dict=True, **options)
    return list(encoded["input_ids"])


def encode_prefix(tokenizer: Any, vocabulary: Vocabulary, prefix: str) -> list[int]:
    """The prefix as the start of an output, or no tokens if the tokenizer would alter its text."""
    tokens = list(tokenizer.encode(prefix, add_special_tokens=False)) if prefix else []
    is_known = all(token < vocabulary.size for token in tokens)
    return tokens if is_known and spell_output(vocabulary, tokens) == prefix.encode() else []


def _is_chat(prompt: object) -> bool:
    messages = prompt if isinstance(prompt, Sequence) else ()
    return bool(messages) and all(isinstance(message, Mapping) for message in messages)


def _has_template(tokenizer: Any, template_options: Mapping[str, Any]) -> bool:
    # Mistral's tokenizers have their chat format in code, and not in this attribute.
    is_mistral = hasattr(getattr(tokenizer, "tokenizer", None), "instruct_tokenizer")
    return bool(is_mistral or tokenizer.chat_template or template_options.get("chat_template"))


def _encode_text(tokenizer: Any, text: str) -> list[int]:
    # Text that came out of a chat template may have its BOS already.
    has_bos = bool(tokenizer.bos_token) and text.startswith(tokenizer.bos_token)
    tokens = list(tokenizer.encode(text, add_special_tokens=not has_bos))
    if not tokens:
        raise ValueError("the prompt is empty")
    return tokens
