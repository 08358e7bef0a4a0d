"""From an engine's tokenizer and its requests' sources to constraints."""

import functools
import json
import logging
from collections.abc import Iterable, Sequence
from typing import Any, Literal

from guideway._core import Compiler, Constraint, Vocabulary, is_gbnf
from guideway._error import Error
from guideway._serving.releases import NAME
from guideway._serving.settings import LAYOUT_OPTIONS, Settings

Kind = Literal["json", "json_object", "regex", "grammar", "choice", "structural_tag"]

logger = logging.getLogger(NAME)


class OverrunError(ValueError):
    """A compile met a limit. Near one, that depends on what the process has cached."""


def refusal(error: Exception) -> ValueError:
    """What a client is told of a failed compile."""
    if isinstance(error, MemoryError):
        return OverrunError("out of memory")
    is_limit = isinstance(error, Error) and error.code == "limit_exceeded"
    return (OverrunError if is_limit else ValueError)(str(error))


class Backend:
    """One for each model. Any number of threads may compile at once, and none holds the GIL.

    `size` is the width of the logits, and the tokenizer's own stop token joins `stops`. `layout`
    has the options that the engine's own switches ask for. It leaves structural tags alone, since a
    tool call keeps the white space that its model was trained on.
    """

    def __init__(
        self,
        settings: Settings,
        tokenizer: Any,
        size: int,
        *,
        stops: Iterable[int | None] = (),
        controls: Sequence[int] = (),
        layout: dict[str, Any] | None = None,
    ) -> None:
        self.settings = settings
        self.json_options = (layout or {}) | settings.schema_options
        ids = {t for t in (*stops, tokenizer.eos_token_id) if t is not None and 0 <= t < size}
        vocabulary = Vocabulary.from_transformers(
            tokenizer,
            eos_token_ids=sorted(ids),
            control_token_ids=controls,
            size=size,
            strips_leading_space=False,  # A server decodes the output as the rest of its prompt.
        )
        try:
            self.compiler = Compiler(vocabulary, **settings.limits)
            self.compiler.json_schema("{}", **self.json_options)
        except (TypeError, ValueError) as error:
            given = settings.limits | settings.schema_options
            raise ValueError(f"Guideway cannot use the settings {given}: {error}") from error
        self.nothing = self.compiler.literal("")
        # A Compiler forgets its failures, but each of a request's samples brings the same source.
        self._outcome = functools.lru_cache(maxsize=4)(self._attempt)

    def compile(self, kind: Kind, source: str) -> Constraint:
        """Raises ValueError, with a message for the client."""
        outcome = self._outcome(kind, source)
        if isinstance(outcome, ValueError):
            raise type(outcome)(*outcome.args)
        return outcome

    def _attempt(self, kind: Kind, source: str) -> Constraint | ValueError:
        try:
            constraint = self._compile(kind, source)
        except (MemoryError, TypeError, ValueError) as error:
            return refusal(error)
        if parts := constraint.unenforced:
            first = [(part.pointer, part.reason) for part in parts[:3]]
            logger.warning("Guideway leaves %d parts unenforced, such as %r", len(parts), first)
        return constraint

    def _compile(self, kind: Kind, source: str) -> Constraint:
        compiler, options = self.compiler, self.json_options
        match kind:
            case "json":
                return compiler.json_schema(source, **options)
            case "json_object":
                layout = {name: options[name] for name in LAYOUT_OPTIONS if name in options}
                return compiler.json(object_only=True, **layout)
            case "regex":
                return compiler.regex(source)
            case "grammar":  # The engines take both dialects in one field.
                return compiler.ebnf(source) if is_gbnf(source) else compiler.lark(source)
            case "choice":
                return compiler.choice(json.loads(source))
            case "structural_tag":
                return compiler.structural_tag(source, **self.settings.schema_options)

    def with_control_tokens(self, tag: str, stops: Iterable[int] = ()) -> str:
        """The tag, with free text that may hold control tokens, as the engines' own tags assume.

        The request's `stops` are left out, since the engine would end the output at one. The member
        goes in as text, and last, so that an error keeps its line and column.
        """
        member, body = '"control_tokens_in_text"', tag.rstrip()
        if not body.endswith("}") or ":" not in body or member in body:
            return tag
        vocabulary = self.compiler.vocabulary
        others = set(stops).difference(vocabulary.eos_token_ids)
        left_out = sorted(
            t for t in others if 0 <= t < vocabulary.size and vocabulary.is_control(t)
        )
        return f'{body[:-1]},{member}:{{"except":{left_out}}}}}'
