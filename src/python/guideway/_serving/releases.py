"""Which releases of an engine its plugin serves. Both plugins attach to private code."""

import logging
import re
import sys
from importlib import metadata
from typing import NamedTuple

NAME = "guideway"


class Releases(NamedTuple):
    engine: str
    series: tuple[str, ...]  # Each is the start of a version, such as "1.0".

    def installed(self) -> str | None:
        """The series, if it is one of those."""
        version = metadata.version(self.engine)
        return next((s for s in self.series if re.match(rf"{re.escape(s)}\b", version)), None)

    def refusal(self) -> str | None:
        """One line on why the installed release cannot be served, if it cannot."""
        if self.installed():
            return None
        *earlier, last = self.series
        return (
            f"Guideway works with {self.engine} {', '.join(earlier)} and {last}, "
            f"and this is {metadata.version(self.engine)}."
        )

    def require(self) -> None:
        if refusal := self.refusal():
            raise RuntimeError(refusal)

    def can_load(self) -> bool:
        """For an entry point. It ends only a process whose command line asks for Guideway."""
        if refusal := self.refusal():
            if re.search(rf"backend\W+{NAME}\b", " ".join(sys.argv)):
                sys.exit(refusal)
            logging.getLogger(f"{self.engine.lower()}.{NAME}").info(refusal)
        return refusal is None
