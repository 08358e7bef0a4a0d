"""What the vLLM and SGLang backends share. It imports neither engine."""

import logging
from collections.abc import Iterable, Sequence
from typing import Any

from guideway._core import Compiler, Constraint, Matcher, Vocabulary, is_gbnf
from guideway._error import Error

NAME = "guideway"

logger = logging.getLogger(NAME)


def load_vocabulary(
    tokenizer: Any, size: int, stops: Iterable[int | None] = (), controls: Sequence[int] = ()
) -> Vocabulary:
    """From an engine's tokenizer, whose own stop token joins `stops`. `size` is the logits'."""
    eos = sorted({t for t in (*stops, tokenizer.eos_token_id) if t is not None and 0 <= t < size})
    try:
        return Vocabulary.from_transformers(
            tokenizer, eos_token_ids=eos, control_token_ids=controls, size=size
        )
    except TypeError as error:  # An engine gives a client the message of a ValueError.
        raise ValueError(error) from error


def compile_grammar(compiler: Compiler, text: str) -> Constraint:
    """GBNF or Lark: the engines take both in one field."""
    return compiler.ebnf(text) if is_gbnf(text) else compiler.lark(text)


def compile_tag(compiler: Compiler, text: str, stops: Iterable[int] = ()) -> Constraint:
    """A structural tag whose free text may hold control tokens, as the engines' own tags assume.

    The request's `stops` are left out, since the engine would end the output at one. The member
    goes in as text, and last, so that an error keeps its line and column.
    """
    member, body = '"control_tokens_in_text"', text.rstrip()
    if body.endswith("}") and ":" in body and member not in body:
        vocabulary = compiler.vocabulary
        others = set(stops).difference(vocabulary.eos_token_ids)
        left_out = sorted(
            t for t in others if 0 <= t < vocabulary.size and vocabulary.is_control(t)
        )
        text = f'{body[:-1]},{member}:{{"except":{left_out}}}}}'
    return compiler.structural_tag(text)


class Cursor:
    """A request's matcher, as a scheduler needs it.

    An exception in a scheduler stops every request, so a matcher that exceeds a limit raises none.
    From then on its masks hold the stop tokens alone and it refuses every token, and so the engine
    fails that one request.
    """

    def __init__(self, constraint: Constraint, stops: Iterable[int]) -> None:
        self.constraint = constraint
        self._size = constraint.vocabulary.size
        self.stops = sorted({token for token in stops if 0 <= token < self._size})
        if not self.stops:
            raise ValueError("a constrained output needs a stop token, and there is none")
        self._matcher = Matcher(constraint, stop_token_ids=self.stops)
        self._surplus = 0  # Tokens after the stop token. They count only for `rollback`.
        self.failure: Error | None = None

    def is_finished(self) -> bool:
        return self._matcher.is_finished()

    def accept(self, token: int) -> bool:
        if self.failure or not 0 <= token < self._size:
            return False
        try:
            if self._matcher.accept(token):
                return True
        except Error as error:
            self._fail(error)
            return False
        finished = self._matcher.is_finished()
        self._surplus += finished
        return finished

    def accept_all(self, tokens: Sequence[int]) -> bool:
        """Takes every token or none."""
        for count, token in enumerate(tokens):
            if not self.accept(token):
                self.rollback(count)
                return False
        return True

    def count_valid(self, tokens: Sequence[int]) -> int:
        """How many of the tokens could come next, up to and including a stop token."""
        count = 0
        while count < len(tokens) and not self.is_finished() and self.accept(tokens[count]):
            count += 1
        self.rollback(count)
        return count

    def rollback(self, count: int) -> None:
        if count < 0:
            raise ValueError(f"cannot roll back {count} tokens")
        surplus = min(count, self._surplus)
        self._matcher.rollback(count - surplus)
        self._surplus -= surplus

    def reset(self) -> None:
        self._matcher.reset()
        self._surplus = 0
        self.failure = None

    def fill(self, masks: Any, row: int) -> None:
        """Fills one row of an int32 tensor on the CPU."""
        mask = masks.numpy()[row]
        if not self.failure:
            try:
                self._matcher.fill_mask(mask)
                return
            except Error as error:
                self._fail(error)
        words = mask.view("uint32")
        words[:] = 0
        for token in self.stops:
            words[token // 32] |= 1 << token % 32

    def _fail(self, error: Error) -> None:
        logger.error("A constrained request cannot go on: %s", error)
        self.failure = error
