"""A date, by regex. The pattern knows the lengths of the months, and the leap years."""

import datetime
import re

import guideway

DAY = "|".join(
    [
        r"(0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])",
        r"(0[13-9]|1[0-2])-(29|30)",
        r"(0[13578]|1[02])-31",
    ]
)
PATTERN = rf"20[0-9]{{2}}-({DAY})|20([02468][048]|[13579][26])-02-29"

MESSAGES = [
    ("system", "Reply with the date alone, as YYYY-MM-DD."),
    ("user", "The invoice is due on the 3rd of May, 2024."),
    ("assistant", "2024-05-03"),
    ("user", "Pay by the last day of February 2026."),
]
MAX_TOKENS = 16


def constrain(compiler: guideway.Compiler) -> guideway.Constraint:
    return compiler.regex(PATTERN)


def read(output: str) -> datetime.date:
    if not re.fullmatch(r"\d{4}-\d\d-\d\d", output):
        raise ValueError("not YYYY-MM-DD")
    return datetime.date.fromisoformat(output)
