"""One request's matcher, and the masks of a batch of them."""

from collections.abc import Iterable, Sequence
from typing import Any

from guideway._core import Batch, Constraint, Matcher
from guideway._error import Error
from guideway._serving.backend import Backend, logger

# Drafts copy from so many of the prompt's last tokens. The first draft indexes them, in one step.
_PROMPT_TOKENS = 16_384


class Cursor:
    """A request's matcher, as a scheduler needs it.

    An exception in a scheduler stops every request, so only the constructor raises, and never for a
    limit. After a `failure`, masks hold the stop tokens alone, and any token is taken. The output
    thus ends at a stop token, which every rank of a server sees, even if only one of them failed.
    """

    def __init__(
        self,
        backend: Backend,
        constraint: Constraint,
        stops: Iterable[int] = (),
        max_tokens: int | None = None,
        prompt: Sequence[int] = (),
    ) -> None:
        vocabulary = constraint.vocabulary
        self._backend, self._constraint, self._size = backend, constraint, vocabulary.size
        self._stops = sorted(
            {t for t in (*vocabulary.eos_token_ids, *stops) if 0 <= t < self._size}
        )
        if not self._stops:
            raise ValueError("a constrained output needs a stop token, and there is none")
        self._max_tokens = max_tokens
        self._prompt = [t for t in prompt[-_PROMPT_TOKENS:] if 0 <= t < self._size]
        self._spent = 0  # Of the budget, before the matcher's first token.
        self._surplus = 0  # Tokens after the stop token. They count only for `rollback`.
        self.failure: str | None = None
        try:
            self.matcher = self._new_matcher(max_tokens)
        except (Error, MemoryError) as error:
            if isinstance(error, Error) and error.code != "limit_exceeded":
                raise
            self.fail(error)

    def start_after(self, spent: int) -> None:
        """Says how many tokens the model's reasoning took. The matcher must be at its start.

        If that leaves too few for any answer, the engine cuts the output off as it always does.
        """
        if self._max_tokens is None or spent == self._spent or self.failure:
            return
        self._spent = spent
        try:
            self.matcher = self._new_matcher(max(self._max_tokens - spent, 0))
        except (Error, MemoryError):
            self.matcher = self._new_matcher(None)

    def accept(self, token: int) -> bool:
        try:
            if 0 <= token < self._size and self.matcher.accept(token):
                return True
        except (Error, MemoryError) as error:
            self.fail(error)
            return self.accept(token)
        if self.matcher.is_finished():
            self._surplus += 1
            return True
        return self.failure is not None

    def count_valid(self, tokens: Sequence[int]) -> int:
        """How many of the tokens could come next, up to and including a stop token."""
        try:
            return self.matcher.count_valid([t if t < self._size else -1 for t in tokens])
        except (Error, MemoryError):
            return 0  # If the output does go that way, it fails then.

    def propose(self, max_tokens: int) -> list[int]:
        try:
            return self.matcher.propose(max_tokens, self._backend.settings.min_chance)
        except (Error, MemoryError):
            return []

    def rollback(self, count: int) -> None:
        surplus = min(count, self._surplus)
        self._surplus -= surplus
        if not self.failure:
            self.matcher.rollback(count - surplus)
        elif count > surplus:
            self.matcher.reset()

    def is_shortened(self) -> bool:
        """Whether the budget may have changed the output."""
        return self.matcher.shortened_at() is not None

    def fail(self, cause: object) -> None:
        self.failure = f"The constraint cannot go on: {str(cause) or 'out of memory'}"
        logger.warning("%r", self.failure)
        self.matcher = Matcher(self._backend.nothing, stop_token_ids=self._stops)

    def _new_matcher(self, max_tokens: int | None) -> Matcher:
        return Matcher(
            self._constraint, stop_token_ids=self._stops, max_tokens=max_tokens, prompt=self._prompt
        )


def fill_masks(batch: Batch, cursors: Sequence[Cursor | None], **entries: Any) -> None:
    """One native call, without the GIL. `entries` are those of `Batch.step`, less the tokens."""

    def step() -> dict[int, Error]:
        matchers = [None if cursor is None else cursor.matcher for cursor in cursors]
        return batch.step(matchers, **entries).errors

    # It takes another call only if a request has just failed.
    while errors := step():
        for index, error in errors.items():
            cursor = cursors[index]
            if cursor is None or cursor.failure:
                raise error
            cursor.fail(error)
