"""A structured-output backend for vLLM: `--structured-outputs-config.backend guideway`."""

from guideway._serving.releases import Releases

__all__ = ["register"]

_RELEASES = Releases("vLLM", ("0.34", "0.35", "0.36"))


def register() -> None:
    """Adds the name "guideway" to vLLM's backends and speculative methods, and selects neither."""
    _RELEASES.require()
    from guideway.vllm._hooks import install

    install()


def _load() -> None:
    """The plugin's entry point."""
    if _RELEASES.can_load():
        register()
