"""Quotes, against lists of all the pieces of their sources."""

import itertools
import json
import random
import re

import numpy as np
import pytest

import guideway

PIECES = ["ab", "aa", *'ab  "\\\n\x01é中丽😀1.-']
UNITS = ["character", "word"]


def pieces(source, unit="character"):
    """Knows the words of PIECES and of ASCII, and no others."""
    word = r"[A-Za-z0-9_é]+(?:(?:[.@]|(?<=[0-9])[-/:]|[-/:](?=[0-9]))[A-Za-z0-9_é]+)*"
    parts = re.findall(f"(?s){word}|." if unit == "word" else "(?s).", source)
    spans = itertools.combinations_with_replacement(range(len(parts) + 1), 2)
    return {"".join(parts[begin:end]) for begin, end in spans}


def spell(value):
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def random_source(rng, most=14):
    return "".join(rng.choices(rng.sample(PIECES, rng.randint(2, 7)), k=rng.randint(0, most)))


def quote_of(source, unit):
    return {"type": "string", "substringOf": {"text": source, "unit": unit}}


def allowed(matcher, vocabulary):
    mask = np.zeros(vocabulary.mask_words, np.int32)
    matcher.fill_mask(mask)
    return set(np.flatnonzero(np.unpackbits(mask.view(np.uint8), bitorder="little")).tolist())


def takes(constraint, text):
    matcher = guideway.Matcher(constraint)
    return matcher.accept_text(text) and matcher.is_complete()


def sample(constraint, budget, rng):
    """A random output, which must be finished in time."""
    vocabulary = constraint.vocabulary
    matcher, output = guideway.Matcher(constraint, max_tokens=budget), b""
    for _ in range(budget):
        token = rng.choice(sorted(allowed(matcher, vocabulary)))
        assert matcher.accept(token)
        if matcher.is_finished():
            return output.decode()
        output += vocabulary.token_bytes(token)
    raise AssertionError(f"{output} is not finished")


class Oracle:
    """A finite set of outputs, and tokens that are cut from them anywhere, or are nearly so."""

    def __init__(self, outputs, rng):
        self.rng = rng
        self.outputs = {output.encode() for output in outputs}
        self.bytes_left = {}
        for output in sorted(self.outputs, key=len, reverse=True):
            self.bytes_left |= {output[:n]: len(output) - n for n in range(len(output) + 1)}
        tokens = {bytes([byte]) for byte in range(256)} | {b"\\u0061", b'",', b"\\/"}
        for text in rng.choices(sorted(self.outputs | {b"ab"}), k=200):
            start = rng.randint(0, len(text))
            tokens.add(text[start : start + rng.randint(2, 7)] + rng.choice([b"", b"", b'"', b"a"]))
        self.tokens = sorted(tokens - {b""})
        self.stop = len(self.tokens)
        self.vocabulary = guideway.Vocabulary.from_tokens(
            [*self.tokens, b"<eos>"], eos_token_ids=[self.stop]
        )

    def after(self, prefix, most_bytes=1000):
        """The tokens after which so many bytes can finish the output."""
        left = (self.bytes_left.get(prefix + token, 1001) for token in self.tokens)
        valid = {token for token, size in enumerate(left) if size <= most_bytes}
        return valid | ({self.stop} if prefix in self.outputs else set())

    def check(self, make):
        compiler = guideway.Compiler(self.vocabulary)
        if not self.outputs:
            with pytest.raises(guideway.Error) as error:
                make(compiler)
            assert error.value.code == "unsatisfiable"
            return
        constraint = make(compiler)
        for spare in [None, None, None, 0, 2, 6]:
            self.walk(constraint, None if spare is None else self.bytes_left[b""] + 1 + spare)

    def walk(self, constraint, budget):
        matcher = guideway.Matcher(constraint, max_tokens=budget, leave_room=False)
        prefix = b""
        for step in itertools.count():
            mask, valid = allowed(matcher, self.vocabulary), self.after(prefix)
            if budget is None:
                assert mask == valid, prefix
                assert {token for token in range(self.stop + 1) if matcher.allows(token)} == valid
            else:
                assert step < budget
                assert self.after(prefix, budget - step - 2) <= mask <= valid, (prefix, budget)
            token = self.rng.choice(sorted(mask))
            assert matcher.accept(token)
            if token == self.stop:
                return
            prefix += self.tokens[token]


def seeded(test):
    return pytest.mark.parametrize("unit", UNITS)(pytest.mark.parametrize("seed", range(12))(test))


@seeded
def test_bare_quotes_alone_composed_and_under_a_ban(seed, unit):
    rng = random.Random(seed)
    source = random_source(rng)
    quotes = pieces(source, unit)
    Oracle(quotes, rng).check(lambda c: c.substring(source, unit=unit))
    Oracle({q for q in quotes if "ab" not in q}, rng).check(
        lambda c: c.ban_words(["ab"], c.substring(source, unit=unit))
    )
    Oracle({f"<{q}a{r}" for q in quotes for r in pieces("b a", unit)}, rng).check(
        lambda c: c.sequence(
            [
                c.literal("<"),
                c.substring(source, unit=unit),
                c.literal("a"),
                c.substring("b a", unit=unit),
            ]
        )
    )


KEYWORDS = [
    ({}, lambda q: True),
    ({"minLength": 3}, lambda q: len(q) >= 3),
    ({"maxLength": 2}, lambda q: len(q) <= 2),
    ({"minLength": 4, "maxLength": 5}, lambda q: 4 <= len(q) <= 5),
    ({"pattern": "a"}, lambda q: "a" in q),
    ({"pattern": "^[^ ]*$", "minLength": 2}, lambda q: " " not in q and len(q) >= 2),
    ({"pattern": "(?<!a)b$", "maxLength": 4}, lambda q: re.search(r"(?<!a)b\Z", q) and len(q) < 5),
    ({"enum": ["a", "ab", "é ", "zz"]}, lambda q: q in ["a", "ab", "é "]),
    ({"not": {"enum": ["", "a", "ab"]}}, lambda q: q not in ["", "a", "ab"]),
    ({"not": {"substringOf": 'aab "é'}}, lambda q: q not in 'aab "é'),
    ({"allOf": [{"substringOf": 'aab "é'}], "minLength": 1}, lambda q: q and q in 'aab "é'),
]


@seeded
def test_quotes_meet_other_keywords(seed, unit):
    rng = random.Random(seed)
    for keywords, holds in KEYWORDS:
        source = random_source(rng)
        schema = {"items": quote_of(source, unit) | keywords, "minItems": 1, "maxItems": 1}
        Oracle({spell([q]) for q in pieces(source, unit) if holds(q)}, rng).check(
            lambda c, s=schema: c.json_schema(s | {"type": "array"}, whitespace="compact")
        )


@seeded
def test_alternatives_and_bans_in_json(seed, unit):
    rng = random.Random(seed)
    first, second = random_source(rng), random_source(rng)
    ours, theirs = pieces(first, unit), pieces(second, unit)
    options = [quote_of(first, unit), quote_of(second, unit)]
    for keyword, quotes in [("anyOf", ours | theirs), ("oneOf", ours ^ theirs)]:
        schema = {keyword: options, "pattern": "[^a]", "minLength": 2}
        Oracle({spell(q) for q in quotes if len(q) > 1 and q.strip("a")}, rng).check(
            lambda c, s=schema: c.json_schema(s, whitespace="compact")
        )
    schema = options[0] | {"minLength": 3}
    Oracle({spell(q) for q in ours if len(q) > 2 and "ab" not in q and "é" not in q}, rng).check(
        lambda c: c.ban_words(["ab", "é"], c.json_schema(schema, whitespace="compact"))
    )


@seeded
def test_sets_and_keys(seed, unit):
    rng = random.Random(seed)
    source = random_source(rng, most=4)
    pairs = list(itertools.permutations(pieces(source, unit), 2))
    array = {"type": "array", "items": quote_of(source, unit), "minItems": 2, "maxItems": 2}
    mapping = {
        "type": "object",
        "propertyNames": quote_of(source, unit),
        "additionalProperties": {"const": 0},
        "minProperties": 2,
        "maxProperties": 2,
    }
    for schema, values in [
        (array | {"uniqueItems": True}, pairs),
        (mapping, [dict.fromkeys(pair, 0) for pair in pairs]),
    ]:
        Oracle(map(spell, values), rng).check(
            lambda c, s=schema: c.json_schema(s, whitespace="compact")
        )


def test_a_set_may_need_every_quote(compiler):
    schema = {"type": "array", "items": quote_of("aba", "character"), "uniqueItems": True}
    assert takes(compiler.json_schema(schema | {"minItems": 6}), spell(sorted(pieces("aba"))))
    with pytest.raises(guideway.Error):
        compiler.json_schema(schema | {"minItems": 7})


@pytest.mark.parametrize("unit", UNITS)
def test_sets_and_keys_of_a_source_with_too_many_quotes_to_count(compiler, unit):
    source = " ".join(map(str, range(20_000)))
    quote = quote_of(source, unit) | {"minLength": 3}
    array = compiler.json_schema({"items": quote, "uniqueItems": True, "minItems": 300})
    values = [str(number) for number in range(100, 400)]
    assert takes(array, spell(values))
    assert not takes(array, spell([*values[1:], "399"]))
    mapping = compiler.json_schema({"propertyNames": quote, "minProperties": 300})
    assert takes(mapping, spell(dict.fromkeys(values)))


@pytest.mark.parametrize("unit", UNITS)
@pytest.mark.parametrize("keywords", [{"minLength": 300}, {"pattern": "Z"}])
def test_a_budget_reaches_a_distant_end(compiler, keywords, unit):
    rng = random.Random(0)
    source = "".join(rng.choices(PIECES, k=600)) + " Z"
    constraint = compiler.json_schema(quote_of(source, unit) | keywords, whitespace="compact")
    for budget in [640, 700, 900]:
        text = json.loads(sample(constraint, budget, rng))
        assert text in source
        assert "Z" in text if "pattern" in keywords else len(text) >= 300


def test_formats():
    source = "From 2024-02-30 to 12024-03-015, or 2025-01-09."
    for unit, dates in [("character", ["2024-03-01", "2025-01-09"]), ("word", ["2025-01-09"])]:
        schema = quote_of(source, unit) | {"format": "date"}
        Oracle(map(spell, dates), random.Random(0)).check(
            lambda c, s=schema: c.json_schema(s, whitespace="compact")
        )


@pytest.mark.parametrize("unit", UNITS)
def test_xml_parameters_are_not_escaped_and_leave_out_the_closing_tag(compiler, unit):
    source = 'a "b\\</parameter> é'
    parameters = {"properties": {"q": quote_of(source, unit)}, "required": ["q"]}
    tools = [{"name": "f", "parameters": parameters}]
    options = {"tool_choice": "required", "parallel": False}
    constraint = compiler.tools(tools, "qwen3_coder", **options)
    call = "<tool_call>\n<function=f>\n<parameter=q>\n{}\n</parameter>\n</function>\n</tool_call>"
    quotes = {q for q in pieces(source, unit) if "</parameter>" not in q}
    for text in pieces(source) | {"ab"}:
        assert takes(constraint, call.format(text)) == (text in quotes), text
    rng = random.Random(0)
    for budget in range(85, 115):
        output = sample(constraint, budget, rng)
        reply = compiler.read_reply(output, tools, "qwen3_coder", **options)
        assert json.loads(reply.calls[0].arguments)["q"] in quotes


@pytest.mark.parametrize(
    "words",
    [
        "A-86|,|2025/1/2|,|a.b@c.org|.| |well|-|off|:|x|-|-|1",
        "(|$|512.09|,| |by| |Ada| |Lovelace|)|.",
        "Ada|'|s| | |snake_case|-|Привет",
        "cafe\u0301s| |हिन्दी| |می\u200cخواهم",
        "東|京|タ|ワ|ー|2024|年|서|울|น้|ำ|abc",
        "👩\u200d👩\u200d👧|👍🏽|🇫🇷|🇩🇪|❤\ufe0f|a",
        f"{'a' * 256}|{'b' * 256}|cc| |d",
    ],
)
def test_what_words_are(compiler, words):
    source = words.replace("|", "")
    constraint = compiler.substring(source, unit="word")
    cuts = {0, *itertools.accumulate(map(len, words.split("|")))}
    assert {end for end in range(len(source) + 1) if takes(constraint, source[:end])} == cuts
    assert all(takes(constraint, word) for word in words.split("|"))


def test_the_keyword_in_every_form(compiler):
    draft4 = {"$schema": "http://json-schema.org/draft-04/schema#"}
    for value in ["by Ada", {"text": "by Ada"}, {"text": "by Ada", "unit": "character"}]:
        constraint = compiler.json_schema(draft4 | {"substringOf": value})
        texts = ['"Ad"', '""', "7", '"bA"']
        assert [takes(constraint, text) for text in texts] == [True, True, True, False]
    others = compiler.json_schema({"type": "string", "not": {"substringOf": "by Ada"}})
    assert [takes(others, text) for text in texts] == [False, False, False, True]


@pytest.mark.parametrize(
    ("value", "pointer"),
    [
        (7, "/substringOf"),
        ({"unit": "word"}, "/substringOf"),
        ({"text": ["a"]}, "/substringOf"),
        ({"text": "a", "unit": "line"}, "/substringOf/unit"),
        ({"text": "a", "units": "word"}, "/substringOf/units"),
    ],
)
def test_faults_have_pointers(compiler, value, pointer):
    with pytest.raises(guideway.Error) as error:
        compiler.json_schema({"substringOf": value})
    assert (error.value.code, error.value.pointer) == ("syntax", pointer)


def test_faults_of_a_bare_source(compiler):
    with pytest.raises(guideway.Error) as error:
        compiler.substring(b"one\ntw\xff")
    assert (error.value.code, error.value.line, error.value.column) == ("syntax", 2, 3)
    with pytest.raises(ValueError, match="unit"):
        compiler.substring("a", unit="line")


def large_source(kind):
    rng, size = random.Random(0), 1_000_000
    if kind == "random":
        return "".join(rng.choices("abcdefghijklmnopqrstuvwxyz    ", k=size))
    if kind == "han":
        return "".join(map(chr, rng.choices(range(0x4E00, 0x6000), k=size // 3)))
    return kind * (size // len(kind))


@pytest.mark.parametrize("unit", UNITS)
@pytest.mark.parametrize("kind", ["a", "ab ", "random", "han"])
def test_a_megabyte_is_within_the_default_limits(compiler, kind, unit):
    source = large_source(kind) + " Zed."
    rng = random.Random(0)
    for keywords in [{"minLength": 20, "maxLength": 300}, {"pattern": "Z"}]:
        constraint = compiler.json_schema(quote_of(source, unit) | keywords, whitespace="compact")
        text = json.loads(sample(constraint, 80, rng))
        assert text in source
        assert "Z" in text if "pattern" in keywords else len(text) >= 20
    with pytest.raises(guideway.Error) as error:
        compiler.json_schema(quote_of(source, unit) | {"pattern": "Q"})
    assert error.value.code == "unsatisfiable"
