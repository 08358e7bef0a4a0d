"""Sources that are made to blow up, and families of inputs that grow. stress.py runs them."""

import json
import random
import string
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import guideway

INTEGER = {"type": "integer"}
NULL = {"type": "null"}
PRIMES = [n for n in range(3, 400) if all(n % d for d in range(2, n))]
HARD_PATTERN = "^[ab]*a[ab]{30}$"


@dataclass
class Job:
    """A source for one of the Compiler's methods, and the start of an output."""

    method: str
    source: str
    text: str
    options: dict[str, Any] = field(default_factory=dict)

    def compile(self, compiler: guideway.Compiler) -> guideway.Constraint:
        constraint: guideway.Constraint = getattr(compiler, self.method)(
            self.source, **self.options
        )
        return constraint


def schema(source: Any, value: Any, **options: Any) -> Job:
    """A string stands for itself, as JSON text."""
    source, value = (x if isinstance(x, str) else json.dumps(x) for x in (source, value))
    return Job("json_schema", source, value, options)


def words(count: int, length: int = 8, letters: str = string.ascii_lowercase) -> list[str]:
    rng = random.Random(count)
    return list(dict.fromkeys("".join(rng.choices(letters, k=length)) for _ in range(count)))


def coin_flips(count: int) -> str:
    return words(1, count, "ab")[0]


def record(keys: list[str], **more: Any) -> dict[str, Any]:
    return {"type": "object", "properties": dict.fromkeys(keys, INTEGER), **more}


def has(key: str) -> dict[str, Any]:
    return {"properties": {key: INTEGER}, "required": [key]}


def array(items: Any, **more: Any) -> dict[str, Any]:
    return {"type": "array", "items": items, **more}


def chain(length: int, link: Callable[[Any], Any], end: Any = NULL) -> dict[str, Any]:
    """Definitions, each of which is link(a reference to the next)."""
    links = {str(i): link({"$ref": f"#/$defs/{i + 1}"}) for i in range(length)}
    return {"$defs": links | {str(length): end}, "$ref": "#/$defs/0"}


def pairs(keyword: str) -> Job:
    options = [{keyword: [has(f"a{i}"), has(f"b{i}")]} for i in range(60)]
    return schema({"allOf": options}, {f"{'ab'[i % 2]}{i}": i for i in range(60)})


def pigeons(holes: int) -> Job:
    """One more pigeon than holes: unsatisfiable, and every proof is long."""
    sits = [[{"required": [f"{p}_{h}"]} for h in range(holes)] for p in range(holes + 1)]
    alone = [{"oneOf": list(hole)} for hole in zip(*sits, strict=True)]
    return schema({"type": "object", "allOf": [*({"anyOf": p} for p in sits), *alone]}, "{")


def conditions(count: int) -> Job:
    keys = words(count)
    rules = [
        {"if": {"properties": {a: {"const": 1}}, "required": [a]}, "then": {"required": [b]}}
        for a, b in zip(keys, [*keys[1:], keys[0]], strict=True)
    ]
    return schema(record(keys, allOf=rules), dict.fromkeys(keys, 1))


def dependencies(keyword: str, needs: Callable[[str], Any]) -> Job:
    keys = words(200)
    rules = {key: needs(keys[(7 * i + 1) % len(keys)]) for i, key in enumerate(keys)}
    return schema(record(keys, **{keyword: rules}), dict.fromkeys(keys, 1), key_order="any")


def many_patterns() -> Job:
    """Any subset of the patterns can match one key."""
    patterns = {letter: {"minimum": i} for i, letter in enumerate(string.ascii_letters)}
    return schema({"type": "object", "patternProperties": patterns}, {"abc": 99, "xyz": 99})


def ten_megabytes() -> Job:
    part = record(words(40), description="x" * 100)
    source = {"type": "object", "properties": dict.fromkeys(words(7500), part)}
    return schema(source, {words(7500)[-1]: {words(40)[3]: 1}})


def distinct(items: Any, values: list[Any]) -> Job:
    return schema(array(items, uniqueItems=True), values)


def whole_enum(values: list[Any]) -> Job:
    """A set from an enum, with all of it."""
    return distinct({"enum": values}, values)


def grammar(rules: str, text: str) -> Job:
    return Job("ebnf", rules.replace("; ", "\n"), text)


def doubling_rules(count: int) -> Job:
    rules = "; ".join(f"r{i} ::= r{i + 1} r{i + 1}" for i in range(count))
    return grammar(f'root ::= r0; {rules}; r{count} ::= "a" | "b"', coin_flips(100))


def unquoted(text: str) -> str:
    return '"' + text


OK = "ok"
LIMIT = "limit_exceeded"

# Each has its outcome: "ok" if the whole text is taken, or else an error's code.
BLOW_UPS: dict[str, tuple[str, Callable[[], Job]]] = {
    "product of anyOf": (OK, lambda: pairs("anyOf")),
    "product of oneOf": (OK, lambda: pairs("oneOf")),
    "pigeonholes": (LIMIT, lambda: pigeons(14)),
    "doubling allOf": (OK, lambda: schema(chain(100, lambda x: {"allOf": [x, x]}), "null")),
    "doubling oneOf": (
        OK,
        lambda: schema(chain(100, lambda x: {"oneOf": [x, {"not": x}, x]}), "null"),
    ),
    "doubling items": (
        OK,
        lambda: schema(
            chain(60, lambda x: {"anyOf": [array(x), array(x, minItems=1)]}),
            "[" * 60 + "null" + "]" * 60,
        ),
    ),
    "doubling required": (
        OK,
        lambda: schema(
            chain(100, lambda x: record([], required=["a", "b"], additionalProperties=x)),
            '{"a":' * 100,
        ),
    ),
    "nested not": (
        OK,
        lambda: schema(
            chain(100, lambda x: {"not": {"properties": {"a": x, "b": {"not": x}}}}), '{"a":' * 50
        ),
    ),
    "nested if": (
        OK,
        lambda: schema(
            chain(60, lambda x: {"if": array(x), "then": {"minItems": 1}, "else": {"contains": x}}),
            "[" * 30,
        ),
    ),
    "ring of conditions": (OK, lambda: conditions(100)),
    "dependentRequired": (OK, lambda: dependencies("dependentRequired", lambda key: [key])),
    "dependentSchemas": (OK, lambda: dependencies("dependentSchemas", has)),
    "unevaluated product": (
        OK,
        lambda: schema(
            {"anyOf": [has(key) for key in words(60)], "unevaluatedProperties": False},
            dict.fromkeys(words(60), 1),
        ),
    ),
    "many contains": (
        LIMIT,
        lambda: schema(
            array(INTEGER, allOf=[{"contains": {"const": i}} for i in range(60)]), list(range(60))
        ),
    ),
    "overlapping contains": (
        LIMIT,
        lambda: schema(
            array(True, allOf=[{"contains": has(key)} for key in words(40)]), '[{"a":1}'
        ),
    ),
    "long chain of references": (
        LIMIT,
        lambda: schema(chain(20_000, lambda x: array(x, minItems=1)), "["),
    ),
    "cycle in place": ("syntax", lambda: schema({"allOf": [{"$ref": "#"}]}, "1")),
    "endless cycle": ("unsatisfiable", lambda: schema(array({"$ref": "#"}, minItems=1), "[")),
    "cycle of sets": (
        OK,
        lambda: schema(
            {"anyOf": [{"enum": [0, 1]}, array({"$ref": "#"}, uniqueItems=True, minItems=2)]},
            "[0,1,[0,1],[1,0],[0,[0,1]]]",
        ),
    ),
    "set of long constants": (OK, lambda: whole_enum([[0] * 1000 + [i] for i in range(2)])),
    "set of deep constants": (
        OK,
        lambda: whole_enum([json.loads("[" * 100 + f"{i}" + "]" * 100) for i in range(2)]),
    ),
    "set with a long step": (
        OK,
        lambda: distinct({"type": "number", "multipleOf": 123456.789}, [0, 123456.789]),
    ),
    "huge multipleOf": (OK, lambda: schema('{"multipleOf":7e999999999999}', "0")),
    "tiny multipleOf": (OK, lambda: schema('{"multipleOf":7e-999999999999}', "0.00049")),
    "long multipleOf": ("unsupported", lambda: schema({"multipleOf": 3**500}, "0")),
    "coprime steps": (
        "unsupported",
        lambda: schema(array({"oneOf": [{"multipleOf": p} for p in PRIMES]}), "[3]"),
    ),
    "negated steps": (
        OK,
        lambda: schema({**INTEGER, "oneOf": [{"multipleOf": p} for p in PRIMES[:14]]}, 3**40),
    ),
    "huge bounds": (OK, lambda: schema('{"minimum":-1e999999999,"maximum":1e999999999}', "1e300")),
    "long bound": (OK, lambda: schema({**INTEGER, "minimum": 7**4000}, "9" * 3000)),
    "huge minItems": (OK, lambda: schema(array(NULL, minItems=10**15), "[" + "null," * 500)),
    "huge minContains": (
        OK,
        lambda: schema(
            array(INTEGER, contains={"const": 1}, minContains=10**12, maxItems=10**12 + 100),
            "[" + "1,2," * 100,
        ),
    ),
    "huge maxContains": (
        OK,
        lambda: schema(
            array(INTEGER, contains={"const": 1}, maxContains=10**9, minItems=10**12),
            "[" + "1,2," * 100,
        ),
    ),
    "set of huge arrays": (
        OK,
        lambda: schema(
            array(array(NULL, maxItems=10**11), uniqueItems=True, minItems=10**9), "[[],[null],"
        ),
    ),
    "huge minProperties": (
        OK,
        lambda: schema({"minProperties": 10**11}, json.dumps(dict.fromkeys(words(100), 1))[:-1]),
    ),
    "huge minLength": (OK, lambda: schema({"minLength": 10**15}, unquoted("word " * 200))),
    "exponential pattern": (
        OK,
        lambda: schema({"pattern": HARD_PATTERN}, unquoted(coin_flips(500))),
    ),
    "exponential patterns at odds": (
        LIMIT,
        lambda: schema(
            {"type": "string", "pattern": HARD_PATTERN, "not": {"pattern": "^[ab]*a[ab]{29}.$"}},
            '"a',
        ),
    ),
    "exponential propertyNames": (
        OK,
        lambda: schema(
            {"propertyNames": {"pattern": HARD_PATTERN}}, dict.fromkeys(words(9, 31, "a"), 1)
        ),
    ),
    "exponential patternProperties": (
        LIMIT,
        lambda: schema(
            {"patternProperties": {HARD_PATTERN: INTEGER, "b[ab]{25}$": {"minimum": 1}}},
            dict.fromkeys(words(10, 40, "ab"), 1),
        ),
    ),
    "subsets of patterns": (LIMIT, many_patterns),
    "nested repeats in a pattern": (
        OK,
        lambda: schema({"pattern": "^((a{1,100}b?){1,100}c?){1,100}$"}, unquoted("a" * 300)),
    ),
    "10 MB schema": (OK, ten_megabytes),
    "regex: nested repeats": (OK, lambda: Job("regex", "((a{1000}){1000}){1000}", "a" * 1000)),
    "regex: nested ranges": (
        OK,
        lambda: Job("regex", r"((\w{1,100} ?){1,100}\.?){1,100}", " ".join(words(40))),
    ),
    "regex: exponential DFA": (OK, lambda: Job("regex", "[ab]*a[ab]{60}", coin_flips(1000))),
    "regex: wide exponential DFA": (OK, lambda: Job("regex", ".*a.{40}", " ".join(words(20)))),
    "regex: nested stars": (OK, lambda: Job("regex", "(" * 50 + "a*" + "b?)*" * 50, "ab" * 200)),
    "regex: lookaheads": (
        LIMIT,
        lambda: Job("regex", "".join(f"(?=.*{c})" for c in string.ascii_lowercase) + ".*", "hi"),
    ),
    "grammar: all trees": (OK, lambda: grammar('root ::= root root | "a" |', "a" * 500)),
    "grammar: all ternary trees": (
        OK,
        lambda: grammar('root ::= root root root | "(" root ")" | "a" |', "(a" * 100),
    ),
    "grammar: palindromes": (
        OK,
        lambda: grammar('root ::= "a" root "a" | "b" root "b" | "a" | "b" |', "a" * 400),
    ),
    "grammar: dangling else": (
        OK,
        lambda: grammar('root ::= "i" root | "i" root "e" root | "x"', "i" * 200 + "xe" * 100),
    ),
    "grammar: doubling rules": (OK, lambda: doubling_rules(100)),
    "grammar: nested repeats": (
        OK,
        lambda: grammar(
            'root ::= ((x{1,1000}){1,1000}){1,1000}; x ::= "(" x ")" | "a"', "(a)" * 50
        ),
    ),
}


def keyed(count: int, shuffled: bool = False, **more: Any) -> Job:
    keys = words(count)
    order = random.Random(0).sample(keys, len(keys)) if shuffled else keys
    key_order = "any" if shuffled else "declared"
    return schema(record(keys, **more), dict.fromkeys(order, 1), key_order=key_order)


def tagged(count: int) -> Job:
    tags = words(count)
    options = [record([t], required=["t"]) for t in tags]
    for tag, option in zip(tags, options, strict=True):
        option["properties"] = {"t": {"const": tag}, tag: INTEGER}
    return schema({"oneOf": options}, {"t": tags[7], tags[7]: 1})


# A usual size, and the job of any size.
SIZES: dict[str, tuple[int, Callable[[int], Job]]] = {
    "schema bytes": (
        500,
        lambda n: schema({"properties": dict.fromkeys(words(n), record(words(40)))}, "{}"),
    ),
    "enum": (10_000, lambda n: schema(array({"enum": words(n)}), words(n)[:50])),
    "set from an enum": (1000, lambda n: whole_enum(words(n))),
    "optional keys": (1000, keyed),
    "keys in any order": (1000, lambda n: keyed(n, shuffled=True, required=words(n)[::2])),
    "keys with a size": (1000, lambda n: keyed(n, minProperties=n // 2, maxProperties=n)),
    "keys with a condition": (
        1000,
        lambda n: keyed(n, dependentRequired={words(n)[0]: words(n)[-1:]}),
    ),
    "tagged union": (500, tagged),
    "enum of numbers": (1000, lambda n: schema({"enum": [i / 8 for i in range(n)]}, "0.5")),
    "enum of objects": (
        500,
        lambda n: schema({"enum": [{"a": w} for w in words(n)]}, {"a": words(n)[3]}),
    ),
    "oneOf of constants": (
        1000,
        lambda n: schema({"oneOf": [{"const": w} for w in words(n)]}, json.dumps(words(n)[3])),
    ),
    "allOf": (
        1000,
        lambda n: schema(
            {"allOf": [record([w], minProperties=1) for w in words(n)]}, {words(n)[3]: 1}
        ),
    ),
    "allOf at one key": (
        1000,
        lambda n: schema(
            {"allOf": [{"properties": {"a": {"minimum": -i}}} for i in range(n)]}, {"a": 1}
        ),
    ),
    "anyOf of objects": (
        500,
        lambda n: schema(
            {"anyOf": [has(w) | {"additionalProperties": False} for w in words(n)]},
            {words(n)[3]: 1},
        ),
    ),
    "one of many keys": (
        200,
        lambda n: schema(
            record(words(n), oneOf=[{"required": [w]} for w in words(n)]), {words(n)[3]: 1}
        ),
    ),
    "key patterns": (
        50,
        lambda n: schema(
            {"patternProperties": {f"^{w}_": INTEGER for w in words(n)}}, {words(n)[3] + "_a": 1}
        ),
    ),
    "constant": (500, lambda n: schema({"const": list(range(n))}, list(range(n)))),
    "tuple": (1000, lambda n: schema({"prefixItems": [INTEGER] * n}, [1] * n)),
    "nested output": (1000, lambda n: schema({}, "[" * n + "]" * n)),
}


def numbers(count: int) -> list[int]:
    return random.Random(0).sample(range(10**9), count)


def people(count: int) -> list[Any]:
    return [{"kind": "person", "name": name, "age": len(name)} for name in words(count)]


PERSON = {
    "properties": {"kind": {"type": "string"}, "name": {"type": "string"}, "age": INTEGER},
    "additionalProperties": False,
}
STATEMENTS = (
    'root ::= (name "=" sum "\\n")*; sum ::= sum "+" term | term; '
    'term ::= name | "(" sum ")"; name ::= [a-z]+'
)

# The job for an output of about so many tokens or more.
LENGTHS: dict[str, Callable[[int], Job]] = {
    "maxLength": lambda n: schema({"maxLength": 10**6}, unquoted("word " * n)),
    "maxItems": lambda n: schema(array(INTEGER, maxItems=10**6), [1] * (n // 3)),
    "minContains": lambda n: schema(
        array(INTEGER, contains={"const": 1}, minContains=n // 3), [1] * (n // 3)
    ),
    "extra keys": lambda n: schema({"type": "object"}, dict.fromkeys(words(n // 8), 1)),
    "extra keys of a pattern": lambda n: schema(
        {"propertyNames": {"pattern": "^[a-z]{1,20}$"}}, dict.fromkeys(words(n // 8), 1)
    ),
    "set of strings": lambda n: distinct({"type": "string"}, words(n // 6)),
    "set of integers": lambda n: distinct(INTEGER, numbers(n // 4)),
    "set of numbers": lambda n: distinct({"type": "number"}, [i / 100 for i in numbers(n // 6)]),
    "set of objects": lambda n: distinct(PERSON, people(n // 20)),
    "set of anything": lambda n: distinct(True, people(n // 20)),
    "regex": lambda n: Job("regex", r"(\w+ )*", "word " * n),
    "counted regex": lambda n: Job("regex", r"(\w{1,9} ){1,1000000}", "word " * n),
    "LR grammar": lambda n: grammar(STATEMENTS, "".join(f"{w}=(a+b)+c\n" for w in words(n // 8))),
    "right recursion": lambda n: grammar(
        'root ::= x root | x; x ::= "(" x ")" | "a"', "(a)" * (n // 2)
    ),
}
