"""Random finite JSON schemas, each with every value that it allows.

A schema is made together with candidates that include all its values, and the jsonschema package
picks the valid ones. Only what no validator knows is decided here: the order of keys, and the keys
that `close_objects` leaves out. An object is listed once for each order that its keys may take.
"""

import itertools
import re
from typing import NamedTuple

import jsonschema
from referencing import Registry
from referencing.jsonschema import DRAFT202012

from oracle.language import TooLarge

STRINGS = ["a", "b", "ab", "ba", "A", "", "a b", "é", "É", "éa", "日", "🦊", "id", "q7zx9kvj2wq8"]
ESCAPED = ["a\nb", '"', "\\", "\t"]
CONSTANTS = [0, 1, 2, 10, 12, -1, 100, True, False, None]
CONTAINERS = [[], [1], [1, 2], ["a"], {}, {"a": 1}, {"a": 1, "b": 2}, [[]]]
KEYS = ["a", "b", "ab", "c", "id", "ok", "é", "description"]
PATTERNS = {
    "^[ab]$": ["a", "b"],
    "^[abc]$": ["a", "b", "c"],
    "^ab?$": ["a", "ab"],
    "^a{0,2}$": ["", "a", "aa"],
    "^a[ab]?$": ["a", "aa", "ab"],
    "^[ab]{2}$": ["aa", "ab", "ba", "bb"],
    "^[éÉè]$": ["é", "É", "è"],
    "^(a|éa|日本)$": ["a", "éa", "日本"],
    "^x[0-2]$": ["x0", "x1", "x2"],
    "^(id|name|description)$": ["id", "name", "description"],
    "^(b|q7zx9kvj2wq8)$": ["b", "q7zx9kvj2wq8"],
}
BACKREFERENCE = r"(.)\1"  # Unsupported, so `lenient` leaves it out.


def identity(value):
    """Equal for values that JSON Schema calls equal."""
    if isinstance(value, dict):
        return frozenset((key, identity(member)) for key, member in value.items())
    return tuple(map(identity, value)) if isinstance(value, list) else repr(value)


def _unique_items(validator, is_asked, instance, schema):
    # The package's own version sorts, and so misses the repeat in [[1], [true], [1]].
    if is_asked and isinstance(instance, list) and len({*map(identity, instance)}) < len(instance):
        yield jsonschema.ValidationError("an item is repeated")


def _pattern(validator, pattern, instance, schema):
    if pattern != BACKREFERENCE and isinstance(instance, str) and not re.search(pattern, instance):
        yield jsonschema.ValidationError("the pattern does not match")


Validator = jsonschema.validators.extend(
    jsonschema.Draft202012Validator, {"uniqueItems": _unique_items, "pattern": _pattern}
)


class Finite(NamedTuple):
    schema: dict
    values: list


def orders(value):
    """The value with the keys of its objects in every order."""
    if isinstance(value, dict):
        return [dict(members) for members in itertools.permutations(value.items())]
    return [value]


class Schemas:
    """Makes schemas under one set of options. It adds to the options' `documents`."""

    def __init__(self, rng, options, most_values, is_tagged=False):
        self.rng, self.options, self.most_values = rng, options, most_values
        self.strings = STRINGS + ESCAPED * (not is_tagged)
        # A key between tags cannot be empty.
        self.key_patterns = [key for key in PATTERNS if not (is_tagged and "" in PATTERNS[key])]
        self.registry = Registry()
        self.is_negated = False

    def chance(self, probability):
        return self.rng.random() < probability

    def pick(self, weights):
        return self.rng.choices(list(weights), list(weights.values()))[0]

    def some(self, population, least, most):
        return self.rng.sample(population, min(len(population), self.rng.randint(least, most)))

    def valid(self, schema, candidates, checked=None):
        """`checked` stands in for the schema, if the candidates are known to fit the rest of it."""
        candidates = list(itertools.islice(candidates, self.most_values + 1))
        if len(candidates) > self.most_values:
            raise TooLarge
        formats = jsonschema.FormatChecker(["date"] * self.options.get("assert_formats", True))
        validator = Validator(checked or schema, format_checker=formats, registry=self.registry)
        distinct = {repr(value): value for value in candidates}.values()
        return Finite(schema, list(filter(validator.is_valid, distinct)))

    def root(self):
        weights = {self.set: 10, self.object: 5, self.array: 3, self.union: 2}
        make = self.pick(weights | {self.set_of_sets: 3, self.set_of_variants: 2})
        return make(self.rng.choice([0, 1, 1, 1, 2]))

    def value(self, depth):
        """A schema in which at most `depth` containers nest."""
        weights = {self.set: 4, self.object: 4, self.array: 1, self.union: 3, self.variants: 2}
        made = self.pick(weights)(depth - 1) if depth and self.chance(0.7) else self.scalar()
        return self.referred(made) if self.chance(0.05) else made

    def referred(self, made):
        documents = self.options.setdefault("documents", {})
        uri = f"urn:example:{len(documents)}"
        documents[uri] = made.schema
        self.registry = self.registry.with_resource(uri, DRAFT202012.create_resource(made.schema))
        return Finite({"$ref": uri}, made.values)

    def scalar(self):
        kinds = {self.words: 5, self.integers: 4, self.matches: 3, self.mixed: 2, self.simple: 3}
        made = self.pick(kinds | {self.dates: 0.4})()
        if self.chance(0.08) and made.values:
            return self.valid(made.schema | {"not": self.one_of_values(made)}, made.values)
        return made

    def words(self):
        words = self.some(self.strings, 1, 3)
        schema = {"enum": words}
        if self.options.get("lenient") and not self.is_negated:
            schema["pattern"] = BACKREFERENCE
        if self.chance(0.1):
            schema[self.rng.choice(["minLength", "maxLength"])] = self.rng.randint(1, 2)
        return self.valid(schema, words)

    def integers(self):
        low = self.rng.choice([0, 0, 1, 1, -1, -2, 8, 9, 99])
        step = self.rng.choice([1, 1, 1, 1, 2, 5, 10])
        high = low + step * self.rng.randint(0, 3)
        schema = {"type": "integer", "minimum": low}
        schema["exclusiveMaximum" if self.chance(0.15) else "maximum"] = high
        if step > 1:
            schema["multipleOf"] = step
        return self.valid(schema, range(low - 1, high + 2))

    def matches(self):
        pattern = self.rng.choice(list(PATTERNS))
        schema = {"type": "string", "pattern": pattern}
        if self.chance(0.15):
            schema[self.rng.choice(["minLength", "maxLength"])] = self.rng.randint(1, 2)
        return self.valid(schema, [*PATTERNS[pattern], "z"])

    def mixed(self):
        values = self.some(CONSTANTS + CONTAINERS + self.strings[:4], 1, 3)
        is_any_order = self.options["key_order"] == "any"  # Or else that of the listed object.
        candidates = itertools.chain(*map(orders, values)) if is_any_order else values
        return self.valid({"enum": values}, candidates)

    def simple(self):
        schema = self.rng.choice(
            [
                {"type": "boolean"},
                {"type": "boolean"},
                {"type": ["boolean", "null"]},
                {"type": "string", "maxLength": 0},
                {"const": 1},
                {"const": "a"},
            ]
        )
        return self.valid(schema, [True, False, None, "", 1, "a"])

    def dates(self):
        values = ["2024-02-29", "x"] + ["2023-02-29"] * (not self.is_negated)
        return self.valid({"enum": values, "format": "date"}, values)

    def one_of_values(self, made):
        # An object that a condition lists would declare a second order for its keys.
        is_any_order = self.options["key_order"] == "any"
        values = [value for value in made.values if is_any_order or repr(value).count(":") < 2]
        values = self.some(values, 1, 2) or [0]
        return {"const": values[0]} if len(values) == 1 else {"enum": values}

    def union(self, depth):
        keyword = self.rng.choice(["anyOf", "anyOf", "oneOf"])
        was_negated, self.is_negated = self.is_negated, self.is_negated or keyword == "oneOf"
        make = self.pick({self.object: 4, self.value: 3, self.set: 1})
        options = [make(depth) for _ in range(self.rng.choice([2, 2, 3]))]
        self.is_negated = was_negated
        values = [value for option in options for value in option.values]
        return self.valid({keyword: [option.schema for option in options]}, values)

    def variants(self, _):
        """Alternatives of one small member each, so that a set of them can be used up."""
        options = []
        for name in self.some(KEYS, 2, 3):
            member = self.simple() if self.chance(0.3) else self.valid({"const": 1}, [1])
            schema = {"type": "object", "properties": {name: member.schema}, "required": [name]}
            self.close(schema)
            options.append(self.valid(schema, ({name: value} for value in member.values)))
        values = [value for option in options for value in option.values]
        return self.valid({"anyOf": [option.schema for option in options]}, values)

    def set_of_variants(self, depth):
        return self.set_of(self.variants(depth))

    def set_of_sets(self, _):
        """The short items run out before there are enough, and the others are far longer."""
        words = [*self.some(["a", "b", "é"], 1, 2), "q7zx9kvj2wq8"]
        inner = {"type": "array", "items": {"enum": words}, "uniqueItems": True}
        lists = (itertools.permutations(words, count) for count in range(len(words) + 1))
        if len(words) > 2 or self.chance(0.3):
            inner["maxItems"] = 1
        return self.set_of(self.valid(inner, map(list, itertools.chain(*lists))), is_full=True)

    def set(self, depth):
        return self.set_of(self.value(depth))

    def set_of(self, item, is_full=False):
        distinct = len({*map(identity, item.values)})
        schema = {"type": "array", "items": item.schema, "uniqueItems": True}
        most = distinct
        if is_full:
            schema["minItems"] = self.rng.randint(min(3, distinct), distinct)
        elif distinct > 4 or self.chance(0.25):
            most = schema["maxItems"] = self.rng.randint(1, min(distinct, 4) + 1)
        if not is_full and self.chance(0.6):
            schema["minItems"] = self.rng.choice([1, 2, most, most, self.rng.randint(0, most + 1)])
        self.add_array_conditions(schema, item)
        lists = (itertools.permutations(item.values, count) for count in self.counts(schema, most))
        return self.valid(schema, map(list, itertools.chain(*lists)), schema | {"items": True})

    def array(self, depth):
        item, most = self.value(depth), self.rng.randint(1, 3)
        schema = {"type": "array", "items": item.schema, "maxItems": most}
        heads = [self.scalar() for _ in range(self.rng.choice([0, 0, 1, 2]))]
        if heads:
            schema["prefixItems"] = [head.schema for head in heads]
        if self.chance(0.4):
            schema["minItems"] = self.rng.randint(1, most)
        if self.chance(0.4):
            schema["not"] = {"uniqueItems": True}
        elif heads and self.chance(0.7):
            schema["uniqueItems"] = True
        self.add_array_conditions(schema, item)
        places = [place.values for place in heads + [item] * most]
        lists = (itertools.product(*places[:count]) for count in self.counts(schema, most))
        return self.valid(schema, map(list, itertools.chain(*lists)), schema | {"items": True})

    @staticmethod
    def counts(schema, most):
        return range(schema.get("minItems", 0), most + 1)

    def add_array_conditions(self, schema, item):
        if self.chance(0.2):
            schema["contains"] = self.one_of_values(item)
            if self.chance(0.4):
                schema[self.rng.choice(["minContains", "maxContains"])] = self.rng.randint(1, 2)
        if self.chance(0.06):
            schema.setdefault("not", {"contains": self.one_of_values(item)})
        if self.chance(0.06):
            schema["if"] = {"contains": self.one_of_values(item)}
            schema[self.rng.choice(["then", "else"])] = {"minItems": 2}

    def object(self, depth):
        kind = self.pick({"declared": 6, "pattern": 2, "names": 1})
        names = self.some(KEYS, 1, 3 if self.chance(0.3) else 2)
        if kind != "declared":
            names = names[: self.rng.randint(0, 1)]
        # A name that matches the pattern has two schemas, whose keys `close_objects` would join.
        was_negated = self.is_negated
        self.is_negated |= kind != "declared" and bool(names)
        members = {name: self.value(depth if name == names[0] else 0) for name in names}
        schema = {"type": "object"}
        if names:
            schema["properties"] = {name: members[name].schema for name in names}
        if required := [name for name in names if self.chance(0.6)]:
            schema["required"] = required
        if kind != "declared":
            members = self.add_other_keys(schema, kind, self.value(depth)) | members
            # A key that a rival or a listed value names may come before the required ones.
            may_be_named = was_negated or {"a", "b"} & members.keys() - {*names}
            if may_be_named and required and self.options["key_order"] == "required":
                raise TooLarge
        else:
            self.close(schema)
        self.is_negated = was_negated
        if self.chance(0.15 if kind == "declared" else 0.7):
            schema["minProperties"] = self.rng.randint(1, len(members))
        if self.chance(0.15):
            schema["maxProperties"] = self.rng.randint(1, len(members))
        if names and self.chance(0.25):
            self.add_object_condition(schema, {name: members[name] for name in names})
        made = self.valid(schema, self.objects(schema, members, names))
        if not made.values and "additionalProperties" not in schema:
            raise TooLarge  # It stays open.
        return made

    def close(self, schema):
        # Beside a rival in a oneOf, `close_objects` may count the rival's keys as declared.
        if not self.options.get("close_objects") or self.is_negated or self.chance(0.2):
            schema["additionalProperties"] = False

    def add_other_keys(self, schema, kind, value):
        pattern = self.rng.choice(self.key_patterns)
        if kind == "pattern":
            schema |= {"patternProperties": {pattern: value.schema}, "additionalProperties": False}
        else:
            names = {"pattern": pattern}
            if "properties" in schema or self.chance(0.4):
                names = {"enum": sorted({*PATTERNS[pattern], *schema.get("properties", ())})}
            schema |= {"propertyNames": names, "additionalProperties": value.schema}
        return dict.fromkeys(PATTERNS[pattern], value)

    def add_object_condition(self, schema, members):
        first, second = (self.rng.choice(list(members)) for _ in range(2))

        def test(name):
            if self.chance(0.5):
                return {"required": [name]}
            return {"properties": {name: self.one_of_values(members[name])}, "required": [name]}

        schema |= self.rng.choice(
            [
                {"not": test(first)},
                {"if": test(first), "then": {"required": [second]}},
                {"if": test(first), "then": {"not": test(second)}, "else": {"minProperties": 1}},
                {"oneOf": [{"required": [first]}, {"required": [second]}]},
                {"dependentRequired": {first: [second]}},
            ]
        )

    def objects(self, schema, members, declared):
        required = {*schema.get("required", ())}

        def is_in_order(keys):
            if self.options["key_order"] == "required":
                keys = [key for key in keys if key in required or key not in declared]
            ranks = [declared.index(key) if key in declared else len(declared) for key in keys]
            return self.options["key_order"] == "any" or ranks == sorted(ranks)

        for count in range(schema.get("minProperties", 0), len(members) + 1):
            for keys in filter(is_in_order, itertools.permutations(members, count)):
                for values in itertools.product(*(members[key].values for key in keys)):
                    yield dict(zip(keys, values, strict=True))
