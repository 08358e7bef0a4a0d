"""Guideway in llama-cpp-python.

That package calls a logits processor from C, which swallows any exception, shows it unchecked
drafts as if they were output, and drops it when there is a `logit_bias`. So the constraint goes in
as the `grammar` of a subclass, which follows the sampled tokens itself.
"""

import ctypes
from collections.abc import Callable, Generator, Iterable, Sequence
from functools import cached_property
from typing import Any

import llama_cpp
import numpy

from guideway._core import Compiler, Constraint, Matcher, Vocabulary, apply_mask

__all__ = ["Llama"]


class Llama(llama_cpp.Llama):
    """A `llama_cpp.Llama` whose `grammar` may also be a `Constraint` or a `Matcher`."""

    @cached_property
    def compiler(self) -> Compiler:
        """For this model's tokens. Assign another to change the limits."""
        return Compiler(_read_vocabulary(llama_cpp.llama_model_get_vocab(self.model)))

    def create_chat_completion(self, *args: Any, **options: Any) -> Any:
        """As the base class's, but Guideway enforces the `response_format`."""
        response_format = options.pop("response_format", None)
        if response_format is not None and response_format.get("type") != "text":
            if options.get("grammar") is not None:
                raise ValueError("give a grammar or a response_format, and not both")
            options["grammar"] = self.compiler.request(response_format)
        if isinstance(options.get("grammar"), Constraint | Matcher) and any(
            isinstance(options.get(key), dict) for key in ("tool_choice", "function_call")
        ):
            raise ValueError("llama-cpp-python would replace the constraint with the named tool's")
        return super().create_chat_completion(*args, **options)

    def generate(
        self, tokens: Sequence[int], *args: Any, grammar: Any = None, **options: Any
    ) -> Generator[int, Sequence[int] | None, None]:
        """As the base class's. Under a constraint it ends after the stop token.

        A `Matcher` is reset first, and afterwards holds the output.
        """
        if not isinstance(grammar, Constraint | Matcher):
            yield from super().generate(tokens, *args, grammar=grammar, **options)
            return
        matcher = grammar if isinstance(grammar, Matcher) else Matcher(grammar)
        matcher.reset()
        masker = _Masker(matcher, self.n_vocab(), options.pop("logits_processor", None) or ())
        for token in super().generate(tokens, *args, logits_processor=[masker], **options):
            masker.raise_failure()
            if not matcher.accept(token):
                raise RuntimeError(f"token {token} was sampled, but the constraint forbids it")
            if (yield token) is not None:
                raise ValueError("tokens cannot be sent into a constrained output")
            if matcher.is_finished():
                return
        masker.raise_failure()


class _Masker:
    """Runs the caller's logits processors and then the mask, and keeps any exception."""

    def __init__(
        self, matcher: Matcher, size: int, processors: Iterable[Callable[[Any, Any], Any]]
    ) -> None:
        self._matcher = matcher
        self._processors = list(processors)
        self._mask = numpy.empty((size + 31) // 32, numpy.int32)
        self._failure: BaseException | None = None

    def __call__(self, input_ids: Any, logits: Any) -> Any:
        try:
            masked = numpy.array(logits)  # What is given is a column of records.
            for processor in self._processors:
                masked[:] = processor(input_ids, masked)
            self._matcher.fill_mask(self._mask)
            apply_mask(self._mask, masked)
            if masked.max() == -numpy.inf:
                raise RuntimeError("other options rule out every token that the constraint allows")
        except BaseException as error:  # KeyboardInterrupt would be lost too.
            self._failure = error
            return logits
        return masked

    def raise_failure(self) -> None:
        if self._failure is not None:
            raise self._failure


def _read_vocabulary(vocab: Any) -> Vocabulary:
    not_text = (
        llama_cpp.LLAMA_TOKEN_ATTR_UNKNOWN
        | llama_cpp.LLAMA_TOKEN_ATTR_UNUSED
        | llama_cpp.LLAMA_TOKEN_ATTR_CONTROL
    )
    ids = range(llama_cpp.llama_vocab_n_tokens(vocab))
    kinds = [llama_cpp.llama_vocab_get_attr(vocab, token) for token in ids]
    return Vocabulary.from_tokens(
        [_piece(vocab, token) for token in ids],
        eos_token_ids=[token for token in ids if llama_cpp.llama_vocab_is_eog(vocab, token)],
        control_token_ids=[token for token in ids if kinds[token] & not_text],
        added_token_ids=[t for t in ids if kinds[t] & llama_cpp.LLAMA_TOKEN_ATTR_USER_DEFINED],
        strips_leading_space=False,  # llama-cpp-python joins the pieces as they are.
    )


def _piece(vocab: Any, token: int) -> bytes:
    """The token's text, or the name of a control token."""
    size = -llama_cpp.llama_token_to_piece(vocab, token, None, 0, 0, True)
    buffer = ctypes.create_string_buffer(size)
    llama_cpp.llama_token_to_piece(vocab, token, buffer, size, 0, True)
    return buffer.raw
