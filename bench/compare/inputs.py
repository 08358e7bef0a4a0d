"""The inputs that are timed one by one. Each has an invalid text, to catch a lax engine."""

import random
from collections.abc import Callable, Iterator
from typing import Any

from . import dialects
from .cases import Case, dumps, schema_case
from .environment import ROOT
from .programs import NOUNS, VERBS, WRITERS, Writer

PROGRAM_CHARACTERS = 10_000
# \w, spelled out, since it also takes letters beyond ASCII in some engines.
WORD = "[A-Za-z0-9_]"
ARITHMETIC = 'root ::= e\ne ::= e "+" e | e "-" e | e "*" e | e "/" e | "(" e ")" | [0-9]+\n'
ARITHMETIC_LARK = (
    ARITHMETIC.replace("root", "start").replace(" ::=", ":").replace("[0-9]+", "/[0-9]+/")
)


def record(properties: dict[str, Any], required: list[str] | None = None) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties) if required is None else required,
        "additionalProperties": False,
    }


def prose(characters: int, seed: int = 0) -> str:
    writer, text = Writer(seed), ""
    while len(text) < characters:
        text += f"{writer.remark().capitalize()}, and {writer.remark()}. "
    return text[:characters]


def _names(count: int) -> list[str]:
    rng = random.Random(count)
    return [f"{rng.choice(VERBS)}_{rng.choice(NOUNS)}_{number}" for number in range(count)]


def _enum(name: str, count: int) -> Case:
    names = _names(count)
    return schema_case(name, {"enum": names}, names[:: count // 20], [names[0] + "x"])


def _optional_keys() -> Case:
    names = _names(1000)
    schema = record({name: {"type": "integer"} for name in names}, required=[])
    value = {name: number for number, name in enumerate(names) if number % 10 == 3}
    return schema_case("keys-1000", schema, [value], [{"unknown": 1}])


def _nested() -> Case:
    schema = {"$defs": {"list": {"type": "array", "items": {"$ref": "#/$defs/list"}}}}
    source = dumps(schema | {"$ref": "#/$defs/list"})
    return Case("nested-1000", "json_schema", source, ["[" * 1000 + "]" * 1000], ["[[1]]"])


def _arithmetic(rng: random.Random) -> Case:
    def operand() -> str:
        number = rng.randrange(1000)
        return f"({number}+{rng.randrange(100)})" if rng.random() < 0.1 else str(number)

    text = operand() + "".join(rng.choice("+-*/") + operand() for _ in range(220))
    return Case("arithmetic", "gbnf", ARITHMETIC, [text], ["1+*2"], ARITHMETIC_LARK)


def large() -> Iterator[Case]:
    rng = random.Random(1)
    short = [prose(190, seed) for seed in range(5)]
    yield schema_case("string-200", {"type": "string", "maxLength": 200}, short, [prose(201)])
    yield schema_case("string-1000000", {"type": "string", "maxLength": 10**6}, [prose(5000)], [1])
    yield _enum("enum-10000", 10_000)
    yield _enum("enum-100000", 100_000)
    yield _optional_keys()
    array = {"type": "array", "items": {"type": "integer"}, "maxItems": 10_000}
    yield schema_case("array-10000", array, [[rng.randrange(1000) for _ in range(10_000)]], [[""]])
    yield _nested()
    word = "_".join(_names(60))
    yield Case("word-500", "regex", WORD + "{1,500}", [word[:500]], [word[:501]])
    letters = "".join(rng.choices("ab", k=600))
    texts = ([letters + "a" + letters[:20]], ["b" * 30])
    yield Case("exponential-regex", "regex", "(a|b)*a(a|b){20}", *texts)
    addresses = [f"{name.replace('_', '.', 1)}@{rng.choice(NOUNS)}.example" for name in _names(20)]
    email = r"[a-zA-Z0-9._%+-]+@[a-zA-Z0-9.-]+\.[a-zA-Z]{2,}"
    yield Case("email", "regex", email, addresses, ["a@b"])
    yield _arithmetic(rng)


def grammars() -> Iterator[Case]:
    for name, writer in WRITERS.items():
        stem = ROOT / "bench/grammars" / name
        gbnf, lark = (stem.with_suffix(kind).read_text("utf-8") for kind in (".gbnf", ".lark"))
        # llguidance refuses ignored text at the end.
        text = writer(1).program(PROGRAM_CHARACTERS).rstrip() + "\n" * (name == "python")
        texts = ([text], ["x = (1;\n"])
        yield Case(name, "gbnf", gbnf, *texts, for_lexers=lark)
        if name != "python":  # XGrammar has no lexer, so it reads another language there.
            yield Case(f"{name}-lark", "lark", lark, *texts)


def patterns() -> Iterator[Case]:
    rng = random.Random(2)

    def fill(template: str) -> Callable[[], str]:
        """Each # is a digit, each % a hexadecimal one, each ^ a capital, and each * a word."""
        alphabets = {"#": "123456789", "%": "0123456789abcdef", "^": "ABCDEFGHKLMN", "*": NOUNS}
        return lambda: "".join(rng.choice(alphabets.get(c, c)) for c in template)

    def table(name: str, keyword: str, fields: dict[str, tuple[str, str]]) -> Case:
        strings = {key: {"type": "string", keyword: rule} for key, (rule, _) in fields.items()}
        rows = [{key: fill(text)() for key, (_, text) in fields.items()} for _ in range(8)]
        spoiled = [[rows[0] | {key: "?"}] for key in list(fields)[:2]]
        return schema_case(name, {"type": "array", "items": record(strings)}, [rows], spoiled)

    yield table(
        "record",
        "pattern",
        {
            "sku": ("^[A-Z]{3}-[0-9]{4,6}$", "^^^-#####"),
            "slug": ("^[a-z0-9]+(-[a-z0-9]+)*$", "*-*-##"),
            "version": (r"^(0|[1-9][0-9]*)(\.(0|[1-9][0-9]*)){2}(-[a-z0-9.]+)?$", "#.##.#-rc.#"),
            "phone": (r"^\+[0-9]{1,3}( [0-9]{2,4}){2,4}$", "+## ### ### ####"),
            "colour": ("^0x[0-9a-f]{6}$", "0x%%%%%%"),
            "digest": ("^sha256:[0-9a-f]{64}$", "sha256:" + "%" * 64),
            "path": ("^(/[A-Za-z0-9_.-]+)+$", "/*/*/*.json"),
            "link": (r"^https?://[a-z0-9.-]+\.[a-z]{2,}(/[a-z0-9/_-]*)?$", "https://*.example/*"),
            "title": ("^[A-Z][A-Za-z0-9 ,.-]{0,79}$", "A * of the *, with its *"),
        },
    )
    formats = {
        "uuid": "%%%%%%%%-%%%%-4%%%-a%%%-%%%%%%%%%%%%",
        "date-time": "202#-0#-1#T0#:1#:2#Z",
        "date": "19##-0#-1#",
        "email": "*.*@*.example",
        "ipv4": "10.#.##.1##",
        "uri": "https://*.example/*?*=##",
    }
    yield table("formats", "format", {name: (name, text) for name, text in formats.items()})


SENTENCES = {
    "Русский": (
        "Поезд отправляется с третьей платформы через двадцать минут.",
        "Заказ уже собран, но курьер сможет привезти его только завтра утром.",
        "Библиотека закрыта на ремонт до конца февраля.",
    ),
    "中文": (
        "明天上午有小雨，下午转晴，最高气温十八度。",
        "您的订单已经发货，预计三天之内送达。",
        "图书馆因装修暂停开放，请在网上续借。",
    ),
    "日本語": (
        "次の電車は三番線から二十分後に発車します。",
        "ご注文の商品は明日の午前中にお届けする予定です。",
        "図書館は改装のため二月末まで休館しています。",
    ),
    "العربية": (
        "يغادر القطار من الرصيف الثالث بعد عشرين دقيقة.",
        "تم شحن طلبك وسيصل خلال ثلاثة أيام.",
        "المكتبة مغلقة للصيانة حتى نهاية الشهر.",
    ),
    "हिन्दी": (
        "ट्रेन बीस मिनट बाद तीसरे प्लेटफ़ॉर्म से चलेगी।",
        "आपका सामान भेज दिया गया है और तीन दिन में पहुँचेगा।",
        "पुस्तकालय मरम्मत के लिए महीने के अंत तक बंद है।",
    ),
}


def languages() -> Iterator[Case]:
    notes = [{"язык": name, "内容": text} for name, texts in SENTENCES.items() for text in texts]
    for name, bound in (("strings", {}), ("bounded-strings", {"maxLength": 80})):
        note = record({"язык": {"enum": list(SENTENCES)}, "内容": {"type": "string", **bound}})
        schema = {"type": "array", "items": note}
        yield schema_case(name, schema, [notes], [[{"язык": "x", "内容": ""}]])
    scripts = "([А-Яа-яЁё ,]+[.]|[一-鿿ぁ-ヿ，、]+。)+"
    text = "".join(text for name in ("Русский", "中文", "日本語") for text in SENTENCES[name])
    yield Case("scripts-regex", "regex", scripts, [text], ["Latin."])


def tools() -> Iterator[Case]:
    """Tools of ten parameters each, and a reply of some prose and three calls."""
    kinds: list[tuple[dict[str, Any], Any]] = [
        ({"type": "string"}, prose(60)),
        ({"type": "integer"}, 1250),
        ({"type": "boolean"}, True),
        ({"type": "string", "enum": ["low", "mid", "high"]}, "mid"),
        ({"type": "array", "items": {"type": "number"}}, [0.5, 12, 3.25]),
    ]

    def call(name: str, arguments: Any) -> str:
        body = f"{dialects.call_head(name)}{dumps(arguments)}}}\n"
        return dialects.CALL_OPEN + body + dialects.CALL_CLOSE

    for count in (8, 128):
        rng = random.Random(count)
        functions, calls = [], []
        for name in _names(count):
            keys = dict(zip(rng.sample(NOUNS, 10), kinds * 2, strict=True))
            schema = record({key: kind for key, (kind, _) in keys.items()}, list(keys)[:2])
            functions.append({"type": "function", "function": {"name": name, "parameters": schema}})
            calls.append(call(name, {key: value for key, (_, value) in keys.items()}))
        reply = prose(400) + "\n" + "\n".join(rng.sample(calls, 3))
        yield Case(f"hermes-{count}", "tools", dumps(functions), [reply], [call("unknown", {})])
