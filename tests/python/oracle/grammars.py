"""Random finite grammars, each written in three dialects and listed as its texts."""

import itertools
import json
from typing import NamedTuple

from oracle.language import TooLarge

LITERALS = [
    "a",
    "b",
    "ab",
    "ba",
    "A",
    " ",
    " a",
    "a ",
    "é",
    "É",
    "日",
    "🦊",
    "1",
    "_",
    "-",
    ",",
    "the",
]
CLASSES = ["ab", "abc", "aé", "éèÉ", " a", "01", "日本"]
MOST_TEXTS = 300


class Expression(NamedTuple):
    gbnf: str
    lark: str
    regex: str
    texts: list[str]


def joined(lists):
    texts = [""]
    for endings in lists:
        texts = sorted({text + ending for text in texts for ending in endings})
        if len(texts) > MOST_TEXTS:
            raise TooLarge
    return texts


class Grammar:
    def __init__(self, rng):
        self.rng, self.rules = rng, {}
        root = self.sequence(rng.randint(1, 3))
        self.texts, self.regex = root.texts, root.regex
        rules = self.rules.items()
        self.gbnf = "\n".join([f"root ::= {root.gbnf}", *(f"{n} ::= {r.gbnf}" for n, r in rules)])
        self.lark = "\n".join([f"start: {root.lark}", *(f"{n}: {r.lark}" for n, r in rules)])

    def expression(self, depth):
        kinds = [self.literal, self.literal, self.characters]
        if depth > 0:
            kinds += [self.sequence, self.alternative, self.alternative, self.repeat, self.rule]
        return self.rng.choice(kinds)(depth - 1)

    def literal(self, _):
        text = self.rng.choice(LITERALS)
        quoted = json.dumps(text, ensure_ascii=False)
        # With one character to a terminal, Lark's lexer has no longer match to prefer.
        spelled = " ".join(json.dumps(character, ensure_ascii=False) for character in text)
        return Expression(quoted, spelled, text, [text])

    def characters(self, _):
        members = self.rng.choice(CLASSES)
        return Expression(f"[{members}]", f"/[{members}]/", f"[{members}]", list(members))

    def parts(self, depth):
        return zip(*(self.expression(depth) for _ in range(self.rng.randint(2, 3))), strict=True)

    def sequence(self, depth):
        gbnf, lark, regex, texts = self.parts(depth)
        return Expression(" ".join(gbnf), " ".join(lark), "".join(regex), joined(texts))

    def alternative(self, depth):
        *dialects, texts = self.parts(depth)
        sources = (f"({'|'.join(options)})" for options in dialects)
        return Expression(*sources, sorted({*itertools.chain(*texts)}))

    def repeat(self, depth):
        *dialects, texts = self.expression(depth)
        least = self.rng.randint(0, 2)
        most = max(1, least + self.rng.randint(0, 2))
        texts = joined([texts] * least + [["", *texts]] * (most - least))
        return Expression(*(f"(({body}){{{least},{most}}})" for body in dialects), texts)

    def rule(self, depth):
        if not self.rules or self.rng.random() < 0.6:
            body = self.expression(depth + 1)
            name = f"r{len(self.rules)}"
            if self.rng.random() < 0.3:  # Recursion that adds no text.
                body = body._replace(gbnf=f"{body.gbnf} | {name}", lark=f"{body.lark} | {name}")
            self.rules[name] = body
        else:
            name = self.rng.choice(list(self.rules))
        return self.rules[name]._replace(gbnf=name, lark=name)
