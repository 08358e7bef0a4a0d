"""Seeded random schemas and values over a universe small enough that they often meet."""

KEYS = ["a", "b", "ab", "é", '"']
STRINGS = ["", "a", "b", "ab", "ba", "aab", "é", '"', "\n"]
NUMBERS = [-2, 0, 1, 2, 3, 6, 0.5, -1.5, 2.25]
PATTERNS = ["^a", "b", "^[ab]$", "^(a|ab|b)$", "^a*$", "^.?$", "é"]
TYPES = ["null", "boolean", "integer", "number", "string", "array", "object"]


def random_value(rng, depth=2):
    kind = rng.randrange(8 if depth else 4)
    if kind < 4:
        return rng.choice([[None, True, False], NUMBERS, STRINGS, ["a", 1]][kind])
    size = rng.randrange(4)
    if kind < 6:
        return [random_value(rng, rng.randrange(depth)) for _ in range(size)]
    return {key: random_value(rng, rng.randrange(depth)) for key in rng.sample(KEYS, size)}


def random_schema(rng, depth=3, subject=None, may_recurse=False):
    """A schema whose keywords mostly speak of one type, so that they interact."""
    if rng.random() < 0.05:
        return rng.random() < 0.6
    if may_recurse and rng.random() < 0.08:
        return {"$ref": "#"}
    subject = subject or rng.choice(TYPES if depth < 2 else [*TYPES[4:], "array", "object"])

    def same():
        return random_schema(rng, depth - 1, subject, may_recurse)

    def inner():
        return random_schema(rng, rng.randrange(depth), None, True)

    def some(items, most=2):
        return rng.sample(items, rng.randint(1, most))

    def count():
        return rng.randrange(4)

    bounds = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"]
    numeric = dict.fromkeys(bounds, lambda: rng.choice(NUMBERS))
    numeric["multipleOf"] = lambda: rng.choice([2, 3, 0.5, 0.25])
    keywords = {
        "integer": numeric,
        "number": numeric,
        "string": {"minLength": count, "maxLength": count, "pattern": lambda: rng.choice(PATTERNS)},
        "array": {"minItems": count, "maxItems": count, "uniqueItems": lambda: True},
        "object": {"minProperties": count, "maxProperties": count, "required": lambda: some(KEYS)},
    }.get(subject, {"const": lambda: rng.choice([None, True, False])})
    keywords = dict(keywords)
    if depth and subject == "array":
        keywords |= dict.fromkeys(["items", "contains", "unevaluatedItems"], inner)
        keywords["prefixItems"] = lambda: [inner() for _ in range(rng.randint(1, 2))]
    if depth and subject == "object":
        keywords |= dict.fromkeys(["additionalProperties", "unevaluatedProperties"], inner)
        keywords |= {
            "properties": lambda: {key: inner() for key in some(KEYS, 3)},
            "patternProperties": lambda: {pattern: inner() for pattern in some(PATTERNS)},
            "propertyNames": lambda: random_schema(rng, 1, "string"),
            "dependentRequired": lambda: {key: some(KEYS) for key in some(KEYS)},
            "dependentSchemas": lambda: {rng.choice(KEYS): same()},
        }

    schema = {name: keywords[name]() for name in some(list(keywords), min(3, len(keywords)))}
    if "contains" in schema:
        schema |= {name: count() for name in ["minContains", "maxContains"] if rng.random() < 0.3}
    if rng.random() < 0.7:
        schema["type"] = subject if rng.random() < 0.8 else list({subject: 0, "null": 0})
    if rng.random() < 0.1:
        schema = {"enum": [random_value(rng) for _ in range(rng.randint(1, 4))]}
    logic = rng.choice(["allOf", "anyOf", "oneOf", "not", "if", None, None]) if depth else None
    if logic == "if":
        schema |= {"if": same(), "then": same(), "else": same()}
    elif logic == "not":
        schema["not"] = same()
    elif logic:
        schema[logic] = [same() for _ in range(rng.randint(2, 3))]
    return schema
