"""The rows of the tables: each is a way to decode an item."""

from collections.abc import Callable
from functools import partial

from .decoding import Decoder
from .engines import Engines
from .item import Item

ROWS: dict[str, Callable[[Engines, Item], Decoder]] = {
    "none": Engines.unconstrained,
    "xgrammar": Engines.xgrammar,
    "llguidance": Engines.llguidance,
    "guideway": Engines.plain,
    "guideway-declared": partial(Engines.plain, key_order="declared"),
    "guideway-budget-quotes": partial(Engines.budgeted, quotes=True),
}
PEERS = ("xgrammar", "llguidance")

# Tight budgets are fractions of the length of the roomy output, which has no budget.
ROOMY = "roomy"
FRACTIONS = (0.6, 0.75, 0.9, 1.0, 1.1, 1.25)
TIGHT_ROWS = {
    f"{fraction:.2f}, leave_room={leave_room}": (fraction, leave_room)
    for fraction in FRACTIONS
    for leave_room in (True, False)
}
