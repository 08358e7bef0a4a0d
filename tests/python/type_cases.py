"""Types, each with spellings that a model would write and that must stay allowed."""

import collections
import dataclasses
import enum
import ipaddress
import json
import re
from collections.abc import Hashable, Sequence
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, NewType
from uuid import UUID
from zoneinfo import ZoneInfo

import pydantic as p
from pydantic import AfterValidator, AliasChoices, AliasPath, BaseModel, Field, TypeAdapter
from typing_extensions import NotRequired, TypeAliasType, TypedDict


def limited(annotation, **constraints):
    return Annotated[annotation, Field(**constraints)]


def late(annotation, **constraints):
    """After a validator, Pydantic checks a constraint with a function."""
    return Annotated[annotation, AfterValidator(lambda value: value), Field(**constraints)]


def configured(annotation, **config):
    return TypeAdapter(annotation, config=config)


class Colour(enum.Enum):
    red = "red"
    green = "grün"


class Level(enum.IntEnum):
    low = 1
    high = 20


class Mixed(enum.Enum):
    number = 1.5
    word = "x"
    pair = (1, 2)


class Cat(BaseModel):
    kind: Literal["cat"] = "cat"
    lives: p.PositiveInt = 9


class Dog(BaseModel):
    kind: Literal["dog"] = "dog"
    weight: float = float("nan")


class Renamed(BaseModel, extra="forbid"):
    plain: int = Field(alias="Plain")
    choice: bool = Field(validation_alias=AliasChoices(AliasPath("x", 0), "pick"))
    first: bool = Field(validation_alias=AliasPath("names", 0))
    second: date = Field(validation_alias=AliasPath("names", 1, "on"))


class Strict(BaseModel, strict=True):
    price: Decimal
    at: datetime
    wait: timedelta
    levels: dict[Level, Colour]


class Ranks(BaseModel):
    by: dict[Level, int]


@dataclasses.dataclass
class Point:
    x: int
    y: Decimal = Decimal(0)
    area: float = dataclasses.field(init=False, default=0)


class Movie(TypedDict):
    title: str
    length: NotRequired[timedelta]


class Pair(NamedTuple):
    at: time
    count: int = 0


Email = TypeAliasType("Email", p.EmailStr)
Count = TypeAliasType("Count", int)
EAST = timezone(timedelta(hours=5, minutes=30))
NOON = datetime(2026, 3, 1, 12)
ID = "123e4567-e89b-42d3-a456-426614174000"

# A name, the type, and its spellings: JSON texts, or in a set the contents of JSON strings.
CASES = {
    "int": (int, ["-12"]),
    "str": (str, ['"é"']),
    "any": (Any, ["[1]"]),
    "new type": (NewType("UserId", p.PositiveInt), ["1"]),
    "float with step": (limited(float, multiple_of=0.01), ["19.99", "25000000"]),
    "float with odd step": (limited(float, multiple_of=0.07, gt=0), ["0.21"]),
    "float with binary step": (limited(float, multiple_of=0.25), ["25000000.75"]),
    "float with decimal bound": (limited(float, ge=Decimal("0.1"), lt=float("inf")), ["0.1"]),
    "late bound": (late(int, gt=3, multiple_of=2), ["4"]),
    "bound on a union": (limited(int | float, ge=0, le=1), ["0.5"]),
    "bound on an alias": (tuple[limited(Count, lt=0), Count], ["[-1, 1]"]),
    "decimal": (
        Decimal,
        ['"12.50"', "12.5", "12.50", '"-0.001"', "0", "1" * 30, f'"0.{"1" * 30}"'],
    ),
    "money": (p.condecimal(max_digits=5, decimal_places=2), ['"12.50"', "12.5", "-999.99", "0"]),
    "digits": (p.condecimal(max_digits=3), ['"0.001"', '"12.5"', "999", "1.25"]),
    "places": (p.condecimal(decimal_places=1), ['"123456.5"', "123456.5"]),
    "no places": (p.condecimal(decimal_places=0), ['"12"', "12"]),
    "only places": (p.condecimal(max_digits=2, decimal_places=2), ['"0.00"', "0.25"]),
    "many digits": (p.condecimal(max_digits=38, decimal_places=18), ['"1.000000000000000001"']),
    "decimal range": (p.condecimal(gt=Decimal("-1.5"), le=100), ['"-1.49"', '"100.00"', "100"]),
    "decimal step": (p.condecimal(multiple_of=Decimal("0.05")), ['"12.50"', '"1.15"', "1.15"]),
    "large step": (p.condecimal(multiple_of=25, ge=0), ['"1075"', '"50.00"', "0"]),
    "odd step": (p.condecimal(multiple_of=Decimal("0.3")), ["0.9"]),
    "late digits": (late(Decimal, max_digits=3, ge=1), ['"1.25"']),
    "fraction": (Fraction, ['"-22/7"', '"0.5"', "0.25", "3"]),
    "fraction range": (limited(Fraction, gt=Fraction(1, 3), le=1), ['"2/3"', "1", '"3/8"']),
    "complex": (complex, {"1+2j", "-1.5j", "3"}),
    "date": (date, {"2024-02-29"}),
    "date range": (p.condate(gt=date(2020, 1, 10), le=date(2020, 10, 20)), {"2020-10-20"}),
    "past date": (p.PastDate, {"1999-12-31"}),
    "future date": (p.FutureDate, {"2999-01-01"}),
    "time": (time, {"10:30", "10:30:00", "23:59:59.5Z", "10:30:00+02:00"}),
    "time range": (limited(time, ge=time(9), lt=time(17, 30)), {"09:00", "17:29:59.9"}),
    "aware time range": (limited(time, gt=time(9, tzinfo=EAST)), {"09:01+05:30", "04:00Z"}),
    "datetime": (datetime, {"2026-03-01T10:00:00", "2000-02-29 10:00", "2026-03-01T10:00:00.5Z"}),
    "naive": (p.NaiveDatetime, {"2026-03-01T10:00:00"}),
    "aware": (p.AwareDatetime, {"2026-03-01T10:00:00Z", "2026-03-01T10:00:00-08:00"}),
    "datetime range": (
        limited(datetime, gt=NOON, le=NOON + timedelta(hours=1)),
        {"2026-03-01T12:00:01", "2026-03-01T13:00:00-08:00"},
    ),
    "aware range": (
        limited(
            p.AwareDatetime, ge=NOON.replace(tzinfo=EAST), lt=datetime(2026, 3, 5, tzinfo=EAST)
        ),
        {"2026-03-01T12:00:00+05:30", "2026-03-01T06:30:00Z", "2026-03-03T00:00:00-08:00"},
    ),
    "past": (p.PastDatetime, {"1999-12-31T10:00:00", "1999-12-31T10:00:00+01:00"}),
    "future": (p.FutureDatetime, {"2999-01-01T10:00:00Z"}),
    "timedelta": (timedelta, {"PT90S", "P3DT4H5M", "PT1H5S", "-PT0.5S", "P2W", "P1Y2M", "PT1.5H"}),
    "positive timedelta": (limited(timedelta, gt=timedelta(0)), {"PT90S", "P1Y35D", "P2W", "P1M"}),
    "timedelta range": (
        limited(timedelta, ge=timedelta(seconds=-90), lt=timedelta(hours=26, minutes=30)),
        {"-PT90S", "-PT1M30S", "PT0S", "PT90M", "PT26H29M", "P1DT2H29M59.5S"},
    ),
    "bound in seconds": (limited(timedelta, gt=0, le=90), {"PT1M30S"}),
    "bound as a date": (limited(datetime, ge=date(2026, 3, 1)), {"2026-03-01T00:00:00"}),
    "any url": (p.AnyUrl, {"https://example.com/a?b=c", "mailto:a@b.org", "s3://bucket/key"}),
    "http url": (p.HttpUrl, {"https://example.com/a?b=c", "http://127.0.0.1:8080/%20#top"}),
    "any http url": (p.AnyHttpUrl, {"http://localhost", "https://me:pw@[::1]/", "http://3m.com"}),
    "file url": (p.FileUrl, {"file:///etc/motd"}),
    "websocket url": (p.WebsocketUrl, {"wss://example.com/feed"}),
    "postgres": (p.PostgresDsn, {"postgresql+asyncpg://me:pw@a:5432,b:5433/db"}),
    "mongo": (p.MongoDsn, {"mongodb://db.example.com/app"}),
    "redis": (p.RedisDsn, {"redis://:pw@cache:6379/0"}),
    "kafka": (p.KafkaDsn, {"kafka://broker:9092"}),
    "url constraints": (
        Annotated[p.AnyUrl, p.UrlConstraints(max_length=16, allowed_schemes=["ftp", "x.y"])],
        {"ftp://a.org/b"},
    ),
    "url length": (limited(p.HttpUrl, max_length=14), {"http://a.org"}),
    "email": (p.EmailStr, {"ada.l+x@mail.example.com"}),
    "email alias": (tuple[Email, Email], ['["a@b.org", "c@d.org"]']),
    "email pattern": (limited(p.EmailStr, pattern=r"\.org$"), {"a@b.org"}),
    "name email": (p.NameEmail, {"Ada Lovelace <ada@example.com>", "ada@example.com"}),
    "ip address": (p.IPvAnyAddress, {"10.0.0.1", "::1"}),
    "ipv6 address": (ipaddress.IPv6Address, {"2001:db8::1"}),
    "ip interface": (p.IPvAnyInterface, {"10.0.0.1/8", "fe80::1/64"}),
    "ipv4 network": (ipaddress.IPv4Network, {"10.0.0.0/8", "172.16.0.0/12", "0.0.0.0/0"}),
    "ipv6 network": (ipaddress.IPv6Network, {"2001:db8::/32", "fe80::/10", "::/0", "fd00::/64"}),
    "ip network": (p.IPvAnyNetwork, {"192.168.1.128/25", "fc00::/7"}),
    "uuid": (UUID, {ID}),
    "uuid4": (p.UUID4, {ID}),
    "uuid7": (p.UUID7, {ID.replace("-4", "-7", 1)}),
    "bytes": (p.conbytes(min_length=2, max_length=6), {"abcdef", "été"}),
    "bytes in base64": (
        configured(p.conbytes(min_length=2, max_length=4), val_json_bytes="base64"),
        {"YWI=", "YWJjZA=="},
    ),
    "bytes in hex": (configured(p.conbytes(max_length=2), val_json_bytes="hex"), {"c0FF"}),
    "base64 bytes": (limited(p.Base64Bytes, min_length=4), {"/+8AAA=="}),
    "base64 text": (p.Base64Str, {"aGVsbG8="}),
    "base64url text": (p.Base64UrlStr, {"Pz8_"}),
    "byte size": (p.ByteSize, ['"1.5 GiB"', '"10kb"', "512"]),
    "path": (Path, {"a/b c"}),
    "time zone": (ZoneInfo, {"Europe/Paris"}),
    "secret": (limited(p.SecretStr, min_length=3), {"abc"}),
    "secret bytes": (limited(p.SecretBytes, max_length=3), {"abc"}),
    "json number": (p.Json[p.PositiveInt], {"12"}),
    "json": (p.Json, [json.dumps('{"a": [1.5, null], "b": "c"}')]),
    "json list": (p.Json[p.conlist(Colour | None, min_length=1)], [json.dumps('["red", null]')]),
    "json model": (p.Json[dict[str, Cat]], [json.dumps('{"a": {"lives": 2}, "b": {}}')]),
    "stripped": (p.constr(strip_whitespace=True, min_length=2, max_length=3), {"a b"}),
    "stripped by config": (configured(str, str_strip_whitespace=True, str_min_length=1), {"a"}),
    "ascii": (Annotated[str, p.StringConstraints(ascii_only=True)], {"a"}),
    "words": (p.constr(pattern=r"^[\w-]+\s\d$"), {"José-María 1", "हिन्दी 2"}),
    "negated classes": (p.constr(pattern=r"^\W\D\S[^\w\s][\W\d][^\W\d]$"), {"-ab+1é"}),
    "set operations": (
        p.constr(pattern=r"^[a-z&&[^aeiou]][\d--0-4][a-c~~b-d][^[a-z][:digit:]]$"),
        {"b5dA"},
    ),
    "boundaries": (p.constr(pattern=r"(?U)^.\ba\B.\>.$"), {" ab "}),
    "lines": (p.constr(pattern="(?m)^a$", max_length=3), ['"b\\na"']),
    "compiled pattern": (p.constr(pattern=re.compile(r"^(?!\d)\w a # [", re.I | re.X)), {"éA"}),
    "int keys": (dict[int, bool], ['{"1": true, "-20": false}']),
    "bounded keys": (dict[p.conint(gt=-10, le=250, multiple_of=5), bool], ['{"-5": true}']),
    "float keys": (dict[p.confloat(gt=0, lt=1), bool], ['{"0.5": true}']),
    "decimal keys": (dict[p.condecimal(max_digits=2), bool], ['{"1.5": true}']),
    "bool keys": (limited(dict[bool, int], min_length=2), ['{"true": 1, "false": 0}']),
    "uuid keys": (dict[UUID, bool], [f'{{"{ID}": true}}']),
    "date keys": (dict[date, bool], ['{"2026-03-01": true}']),
    "datetime keys": (dict[p.NaiveDatetime, bool], ['{"2026-03-01T10:00:00": true}']),
    "enum keys": (dict[Colour, Colour], ['{"grün": "red"}']),
    "int enum keys": (dict[Level, Level], ['{"20": 1}']),
    "shared enum keys": (tuple[Ranks, Ranks, Level], ['[{"by": {"1": 1}}, {"by": {}}, 1]']),
    "literal keys": (dict[Literal["a", "b"], int], ['{"b": 1}']),
    "union keys": (dict[p.PositiveInt | Literal["all"] | None, int], ['{"all": 1, "2": 2}']),
    "pattern keys": (dict[p.constr(pattern="^a+$"), int], ['{"aa": 1}']),
    "counter": (collections.Counter[int], ['{"1": 2}']),
    "ordered dict": (collections.OrderedDict[int, int], ['{"1": 2}']),
    "default dict": (collections.defaultdict[int, int], ['{"1": 2}']),
    "late size": (late(dict[int, int], min_length=1), ['{"1": 2}']),
    "list of models": (list[Cat], ['[{"lives": 3}]']),
    "sequence": (Sequence[Decimal], ["[1.5]"]),
    "deque": (collections.deque[time], ['["10:00"]']),
    "tuple": (tuple[int, ...], ["[1, 2]"]),
    "set": (p.conset(Level, min_length=2), ["[20, 1]"]),
    "set of anything": (frozenset, ['[1, "a"]']),
    "hashable": (Hashable, ["1"]),
    "union": (Cat | date | Decimal | None, ["null", "1.5", '"2026-03-01"']),
    "tagged union": (limited(Cat | Dog, discriminator="kind"), ['{"kind": "cat", "lives": 1}']),
    "literal": (Literal["a", 1, None, b"x", Level.high], ['"a"', "20", "null"]),
    "enum": (Colour, {"grün"}),
    "mixed enum": (Mixed, ["1.5", '"x"']),
    "aliases": (Renamed, ['{"Plain": 1, "pick": true, "names": [true, {"on": "2026-03-01"}]}']),
    "strict": (Strict, ['{"price": 1.5, "at": "2026-03-01T10:00", "wait": "P1D", "levels": {}}']),
    "dataclass": (Point, ['{"x": 1, "y": "2.0"}']),
    "typed dict": (Movie, ['{"title": "Up", "length": "PT96M"}']),
    "named tuple": (Pair, ['["10:00"]', '["10:00", 2]']),
    "root model": (p.RootModel[list[timedelta]], ['["P1D"]']),
    "adapter": (TypeAdapter(list[p.NaiveDatetime]), ['["2026-03-01T10:00:00"]']),
}
