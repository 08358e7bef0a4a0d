"""Constrained decoding in Hugging Face Transformers' `generate()`."""

from collections.abc import Sequence

import numpy as np
import torch
import transformers
from numpy.typing import NDArray

from guideway import Constraint, Matcher
from guideway.torch import apply_mask

__all__ = ["LogitsProcessor"]


class LogitsProcessor(transformers.LogitsProcessor):  # type: ignore[misc]
    """Keeps everything that `generate()` adds to each prompt inside the constraint.

    With `max_tokens`, each output finishes within that many tokens, the stop token included: give
    `generate()` at least as many. `stop_token_ids` replaces the vocabulary's stop tokens.

    It serves one `generate()` at a time, and starts again when it sees new prompts.
    """

    def __init__(
        self,
        constraint: Constraint,
        *,
        max_tokens: int | None = None,
        stop_token_ids: Sequence[int] | None = None,
    ) -> None:
        self._vocabulary = constraint.vocabulary
        self._stops = list(
            self._vocabulary.eos_token_ids if stop_token_ids is None else stop_token_ids
        )
        if not self._stops:
            raise ValueError("there is no stop token: give stop_token_ids")
        self._start = Matcher(constraint, stop_token_ids=self._stops, max_tokens=max_tokens)
        self._width: int | None = None
        self.reset()

    def reset(self) -> None:
        """Takes the next call's ids as prompts, even if they look like a further step."""
        self._prompt_length = 0
        self._seen: set[int] = set()  # The hash of each row of each call.
        self._cursors: dict[int, _Cursor] = {}  # The last call's rows, by hash.

    def __call__(self, input_ids: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        self._check_width(scores.shape[-1])
        cursors = self._follow(input_ids.cpu().numpy())
        masks = np.zeros((len(cursors), self._vocabulary.mask_words), np.int32)
        for cursor, mask in zip(cursors, masks, strict=True):
            if cursor.is_live:
                cursor.matcher.fill_mask(mask)
        # generate() may keep the tensor that it passed, to return it as the raw logits.
        scores = scores.clone(memory_format=torch.contiguous_format)
        apply_mask(torch.from_numpy(masks), scores)
        # Finished rows, dead beams and refused drafts still need something to sample.
        if ended := [row for row, cursor in enumerate(cursors) if not cursor.is_live]:
            scores[ended, self._stops[0]] = 0
        if scores.amax(dim=-1).isneginf().any():
            raise RuntimeError(
                "every token that the constraint allows was already ruled out, as by "
                "min_new_tokens, no_repeat_ngram_size, bad_words_ids or a forced token"
            )
        return scores

    def _check_width(self, width: int) -> None:
        if self._width not in (None, width):
            raise ValueError(
                f"the logits were {self._width} wide and are now {width}: "
                "every model, an assistant included, must have the same vocabulary"
            )
        self._width = width

    def _follow(self, ids: NDArray[np.int64]) -> list["_Cursor"]:
        """A cursor for each row. Beams swap rows and drafts go back, so rows go by their ids."""
        parents = [hash(row[:-1].tobytes()) for row in ids]
        if ids.shape[1] <= self._prompt_length or not self._seen.issuperset(parents):
            self.reset()
            self._prompt_length = ids.shape[1]
        # Any cursor can reach any row. That of the row's parent has one token to go.
        spare = next(iter(self._cursors.values()), None) or _Cursor(self._start)
        cursors: dict[int, _Cursor] = {}
        unused = dict(self._cursors)
        keys = [hash(row.tobytes()) for row in ids]
        for row, key, parent in zip(ids, keys, parents, strict=True):
            if key not in cursors:
                cursor = unused.pop(parent, None) or self._cursors.get(parent, spare).fork()
                cursor.seek(row[self._prompt_length :].tolist(), self._vocabulary.size)
                cursors[key] = cursor
        self._cursors = cursors
        self._seen.update(keys)
        return [cursors[key] for key in keys]


class _Cursor:
    """A matcher, and the tokens that it has taken."""

    def __init__(self, matcher: Matcher, tokens: Sequence[int] = ()) -> None:
        self.matcher = matcher
        self.tokens = list(tokens)
        self.is_live = True

    def fork(self) -> "_Cursor":
        return _Cursor(self.matcher.fork(), self.tokens)

    def seek(self, output: list[int], vocabulary_size: int) -> None:
        """Goes as far along the output as the constraint allows."""
        while self.tokens != output[: len(self.tokens)]:
            self.matcher.rollback(1)
            self.tokens.pop()
        for token in output[len(self.tokens) :]:
            if not (0 <= token < vocabulary_size and self.matcher.accept(token)):
                break
            self.tokens.append(token)
        self.is_live = len(self.tokens) == len(output) and not self.matcher.is_finished()
