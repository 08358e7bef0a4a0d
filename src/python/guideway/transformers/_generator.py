"""A prompt and a type or constraint in, a value out."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from guideway import Compiler, Constraint, Matcher, Vocabulary
from guideway._schema import parser_for
from guideway._tokenizer import logits_width, token_ids
from guideway.transformers._decoding import Decoder, Request
from guideway.transformers._options import settle
from guideway.transformers._output import Result, Stream, Transcript
from guideway.transformers._prompts import Prompt, encode_prefix, encode_prompt, split_prefill

DEFAULT_MAX_TOKENS = 1024
DEFAULT_MAX_DRAFT = 16


class Generator:
    """Generates outputs that are valid and whole. Keep one for each model.

    `compiler` makes constraints for it. Neither the model nor the tokenizer is changed.
    """

    def __init__(self, model: Any, tokenizer: Any, *, compiler: Compiler | None = None) -> None:
        self.model = model
        self.tokenizer = tokenizer
        self.compiler = compiler or Compiler(_vocabulary(model, tokenizer))

    def __call__(self, prompt: Prompt, output: Any, *, prefix: str = "", **options: Any) -> Result:
        """Answers a prompt, which is a str or a list of messages.

        `output` is a type, a JSON Schema or a Constraint, and the answer starts with `prefix`.
        The options are:

        - `max_tokens`: the budget, within which the output is closed. By default it is 1,024, or
          less if the model's context is short.
        - `max_draft` and `min_chance`: for `Matcher.propose`. A `max_draft` of 0 turns drafts off.
        - `raw`: gives the model a str as it is. Otherwise a chat model gets it as a user's message.
        - `tools` and `chat_template_kwargs`: for the chat template.
        - Those of `model.generate()`, less any that could leave the output unfinished.
        """
        return self.batch([prompt], [output], prefix=[prefix], **options)[0]

    def batch(
        self,
        prompts: Sequence[Prompt],
        output: Any,
        *,
        prefix: str | Sequence[str] = "",
        batch_size: int = 16,
        **options: Any,
    ) -> list[Result]:
        """Answers the prompts, `batch_size` at a time. `output` and `prefix` may be lists."""
        if isinstance(prompts, str):
            raise TypeError("batch() takes a list of prompts, not a str")
        if batch_size < 1:
            raise ValueError("batch_size must be at least 1")
        count = len(prompts)
        targets = (
            [self._compile(each) for each in output]
            if isinstance(output, list | tuple)
            else [self._compile(output)] * count
        )
        prefixes = [prefix] * count if isinstance(prefix, str) else prefix
        for name, values in (("outputs", targets), ("prefixes", prefixes)):
            if len(values) != count:
                raise ValueError(f"there are {count} prompts and {len(values)} {name}")

        job = _Job(self, **options)
        rows = [
            job.prepare(prompt, prefix, *target)
            for prompt, prefix, target in zip(prompts, prefixes, targets, strict=True)
        ]
        outputs = job.decoder.decode([request for request, _ in rows], batch_size)
        for (_, transcript), tokens in zip(rows, outputs, strict=True):
            transcript.extend(tokens)
        return [transcript.result() for _, transcript in rows]

    def stream(self, prompt: Prompt, output: Any, *, prefix: str = "", **options: Any) -> Stream:
        """As a call, but gives the text in pieces. The stream's `result` has the value."""
        job = _Job(self, **options)
        request, transcript = job.prepare(prompt, prefix, *self._compile(output))
        return Stream(transcript, job.decoder.stream(request))

    def _compile(self, output: Any) -> tuple[Constraint, Callable[[str], Any]]:
        """The constraint, and what turns its text into a value."""
        if not isinstance(output, Constraint):
            return self.compiler.json_schema(output), parser_for(output)
        if output.vocabulary.size != self.compiler.vocabulary.size:
            raise ValueError("the constraint is for another vocabulary: use Generator.compiler")
        return output, str


class _Job:
    """What the prompts of one call have in common."""

    def __init__(
        self,
        generator: Generator,
        *,
        max_tokens: int | None = None,
        max_draft: int = DEFAULT_MAX_DRAFT,
        min_chance: float | None = None,
        raw: bool = False,
        tools: Sequence[Any] | None = None,
        chat_template_kwargs: Mapping[str, Any] | None = None,
        **options: Any,
    ) -> None:
        if max_draft < 0:
            raise ValueError("max_draft must not be negative")
        self._model, self._tokenizer = generator.model, generator.tokenizer
        self._vocabulary = generator.compiler.vocabulary
        self._raw = raw
        self._template_options = dict(chat_template_kwargs or {})
        if tools is not None:
            self._template_options["tools"] = tools
        self._options, self._max_tokens = settle(options, max_tokens)
        self._stops = token_ids(self._options.get("eos_token_id")) or self._vocabulary.eos_token_ids
        self.decoder = Decoder(
            self._model, self._vocabulary, self._stops, self._options, max_draft, min_chance
        )

    def prepare(
        self, prompt: Prompt, prefix: str, constraint: Constraint, parse: Callable[[str], Any]
    ) -> tuple[Request, Transcript]:
        prompt, prefix = split_prefill(prompt, prefix)
        ids = encode_prompt(self._tokenizer, prompt, self._raw, self._template_options)
        has_encoder = self._model.config.is_encoder_decoder
        source, lead = (ids, self._decoder_start()) if has_encoder else (None, ids)
        written = encode_prefix(self._tokenizer, self._vocabulary, prefix)
        max_tokens = self._budget(len(lead) + len(written))
        start = Matcher(
            constraint,
            stop_token_ids=self._stops,
            max_tokens=max_tokens,
            prefix=prefix,
            prompt=[token for token in ids if token < self._vocabulary.size] + written,
        )
        written = written[: len(written) - start.backed_off()]
        request = Request(source, lead + written, start, max_tokens)
        return request, Transcript(self._vocabulary, start, written, parse)

    def _decoder_start(self) -> list[int]:
        """The tokens that come before the output of an encoder-decoder model."""
        start, bos, forced = (
            token_ids(self._options.get(name, getattr(self._model.generation_config, name)))
            for name in ("decoder_start_token_id", "bos_token_id", "forced_bos_token_id")
        )
        return (start or bos) + forced

    def _budget(self, context_length: int) -> int:
        if self._max_tokens is not None:
            return self._max_tokens
        config = self._model.config.get_text_config(decoder=True)
        window: int | None = getattr(config, "max_position_embeddings", None)
        if window is None or window <= 0:
            return DEFAULT_MAX_TOKENS
        if context_length >= window:
            raise ValueError(
                f"the prompt has {context_length} tokens, and the model takes {window}"
            )
        # Half of a short window gives most prompts the same budget, so that they share a batch.
        return min(DEFAULT_MAX_TOKENS, window // 2, window - context_length)


def _vocabulary(model: Any, tokenizer: Any) -> Vocabulary:
    """The tokenizer's EOS stops too: a chat model's config may lack the end of a turn."""
    named = token_ids(model.generation_config.eos_token_id) + token_ids(tokenizer.eos_token_id)
    stops = [token for token in dict.fromkeys(named) if 0 <= token < logits_width(model)]
    return Vocabulary.from_transformers(tokenizer, model, eos_token_ids=stops or None)
