"""What a seed stands for: a constraint with its outputs, a ban, and a vocabulary."""

import itertools
import random
import re
from dataclasses import dataclass

import guideway
from oracle import free_strings, spelling
from oracle.grammars import Grammar
from oracle.language import Ban, Language, TooLarge, clean_outputs, up_to, ways_of
from oracle.schemas import Schemas

MOST_OUTPUTS = 2500
BYTES = guideway.Compiler(
    guideway.Vocabulary.from_tokens([bytes([byte]) for byte in range(256)], eos_token_ids=[])
)


class Call:
    """A call of a Compiler's method, whose arguments may hold other calls."""

    def __init__(self, method, *arguments, **options):
        self.method, self.arguments, self.options = method, arguments, options

    def __repr__(self):
        options = (f"{name}={value!r}" for name, value in self.options.items())
        return f"c.{self.method}({', '.join([*map(repr, self.arguments), *options])})"


@dataclass
class Case:
    call: Call
    tokens: list[bytes]
    control_token_ids: list[int]  # The first is the vocabulary's stop token.
    stop_token_ids: list[int] | None  # The matcher's own.
    strips_leading_space: bool
    language: Language | None  # None if there is no clean output.
    unjudged: frozenset[int] = frozenset()  # Tokens that may lead to outputs that are not listed.

    @property
    def stops(self):
        return self.stop_token_ids or self.control_token_ids[:1]

    def __str__(self):
        single = {token[0] for token in self.tokens if len(token) == 1}
        missing = bytes(sorted({*range(256)} - single))
        listed = f"all but {missing}" if len(missing) < 99 else bytes(sorted(single))
        return (
            f"constraint: {self.call}\n"
            f"one-byte tokens: {listed}\n"
            f"other tokens: {[token for token in self.tokens if len(token) > 1]}\n"
            f"control tokens: {[self.tokens[token] for token in self.control_token_ids]}\n"
            f"stop tokens: {[self.tokens[token] for token in self.stops]}\n"
            f"strips a leading space: {self.strips_leading_space}"
        )


def schema_options(rng):
    options = {"key_order": rng.choice(["required", "declared", "any"])}
    options["close_objects"] = rng.random() < 0.4
    layouts = {"compact": 10, "spaced": 3, "indented": 2, "flexible": 4}
    layout = options["whitespace"] = rng.choices(list(layouts), list(layouts.values()))[0]
    if layout == "flexible":
        options["max_whitespace"] = rng.choice([0, 1, 1, 2])
    if layout == "indented":
        options["indent"] = rng.choice([0, 1, 2])
    for name, value, probability in [
        ("assert_formats", False, 0.2),
        ("lenient", True, 0.08),
    ]:
        if rng.random() < probability:
            options[name] = value
    return options


def most_values(rng):
    return rng.choices([60, 350, MOST_OUTPUTS], [10, 10, 1])[0]


def closed(made, options):
    """A schema is left open if closing it leaves no value, or a set that cannot be counted."""
    if not options["close_objects"] or (made.values and "uniqueItems" not in repr(made.schema)):
        return made
    probe = {"type": "array", "minItems": 2}
    probe["prefixItems"] = [{"properties": {"a": {}}}, made.schema]
    try:
        matcher = guideway.Matcher(BYTES.json_schema(probe, **options | {"whitespace": "compact"}))
    except guideway.Error:
        return made
    if matcher.accept_text('[{"b'):
        raise TooLarge
    return made


def json_schema(rng):
    options = schema_options(rng)
    schema, values = closed(Schemas(rng, options, most_values(rng)).root(), options)
    outputs = [tuple(spelling.as_json(value, options)) for value in values]
    return Call("json_schema", schema, **options), outputs


def grammar(rng):
    made = Grammar(rng)
    sources = {"ebnf": made.gbnf, "lark": made.lark, "regex": made.regex, "choice": made.texts}
    return Call(*rng.choice(list(sources.items()))), [tuple(text) for text in made.texts]


def tools(rng):
    write, tool_format = rng.choice(list(spelling.TOOL_FORMATS.items()))
    options, listed, outputs = schema_options(rng), [], []
    schemas = Schemas(rng, options, most_values(rng), is_tagged=write in spelling.TAGGED)
    for name in rng.sample(["f", "get", "get_a"], rng.choice([1, 1, 2])):
        schema, values = closed(schemas.object(rng.choice([0, 0, 1])), options)
        if not values:
            raise TooLarge  # Its arguments would be left free.
        listed.append({"type": "function", "function": {"name": name, "parameters": schema}})
        outputs += [tuple(write(name, value, options)) for value in values]
    turn = {"tool_choice": "required", "parallel": False, "thinking": "off"}
    if write in spelling.NESTED:
        notes = BYTES.tools(listed, guideway.ToolFormat(**tool_format), **options).unenforced
        if any("uniqueItems" in note.reason for note in notes):
            raise TooLarge
    return Call("tools", listed, tool_format, **turn, **options), outputs


def satisfiable(make, rng):
    call, outputs = make(rng)
    if not outputs:
        raise TooLarge
    return call, outputs


def padded(rng):
    """Text that can use up a budget, as thinking does, before a part that has to fit the rest."""
    call, outputs = satisfiable(rng.choice([json_schema, tools]), rng)
    count = rng.choice([6, 20, 60])
    padding = Call("regex", f"~{{0,{count}}}")
    return Call("sequence", [padding, call]), [up_to(count, "~") + output for output in outputs]


def composite(rng):
    first, outputs = satisfiable(rng.choice([json_schema, json_schema, tools]), rng)
    second, others = satisfiable(rng.choice([json_schema, grammar]), rng)
    kind = rng.choice(["sequence", "reversed", "alternative", "repeat"])
    if kind == "alternative":
        return Call(kind, [first, second]), outputs + others
    if len(outputs) * len(outputs if kind == "repeat" else others) > MOST_OUTPUTS // 5:
        raise TooLarge
    if kind == "repeat":
        pairs = itertools.product(outputs, [(), *outputs])
        return Call(kind, first, 1, 2), [a + b for a, b in pairs]
    if kind == "reversed":
        first, outputs, second, others = second, others, first, outputs
    return Call("sequence", [first, second]), [a + b for a in outputs for b in others]


def sample(rng, outputs):
    """One way to write one output, mostly without optional whitespace."""
    pieces = map(ways_of, rng.choice(outputs or [("[]",)]))
    return [ways[0] if rng.random() < 0.8 else rng.choice(ways[:5]) for ways in pieces]


def slice_of(rng, text, lengths):
    start = rng.randrange(len(text) or 1)
    return text[start : start + rng.choice(lengths)]


def make_ban(rng, outputs):
    words, ignore_case = [], rng.random() < 0.3
    for _ in range(rng.choice([1, 1, 2, 3])):
        text = "".join(way.decoded for way in sample(rng, outputs))
        if rng.random() < 0.6:
            word = rng.choice(re.findall(r"\w+", text) or ["a"])
            word = word if rng.random() < 0.7 else slice_of(rng, word, [1, 2])
        else:
            word = slice_of(rng, text, [1, 2, 2, 3, 3, 4, 6]) or "a"
        if rng.random() < 0.07:
            word = " " + (text[:2] if rng.random() < 0.5 else word)
        words.append(word.swapcase() if rng.random() < (0.6 if ignore_case else 0.05) else word)
    return Ban(tuple(words), ignore_case, rng.random() < 0.35)


def make_tokens(rng, outputs):
    """Text tokens, and the bytes that some outputs use."""
    texts = [
        b"".join(way.written for way in sample(rng, outputs) if isinstance(way.written, bytes))
        for _ in range(12)
    ]
    used = sorted({*b"".join(texts)}) or [0]
    longer = [b" ", b" " + texts[0][:1], b" " + texts[1][:3], b"  " + texts[2][:1]]
    for _ in range(rng.choice([0, 6, 15, 40])):
        token = slice_of(rng, rng.choice(texts), [2, 2, 2, 3, 3, 4, 5, 7, 10, 16])
        if rng.random() < 0.3:  # Often a near miss, such as a repeated item.
            token += slice_of(rng, rng.choice([token, *texts]), [1, 2, 4])
        longer.append(token)
    single = {*range(256)}
    if rng.random() < 0.25:
        single = single if rng.random() < 0.5 else {*used, *b'abc012,"]}'}
        single -= {*rng.sample(used, min(len(used), rng.randint(0, 2)))}
    longer = [token for token in dict.fromkeys(longer) if len(token) > 1]
    return [bytes([byte]) for byte in sorted(single)] + longer, used


def make_constraint(rng):
    make = rng.choices([json_schema, grammar, tools, padded, composite], [11, 3, 3, 2, 1])[0]
    while True:
        try:
            call, outputs = make(rng)
        except TooLarge:
            continue
        if len(outputs) > 2 or rng.random() < 0.25:
            return call, outputs


def with_ban(rng, call, outputs, examples, control_tokens):
    """Half the time, bans some words of the examples. Gives the call and its clean outputs."""
    if not examples or rng.random() < 0.5:
        return call, clean_outputs(outputs, Ban(), control_tokens)
    # Many bans leave no output, which says little, so others are tried.
    for _ in range(4):
        ban = make_ban(rng, examples)
        if start := clean_outputs(outputs, ban, control_tokens):
            break
    rules = {"ignore_case": ban.ignore_case, "whole_words": ban.whole_words}
    return Call("ban_words", list(ban.words), call, **rules), start


def listed_case(rng):
    call, outputs = make_constraint(rng)
    names = ["<eos>", "<other>", *spelling.CONTROL_TOKENS * (rng.random() < 0.4)]
    call, start = with_ban(rng, call, outputs, outputs, names)
    tokens, used = make_tokens(rng, outputs)
    written = dict(enumerate(tokens))
    controls = list(range(len(tokens), len(tokens) + len(names)))
    written |= {token: (name,) for token, name in zip(controls, names, strict=True)}
    stops = None
    if rng.random() < 0.12:
        useful = [token for token, text in enumerate(tokens) if {*text} <= {*used}]
        stops = [rng.choice(useful or [0]), *rng.sample(controls[:2], rng.randint(0, 1))]
    for stop in stops or controls[:1]:
        del written[stop]
    strips = rng.random() < 0.25
    language = start and Language(start, written, strips)
    return Case(call, tokens + [*map(str.encode, names)], controls, stops, strips, language)


def free_strings_case(rng):
    made = free_strings.FreeStrings(rng)
    call = Call("json_schema", made.schema, whitespace="compact")
    call, start = with_ban(rng, call, made.outputs, made.examples, ())
    judged = [way.written for way in made.known]
    for _ in range(rng.choice([5, 30])):
        ways = slice_of(rng, sample(rng, made.examples), [2, 2, 3, 4, 6, 9])
        ways += slice_of(rng, ways, [0, 0, 4])
        judged.append(b"".join(way.written for way in ways))
    tokens = list(dict.fromkeys([bytes([byte]) for byte in range(256)] + judged))
    language = start and Language(start, dict(enumerate(tokens)), strips_leading_space=False)
    if language:
        language.longest += free_strings.MOST_CHARACTERS * free_strings.LONGEST_ESCAPE
    unjudged = frozenset(token for token, text in enumerate(tokens) if text not in judged)
    return Case(call, [*tokens, b"<eos>"], [len(tokens)], None, False, language, unjudged)


def make_case(seed):
    rng = random.Random(seed)
    return free_strings_case(rng) if rng.random() < 0.03 else listed_case(rng)
