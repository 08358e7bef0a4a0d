"""Markup whose text can swallow its own marks, and strings under several patterns."""

import itertools
import json
import random
import re

import pytest

import guideway

LONGEST = 5
TEXTS = ["".join(t) for n in range(LONGEST + 1) for t in itertools.product("a*;", repeat=n)]
ATOMS = {"[a*]": {"a", "*"}, "[a]": {"a"}, "[*;]": {"*", ";"}, '"*"': {"*"}, '";"': {";"}}


def joined(firsts, seconds):
    return {a + b for a in firsts for b in seconds if len(a) + len(b) <= LONGEST}


def strings_of(part, languages):
    atom, repeat = part
    once = ATOMS.get(atom) or languages[atom]
    strings = set(once) | ({""} if repeat in ("*", "?") else set())
    while repeat in ("*", "+") and (longer := joined(strings, once) - strings):
        strings |= longer
    return strings


def random_markup(rng):
    def nested():
        mark = [(rng.choice(['"*"', '"*"', '";"']), "")] * rng.randrange(2)
        inner = [(rng.choice(["x", "x", "y", "root"]), rng.choice(["", "+", "*"]))]
        return mark + inner * rng.choice([1, 1, 2]) + mark

    def options():
        text = [(rng.choice(["[a*]", "[a*]", "[a]", "[*;]"]), rng.choice(["", "+", "*", "?"]))]
        return [text] + [nested() for _ in range(rng.randint(1, 2))]

    return {"root": [[("x", rng.choice(["", "+", "*"]))]], "x": options(), "y": options()}


def test_random_markup_has_exactly_its_strings(compiler):
    rng = random.Random(1)
    for _ in range(150):
        rules = random_markup(rng)
        languages, is_growing = {name: set() for name in rules}, True
        while is_growing:
            before = sum(map(len, languages.values()))
            for name, options in rules.items():
                for option in options:
                    strings = {""}
                    for part in option:
                        strings = joined(strings, strings_of(part, languages))
                    languages[name] |= strings
            is_growing = sum(map(len, languages.values())) > before
        source = "\n".join(
            f"{name} ::= " + " | ".join(" ".join(map("".join, option)) for option in options)
            for name, options in rules.items()
        )
        matcher = guideway.Matcher(compiler.ebnf(source))
        for text in TEXTS:
            matcher.reset()
            is_whole = matcher.accept_text(text) and matcher.is_complete()
            assert is_whole == (text in languages["root"]), (source, text)


@pytest.fixture(scope="module")
def frugal():
    """It allows a step a hundredth of the usual work, and has long runs of marks."""
    runs = [mark * count + end for mark in "*_ " for count in range(2, 70) for end in ("", "\n")]
    tokens = [bytes([byte]) for byte in range(256)] + runs + ["<eos>"]
    vocabulary = guideway.Vocabulary.from_tokens(tokens, eos_token_ids=[len(tokens) - 1])
    return guideway.Compiler(vocabulary, step_work=200_000)


def writes(constraint, text, **options):
    matcher = guideway.Matcher(constraint, **options)
    mask = memoryview(bytearray(4 * constraint.vocabulary.mask_words)).cast("i")
    for byte in text.encode():
        matcher.fill_mask(mask)
        if not mask[byte >> 5] >> (byte & 31) & 1:
            return False
        assert matcher.accept(byte)
    return matcher.is_complete()


@pytest.mark.parametrize("max_tokens", [None, 4000])
@pytest.mark.parametrize(
    "grammar",
    [
        'root ::= x+\nx ::= [^\\n]+ | "**" x+ "**" | "_" x+ "_"',
        'root ::= x+\nx ::= [^\\n] | "*" x* "*" | "`" [^`]+ "`"',
        'root ::= x | x root\nx ::= [^\\n]+ | "**" root "**" | "*" root "*"',
        'root ::= root root | [^\\n]+ | "**" root "**" | "*" root "*"',
    ],
)
def test_markup_takes_little_work_however_long_it_is(frugal, grammar, max_tokens):
    assert writes(frugal.ebnf(grammar), "A **big** *small* _one_ " * 40, max_tokens=max_tokens)


WORDS = ["river", "stone", "market", "window", "yellow", "garden", "pencil", "summer", "bridge"]


@pytest.mark.parametrize("template", ["{}", r"\b{}\b"])
def test_a_string_mentions_many_words(compiler, template):
    patterns = [{"pattern": template.format(word)} for word in WORDS]
    constraint = compiler.json_schema({"type": "string", "allOf": patterns, "maxLength": 400})
    assert writes(constraint, json.dumps("On " + ", ".join(WORDS)))
    assert not writes(constraint, json.dumps("On " + ", ".join(WORDS[1:])))


def test_a_string_may_put_off_its_words_until_they_only_just_fit(compiler):
    patterns = [{"pattern": word} for word in WORDS]
    constraint = compiler.json_schema({"type": "string", "allOf": patterns, "maxLength": 200})
    # Of all the overlaps, only two can be had at once.
    shortest = "yellowindowsummeriverstonemarketgardenpencilbridge"
    assert all(re.search(word, shortest) for word in WORDS)
    assert writes(constraint, json.dumps(shortest.rjust(200, "-")))
    assert not guideway.Matcher(constraint).accept_text('"' + "-" * (201 - len(shortest)))
