"""A grammar backend for SGLang: `--grammar-backend guideway`."""

from guideway._serving.releases import Releases

__all__ = ["register"]

RELEASES = Releases("SGLang", ("0.5.23", "1.0"))


def register() -> None:
    """Adds the name "guideway" to SGLang's backends, and does not select it."""
    RELEASES.require()
    from guideway.sglang._hooks import install

    install()


def _load() -> None:
    """The plugin's entry point."""
    if RELEASES.can_load():
        register()
