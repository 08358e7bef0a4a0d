"""A label, by choice."""

import guideway

LABELS = ["positive", "negative", "neutral"]

MESSAGES = [
    ("system", f"Reply with the review's sentiment alone: {', '.join(LABELS)}."),
    ("user", "It broke after a day."),
    ("assistant", "negative"),
    ("user", "Great sound, and the battery lasts all week."),
]
MAX_TOKENS = 8


def constrain(compiler: guideway.Compiler) -> guideway.Constraint:
    return compiler.choice(LABELS)


def read(output: str) -> str:
    if output not in LABELS:
        raise ValueError("not a label")
    return output
