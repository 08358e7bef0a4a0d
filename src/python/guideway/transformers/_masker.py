"""Masks the logits of one `generate()`, whatever its decoding method does to the rows."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np
import torch

from guideway import Matcher, Vocabulary
from guideway.torch import apply_mask

_T = TypeVar("_T")


def spread(per_prompt: Sequence[_T], rows: int) -> list[_T]:
    """Repeats each prompt's item for its beams or samples, which are adjacent rows."""
    return [per_prompt[row * len(per_prompt) // rows] for row in range(rows)]


class Cursor:
    """A matcher, and the tokens that it has taken."""

    def __init__(self, matcher: Matcher, tokens: Sequence[int] = ()) -> None:
        self.matcher = matcher.fork()
        self.tokens = list(tokens)
        self.is_live = True

    def fork(self) -> "Cursor":
        return Cursor(self.matcher, self.tokens)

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


class Masker:
    """A logits processor for prompts of a known length, with a matcher at the start of each."""

    def __init__(
        self, starts: Sequence[Matcher], prompt_length: int, vocabulary: Vocabulary, stop: int
    ) -> None:
        self.starts = starts
        self.prompt_length = prompt_length
        self._vocabulary = vocabulary
        self._stop = stop
        self._cursors: dict[tuple[Matcher, bytes], Cursor] = {}  # By start and output.

    def __call__(self, input_ids: torch.Tensor, scores: torch.Tensor) -> torch.Tensor:
        cursors = self._follow(input_ids)
        masks = np.zeros((len(cursors), self._vocabulary.mask_words), np.int32)
        for cursor, mask in zip(cursors, masks, strict=True):
            if cursor.is_live:
                cursor.matcher.fill_mask(mask)
        # generate() may keep the tensor that it passed, to return it as the raw logits.
        scores = scores.clone(memory_format=torch.contiguous_format)
        apply_mask(torch.from_numpy(masks), scores)
        # Finished rows, dead beams and refused drafts still need something to sample.
        if ended := [row for row, cursor in enumerate(cursors) if not cursor.is_live]:
            scores[ended, self._stop] = 0
        if scores.amax(dim=-1).isneginf().any():
            raise RuntimeError(
                "every token that the constraint allows was already ruled out, as by "
                "min_new_tokens, no_repeat_ngram_size, bad_words_ids or a forced token"
            )
        return scores

    def _follow(self, input_ids: torch.Tensor) -> list[Cursor]:
        """A cursor for each row. Beams swap rows and drafts go back, so rows go by their ids."""
        outputs = input_ids[:, self.prompt_length :].cpu().numpy()
        last, unused = self._cursors, dict(self._cursors)
        # A cursor can reach any row of its start. That of the row's parent has one token to go.
        spares = {start: cursor for (start, _), cursor in last.items()}
        self._cursors = {}
        cursors = []
        for start, output in zip(spread(self.starts, len(outputs)), outputs, strict=True):
            key, parent = (start, output.tobytes()), (start, output[:-1].tobytes())
            if key not in self._cursors:
                if parent in unused:
                    cursor = unused.pop(parent)
                else:
                    nearest = last.get(parent) or spares.get(start)
                    cursor = nearest.fork() if nearest else Cursor(start)
                cursor.seek(output.tolist(), self._vocabulary.size)
                self._cursors[key] = cursor
            cursors.append(self._cursors[key])
        return cursors
