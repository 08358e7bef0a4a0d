"""The tools that the engines are asked to constrain."""


def _object(required, optional=None):
    properties = required | (optional or {})
    closed = {"required": list(required), "additionalProperties": False}
    return {"type": "object", "properties": properties, **closed}


TEXT, FLAG = {"type": "string"}, {"type": "boolean"}
COUNT = {"type": "integer", "minimum": -5, "maximum": 500}
SCHEMAS = {
    "search": _object(
        {"query": TEXT, "unit": {"type": "string", "enum": ["km", "sea mile", "12"]}},
        {"limit": COUNT, "exact": FLAG, "share": {"type": "number", "minimum": 0, "maximum": 9}},
    ),
    "book": _object(
        {
            "code": {"type": "string", "pattern": "^[A-Z]{2}-[0-9]{1,3}$"},
            "note": {"type": "string", "minLength": 2, "maxLength": 6},
        },
        {"day": {"type": "string", "format": "date"}},
    ),
    "amend": _object(
        {"title": {"type": ["string", "null"]}, "age": {"anyOf": [COUNT, {"type": "null"}]}},
        {"mode": {"anyOf": [COUNT, FLAG, {"type": "string", "enum": ["auto"]}]}},
    ),
    "ship": _object(
        {
            "to": _object({"city": TEXT}, {"floor": COUNT}),
            "parcels": {"type": "array", "items": _object({"fragile": FLAG}), "maxItems": 2},
        },
        {
            "labels": {"type": "object", "additionalProperties": TEXT},
            "days": {"type": "array", "items": {"enum": ["mo", "tu", 3]}, "uniqueItems": True},
        },
    ),
    "ping": _object({}),
    "odd": _object({"user.name": TEXT, "max-age": COUNT}, {"größe": FLAG, "a b": TEXT}),
}


def tools(strict, names=SCHEMAS):
    functions = [{"name": name, "parameters": SCHEMAS[name], "strict": strict} for name in names]
    return [{"type": "function", "function": function} for function in functions]


def named(name):
    return {"type": "function", "function": {"name": name}}
