"""Gives a matcher's drafts to the assisted decoding of Transformers, which checks them."""

import copy
from collections.abc import Mapping
from typing import Any

import torch
import transformers

from guideway import Matcher, Vocabulary
from guideway.transformers._masker import Cursor

_RIVAL_OPTIONS = (
    # Assisted decoding would ignore these, or cannot work with them.
    "assistant_model",
    "cache",
    "cache_implementation",
    "custom_generate",
    "past_key_values",
    "prefill_chunk_size",
    # These may have a memory, and would be shown tokens that are then taken back.
    "guidance_scale",
    "logits_processor",
    "prefix_allowed_tokens_fn",
    "watermarking_config",
    # These may rule out all that the constraint allows, after a draft that the model would refuse.
    "bad_words_ids",
    "begin_suppress_tokens",
    "encoder_no_repeat_ngram_size",
    "no_repeat_ngram_size",
    "sequence_bias",
    "suppress_tokens",
)
_LAYERS_THAT_FORGET = {"full_attention", "sliding_attention", "chunked_attention"}


def can_draft(model: Any, options: Mapping[str, Any]) -> bool:
    """Whether drafts leave the outputs of `model.generate(**options)` as they are."""
    config = transformers.GenerationConfig()
    vars(config).update(vars(model.generation_config), **options)
    layers = getattr(model.config.get_text_config(decoder=True), "layer_types", None) or ()
    return (
        config.get_generation_mode() in ("greedy_search", "sample")
        and config.use_cache is not False
        and all(getattr(config, name, None) in (None, 0, [], ()) for name in _RIVAL_OPTIONS)
        and getattr(model, "_supported_generation_modes", None) is None
        and not getattr(model, "_is_stateful", False)
        and model._supports_default_dynamic_cache()
        and set(layers) <= _LAYERS_THAT_FORGET
    )


class Drafts:
    """What Transformers calls a candidate generator, for one output."""

    requires_model_outputs = False

    def __init__(
        self,
        start: Matcher,
        prompt_length: int,
        vocabulary: Vocabulary,
        max_tokens: int,
        min_chance: float | None,
    ) -> None:
        self.num_drafting_tokens = max_tokens
        self._cursor = Cursor(start)
        self._prompt_length = prompt_length
        self._vocabulary = vocabulary
        self._chance = () if min_chance is None else (min_chance,)

    def generate(self, model: Any, **options: Any) -> torch.Tensor:
        """Runs `generate()` on a shallow copy of the model, which shares all its weights."""
        twin = copy.copy(model)
        twin._get_candidate_generator = lambda **_: self
        options["prompt_lookup_num_tokens"] = self.num_drafting_tokens  # It selects the mode.
        return twin.generate(**options)

    def get_candidates(self, input_ids: torch.Tensor, **_: Any) -> tuple[torch.Tensor, None]:
        """With no logits for a draft, the model samples each token itself and compares."""
        self._cursor.seek(input_ids[0, self._prompt_length :].tolist(), self._vocabulary.size)
        draft = self._cursor.matcher.propose(self.num_drafting_tokens, *self._chance)
        return torch.cat([input_ids, input_ids.new_tensor([draft])], dim=1), None

    def update_candidate_strategy(self, *_: Any) -> None:
        pass
