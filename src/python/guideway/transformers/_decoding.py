"""The decoding loop: token ids and matchers in, token ids out. It knows nothing of text."""

import queue
import sys
import threading
from collections import defaultdict
from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import torch
import transformers

from guideway import Matcher, Vocabulary
from guideway.transformers._drafts import Drafts, can_draft
from guideway.transformers._masker import Masker
from guideway.transformers._tokens import padded


@dataclass(frozen=True)
class Request:
    source: list[int] | None  # An encoder's input.
    context: list[int]  # What the decoder goes on from.
    start: Matcher  # At the end of the context. It is forked, and never advanced.
    max_tokens: int


@dataclass(frozen=True)
class Decoder:
    model: Any
    vocabulary: Vocabulary
    stops: list[int]
    options: Mapping[str, Any]  # For `generate()`.
    max_draft: int
    min_chance: float | None

    def decode(self, requests: Sequence[Request], batch_size: int) -> list[list[int]]:
        """Each request's new tokens. Padding may follow the stop token."""
        outputs: dict[int, list[int]] = {}
        for batch in _batches(requests, batch_size):
            outputs.update(zip(batch, self._generate([requests[i] for i in batch]), strict=True))
        return [outputs[index] for index in range(len(requests))]

    def stream(self, request: Request) -> Generator[list[int], None, None]:
        """The new tokens, a few at a time. The model runs only while the caller waits for them."""
        if "streamer" in self.options:
            raise ValueError("stream() does not take a streamer")
        return _Relay().run(lambda streamer: self._generate([request], streamer=streamer))

    def _generate(self, requests: Sequence[Request], **extra: Any) -> list[list[int]]:
        inputs = self._inputs(requests)
        length = max(len(request.context) for request in requests)
        starts = [request.start for request in requests]
        masker = Masker(starts, length, self.vocabulary, self.stops[0])
        processors = [*(self.options.get("logits_processor") or ()), masker]
        options = {
            **self.options,
            **extra,
            "logits_processor": transformers.LogitsProcessorList(processors),
            "max_new_tokens": requests[0].max_tokens,
            "eos_token_id": self.stops,
            "pad_token_id": self.stops[0],
            "forced_bos_token_id": None,  # The context has it.
        }
        # Transformers checks drafts only for one output at a time.
        if self.max_draft and len(requests) == 1 and can_draft(self.model, self.options):
            drafts = Drafts(starts[0], length, self.vocabulary, self.max_draft, self.min_chance)
            sequences = drafts.generate(self.model, **inputs, **options)
        else:
            sequences = self.model.generate(**inputs, **options)
        outputs: list[list[int]] = sequences[:, length:].tolist()
        return outputs

    def _inputs(self, requests: Sequence[Request]) -> dict[str, torch.Tensor]:
        filler, device = self.stops[0], self.model.device
        contexts = padded([request.context for request in requests], filler, device)
        sources = [request.source for request in requests if request.source is not None]
        if not sources:
            return contexts
        inputs = padded(sources, filler, device, left=False)
        return {**inputs, "decoder_input_ids": contexts["input_ids"]}


def _batches(requests: Sequence[Request], size: int) -> list[list[int]]:
    """The indices of requests that can be decoded together, with little padding."""
    lengths = [len(request.source or request.context) for request in requests]
    groups = defaultdict(list)
    for index in sorted(range(len(requests)), key=lengths.__getitem__):
        request = requests[index]
        # Behind an encoder, a decoder would count padding as positions.
        exact_length = None if request.source is None else len(request.context)
        groups[request.max_tokens, exact_length].append(index)
    return [group[i : i + size] for group in groups.values() for i in range(0, len(group), size)]


class _Abandoned(BaseException):
    """Unwinds a `generate()` whose tokens nobody wants."""


class _Relay:
    """A streamer that runs `generate()` on a thread, which takes turns with the consumer."""

    def __init__(self) -> None:
        # Tokens, and then None or what went wrong.
        self._news: queue.SimpleQueue[list[int] | BaseException | None] = queue.SimpleQueue()
        self._goes_on: queue.SimpleQueue[bool] = queue.SimpleQueue()
        self._has_seen_prompt = False

    def run(self, generate: Callable[["_Relay"], object]) -> Generator[list[int], None, None]:
        thread = threading.Thread(target=self._work, args=[generate], name="guideway", daemon=True)
        thread.start()
        try:
            while isinstance(news := self._news.get(), list):
                yield news
                self._goes_on.put(True)
            if news is not None:
                raise news
        finally:
            if not sys.is_finalizing():  # By then, daemon threads no longer run.
                self._goes_on.put(False)
                thread.join()

    def put(self, tokens: torch.Tensor) -> None:
        if self._has_seen_prompt:
            self._news.put(tokens.flatten().tolist())
            if not self._goes_on.get():
                raise _Abandoned
        self._has_seen_prompt = True

    def end(self) -> None:
        pass

    def _work(self, generate: Callable[["_Relay"], object]) -> None:
        try:
            generate(self)
        except _Abandoned:
            pass
        except BaseException as error:
            self._news.put(error)
        else:
            self._news.put(None)
