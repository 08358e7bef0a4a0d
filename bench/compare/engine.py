"""What the measurements ask of an engine, and Guideway's answer."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import guideway

from .cases import Case, Tokens, TokenTable

Action = Callable[[], Any]
Masks = NDArray[np.int32]


class Unsupported(Exception):
    """The engine has no way to state this kind of constraint."""


class Cursor(NamedTuple):
    """One sequence. The calls are bound ahead, so that a step runs as little Python as it can."""

    matcher: Any
    fill: Action  # Writes the engine's `mask`.
    accept: Callable[[int], bool]
    is_complete: Callable[[], bool]


def aligned_zeros(shape: tuple[int, ...], dtype: type[Any]) -> NDArray[Any]:
    """On a cache line, as a server's tensors are. Alignment sways the time of a copy."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    memory = np.zeros(size + 64, np.uint8)
    return np.ndarray(shape, dtype, memory, offset=-memory.ctypes.data % 64)


class Engine(ABC):
    def __init__(self, table: TokenTable) -> None:
        self.table = table
        self.mask: Masks = aligned_zeros((table.mask_words,), np.int32)

    @abstractmethod
    def vocabulary_builder(self) -> Action:
        """A call that does all the work from token bytes to being ready to compile."""

    def forget(self) -> None:  # noqa: B027
        """Drops whatever earlier constraints left in the engine's caches."""

    @abstractmethod
    def compiler_of(self, case: Case) -> Action:
        """A call that compiles the case from text in the engine's own notation, or raises."""

    @abstractmethod
    def start(self, compiled: Any, budget: int | None = None) -> Cursor:
        """A new sequence. The last one that was started may no longer be used."""

    def start_another(self, compiled: Any) -> Cursor:
        """A new sequence that leaves the others as they are."""
        return self.start(compiled)

    def matches(self, compiled: Any, tokens: Tokens) -> bool:
        cursor = self.start_another(compiled)
        return all(map(cursor.accept, tokens)) and cursor.is_complete()

    def mask_applier(self, logits: NDArray[np.float32]) -> Action:
        """A call that applies `mask` to the logits."""
        raise Unsupported

    def batch_filler(self, matchers: Sequence[Any], masks: Masks, threads: int) -> Action:
        """A call that fills one row for each matcher."""
        raise Unsupported


class Guideway(Engine):
    def __init__(self, table: TokenTable, plain: bool = False) -> None:
        """A `plain` one ignores a case's key order and budget, as most peers must."""
        super().__init__(table)
        self.plain = plain
        self.compiler: guideway.Compiler = self.vocabulary_builder()()

    def vocabulary_builder(self) -> Action:
        vocabulary = partial(
            guideway.Vocabulary.from_tokens,
            self.table.tokens,
            eos_token_ids=[self.table.eos],
            control_token_ids=self.table.control,
            strips_leading_space=False,
        )
        return lambda: guideway.Compiler(vocabulary())

    def forget(self) -> None:
        self.compiler = guideway.Compiler(self.compiler.vocabulary)

    def compiler_of(self, case: Case) -> Action:
        if case.kind == "tools":
            return partial(self.compiler.tools, case.source, case.tool_format)
        if case.kind == "json_schema":
            # The instances are labelled by the specification, which allows undeclared keys.
            read = partial(self.compiler.json_schema, case.source, close_objects=False)
            return partial(read, key_order="any") if case.any_order and not self.plain else read
        method = "ebnf" if case.kind == "gbnf" else case.kind
        return partial(getattr(self.compiler, method), case.source)

    def start(self, compiled: Any, budget: int | None = None) -> Cursor:
        if budget is None or self.plain:
            matcher = guideway.Matcher(compiled)
        else:
            matcher = guideway.Matcher(compiled, max_tokens=budget)
        fill = partial(matcher.fill_mask, self.mask)
        return Cursor(matcher, fill, matcher.accept, matcher.is_complete)

    def mask_applier(self, logits: NDArray[np.float32]) -> Action:
        return partial(guideway.apply_mask, self.mask, logits)

    def batch_filler(self, matchers: Sequence[Any], masks: Masks, threads: int) -> Action:
        return partial(guideway.fill_masks, matchers, masks, threads=threads)
