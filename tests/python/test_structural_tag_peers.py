"""Random texts from each side, and mutations of them, against XGrammar's reading of a tag."""

import itertools
import json
import random
import re

import numpy as np
import pytest

import guideway

xgr = pytest.importorskip("xgrammar")

# What ends a bare string in each style.
CLOSERS = {
    "json": '"',
    "qwen_xml": "</parameter>",
    "minimax_xml": "</parameter>",
    "minimax_m3_xml": "]<]minimax[>[</",
    "deepseek_xml": "</｜DSML｜parameter>",
    "deepseek_v4_1_xml": "</｜DSML｜ parameter>",
    "glm_xml": "</arg_value>",
    "cohere_xml": "</cofl:value>",
    "kimi_k3_xml": "<|close|>argument<|sep|>",
    "gemma": '<|"|>',
}
MODELS = sorted(xgr.builtin_structural_tag._structural_tag_registry)
WITH_TOKEN_MARKERS = set(xgr.builtin_structural_tag._structural_tag_marker_tokens)
MARKERS = ["think", "tool_call", "arg_key", "arg_value"]
CONTROLS = ["<|a|>", "<|b|>", "<|c|>"]
WORDS = ["a", "b", "ab", "x", "é", "1", "<", ">", ";", "a>", "><"]
TOKENS = [*map(chr, [10, *range(32, 127)]), "｜", "▁", *CONTROLS]
TOKENS += [f"<{slash}{name}>" for name in MARKERS for slash in ("", "/")]
TOKENS = [*dict.fromkeys(TOKENS + WORDS), "<eos>"]
EOS = len(TOKENS) - 1
PIECES = re.compile("|".join(map(re.escape, sorted(TOKENS, key=len, reverse=True))))


def closed(required, **optional):
    properties = required | optional
    return {"type": "object", "properties": properties, "required": list(required)}


TEXT, DIGIT = {"type": "string"}, {"type": "integer", "minimum": 1, "maximum": 9}
SCHEMAS = [
    closed({"text": TEXT, "count": DIGIT}, flag={"type": "boolean"}),
    closed({"unit": {"enum": ["km", "mi"]}}, age={"anyOf": [DIGIT, {"type": "null"}]}),
    closed({"at": closed({"x": DIGIT}, y=TEXT)}, row={"type": "array", "items": DIGIT}),
]
TOOLS = [
    {"type": "function", "function": {"name": name, "parameters": schema}}
    for name, schema in zip(["say", "convert", "put"], SCHEMAS, strict=True)
]
OPTIONS = {
    "tool_choice": ["auto", "required", {"type": "function", "function": {"name": "say"}}],
    "reasoning": ["enabled", "disabled", "auto"],
    "any_order": [False, True],
    "exclude_special_tokens": [True, False],
    "parallel_tool_calls": [True, False],
    "token_markers": [False, True],
}


def const(value):
    return {"type": "const_string", "value": value}


def token(name):
    return {"type": "token", "token": name}


def tag(begin, content, end):
    return {"type": "tag", "begin": begin, "content": content, "end": end}


ANY, LETTERS = {"type": "any_text"}, {"type": "regex", "pattern": "[ab]{1,2}"}
NUMBER = {"type": "json_schema", "json_schema": DIGIT}
TAGS = [tag("<f=a>", NUMBER, "</f>"), tag("<f=b>", ANY, ["</f>", ";"])]
TOKEN_TAGS = [tag(token("<think>"), {"type": "any_tokens"}, token("</think>"))]
LISTS = [
    {"type": "triggered_tags", "triggers": ["<f="], "tags": TAGS, "excludes": ["ab"]},
    {"type": "tags_with_separator", "separator": ";", "tags": TAGS},
    {"type": "token_triggered_tags", "trigger_tokens": ["<think>"], "tags": TOKEN_TAGS},
]
FORMATS = [
    *(
        {**calls, "at_least_one": some, "stop_after_first": one}
        for calls, some, one in itertools.product(LISTS, [False, True], [False, True])
    ),
    *({"type": kind, "content": TAGS[0]} for kind in ["optional", "plus", "star"]),
    *({"type": "repeat", "min": 2, "max": most, "content": LETTERS} for most in [3, -1]),
    *(
        {"type": kind, "rules": [["<think>", NUMBER], [";", LETTERS]], "loop": loop}
        for kind, loop in itertools.product(["dispatch", "token_dispatch"], [False, True])
    ),
    {"type": "or", "elements": [const("ab"), LETTERS, token("<think>")]},
    {"type": "sequence", "elements": [{**ANY, "excludes": ["ab", ";"]}, const(";"), LETTERS]},
    {"type": "sequence", "elements": [{"type": "exclude_token", "exclude_tokens": ["a"]}, NUMBER]},
    {"type": "grammar", "grammar": 'root ::= "<" root ">" | "a"'},
    {"type": "grammar", "grammar": 'start: "<" start ">" | "a"', "syntax": "lark"},
    {"type": "qwen_xml_parameter", "json_schema": SCHEMAS[0]},
    {"type": "any_tokens", "exclude_tokens": ["ab", "x"], "max_tokens": 4},
    tag("<a>", {**ANY, "max_chars": 3}, ";"),
    tag("(", {**ANY, "max_tokens": 3}, ";"),
    {"begin": "<a>", "content": {"elements": [{"value": "x"}, {"json_schema": DIGIT}]}, "end": ";"},
]

# How the text ends where only one side refuses it. docs/migrating.md gives the reasons.
ONLY_XGRAMMAR_TAKES = [
    r"\s{9}",
    # White space around a value: in three styles any, and in the others a listed string or null.
    r"<parameter[= ][^<>]*>[^<]*\s",
    r"\]<\]minimax\[>\[<(at|row|age|count|flag|x|unit|item)>\w*\s",
    r'(<arg_value>|sep\|>|(true|false|raw|json)">)(\s|km\s|mi\s|null\s|\s+n)',
    r"[{,]\s*\w+\s",  # Gemma's keys may hold spaces.
    # A tag that engines' parsers would find inside a string.
    r"(</?parameter[=>]|<parameter name=|</?function[=>]|</tool_call>|</arg_value>)<?",
    r"(</invoke>|</minimax:tool_call>)<?|</?｜DSML｜.{0,12}",
    r'key="age" type="[^n]',  # XGrammar lets a union have any type.
]
ONLY_GUIDEWAY_TAKES = [
    r"<parameter=flag>\n?[TF]",
    r"</cofl:value>\s+<c",  # Between the items of a list.
]


def encode(text):
    return [TOKENS.index(piece) for piece in PIECES.findall(text)]


def decode(tokens):
    return "".join(TOKENS[token] for token in tokens)


class Ours:
    def __init__(self, source, controls=()):
        vocabulary = guideway.Vocabulary.from_tokens(
            TOKENS, eos_token_ids=[EOS], control_token_ids=[*map(TOKENS.index, controls)]
        )
        constraint = guideway.Compiler(vocabulary).structural_tag(source, key_order="declared")
        self.matcher, self.mask = guideway.Matcher(constraint), np.zeros(4, np.int32)
        self.accept, self.reset = self.matcher.accept, self.matcher.reset

    def fill(self):
        self.matcher.fill_mask(self.mask)
        return self.mask


class Theirs:
    COMPILER = xgr.GrammarCompiler(xgr.TokenizerInfo(TOKENS, stop_token_ids=[EOS]), max_threads=1)

    def __init__(self, source):
        self.matcher = xgr.GrammarMatcher(self.COMPILER.compile_structural_tag(json.dumps(source)))
        self.mask, self.reset = xgr.allocate_token_bitmask(1, len(TOKENS)), self.matcher.reset
        self.has_budget = bool(re.search(r'"max_tokens": \d', json.dumps(source)))

    def fill(self):
        self.matcher.fill_next_token_bitmask(self.mask)
        return self.mask.numpy()[0]

    def accept(self, token):
        # Only its masks count the tokens of a budget.
        return (not self.has_budget or token in allowed(self)) and self.matcher.accept_token(token)


def allowed(side):
    bits = np.unpackbits(side.fill().view(np.uint8), bitorder="little")[: len(TOKENS)]
    return np.flatnonzero(bits).tolist()


def phrases_in(node, key=""):
    """The fixed texts of a tag, and what ends its strings."""
    if isinstance(node, dict):
        is_schema = key == "json_schema"
        return [] if is_schema else [p for k, item in node.items() for p in phrases_in(item, k)]
    if isinstance(node, list):
        return [phrase for item in node for phrase in phrases_in(item, key)]
    if key == "style" or node in ("json_schema", "qwen_xml_parameter"):
        return [CLOSERS.get(node, CLOSERS["qwen_xml"] if "qwen" in node else '"')] * 3
    return [node] if isinstance(node, str) and key not in ("type", "grammar", "syntax") else []


def sample(side, phrases, rng):
    """A whole output, or None if the walk runs on."""
    side.reset()
    tokens = []
    while len(tokens) < 400:
        options = allowed(side)
        if EOS in options and (len(options) == 1 or rng.random() < 0.25):
            return tokens
        if len(options) > 60:
            step = encode(rng.choice(phrases if phrases and rng.random() < 0.6 else WORDS))
        else:
            solid = [token for token in options if TOKENS[token].strip() and token != EOS]
            step = [rng.choice(rng.random() < 0.9 and solid or [t for t in options if t != EOS])]
        for token in step:
            if token not in allowed(side):
                break
            assert side.accept(token)
            tokens.append(token)
    return None


def mutated(tokens, phrases, rng):
    start = rng.randint(0, len(tokens))
    end = start + rng.choice([0, 0, 1, 1, 3, 20])
    other = encode(rng.choice([*phrases, *WORDS]))
    return tokens[:start] + rng.choice([[], other, tokens[start:end] * 2]) + tokens[end:]


def refused_at(side, tokens):
    """The text up to the first token that is refused, if one is."""
    side.reset()
    for count, token in enumerate([*tokens, EOS], 1):
        if not side.accept(token):
            return decode([*tokens, EOS][:count])
    return None


def compare(format, samples, is_stricter=False):
    """How many texts both sides take. If Guideway `is_stricter`, it may refuse any text."""
    source = {"type": "structural_tag", "format": format}
    ours, theirs, phrases = Ours(source), Theirs(source), phrases_in(format)
    rng, shared = random.Random(json.dumps(format)), 0
    for side in [ours, theirs] * samples:
        if (tokens := sample(side, phrases, rng)) is None:
            continue
        for text in [tokens, *(mutated(tokens, phrases, rng) for _ in range(4))]:
            by_us, by_them = refused_at(ours, text), refused_at(theirs, text)
            shared += by_us is None and by_them is None
            if (by_us is None) == (by_them is None) or (by_us and is_stricter):
                continue
            known = ONLY_XGRAMMAR_TAKES if by_us else ONLY_GUIDEWAY_TAKES
            ending = by_us or by_them
            assert re.search(f"(?:{'|'.join(known)})\\Z", ending), (bool(by_us), ending)
    return shared


def built_in_tags(model):
    for values in itertools.product(*OPTIONS.values()):
        options = dict(zip(OPTIONS, values, strict=True))
        if model in WITH_TOKEN_MARKERS or not options["token_markers"]:
            yield options, xgr.get_model_structural_tag(model, TOOLS, **options).model_dump()


@pytest.mark.parametrize("model", MODELS)
def test_built_in_tags(model):
    tags = list(built_in_tags(model))
    for _, source in tags:
        assert allowed(Ours(source))
    some = random.Random(model).sample(tags, 16)
    assert sum(compare(source["format"], 4, options["any_order"]) for options, source in some) > 20


@pytest.mark.parametrize("style", CLOSERS)
@pytest.mark.parametrize("schema", SCHEMAS)
def test_styles(style, schema):
    assert compare({"type": "json_schema", "json_schema": schema, "style": style}, 15)


# XGrammar refuses `excludes` in two styles.
@pytest.mark.parametrize("style", sorted(set(CLOSERS) - {"cohere_xml", "minimax_m3_xml"}))
def test_excludes(style):
    for schema in SCHEMAS:
        format = {"type": "json_schema", "json_schema": schema, "style": style}
        assert compare({**format, "excludes": ["ab", "x;", "mi", "flag"]}, 8)


@pytest.mark.parametrize("format", FORMATS, ids=lambda format: format.get("type"))
def test_formats(format):
    assert compare(format, 20)


@pytest.mark.parametrize("trigger", ["<|a|>", "<|a|>ab<|b|>", "<|a|><|b|>", "a<|b|>", "|>x", "b<|"])
def test_control_tokens_in_text_hide_no_trigger(trigger):
    format = {
        "type": "triggered_tags",
        "triggers": [trigger],
        "tags": [tag(trigger, NUMBER, "<|b|>")],
    }
    source = {"type": "structural_tag", "format": format}
    ours, theirs = Ours({**source, "control_tokens_in_text": True}, CONTROLS), Theirs(source)
    rng = random.Random(trigger)
    texts = [sample(ours, [*CONTROLS, trigger, "ab"], rng) for _ in range(300)]
    assert [refused_at(theirs, text) for text in texts] == [None] * len(texts)
    assert trigger == "|>x" or any("<|c|>" in decode(text) for text in texts)
