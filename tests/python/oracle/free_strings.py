"""Distinct items and keys that may be any short string, and so may be written with any escapes.

There are too many to list, so the characters are of two sorts. A few are known, and only tokens
made of those are judged. A few stand-ins take the place of all the others: no banned word or longer
token holds one, so any output could be finished with them in as few tokens as with any character.
"""

import itertools
import json

from oracle import spelling
from oracle.language import Way, plain
from oracle.schemas import Validator

STAND_INS = "xyz"
LONGEST_ESCAPE = len(r"\ud83e\udd8a")
MOST_CHARACTERS = 4  # In all the strings of one output.


class FreeStrings:
    def __init__(self, rng):
        is_object = rng.random() < 0.4
        length, count = (2, 2) if not is_object and rng.random() < 0.1 else (1, rng.randint(2, 3))
        count = 2 if is_object else count
        self.repeats = not is_object and rng.random() < 0.2
        # A token of punctuation may come inside a string too, so its characters must be known.
        punctuation = "{}:,1" if is_object else "[],"
        letters = "a" + rng.choice('bé"\n') * (length == 1)
        self.known = [plain('"'), *itertools.chain(*map(self.ways, punctuation + letters))]
        alphabet = punctuation + letters + STAND_INS[:count]
        strings = [
            "".join(characters)
            for size in range(length + 1)
            for characters in itertools.product(alphabet, repeat=size)
        ]
        text = {"type": "string", "maxLength": length}
        least = rng.randint(0, count)
        lists = itertools.chain(*(itertools.product(strings, repeat=n) for n in range(count + 1)))
        if is_object:
            self.schema = {"type": "object", "propertyNames": text, "minProperties": least}
            self.schema |= {"maxProperties": count, "additionalProperties": {"const": 1}}
            values = (dict.fromkeys(keys, 1) for keys in lists)
        else:
            self.schema = {"type": "array", "items": text, "minItems": least, "maxItems": count}
            text["minLength"], unique = rng.randint(0, 1), {"uniqueItems": True}
            self.schema |= {"not": unique} if self.repeats else unique
            values = map(list, lists)
        self.outputs = [
            tuple(spelling.as_json(value, {"whitespace": "compact"}, string=self.string))
            for value in filter(Validator(self.schema).is_valid, values)
        ]
        # What banned words and longer tokens may be cut from.
        stand_ins = {*map(self.ways, STAND_INS)}
        self.examples = [output for output in self.outputs if stand_ins.isdisjoint(output)]

    def ways(self, character):
        spellings = [json.dumps(character, ensure_ascii=False)[1:-1]]
        if not self.repeats:  # An item that has to repeat another takes no needless escape.
            spellings += [rf"\u{ord(character):04x}", rf"\u{ord(character):04X}"]
        return tuple(Way(written.encode(), character) for written in dict.fromkeys(spellings))

    def string(self, text):
        return ('"', *map(self.ways, text), '"')
