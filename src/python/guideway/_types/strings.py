"""Bytes, and the string formats that are Pydantic's own."""

import string
import zoneinfo
from collections.abc import Callable

from guideway._types import addresses
from guideway._types.ranges import Schema, either, matching

BYTE_SIZE = r"\d{1,20}(?:\.\d{1,20})?(?: ?(?:[KMGTPEkmgtpe]i?)?(?:[Bb]|bit))?"
_LAST_OF_EACH_UTF8_WIDTH = (0x7F, 0x7FF, 0xFFFF, 0x10FFFF)


def bytes_schema(core: Schema, encoding: str) -> Schema:
    least, most = core.get("min_length") or 0, core.get("max_length")
    if encoding == "base64":
        return matching(either(_base64(last, least, most) for last in ("+/", "-_")))
    if encoding == "hex":
        return matching(f"(?:[0-9A-Fa-f]{{2}}){{{least},{'' if most is None else most}}}")
    schema: Schema = {"type": "string", "minLength": least}
    if most is not None:
        schema["anyOf"] = [
            {"pattern": rf"^[\x00-\u{{{last:x}}}]*$", "maxLength": most // width}
            for width, last in enumerate(_LAST_OF_EACH_UTF8_WIDTH, 1)
        ]
    return schema


def _base64(last_two: str, least: int, most: int | None = None, ascii_only: bool = False) -> str:
    """Padded base64 of `least` to `most` bytes."""
    alphabet = string.ascii_uppercase + string.ascii_lowercase + string.digits + last_two

    def digit(zero_bits: int) -> str:
        members = "".join(c for value, c in enumerate(alphabet) if not value & zero_bits)
        return "[" + members.replace("-", r"\-") + "]"

    # Where the top bit of each byte falls in the first three digits of a group.
    first, second, third = (32, 8, 2) if ascii_only else (0, 0, 0)
    group = digit(first) + digit(second) + digit(third) + digit(0)
    tails = ["", f"{digit(first)}{digit(15)}==", f"{digit(first)}{digit(second)}{digit(3)}="]
    options = []
    for size, tail in enumerate(tails):
        fewest = max(least - size + 2, 0) // 3
        if most is None:
            options.append(f"(?:{group}){{{fewest},}}{tail}")
        elif fewest <= (most - size) // 3:
            options.append(f"(?:{group}){{{fewest},{(most - size) // 3}}}{tail}")
    return either(options)


def _email(pattern: str) -> Schema:
    return {**matching(pattern), "maxLength": addresses.MAX_EMAIL_LENGTH}


def _uuid(version: int) -> Schema:
    return {"format": "uuid", "pattern": f"^.{{14}}{version}.{{4}}[89ABab]"}


_FORMATS: dict[str, Callable[[], Schema]] = {
    "email": lambda: _email(addresses.EMAIL),
    "name-email": lambda: _email(addresses.name_email()),
    "ipvanyaddress": lambda: {"anyOf": [{"format": "ipv4"}, {"format": "ipv6"}]},
    "ipv4interface": lambda: matching(addresses.IPV4_INTERFACE),
    "ipv6interface": lambda: matching(addresses.IPV6_INTERFACE),
    "ipvanyinterface": lambda: matching(f"{addresses.IPV4_INTERFACE}|{addresses.IPV6_INTERFACE}"),
    "ipv4network": lambda: matching(addresses.ipv4_network()),
    "ipv6network": lambda: matching(addresses.ipv6_network()),
    "ipvanynetwork": lambda: matching(f"{addresses.ipv4_network()}|{addresses.ipv6_network()}"),
    "uuid6": lambda: _uuid(6),
    "uuid7": lambda: _uuid(7),
    "uuid8": lambda: _uuid(8),
    "zoneinfo": lambda: {"enum": sorted(zoneinfo.available_timezones())},
    "password": dict,
    "path": dict,
}


def spell_out_format(schema: Schema, of_text: bool) -> None:
    """Replaces a format with what Pydantic checks. `of_text`: base64 must decode to a str."""
    name = schema.get("format")
    if name in ("base64", "base64url"):
        last_two = "+/" if name == "base64" else "-_"
        rule = matching(_base64(last_two, schema.get("minLength", 0), ascii_only=of_text))
    elif isinstance(name, str) and name in _FORMATS:
        rule = _FORMATS[name]()
    else:
        return
    del schema["format"]
    add_rule(schema, rule)


def add_rule(schema: Schema, rule: Schema) -> None:
    if rule:
        schema["allOf"] = [*schema.get("allOf", ()), rule]
