"""Lark grammars against the lark package and llguidance, on texts that each side writes."""

import functools
import itertools
import random

import numpy as np
import pytest
from lark_grammars import EXTENDED, SHARED

import guideway

CONTROLS = ["<|call|>", "<eos>"]
TOKENS = [bytes([byte]) for byte in range(255)] + [name.encode() for name in CONTROLS]
CALL, EOS = len(TOKENS) - 2, len(TOKENS) - 1
TEXTS = 12  # From each side, and thrice as many mutations.

VOCABULARY = guideway.Vocabulary.from_tokens(TOKENS, eos_token_ids=[EOS], control_token_ids=[CALL])
COMPILER = guideway.Compiler(VOCABULARY)


def members(mask):
    bits = np.unpackbits(np.frombuffer(mask, np.uint8), bitorder="little")
    return np.flatnonzero(bits[: len(TOKENS)]).tolist()


class Ours:
    def __init__(self, constraint, **options):
        self.start = guideway.Matcher(constraint, **options)

    def walker(self):
        matcher, mask = self.start.fork(), np.zeros(VOCABULARY.mask_words, np.int32)

        def allowed():
            matcher.fill_mask(mask)
            return members(mask)

        return allowed, matcher.accept

    def accepts(self, tokens):
        matcher = self.start.fork()
        return all(map(matcher.accept, tokens)) and matcher.is_complete()


class Guidance:
    def __init__(self, grammar):
        llguidance = pytest.importorskip("llguidance")
        self.start = llguidance.LLMatcher(self.tokenizer(llguidance), grammar, log_level=0)
        assert not self.start.is_error(), self.start.get_error()

    @staticmethod
    @functools.cache
    def tokenizer(llguidance):
        class Bytes:
            eos_token_id, bos_token_id, special_token_ids = EOS, None, (CALL, EOS)
            tokens = TOKENS[:CALL] + [b"\xff" + name for name in TOKENS[CALL:]]

            def __call__(self, text):
                return list(text)

        return llguidance.LLTokenizer(llguidance.TokenizerWrapper(Bytes()))

    def walker(self):
        matcher = self.start.deep_copy()
        return lambda: members(matcher.compute_bitmask()), matcher.consume_token

    def accepts(self, tokens):
        matcher = self.start.deep_copy()
        return matcher.try_consume_tokens(list(tokens)) == len(tokens) and matcher.is_accepting()


def walk(engine, rng, liked, steps=60):
    """A finished output, or None. It prefers the characters that the grammar has."""
    allowed_now, accept = engine.walker()
    tokens = []
    for step in range(steps):
        allowed = allowed_now()
        if isinstance(engine, Ours):
            assert allowed, f"a dead end after {tokens}"
        if not allowed or (EOS in allowed and (len(allowed) == 1 or rng.random() < step / 30)):
            return tokens if allowed else None
        allowed = [token for token in allowed if token != EOS]
        choices = [token for token in allowed if token in liked] or allowed
        tokens.append(rng.choice(choices if rng.random() < 0.97 else allowed))
        accept(tokens[-1])
    return None


def derive(parser, rng):
    """A text of the grammar's terminals, which may run together."""
    terminals = {terminal.name: terminal.pattern.to_regexp() for terminal in parser.terminals}
    liked = set(parser.source_grammar.encode())
    options = {}
    for rule in parser.rules:
        options.setdefault(rule.origin.name, []).append([part.name for part in rule.expansion])
    heights = dict.fromkeys(terminals, 0)
    for height in range(1, 40):
        known = [n for n, all_of in options.items() if any(set(o) <= set(heights) for o in all_of)]
        heights |= {name: height for name in known if name not in heights}
    text, pending = [], ["start"]
    for step in itertools.count():
        if not pending:
            return text
        name = pending.pop()
        if name in terminals:
            spelled = COMPILER.lark("start: /" + escaped(terminals[name]) + "/")
            text += walk(Ours(spelled, max_tokens=24), rng, liked) or []
            if parser.ignore_tokens and pending and rng.random() < 0.6:
                pending.append(rng.choice(parser.ignore_tokens))
            continue
        lower = [o for o in options[name] if all(heights[part] < heights[name] for part in o)]
        pending += reversed(rng.choice(lower if step > 40 or rng.random() < 0.5 else options[name]))


def escaped(regex):
    return regex.replace("\\/", "/").replace("/", "\\/").replace("\n", "\\n").replace("\r", "\\r")


def mutated(tokens, others, rng):
    tokens, at = list(tokens), rng.randrange(len(tokens) + 1)
    kind = rng.randrange(4)
    if kind == 0 and 32 in tokens:
        del tokens[rng.choice([i for i, token in enumerate(tokens) if token == 32])]
    elif kind == 1:
        del tokens[at : at + 1]
    else:
        other = rng.choice(others)
        start = rng.randrange(len(other) + 1)
        tokens[at:at] = other[start : start + rng.choice([1, 1, 3])]
    return tokens


def texts(grammar, engines, rng, count, extra=()):
    liked = set(grammar.encode() + b"\n") | {CALL}
    found = [walk(engine, rng, liked) for engine in engines for _ in range(count)]
    found = [tokens for tokens in [*found, *extra] if tokens is not None]
    found += [mutated(rng.choice(found), found, rng) for _ in range(3 * count)]
    return [tokens for tokens in found if is_utf8(bytes(t for t in tokens if t < CALL))]


def is_utf8(data):
    return data.decode(errors="ignore").encode() == data


def differences(grammar, seed, count=TEXTS):
    """The texts on which the peers agree and Guideway does not, and how many they agree on."""
    lark = pytest.importorskip("lark")
    parser, guidance, rng = lark.Lark(grammar), Guidance(grammar), random.Random(seed)
    constraint = COMPILER.lark(grammar)
    assert not constraint.unenforced
    ours, in_time = Ours(constraint), Ours(constraint, max_tokens=40)
    wrong, agreed = [], {True: 0, False: 0}
    derived = [derive(parser, rng) for _ in range(count)]
    for tokens in texts(grammar, [in_time, guidance], rng, count, derived):
        text, expected = bytes(tokens).decode(), guidance.accepts(tokens)
        if ours.accepts(tokens) == expected:
            agreed[expected] += 1
            continue
        try:
            by_lark = bool(parser.parse(text))
        except lark.UnexpectedInput:
            by_lark = False
        if by_lark == expected:
            wrong.append((text, expected))
    return wrong, agreed


@pytest.mark.parametrize("name", SHARED)
def test_agrees_wherever_lark_and_llguidance_do(name):
    wrong, agreed = differences(SHARED[name], name)
    assert not wrong
    assert all(agreed.values())


def compare_with_llguidance(grammar, seed, extra=(), count=TEXTS):
    ours, guidance = Ours(COMPILER.lark(grammar)), Guidance(grammar)
    verdicts = set()
    for tokens in texts(grammar, [ours, guidance], random.Random(seed), count, extra):
        verdicts.add(guidance.accepts(tokens))
        assert ours.accepts(tokens) == guidance.accepts(tokens), b"".join(TOKENS[t] for t in tokens)
    assert verdicts == {True, False}


def joined(pieces, rng, count):
    return [list(b"".join(rng.choices(pieces, k=rng.randint(1, 6)))) for _ in range(count)]


@pytest.mark.parametrize("name", EXTENDED)
def test_agrees_with_llguidance_on_its_extensions(name):
    pieces = [b"a", b"b", b"!", b"1", b"2", b"<f", b"<f1", b"<f=a>1>", b"<f=b>true>", b"<f=b>1>"]
    compare_with_llguidance(EXTENDED[name], name, joined(pieces, random.Random(name), 200))


@pytest.mark.parametrize("assume_special", [False, True])
@pytest.mark.parametrize("arguments", [{"type": "boolean"}, 'start: "true" | "false"'])
def test_enforces_llguidances_structural_tags(assume_special, arguments):
    tag = pytest.importorskip("llguidance").StructTag
    tags = [
        tag(trigger="<f", begin="<f=a>", grammar=arguments, end="</f>"),
        tag(trigger="<f", begin="<f=b>", grammar={"type": "null"}, end=""),
        tag(trigger="<|call|>", begin="<|call|>(", grammar=arguments, end=")"),
    ]
    grammar = tag.to_grammar(tags, assume_special=assume_special)
    ours = Ours(COMPILER.lark(grammar))
    assert ours.accepts([*b"so <f=a>true</f> and ", CALL, *b"(false)<f=b>null."])
    for bad in ([*b"so <f=c>"], [*b"<f=a>1</f>"], [*b"<f=b>null<f"], [CALL, *b"(1)"], [CALL]):
        assert not ours.accepts(bad)
    assert ours.accepts([*b"<|call|>(1)"]) == assume_special
    guidance = Guidance(grammar)
    pieces = [b" ", b"<", b"<f", b"<f=a>", b"<f=a>true</f>", b"<f=b>null", b"<|call|>", b"(true)"]
    for tokens in joined(pieces, random.Random(1), 200):
        assert ours.accepts(tokens) == guidance.accepts(tokens), bytes(tokens)


@pytest.mark.parametrize("name", SHARED | EXTENDED)
def test_has_no_dead_end_under_a_budget_or_a_ban(name):
    grammar, rng = (SHARED | EXTENDED)[name], random.Random(name)
    plain = COMPILER.lark(grammar)
    banned = COMPILER.ban_words(["aa", "11"], plain, whole_words=False)
    liked = set(grammar.encode())
    for constraint in (plain, banned):
        for _ in range(3):
            walk(Ours(constraint), rng, liked, steps=30)
            tokens = walk(Ours(constraint, max_tokens=24), rng, liked, steps=24)
            assert tokens is not None
            assert Ours(plain).accepts(tokens)
            assert constraint is plain or b"aa" not in bytes(tokens)
