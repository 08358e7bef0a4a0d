"""Chooses the options of `generate()` under which every output is whole."""

from collections.abc import Mapping
from typing import Any

import transformers

_LENGTH = "max_tokens sets the length, and closes the output in time"
_CUT = "it could cut the output short"
_STOP = "it could forbid the output to end"
# For each option that cannot be used: the value that turns it off, and the reason.
_CONFLICTS: dict[str, tuple[object, str]] = {
    "max_length": (None, _LENGTH),
    "forced_eos_token_id": (None, _LENGTH),
    "min_length": (0, _STOP),
    "min_new_tokens": (None, _STOP),
    "max_time": (None, _CUT),
    "stop_strings": (None, _CUT),
    "stopping_criteria": (None, _CUT),
    "token_healing": (False, "a prefix is always healed"),
    "num_return_sequences": (1, "give batch() the prompt several times"),
    "return_dict_in_generate": (False, "use LogitsProcessor to get scores"),
    "assistant_tokenizer": (None, "an assistant must share the model's vocabulary"),
}


def settle(given: Mapping[str, Any], max_tokens: int | None) -> tuple[dict[str, Any], int | None]:
    """The options for `generate()`, and any budget that the caller chose.

    An option that conflicts is refused as a keyword, and turned off in a generation config.
    """
    options = dict(given)
    for name, (off, reason) in _CONFLICTS.items():
        value = options.pop(name, None)
        if value and value != off:
            raise ValueError(f"Generator does not take {name}: {reason}")
    if options.get("cache_implementation") == "paged":
        raise ValueError('cache_implementation="paged" ignores logits processors')
    alias = options.pop("max_new_tokens", None)
    if None not in (alias, max_tokens) and alias != max_tokens:
        raise ValueError("max_new_tokens is another name for max_tokens: give one of them")

    configured = _settings(options.pop("generation_config", None))
    budgets = (max_tokens, alias, configured.pop("max_new_tokens", None))
    turned_off = {name: off for name, (off, _) in _CONFLICTS.items()}
    # A summariser's config may ban repeats, which JSON's punctuation cannot avoid.
    options = {"no_repeat_ngram_size": 0} | configured | options | turned_off
    return options, next((budget for budget in budgets if budget is not None), None)


def _settings(config: Any) -> dict[str, Any]:
    """A generation config as keywords, because only a keyword can turn an option off."""
    names = set(vars(transformers.GenerationConfig())) - {"transformers_version"}
    values = {name: getattr(config, name, None) for name in names if not name.startswith("_")}
    return {name: value for name, value in values.items() if value is not None}
