"""An operator's settings, and the one that a request may bring."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

FINISH_IN_TIME = "guideway_finish_in_time"

# A whole batch waits for one step, and other requests may wait for one compile.
_SHARED_LIMITS = {"step_work": 500_000, "compile_work": 5_000_000, "constraint_bytes": 128 << 20}
_LIMITS = (
    *_SHARED_LIMITS,
    *("source_bytes", "nesting", "cache_bytes", "cached_constraints", "cached_constraint_bytes"),
)
LAYOUT_OPTIONS = ("whitespace", "max_whitespace", "indent")
_SCHEMA_OPTIONS = (
    *LAYOUT_OPTIONS,
    *("key_order", "assert_formats", "close_objects", "lenient", "documents"),
)
_OTHERS = ("finish_in_time", "min_chance")


@dataclass(frozen=True)
class Settings:
    limits: dict[str, Any]
    schema_options: dict[str, Any]
    finish_in_time: bool
    min_chance: float

    @staticmethod
    def read(given: object) -> "Settings":
        """From the member "guideway" of an engine's configuration."""
        if not isinstance(given, Mapping):
            raise ValueError(f"Guideway's settings must be a JSON object, not {given!r}")
        names = (*_LIMITS, *_SCHEMA_OPTIONS, *_OTHERS)
        for name in given:
            if name not in names:
                raise ValueError(f"Guideway has no setting {name!r}. It has {', '.join(names)}")
        min_chance = given.get("min_chance", 0.2)
        if not isinstance(min_chance, int | float) or not 0 <= min_chance <= 1:
            raise ValueError(f"min_chance must be from 0 to 1, not {min_chance!r}")
        return Settings(
            _SHARED_LIMITS | {name: given[name] for name in _LIMITS if name in given},
            {name: given[name] for name in _SCHEMA_OPTIONS if name in given},
            _switch(given, "finish_in_time", False),
            min_chance,
        )

    def has_budget(self, request: Mapping[str, Any] | None) -> bool:
        """From the extra parameters that an engine passes on from its client."""
        return _switch(request or {}, FINISH_IN_TIME, self.finish_in_time)


def _switch(members: Mapping[str, Any], name: str, default: bool) -> bool:
    # vLLM's extra parameters have no booleans, and so hold numbers or strings.
    value = members.get(name, default)
    if value not in (0, 1, "0", "1", "false", "true"):
        raise ValueError(f"{name} must be true or false, not {value!r}")
    return value in (1, "1", "true")
