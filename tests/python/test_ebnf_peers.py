"""Every mask of some random walks, against XGrammar's for the same grammar."""

import json
import random

import numpy as np
import pytest

import guideway

xgr = pytest.importorskip("xgrammar")

WORDS = ["é", "ab", "<a>", "</a>", "a>", "><", '":', '{"', '"}', "12", "<f=", "\n\n", "true"]
TOKENS = [chr(code) for code in range(1, 128)] + WORDS + ["<eos>"]
EOS = len(TOKENS) - 1
LIKED = {TOKENS.index(text) for text in [*'<>/ab1;"{}[],:=f', *WORDS]}
NUMBER = {"type": "json_schema", "json_schema": {"type": "integer"}}
TAG = {"type": "tag", "begin": "<f=a>", "content": NUMBER, "end": "</a>"}

WRITTEN = [
    'root ::= TagDispatch(("<a>", n), ("<f=", w))\nn ::= [0-9]+ ";"\nw ::= "ab"',
    'root ::= t "</a>"\nt ::= TagDispatch(("<a>", n), excludes=("</a>", "ab"))\nn ::= "1"',
    'root ::= t ";"\nt ::= TagDispatch(("ab", n), loop_after_dispatch=false)\nn ::= [0-9]',
    "root ::= TokenTagDispatch((58, n), excludes=(96, 97))\nn ::= [,=]+",
    'root ::= "<" s ">"\ns ::= Substring("ab", "é", "a", "b1", "a", "ab")',
    'root ::= "\\"" Regex("a.{2,4}", json_string=true) "\\"" Regex("b.")',
    'root ::= a [0-9] a\na[lazy] ::= [a-z]* "ab"',
    'root ::= a ";" a\na[max_chars=3] ::= [^;]*',
    'root ::= a ";"\na[max_tokens=3] ::= [^;]*',
    'root ::= a ";"\na[max_chars=4] ::= ([a-b]+ ",")+',
    "root ::= [\\x061-\\x0e9]+ [^\\0-\\x60]",
]
SCHEMAS = [
    {"type": "string", "pattern": "^[a-b]+é?[0-9]{2}$"},
    {"type": "array", "items": {"enum": ["éx", 1, None]}, "maxItems": 3},
    {"type": "object", "properties": {"a": {"type": "string", "maxLength": 3}, "b": {}}},
    {"type": "string", "format": "date"},
    {"type": "number", "minimum": -1.5, "maximum": 12},
]
FORMATS = [
    {"type": "triggered_tags", "triggers": ["<f="], "tags": [TAG], "excludes": ["ab"]},
    {"type": "tags_with_separator", "tags": [TAG], "separator": ";", "at_least_one": True},
    {"type": "tag", "begin": "<a>", "content": {"type": "any_text"}, "end": ["</a>", ";"]},
    {"type": "tag", "begin": "<a>", "content": {"type": "any_text", "max_chars": 4}, "end": ";"},
    {"type": "any_tokens", "max_tokens": 3, "exclude_tokens": [96]},
    {"type": "dispatch", "rules": [["<a>", NUMBER], ["1", {"type": "regex", "pattern": "a+b"}]]},
    {"type": "json_schema", "json_schema": SCHEMAS[2], "style": "qwen_xml"},
]
LARK = [
    'start: a "1"\na[capture, suffix="ab", stop_capture="s"]: /[a-f]*/',
    'start: a "1"\na[capture, suffix=/b+;/, max_chars=5]: /[a-f]*/',
    'start: (w ",")+ w ";"\nw[capture]: /[a-b]+/i',
]


@pytest.fixture(scope="module")
def compilers():
    ours = guideway.Compiler(guideway.Vocabulary.from_tokens(TOKENS, eos_token_ids=[EOS]))
    return ours, xgr.GrammarCompiler(xgr.TokenizerInfo(TOKENS, stop_token_ids=[EOS]), max_threads=1)


def members(mask):
    bits = np.unpackbits(mask.view(np.uint8), bitorder="little")[: len(TOKENS)]
    return set(np.flatnonzero(bits).tolist())


def compare(compilers, grammar):
    """The grammar is a text, or one of XGrammar's, which Guideway gets as that prints it."""
    source = str(grammar)
    constraint, compiled = compilers[0].ebnf(source), compilers[1].compile_grammar(grammar)
    assert not constraint.unenforced
    mask, peer_mask = np.zeros(5, np.int32), xgr.allocate_token_bitmask(1, len(TOKENS))
    for seed in range(30):
        rng, text = random.Random(seed), ""
        matcher, peer = guideway.Matcher(constraint), xgr.GrammarMatcher(compiled)
        for _ in range(30):
            matcher.fill_mask(mask)
            peer.fill_next_token_bitmask(peer_mask)
            allowed = members(mask)
            assert allowed == members(peer_mask.numpy()[0]), (source, text)
            if allowed == {EOS}:
                assert matcher.captures() == peer.get_captures(), (source, text)
                break
            token = rng.choice(sorted(rng.random() < 0.9 and allowed & LIKED or allowed - {EOS}))
            assert matcher.accept(token)
            assert peer.accept_token(token)
            text += TOKENS[token]


@pytest.mark.parametrize("source", WRITTEN)
def test_written_grammars(compilers, source):
    compare(compilers, source)


@pytest.mark.parametrize("schema", SCHEMAS)
def test_printed_schemas(compilers, schema):
    compare(compilers, xgr.Grammar.from_json_schema(json.dumps(schema)))


@pytest.mark.parametrize("format", FORMATS)
def test_printed_structural_tags(compilers, format):
    tag = json.dumps({"type": "structural_tag", "format": format})
    compare(compilers, xgr.Grammar.from_structural_tag(tag))


@pytest.mark.parametrize("source", LARK)
def test_printed_lark_grammars(compilers, source):
    compare(compilers, xgr.Grammar.from_lark(source))
