"""Made-up people, firms and values for the sources."""

from datetime import date, timedelta
from random import Random
from typing import TypeVar

T = TypeVar("T")


def options(text: str) -> list[str]:
    return text.split(", ")


GIVEN_NAMES = options(
    "Ada, Bruno, Carla, Dmitri, Elena, Farid, Greta, Hugo, Imani, Jonas, Keiko, Liam, Marta, "
    "Nikhil, Olga, Pablo, Rosa, Samir, Tessa, Wei"
)
FAMILY_NAMES = options(
    "Ashgrove, Brindlewick, Copperleaf, Dunmarrow, Elderbrook, Fernwhistle, Glimmerton, "
    "Hollowmere, Inkwell, Larkfeather, Mossbank, Northwick, Oakhollow, Pebbleton, Quillby, "
    "Reedmoor, Stonewick, Thistledown"
)
BRANDS = options(
    "Blue Heron, Cobalt Peak, Driftwood, Emberline, Foxglove, Granite Bay, Juniper, Lantern Hill, "
    "Maple Fork, Nimbus, Red Kite, Silver Birch"
)
TRADES = options("Supplies, Trading, Labs, Logistics, Systems, Works, Partners")
CITIES = options(
    "Austin, Berlin, Boston, Buenos Aires, Cairo, Cape Town, Chicago, Denver, Dublin, Lisbon, "
    "Madrid, Mumbai, Nairobi, New York, Osaka, Paris, San Diego, Seoul, Sydney, Toronto, Vienna"
)
PRODUCTS = options(
    "air purifier, backpack, blender, coffee grinder, desk lamp, electric kettle, gaming mouse, "
    "hair dryer, laser printer, office chair, rice cooker, smart watch, space heater, "
    "USB microphone, vacuum cleaner, webcam"
)


def person(rng: Random) -> str:
    return f"{rng.choice(GIVEN_NAMES)} {rng.choice(FAMILY_NAMES)}"


def email(rng: Random, name: str) -> str:
    given, family = name.lower().split()
    user = rng.choice([f"{given}.{family}", given[0] + family, f"{given}{rng.randint(10, 99)}"])
    return f"{user}@example.{rng.choice(['com', 'org', 'net'])}"


def phone(rng: Random) -> str:
    """In the range that North America keeps for fiction."""
    return f"{rng.randint(201, 989)}-555-01{rng.randint(0, 99):02}"


def company(rng: Random) -> str:
    return f"{rng.choice(BRANDS)} {rng.choice(TRADES)}"


def code(rng: Random, *prefixes: str) -> str:
    return f"{rng.choice(prefixes)}-{rng.randint(1000, 99999)}"


def price(rng: Random, most: int) -> float:
    return rng.randint(200, most * 100) / 100


def day(rng: Random) -> date:
    return date(2025, 1, 1) + timedelta(rng.randrange(730))


def written(rng: Random, when: date) -> str:
    """The date in one of the ways that people write it."""
    return rng.choice(
        [when.isoformat(), f"{when:%B} {when.day}, {when.year}", f"{when.day} {when:%B %Y}"]
    )


def maybe(rng: Random, value: T) -> T | None:
    return value if rng.random() < 0.5 else None


def mention(phrase: str, value: object) -> str:
    """The phrase with the value in its braces, or nothing if there is no value."""
    return "" if value is None else phrase.format(value)
