"""The processor for those who call `generate()` or a pipeline themselves."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any

import torch
import transformers

from guideway import Constraint, Error, Matcher
from guideway.transformers._calls import Call, running_config
from guideway.transformers._masker import Cursor, Masker, spread
from guideway.transformers._tokens import padded, spell


class LogitsProcessor(transformers.LogitsProcessor):  # type: ignore[misc]
    """Keeps everything that `generate()` adds to each prompt inside the constraint.

    With `max_tokens`, each output finishes within that many tokens, the stop token included: give
    `generate()` at least as many. `stop_token_ids` replaces the vocabulary's stop tokens.

    Each output starts with `prefix`, and the model writes whatever of it does not already end the
    prompt. A list has one prefix for each prompt.

    It serves any number of `generate()` calls, one at a time.
    """

    def __init__(
        self,
        constraint: Constraint,
        *,
        max_tokens: int | None = None,
        stop_token_ids: Sequence[int] | None = None,
        prefix: str | Sequence[str] = "",
    ) -> None:
        self._vocabulary = constraint.vocabulary
        self._stops = list(
            self._vocabulary.eos_token_ids if stop_token_ids is None else stop_token_ids
        )
        if not self._stops:
            raise ValueError("there is no stop token: give stop_token_ids")
        self._prefixes = [prefix] if isinstance(prefix, str) else list(prefix)
        if not self._prefixes:
            raise ValueError("the list of prefixes is empty")
        self._matcher = functools.partial(
            Matcher, constraint, stop_token_ids=self._stops, max_tokens=max_tokens
        )
        self._plain_start = None if any(self._prefixes) else self._matcher()
        for each in filter(None, dict.fromkeys(self._prefixes)):
            self._check_prefix(each)
        self._width: int | None = None
        self._call: Call | None = None
        self._masker: Masker | None = None

    def __call__(self, input_ids: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        self._check_width(scores.shape[-1])
        config = running_config()
        if not (self._masker and self._call and self._call.takes_step(input_ids, config)):
            starts = self._starts(input_ids, config)
            self._masker = Masker(starts, input_ids.shape[1], self._vocabulary, self._stops[0])
            self._call = Call(input_ids, config)
        return self._masker(input_ids, scores)

    def reset(self) -> None:
        """Takes the next ids as prompts. Only a loop other than `generate()` needs it."""
        self._call = None

    def back_off(self, inputs: Mapping[str, torch.Tensor]) -> dict[str, torch.Tensor]:
        """A tokenizer's batch, less any last tokens of a prefix that a longer one could replace.

        The model then writes their text again, cut as it likes.
        """
        ids = inputs["input_ids"]
        mask = inputs.get("attention_mask", torch.ones_like(ids))
        prompts = [row[seen.bool()].tolist() for row, seen in zip(ids, mask, strict=True)]
        for prompt, prefix in zip(prompts, self._prefixes_of(prompts), strict=True):
            count = self._matcher(prefix=prefix, prompt=self._known_end(prompt)).backed_off()
            del prompt[max(len(prompt) - count, 1) :]
        return {**inputs, **padded(prompts, self._stops[0], ids.device)}

    def shortened_at(self, sequences: torch.Tensor) -> list[int | None]:
        """`Matcher.shortened_at()` for each of the rows that the last `generate()` returned."""
        if self._masker is None:
            raise RuntimeError("nothing has been generated yet")
        outputs = sequences[:, self._masker.prompt_length :].tolist()
        cursors = [Cursor(start) for start in spread(self._masker.starts, len(outputs))]
        for cursor, output in zip(cursors, outputs, strict=True):
            cursor.seek(output, self._vocabulary.size)
        return [cursor.matcher.shortened_at() for cursor in cursors]

    def _check_prefix(self, prefix: str) -> None:
        try:
            self._matcher(prefix=prefix, token_healing=False)
        except Error:
            # Only a prompt can tell whether a control token's name stands for the token.
            names = map(self._vocabulary.token_name, range(self._vocabulary.size))
            if not any(name and name in prefix for name in names):
                raise

    def _check_width(self, width: int) -> None:
        if self._width not in (None, width):
            raise ValueError(
                f"the logits were {self._width} wide and are now {width}: "
                "every model, an assistant included, must have the same vocabulary"
            )
        self._width = width

    def _starts(self, input_ids: torch.Tensor, config: Any) -> list[Matcher]:
        """A matcher for each prompt, or one for all of them."""
        if self._plain_start:
            return [self._plain_start]
        copies = max(config.num_beams or 1, config.num_return_sequences or 1) if config else 1
        prompts = input_ids[::copies].tolist()
        for prompt in prompts:
            while config and len(prompt) > 1 and prompt[-1] == config.pad_token_id:
                prompt.pop()
        return [
            self._matcher(prefix=prefix, prompt=self._known_end(prompt), token_healing=False)
            for prompt, prefix in zip(prompts, self._prefixes_of(prompts), strict=True)
        ]

    def _prefixes_of(self, prompts: Sequence[list[int]]) -> list[str]:
        if len(self._prefixes) in (1, len(prompts)):
            return spread(self._prefixes, len(prompts))
        return [self._prefix_that_ends(prompt) for prompt in prompts]

    def _prefix_that_ends(self, prompt: list[int]) -> str:
        """A pipeline sends its prompts a few at a time, and a template may trim their ends."""
        text = spell(self._vocabulary, self._known_end(prompt)).decode(errors="replace")
        found = [each for each in self._prefixes if text.endswith((each, each.rstrip()))]
        if not found:
            raise ValueError(
                "there is not one prefix for each prompt, and none of them ends this prompt: "
                f"{text[-40:]!r}"
            )
        return max(found, key=lambda each: (len(each.rstrip()), text.endswith(each), len(each)))

    def _known_end(self, prompt: list[int]) -> list[int]:
        """What follows the last id outside the vocabulary, such as an image's placeholder."""
        size = self._vocabulary.size
        unknown = [index for index, token in enumerate(prompt) if not 0 <= token < size]
        return prompt[unknown[-1] + 1 :] if unknown else prompt
