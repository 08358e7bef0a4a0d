import os
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, SupportsIndex, TypeAlias, TypedDict

from typing_extensions import Unpack

from guideway._agents import Reply, ToolFormat
from guideway._batch import StepResults

_Text: TypeAlias = str | bytes
# JSON text, a dict, a bool, or any type or TypeAdapter that Pydantic takes.
_Schema: TypeAlias = object
_Whitespace: TypeAlias = Literal["flexible", "compact", "spaced", "indented"]
# A NumPy array, a CPU tensor, or any other buffer. It is used in place.
_Array: TypeAlias = object
# For each matcher a number, some numbers or None, in a sequence, an array or a tensor.
_Entries: TypeAlias = object
_Request: TypeAlias = _Text | Mapping[str, Any]
# Each is a dict, a function, or an object of OpenAI's or MCP's package.
_Tools: TypeAlias = _Text | Mapping[str, Any] | Sequence[object]
_Thinking: TypeAlias = Literal["off", "optional", "required", "started"]

class _SchemaOptions(TypedDict, total=False):
    key_order: Literal["required", "declared", "any"]  # "required", but "any" for tools.
    assert_formats: bool  # True.
    close_objects: bool  # True.
    lenient: bool  # False.
    documents: Mapping[str, _Schema] | None
    whitespace: _Whitespace  # "flexible".
    max_whitespace: int
    indent: int

class _ToolOptions(_SchemaOptions, total=False):
    # "auto", which is the default, "required", "none", or OpenAI's or Anthropic's object.
    tool_choice: str | Mapping[str, Any] | None
    allowed_tools: Sequence[str] | None
    parallel: bool  # True.
    thinking: _Thinking  # "optional".
    max_thinking_tokens: int | None

def _tool_format(name: str) -> dict[str, Any]: ...
def _tool_format_names() -> list[str]: ...

class ReplyDelta:
    """More of one part of a reply. A "name" starts a call, and `call` is that call's index."""

    @property
    def kind(self) -> Literal["reasoning", "content", "name", "id", "arguments"]: ...
    @property
    def text(self) -> str: ...
    @property
    def call(self) -> int: ...

class ReplyReader:
    """Takes a turn apart as it arrives. A call that raises leaves the reader as it was."""

    def read(self, tokens: int | Sequence[int]) -> list[ReplyDelta]:
        """What the tokens make certain. Any text that may start a marker is held back."""

    def read_text(self, text: _Text) -> list[ReplyDelta]:
        """The same for text, which has the names of its control tokens."""

    def finish(self) -> list[ReplyDelta]:
        """Ends the output, with or without its stop token. Raises Error if it is cut short."""

    @property
    def reply(self) -> Reply:
        """All the deltas so far, put together."""

class Vocabulary:
    """A model's tokens. `size` is the width of its logits, and may pad or cut the ids."""

    @staticmethod
    def from_tokens(
        tokens: Sequence[_Text],
        *,
        eos_token_ids: Sequence[int],
        control_token_ids: Sequence[int] = (),
        added_token_ids: Sequence[int] = (),
        size: int | None = None,
        strips_leading_space: bool | None = None,
    ) -> Vocabulary:
        """From the bytes of each token, by id. For a control token, give its name."""

    @staticmethod
    def from_file(
        path: str | os.PathLike[str],
        *,
        eos_token_ids: Sequence[int] | None = None,
        control_token_ids: Sequence[int] = (),
        added_token_ids: Sequence[int] = (),
        size: int | None = None,
        strips_leading_space: bool | None = None,
    ) -> Vocabulary:
        """From a tokenizer.json or its folder. Stop tokens default to those named beside it."""

    @staticmethod
    def from_json(
        text: _Text,
        *,
        eos_token_ids: Sequence[int],
        control_token_ids: Sequence[int] = (),
        added_token_ids: Sequence[int] = (),
        size: int | None = None,
        strips_leading_space: bool | None = None,
    ) -> Vocabulary:
        """From the text of a tokenizer.json."""

    @staticmethod
    def from_transformers(
        tokenizer: Any,
        model: Any = None,
        *,
        eos_token_ids: Sequence[int] | None = None,
        control_token_ids: Sequence[int] = (),
        size: int | None = None,
        strips_leading_space: bool | None = None,
    ) -> Vocabulary:
        """From a Transformers tokenizer. The model gives the stop tokens and the logits' width."""

    @property
    def size(self) -> int: ...
    @property
    def mask_words(self) -> int: ...
    @property
    def eos_token_ids(self) -> list[int]: ...
    @property
    def strips_leading_space(self) -> bool: ...
    def token_bytes(self, token: int) -> bytes:
        """What the token adds to the output: nothing, for control tokens and padding."""

    def is_control(self, token: int) -> bool: ...
    def token_name(self, token: int) -> str:
        """The name of an added or control token. Empty for other tokens."""

    def find_token(self, name: _Text) -> int | None:
        """The added or control token of that name."""

class Unenforced:
    """A part of a schema that the output may violate."""

    @property
    def pointer(self) -> str: ...
    @property
    def reason(self) -> str: ...

class Constraint:
    """A compiled set of outputs. Any number of matchers and threads may share one."""

    @property
    def vocabulary(self) -> Vocabulary: ...
    @property
    def unenforced(self) -> list[Unenforced]: ...
    def precompute(self, limit: int = ..., *, cancellation: Cancellation | None = None) -> int:
        """Prepares the masks of up to `limit` positions, without the GIL, and returns how many."""

class Cancellation:
    """Stops compiles and `precompute` from another thread: see `Compiler.with_cancellation`."""

    def __init__(self) -> None: ...
    def cancel(self) -> None: ...
    def is_cancelled(self) -> bool: ...

class Compiler:
    """Turns sources into constraints, without holding the GIL. Keep one for each model."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        *,
        source_bytes: int = ...,
        nesting: int = ...,
        compile_work: int = ...,
        step_work: int = ...,
        cache_bytes: int = ...,
        cached_constraints: int = ...,
        cached_constraint_bytes: int = ...,
        constraint_bytes: int = ...,
    ) -> None: ...
    def with_cancellation(self, cancellation: Cancellation) -> Compiler:
        """A copy that shares the index, and whose calls raise "cancelled" once that is set."""

    @property
    def vocabulary(self) -> Vocabulary: ...
    def json_schema(self, schema: _Schema, **options: Unpack[_SchemaOptions]) -> Constraint:
        """JSON text that is valid under the schema."""

    def json(
        self,
        *,
        object_only: bool = False,
        whitespace: _Whitespace = "flexible",
        max_whitespace: int = ...,
        indent: int = ...,
    ) -> Constraint:
        """Any JSON value, or any object."""

    def regex(self, pattern: _Text) -> Constraint:
        """Text that the pattern matches in full."""

    def ebnf(self, grammar: _Text) -> Constraint:
        """Text that the rule `root` of a GBNF grammar derives."""

    def lark(self, grammar: _Text) -> Constraint:
        """Text that the rule `start` of a Lark grammar derives."""

    def choice(self, texts: Sequence[_Text]) -> Constraint:
        """Exactly one of the texts."""

    def substring(
        self, source: _Text, *, unit: Literal["character", "word"] = "character"
    ) -> Constraint:
        """A quote: any piece of the source, which may be empty."""

    def request(self, request: _Request, **options: Unpack[_SchemaOptions]) -> Constraint:
        """What an OpenAI `response_format` or a vLLM `structured_outputs` object asks for."""

    def structural_tag(self, tag: _Request, **options: Unpack[_SchemaOptions]) -> Constraint:
        """An XGrammar structural tag, current or legacy."""

    def tools(
        self, tools: _Tools, format: ToolFormat | str, **options: Unpack[_ToolOptions]
    ) -> Constraint:
        """A model's turn, given tools or functions: any thinking, free text, and calls."""

    def reply_reader(
        self, tools: _Tools, format: ToolFormat | str, **options: Unpack[_ToolOptions]
    ) -> ReplyReader:
        """A reader for one output of `tools`, as it arrives."""

    def read_reply(
        self,
        output: _Text | Sequence[int],
        tools: _Tools,
        format: ToolFormat | str,
        **options: Unpack[_ToolOptions],
    ) -> Reply:
        """Takes apart an output of `tools`: its tokens, or its text with control tokens' names."""

    def reasoning(
        self,
        answer: Constraint,
        *,
        format: str = "<think>${text}</think>${space}",
        thinking: _Thinking = "optional",
        max_tokens: int | None = None,
    ) -> Constraint:
        """A thinking block of at most `max_tokens` tokens, and then the answer."""

    def sequence(self, parts: Sequence[Constraint]) -> Constraint: ...
    def alternative(self, options: Sequence[Constraint]) -> Constraint: ...
    def repeat(self, body: Constraint, min: int = 0, max: int | None = None) -> Constraint: ...
    def literal(self, text: _Text) -> Constraint:
        """Exactly this text."""

    def marker(self, text: _Text) -> Constraint:
        """This text, in which the name of a control token also stands for that token."""

    def special_token(self, token: int | _Text) -> Constraint:
        """Exactly the token of this id or name, and not its spelling."""

    def free_text(
        self, until: _Text | Sequence[_Text] = (), *, max_tokens: int | None = None
    ) -> Constraint:
        """Any text, and then the first of the markers to occur, if there are any."""

    def ban_words(
        self,
        words: Sequence[_Text],
        within: Constraint | None = None,
        *,
        ignore_case: bool = False,
        whole_words: bool = False,
    ) -> Constraint:
        """The outputs of `within`, or else any text, in which none of the words occurs."""

class Matcher:
    """One sequence's position in a constraint. A call that fails changes nothing."""

    def __init__(
        self,
        constraint: Constraint,
        *,
        stop_token_ids: Sequence[int] | None = None,
        max_tokens: int | None = None,
        leave_room: bool = True,
        prefix: _Text = "",
        prompt: Sequence[int] | None = None,
        token_healing: bool = True,
    ) -> None:
        """With `max_tokens`, the output finishes within that many, the stop token included.

        The output starts with `prefix`, and the matcher starts after as much of that as ends the
        `prompt`, or after all of it. Take `backed_off()` tokens off the prompt.
        """

    def fill_mask(self, mask: _Array, /) -> None:
        """Sets bit t % 32 of mask[t // 32], an int32 row, exactly when token t is allowed."""

    def accept(self, token: SupportsIndex, /) -> bool:
        """Advances by one token, or returns False if it is not allowed."""

    def accept_text(self, text: _Text) -> bool:
        """Advances by some text, which counts as one token for `rollback`."""

    def rollback(self, count: int) -> None:
        """Undoes the last `count` tokens, a stop token included."""

    def fork(self) -> Matcher:
        """An independent matcher with the same position and history."""

    def reset(self) -> None: ...
    def is_complete(self) -> bool:
        """Whether the text so far is a whole output, so that a stop token is allowed."""

    def is_finished(self) -> bool:
        """Whether a stop token has been accepted."""

    def shortened_at(self) -> int | None:
        """The offset in bytes at which `max_tokens` first took a token out of a mask."""

    def backed_off(self) -> int:
        """How many of the prompt's last tokens the model must not see."""

    def captures(self) -> list[tuple[str, bytes]]:
        """The name and text of each capturing rule that is complete, in the order of their ends."""

    def allows(self, token: SupportsIndex) -> bool:
        """Whether `accept` would succeed."""

    def count_valid(self, draft: Sequence[int]) -> int:
        """How many of the tokens `accept` would take in turn. A negative id is never valid."""

    def fill_draft_masks(
        self, draft: Sequence[int], masks: _Array, parents: Sequence[int] | None = None
    ) -> int:
        """Fills row 0 for this position and row i + 1 for after draft[i], without advancing.

        In a tree, parents[i] is the index of an earlier token, or -1 for this position. The rows
        from an invalid token on allow only the stop tokens. Returns how many tokens are valid.
        """

    def propose(self, max_tokens: int, min_chance: float = ...) -> list[int]:
        """A draft: valid tokens that are likely next, for the model to check in one pass."""

    def forced_text(self, max_bytes: int = ...) -> bytes:
        """The bytes with which every output goes on. They may stop inside a character."""

    def forced_tokens(
        self, encode: Callable[[str], Sequence[int]], max_bytes: int = ...
    ) -> list[int]:
        """The forced text as `encode` cuts it, less tokens that could merge with what follows."""

def is_gbnf(grammar: _Text) -> bool:
    """Whether a grammar is not Lark: it has `::=` outside its literals, regexes and comments."""

def fill_masks(
    matchers: Sequence[Matcher],
    masks: _Array,
    rows: Sequence[int] | None = None,
    *,
    threads: int = 1,
) -> None:
    """Fills row rows[i], or else row i, from matchers[i]. A failed matcher's row allows nothing."""

class Batch:
    """Decoding steps for many outputs, without the GIL. Nothing else may write to the masks."""

    def __init__(self, masks: _Array, *, threads: int = 1, min_chance: float = ...) -> None: ...
    def step(
        self,
        matchers: Sequence[Matcher | None],
        tokens: _Entries = None,
        *,
        drafts: _Entries = None,
        parents: _Entries = None,
        rows: _Entries = None,
        propose: int = 0,
    ) -> StepResults:
        """Accepts each matcher's tokens, then fills a row for it and one for each drafted token."""
    def forget(self) -> None:
        """Says that something else may have written to the masks."""

def apply_mask(mask: _Array, logits: _Array, rows: Sequence[int] | None = None) -> None:
    """Sets each disallowed logit to -inf, in one row or in the given rows of a batch.

    The logits are float32, float16 or bfloat16. Any past the end of the mask become -inf.
    """
