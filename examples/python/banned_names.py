"""Free text that never names a competitor, in any case and however it is cut into tokens."""

import re

import guideway

COMPETITORS = ["Acme", "Globex", "Initech"]

MESSAGES = [
    ("system", "You sell our blender. Reply in one short sentence. Never name a competitor."),
    ("user", "Is it better than the Acme or the Globex?"),
]
MAX_TOKENS = 32


def constrain(compiler: guideway.Compiler) -> guideway.Constraint:
    return compiler.ban_words(COMPETITORS, ignore_case=True)


def read(output: str) -> str:
    if found := re.search("|".join(COMPETITORS), output, re.IGNORECASE):
        raise ValueError(f"names {found[0]}")
    return output
