"""Banned words against a regex that says the same with lookahead, and against plain search."""

import json
import random
import re
import unicodedata

import pytest
from walking import EOS, TOKENS, allowed_tokens, generate, takes

import guideway

WORDS = ["a", "ab", "ba", "aa", "bb", "aba", "b a", "é", "aé", "1", "b.", " "]
PATTERNS = [
    r"[\s\S]*",
    r"[ab]{3}",
    r"[ab é]{2,4}1?",
    r"(ab|ba|é)+\.",
    r"a[\s\S]?b",
    r"(a|b )*b",
    r"[^b]{1,2}(ab|1)",
    r"[aAÉ]+ [bB]",
]
WORD_CHARACTER = r"[\p{L}\p{M}\p{N}_]"


def lookahead(words, ignore_case, whole_words):
    def pattern(word):
        before = f"(?<!{WORD_CHARACTER})" if whole_words and word[0].isalnum() else ""
        after = f"(?!{WORD_CHARACTER})" if whole_words and word[-1].isalnum() else ""
        return before + word.replace(".", r"\.") + after

    return rf"(?![\s\S]*(?{'i' if ignore_case else ''}:{'|'.join(map(pattern, words))}))"


@pytest.mark.parametrize("seed", range(60))
def test_masks_equal_those_of_a_lookahead(walker, seed):
    rng = random.Random(seed)
    words, pattern = rng.sample(WORDS, rng.randint(1, 3)), rng.choice(PATTERNS)
    options = {"ignore_case": rng.random() < 0.3, "whole_words": rng.random() < 0.4}
    try:
        expected = walker.regex(f"{lookahead(words, **options)}(?:{pattern})")
    except guideway.Error:
        with pytest.raises(guideway.Error, match="banned word"):
            walker.ban_words(words, walker.regex(pattern), **options)
        return
    banned = walker.ban_words(words, walker.regex(pattern), **options)
    for _ in range(6):
        ours, theirs = guideway.Matcher(banned), guideway.Matcher(expected)
        for _ in range(8):
            allowed = allowed_tokens(theirs)
            assert allowed_tokens(ours) == allowed
            assert {token for token in range(len(TOKENS)) if takes(ours, token)} == allowed
            liked = [token for token in allowed if TOKENS[token][0] in b"abA. 1\xc3\xa9"]
            if allowed == {EOS}:
                break
            token = rng.choice(liked or sorted(allowed - {EOS}))
            assert ours.accept(token)
            assert theirs.accept(token)


def words_of(text):
    return "".join(
        c if c == "_" or unicodedata.category(c)[0] in "LMN" else " " for c in text
    ).split()


def starts(constraint, text):
    return guideway.Matcher(constraint).accept_text(text)


def matches(constraint, text):
    matcher = guideway.Matcher(constraint)
    return matcher.accept_text(text) and matcher.is_complete()


def test_a_ban_kills_rules_across_terminals(walker):
    grammar = 'root ::= "(" root ")" | "c" rest | "d" rest\nrest ::= "at" | "[" rest "]"'
    only_brackets = walker.ban_words(["cat", "dat"], walker.ebnf(grammar))
    assert matches(only_brackets, "((c[at]))")
    assert not starts(only_brackets, "((ca")
    no_c = walker.ban_words(["cat", "c["], walker.ebnf(grammar))
    assert not starts(no_c, "(c")
    assert matches(no_c, "(dat)")
    with pytest.raises(guideway.Error) as refusal:
        walker.ban_words(["at"], walker.ebnf(grammar))
    assert refusal.value.code == "unsatisfiable"


@pytest.mark.parametrize(
    "spelling", ["cat", r"\u0063at", r"c\u0061\u0074", r"\ud83e\udd8a", "🦊", r"a\nb", r"a\u000Ab"]
)
def test_no_escape_hides_a_word(walker, spelling):
    constraint = walker.ban_words(["cat", "🦊", "a\nb"], walker.json())
    assert not starts(constraint, f'["x{spelling}')
    assert not starts(constraint, f'{{"{spelling}')


def test_backslashes_are_escapes_only_in_json(walker):
    assert matches(walker.ban_words(["nice"], walker.json()), r'"\nice"')
    assert not starts(walker.ban_words(["nice"]), r"\nice")
    assert matches(walker.ban_words(["cat"]), r"\u0063at")


def test_a_backslash_that_may_be_either_is_read_both_ways(walker):
    constraint = walker.ban_words(["temp"], walker.alternative([walker.json(), walker.free_text()]))
    assert not starts(constraint, r'"C:\temp')
    assert not starts(constraint, r'"\u0074emp')
    for text in [r'"C:\team" é', r'"\d" tem', '"\\', r'"\u00e9\n"']:
        assert matches(constraint, text), text
    rng = random.Random(0)
    for budget in range(2, 30):
        assert b"temp" not in generate(constraint, rng, budget)


@pytest.mark.parametrize("key_order", ["declared", "any"])
def test_a_part_that_needs_a_banned_word_is_never_started(walker, key_order):
    keys = [f"k{i}" for i in range(30)] + ["cat"]
    inner = {"type": "object", "properties": dict.fromkeys(keys, True), "required": keys}
    schema = {
        "type": "object",
        "properties": {"pet": inner, "kind": {"enum": ["bobcat", "bird"]}},
        "additionalProperties": False,
    }
    constraint = walker.ban_words(["cat"], walker.json_schema(schema, key_order=key_order))
    assert not starts(constraint, '{"p')
    assert not starts(constraint, '{"kind": "bo')
    assert not starts(constraint, '{"kind": "bird",')
    assert matches(constraint, '{"kind": "bird"}')


def test_words_may_span_json_punctuation(walker):
    array = walker.json_schema({"type": "array"}, whitespace="compact")
    constraint = walker.ban_words(["[]", '""'], array)
    assert matches(constraint, '["a"]')
    assert not starts(constraint, "[]")
    assert not starts(constraint, '[""')


@pytest.mark.parametrize("whole_words", [False, True])
@pytest.mark.parametrize("max_tokens", [None, 25])
def test_random_json_stays_clean(walker, whole_words, max_tokens):
    schema = {
        "type": "object",
        "properties": {"b": {"type": "array", "uniqueItems": True, "minItems": 2}},
        "required": ["b"],
        "additionalProperties": {"type": "string", "minLength": 1, "maxLength": 2},
    }
    source = walker.json_schema(schema, max_whitespace=1)
    constraint = walker.ban_words(["a", "0", "é"], source, whole_words=whole_words)
    rng = random.Random(1)
    outputs = [generate(constraint, rng, max_tokens) for _ in range(15)]
    assert any(outputs)
    for output in filter(None, outputs):
        text = re.sub(r'"(\\.|[^"\\])*"', lambda m: f'"{json.loads(m[0])}"', output.decode())
        assert not {"a", "0", "é"} & set(words_of(text) if whole_words else text), output


@pytest.mark.parametrize("whole_words", [False, True])
@pytest.mark.parametrize("pattern", [r"[\s\S]*", r"[a-z ]+\."])
def test_a_budget_works_when_the_vocabulary_lacks_some_bytes(pattern, whole_words):
    tokens = ["<eos>", "a", "b", "c", " ", ".", "ca"]
    compiler = guideway.Compiler(guideway.Vocabulary.from_tokens(tokens, eos_token_ids=[0]))
    constraint = compiler.ban_words(["ab"], compiler.regex(pattern), whole_words=whole_words)
    matcher = guideway.Matcher(constraint, max_tokens=8)
    assert all(matcher.accept(token) for token in [3, 6, 4, 2, 3])
    assert matcher.count_valid([3, 3, 3]) < 3
    assert matcher.count_valid([5, 0]) == 2


def test_misuse(walker):
    with pytest.raises(guideway.Error, match="empty at /1"):
        walker.ban_words(["a", ""])
    with pytest.raises(guideway.Error, match="whole output"):
        walker.sequence([walker.ban_words(["a"]), walker.literal("a")])


@pytest.mark.parametrize("whole_words", [False, True])
def test_many_words_under_a_pattern_that_ends_inside_one(walker, whole_words):
    rng = random.Random(0)
    words = ["".join(rng.choices("abcdefghijklmnopqrstuvwxyz", k=7)) for _ in range(1000)]
    constraint = walker.ban_words(words, walker.regex(".*[a-z]"), whole_words=whole_words)
    matcher = guideway.Matcher(constraint)
    for byte in f"é {words[0][:6]}".encode():
        assert byte in allowed_tokens(matcher)
        assert matcher.accept(byte)
    assert (ord(words[0][6]) in allowed_tokens(matcher)) == whole_words
