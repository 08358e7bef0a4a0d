"""Captures, and tokens that a grammar names."""

import functools
import itertools
import random

import pytest

import guideway

LIST = 'root ::= "[" item ("," item)* "]"  item[capture="n"] ::= [0-9]+'


def captures(constraint, text):
    matcher = guideway.Matcher(constraint)
    assert matcher.accept_text(text)
    return [(name, value.decode()) for name, value in matcher.captures()]


@pytest.mark.parametrize(
    ("grammar", "text", "wanted"),
    [
        ('root ::= "a"', "a", []),
        (LIST, "[1,22,1]", [("n", "1"), ("n", "22"), ("n", "1")]),
        (LIST, "[1,", [("n", "1")]),
        (LIST, "[1,2", [("n", "1"), ("n", "2")]),
        ('root[capture] ::= a "!"  a[capture] ::= "é"+', "éé!", [("a", "éé"), ("root", "éé!")]),
        ('root ::= a "x" | b "y"  a[capture] ::= "1"  b[capture] ::= "1"', "1y", [("b", "1")]),
        ("root ::= .* n .*  n[capture] ::= [0-9]+", "a123b45", [("n", "123")]),
        ("root ::= a b  a[capture] ::= .*  b[capture] ::= .*", "xy", [("a", "xy"), ("b", "")]),
        ('root ::= a*  a[capture] ::= "x"?', "xx", [("a", "x"), ("a", "x")]),
        ('root ::= a "!"  a[capture] ::= a | "x"', "x!", [("a", "x")]),
        ('root[capture] ::= root "+1" | "1"', "1+1", [("root", "1"), ("root", "1+1")]),
        ('root ::= a .*  a[capture, lazy] ::= .* ";"', "x;y;", [("a", "x;")]),
        ("root ::= a .*  a[capture, max_chars=2] ::= .*", "xyz", [("a", "xy")]),
        ('root ::= TagDispatch(("<", a))  a[capture] ::= [a-z] ">"', "1<b>2", [("a", "b>")]),
        (
            'root[capture] ::= a "z"\n'
            'a[capture, capture_hidden_suffix_bytes=2, stop_capture="s", lazy] ::= .* "<>"',
            "x<>z",
            [("s", "<>"), ("a", "x"), ("root", "x<>z")],
        ),
        (
            'root[capture] ::= a "z"\n'
            "a[capture, capture_hidden_stop_bytes=1, capture_hidden_body_rule_id=2, "
            "capture_hidden_marker_rule_id=3, lazy] ::= body stop\n"
            'body ::= .*  stop ::= "-"+ ">"',
            "x-->z",
            [("a", "x"), ("root", "xz")],
        ),
    ],
)
def test_examples(compiler, grammar, text, wanted):
    assert captures(compiler.ebnf(grammar), text) == wanted


def test_captures_follow_the_history(compiler):
    matcher = guideway.Matcher(compiler.ebnf(LIST), prefix="[1,")
    assert all(map(matcher.accept, b"23,4"))
    fork = matcher.fork()
    matcher.rollback(3)
    assert matcher.captures() == [("n", b"1"), ("n", b"2")]
    assert fork.accept(ord("]"))
    assert fork.accept(257)
    assert fork.captures() == [("n", b"1"), ("n", b"23"), ("n", b"4")]
    fork.reset()
    assert fork.captures() == [("n", b"1")]


def test_a_control_token_shows_as_its_name(compiler):
    matcher = guideway.Matcher(compiler.ebnf('root[capture] ::= "ab" <end> !<end>'))
    assert all(map(matcher.accept, [256, 258, 256, 257]))
    assert matcher.captures() == [("root", b"ab<end>ab")]


def test_captures_pass_through_composition_and_bans(compiler):
    word = compiler.ebnf('root ::= w ";"  w[capture] ::= [a-z]+')
    items = compiler.json_schema({"type": "array", "uniqueItems": True})
    whole = compiler.repeat(compiler.sequence([word, items]), 1)
    text = 'ab;[1,{"k":[],"l":2}]c;[]'
    assert captures(compiler.ban_words(["x"], whole), text) == [("w", "ab"), ("w", "c")]


@pytest.mark.parametrize(
    "rule",
    [
        "item+",
        "item root | item",
        "root item | item",
        '(item | "(" root ")")+',
        "(.* item)+",
        ".* item+ .*",
    ],
)
def test_a_long_output_takes_work_in_proportion(compiler, rule):
    grammar = f'root ::= {rule}  item[capture] ::= "<" [a-z]+ ">"'
    strict = guideway.Compiler(compiler.vocabulary, step_work=20_000)
    matcher = guideway.Matcher(strict.ebnf(grammar))
    assert all(map(matcher.accept, b"<ab>" * 5000))
    assert matcher.captures() == [("item", b"<ab>")] * 5000


def random_grammar(rng):
    """Rules of options of symbols. No rule is empty, and none is just another in a cycle."""
    rules = {}
    for i, name in enumerate("RSTU"):
        rules[name] = [[rng.choice("ab")]]
        for _ in range(rng.randint(1, 2)):
            size = rng.randint(1, 3)
            symbols = "ab" + ("RSTU" if size > 1 else "RSTU"[i + 1 :])
            rules[name].insert(rng.randint(0, 1), rng.choices(symbols, k=size))
    return rules, rng.sample("RSTU", rng.randint(1, 3))


def best_reading(rules, captured, text):
    """Lists every parse as its marks, and takes the one that the docs describe."""

    @functools.cache
    def readings(symbols, start, end):
        if len(symbols) > 1:
            return {
                left + right
                for cut in range(start + 1, end)
                for left in readings(symbols[0], start, cut)
                for right in readings(symbols[1:], cut, end)
            }
        if symbols not in rules:
            return {()} if text[start:end] == symbols else set()
        found = {r for option in rules[symbols] for r in readings("".join(option), start, end)}
        if symbols not in captured:
            return found
        return {((0, start, symbols), *marks, (2, -end, "")) for marks in found}

    parses = readings("R", 0, len(text))
    if not parses:
        return None
    opened, result = [], []
    for kind, offset, name in min(parses, key=lambda marks: (*marks, (1, 0, ""))):
        if kind == 0:
            opened.append((name, offset))
        else:
            outer, start = opened.pop()
            result.append((outer, text[start:-offset]))
    return result


def test_the_best_of_all_readings_wins(compiler):
    compared = 0
    for seed in range(150):
        rules, captured = random_grammar(random.Random(seed))
        source = "\n".join(
            f"{name}{'[capture]' * (name in captured)} ::= "
            + " | ".join(" ".join(s if s in rules else f'"{s}"' for s in o) for o in options)
            for name, options in rules.items()
        )
        constraint = compiler.ebnf(f"root ::= R\n{source}")
        for size in range(1, 6):
            for text in map("".join, itertools.product("ab", repeat=size)):
                if (wanted := best_reading(rules, captured, text)) is not None:
                    assert captures(constraint, text) == wanted, (source, text)
                    compared += 1
    assert compared > 500


def test_an_added_token_that_is_named_is_not_text():
    vocabulary = guideway.Vocabulary.from_tokens(
        ["a", "</", "t>", "</t>", "1", "<eos>"], eos_token_ids=[5], added_token_ids=[3]
    )
    assert vocabulary.find_token("</t>") == 3
    matcher = guideway.Matcher(guideway.Compiler(vocabulary).ebnf('root ::= .+ </t> "1"'))
    assert not matcher.allows(3)
    assert matcher.count_valid([1, 2, 0, 3, 0]) == 4
    assert matcher.count_valid([0, 3, 4, 5]) == 4
