"""URLs, email addresses and IP addresses."""

from guideway._types.numbers import numeral
from guideway._types.patterns import translate
from guideway._types.ranges import Bound, Schema, either, matching


def _between(least: int, most: int) -> str:
    return numeral([Bound(least, True, True), Bound(most, False, True)], len(str(most)))


_OCTET = r"(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
_HEX = "[0-9A-Fa-f]"
_GROUP = f"{_HEX}{{1,4}}"


def _groups(least: int, most: int) -> str:
    if most == 0:
        return ""
    return f"(?:{_GROUP}(?::{_GROUP}){{{max(least - 1, 0)},{most - 1}}})" + ("" if least else "?")


IPV4 = rf"{_OCTET}(?:\.{_OCTET}){{3}}"
IPV6 = either([_groups(8, 8), *(f"{_groups(n, n)}::{_groups(0, 7 - n)}" for n in range(8))])
IPV4_INTERFACE = f"{IPV4}(?:/{_between(0, 32)})?"
IPV6_INTERFACE = f"{IPV6}(?:/{_between(0, 128)})?"


def ipv4_network() -> str:
    """The bits after the prefix are zero."""
    options = [f"{IPV4}(?:/32)?"]
    for prefix in range(32):
        full, bits = divmod(prefix, 8)
        split = either(map(str, range(0, 256, 256 >> bits)))
        options.append(r"\.".join([_OCTET] * full + [split] + ["0"] * (3 - full)) + f"/{prefix}")
    return either(options)


def ipv6_network() -> str:
    """The bits after the prefix are zero, and the groups that hold only those are left out."""
    options = [f"{IPV6}(?:/128)?", f"::/{_between(0, 128)}"]
    for count in range(1, 8):
        ends = [f"{_GROUP}::/{_between(16 * count, 128)}"]
        for spare in range(1, 16):
            zeros, bits = divmod(spare, 4)
            digits = "".join(f"{digit:x}{digit:X}" for digit in range(0, 16, 1 << bits))
            ends.append(f"{_HEX}{{0,{3 - zeros}}}[{digits}]{'0' * zeros}::/{16 * count - spare}")
        options.append(f"(?:{_GROUP}:){{{count - 1}}}{either(ends)}")
    return either(options)


# Hyphens in the third and fourth places mark an encoded label, which would have to decode.
_LABEL = "(?![A-Za-z0-9-]{2}--)[A-Za-z0-9](?:[A-Za-z0-9-]{0,61}[A-Za-z0-9])?"
_ATOM = "[A-Za-z0-9!#$%&'*+/=?^_`{|}~-]+"
_RESERVED_DOMAINS = "(?i:arpa|invalid|local|localhost|onion|test)"
EMAIL = (
    rf"(?=[^@]{{1,64}}@){_ATOM}(?:\.{_ATOM})*@(?:{_LABEL}\.)+"
    rf"(?!{_RESERVED_DOMAINS}>?$)[A-Za-z]{{2,63}}"
)
MAX_EMAIL_LENGTH = 254


def name_email() -> str:
    name = translate(r"""(?:[\w'-]+(?: [\w'-]+)*|"[\w ,.'-]+")""", "python-re")
    return f"{EMAIL}|{name} <{EMAIL}>"


def _escaped(punctuation: str) -> str:
    return f"(?:[A-Za-z0-9._~!$&*+{punctuation}-]|%{_HEX}{{2}})"


# A name that ends in a number would be read as an IPv4 address.
_NAME = r"(?:(?![Xx][Nn]--)[\w-]+\.)*(?![Xx][Nn]--)[A-Za-z][\w-]*"
_HOST = either([_NAME, IPV4, rf"\[{IPV6}\]"])
_USER = f"(?:{_escaped('')}+(?::{_escaped('')}*)?@|:{_escaped('')}+@)?"
_SERVER = f"{_USER}{_HOST}(?::{_between(0, 65535)})?"
_PATH_CHARACTER = _escaped("'(),;=:@/")
_PATH = f"(?:/{_PATH_CHARACTER}*)"
_QUERY = rf"(?:\?{_escaped('(),;=:@/?')}*)?(?:#{_escaped('(),;=:@/?')}*)?"
_WEB_SCHEMES = ("http", "https", "ws", "wss", "ftp")


def url_schema(core: Schema) -> Schema:
    servers = f"{_SERVER}(?:,{_SERVER})*" if core["type"] == "multi-host-url" else _SERVER
    schemes = core.get("allowed_schemes")
    scheme = either(s.replace("+", r"\+").replace(".", r"\.") for s in schemes or ())
    if not schemes:
        scheme = "[a-z][a-z0-9+.-]{0,31}"
    options = [f"(?!file:){scheme}://{servers}{_PATH}?"]
    if core["type"] == "url" and not (core.get("host_required") or core.get("default_host")):
        options.append(f"(?!{either(_WEB_SCHEMES)}:){scheme}:(?://{_PATH}|(?!/){_PATH_CHARACTER}+)")
    # Apart, or Pydantic would overwrite it with a looser limit that a field sets.
    limit = {"allOf": [{"maxLength": core["max_length"]}]} if core.get("max_length") else {}
    return {**matching(either(options) + _QUERY), **limit}
