"""uniqueItems, against a list of all that an item may be and against the jsonschema package."""

import itertools
import json
import random

import pytest
from walking import BYTES, allowed_tokens, generate, least_budget

import guideway

BIT = {"type": "boolean"}
SMALL = {"type": "integer", "minimum": 9, "maximum": 11}
LETTER = {"type": "string", "pattern": "^[ab]$"}


def closed(required=(), **properties):
    return {
        "type": "object",
        "properties": properties,
        "required": list(required),
        "additionalProperties": False,
    }


def array(items, **more):
    return {"type": "array", "items": items, **more}


def subsets(**values):
    """The objects with some of these keys, and one of its values at each."""
    choices = [[{}, *({key: value} for value in options)] for key, options in values.items()]
    return [dict(x for part in c for x in part.items()) for c in itertools.product(*choices)]


def lists(values, most):
    return [list(p) for size in range(most + 1) for p in itertools.product(values, repeat=size)]


TRUTHS = [False, True]
FINITE = {
    "integers": ({"type": "integer", "minimum": -3, "maximum": 25}, list(range(-3, 26))),
    "steps": (
        {"type": "number", "minimum": 0, "maximum": 3, "multipleOf": 0.25},
        [i / 4 for i in range(13)],
    ),
    "mixed": ({"enum": [1, 1.5, "a", None, [1], {"a": 1}]}, [1, 1.5, "a", None, [1], {"a": 1}]),
    "optional keys": (closed(a=SMALL, b=LETTER), subsets(a=[9, 10, 11], b="ab")),
    "required keys": (
        closed("ab", a=LETTER, b=closed(c=BIT)),
        [{"a": a, "b": b} for a in "ab" for b in subsets(c=TRUTHS)],
    ),
    "other keys": (
        {"type": "object", "propertyNames": LETTER, "additionalProperties": BIT},
        subsets(a=TRUTHS, b=TRUTHS),
    ),
    "overlapping options": (
        {"anyOf": [closed(a=BIT), closed(a={"enum": [True, 1]}, b={"const": 1})]},
        [*subsets(a=[True, 1], b=[1]), {"a": False}],
    ),
    "arrays": (array(SMALL, maxItems=2), lists([9, 10, 11], 2)),
    "sets": (
        array(LETTER, uniqueItems=True),
        [items for items in lists("ab", 2) if len(set(items)) == len(items)],
    ),
}


def text_of(value, indent=None):
    return json.dumps(value, indent=indent, separators=(",", ": " if indent else ":"))


@pytest.mark.parametrize("whitespace", ["compact", "indented"])
@pytest.mark.parametrize("name", FINITE)
def test_a_prefix_lives_while_an_unused_item_has_it(walker, name, whitespace):
    items, values = FINITE[name]
    constraint = walker.json_schema(
        array(items, uniqueItems=True), key_order="any", whitespace=whitespace
    )
    indent = 2 if whitespace == "indented" else None
    order = random.Random(name).sample(values, len(values))
    for used in range(1, len(order) + 1):
        start = text_of(order[:used], indent)[:-1].rstrip()
        for index, value in enumerate(order):
            matcher = guideway.Matcher(constraint)
            assert matcher.accept_text(start)
            text = text_of([*order[:used], value], indent)
            for byte in text[len(start) :].encode():
                allowed = allowed_tokens(matcher)
                assert allowed, text
                assert (byte in allowed) == matcher.accept(byte), text
                if byte not in allowed:
                    break
            assert matcher.is_complete() == (index >= used), text
    matcher = guideway.Matcher(constraint)
    assert matcher.accept_text(start)
    assert not matcher.accept(BYTES.index(b","))


OPEN = [
    True,
    {"type": "number"},
    {"type": "object", "maxProperties": 1, "additionalProperties": BIT},
    closed("ab", a={"type": "string", "maxLength": 1}, b=BIT),
    {"type": "object", "properties": {"a": {"type": "integer"}}},
    array(array({"enum": [0, 1]}, maxItems=1), uniqueItems=True),
]


def canonical(value):
    if isinstance(value, dict):
        return frozenset((key, canonical(member)) for key, member in value.items())
    if isinstance(value, list):
        return tuple(map(canonical, value))
    return isinstance(value, bool), value


@pytest.mark.parametrize("items", [*OPEN, *(items for items, _ in FINITE.values())], ids=str)
def test_walks_end_with_distinct_items(walker, items):
    rng = random.Random(str(items))
    for key_order, whitespace in [("any", "flexible"), ("declared", "spaced")]:
        constraint = walker.json_schema(
            array(items, uniqueItems=True, minItems=5),
            key_order=key_order,
            whitespace=whitespace,
            max_whitespace=1,
        )
        least = least_budget(constraint)
        for budget in (None, None, None, least, least + 10, least + 40):
            if output := generate(constraint, rng, budget):
                values = json.loads(output)
                assert len(set(map(canonical, values))) == len(values) >= 5, output


@pytest.mark.parametrize(
    ("first", "second", "differ"),
    [
        ("1", "10e-1", False),
        ("0", "-0.0e5", False),
        ("0.1", "0.09999999999999999999", False),
        ("5e-324", "4e-324", False),
        ("1.00000000000000000000001e23", "100000000000000000000001", False),
        ("100000000000000000000001", "1.00000000000000000000001e23", False),
        ("9007199254740992", "9007199254740993", True),
        ("1.5", "15", True),
        ('{"a":1,"b":"c"}', '{"b":"\\u0063","a":1.0}', False),
        ('{"a":"b","c":1}', '{"\\u0061":"\\u0062","c":2}', True),
        ("[[1],2]", "[[1],2,3]", True),
        ("[" * 1000 + "]" * 1000, "[" * 1000 + "]" * 1000, False),
        ("[" * 1000 + "]" * 1000, "[" * 1000 + "1" + "]" * 1000, True),
    ],
    ids=lambda value: str(value)[:30],
)
@pytest.mark.parametrize("form", ["%s", '{"x":%s,"y":0}'])
def test_items_are_compared_by_value(compiler, form, first, second, differ):
    matcher = guideway.Matcher(compiler.json_schema({"uniqueItems": True}))
    assert matcher.accept_text(f"[{form % first},")
    assert matcher.accept_text(f"{form % second}]") == differ


def test_long_constant_items(compiler):
    values = [[0] * 2000, [0] * 1999 + [1]]
    matcher = guideway.Matcher(compiler.json_schema(array({"enum": values}, uniqueItems=True)))
    assert matcher.accept_text(text_of(values[:1])[:-1] + "," + text_of(values[1])[:-2])
    assert not matcher.accept_text("0")
    assert matcher.accept_text("1]]")


def test_a_set_may_hold_its_own_kind(compiler):
    def sets_over(atoms):
        nested = array({"$ref": "#"}, uniqueItems=True, minItems=2)
        return guideway.Matcher(compiler.json_schema({"anyOf": [{"enum": atoms}, nested]}))

    assert not sets_over([0]).accept_text("[")
    assert sets_over([0, 1]).accept_text("[0,1,[0,1],[0,[1,0]]]")


def test_objects_stay_open_if_a_set_of_them_cannot_be_counted_closed(compiler):
    options = [{"type": "object", "properties": {key: BIT}} for key in "ab"]
    constraint = compiler.json_schema(
        closed(x=array({"anyOf": options}, uniqueItems=True, minItems=4))
    )
    assert not constraint.unenforced
    assert guideway.Matcher(constraint).accept_text('{"x":[{},{"c":1},{"c":2},{"c":3}]}')
    assert not guideway.Matcher(constraint).accept_text('{"x":[{},{},{},{}]}')
