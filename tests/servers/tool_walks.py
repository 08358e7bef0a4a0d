"""Random turns under an engine's constraint for tools, and whether its parser reads them back.

A `server` stands for one parser. Its `admit(tools=, tool_choice=)` gives a request and its
constraint, if it has one; `read(request, tokens)` gives each call's name and arguments; and
`walker` is a Walker for its tokenizer.
"""

import json
import random
import re
import string
from collections.abc import Callable
from typing import NamedTuple

import jsonschema
import numpy as np
from families import SPACE, WORDS
from served import allowed
from tool_list import SCHEMAS, named, tools

import guideway

WALKS = 10  # For each parser, choice of tools and strictness.
WEIGHTS = {"space": 0.3, "other": 0.001, b"[": 0.4, b"{": 0.4, b"\\": 0.01}


class Fault(NamedTuple):
    """What an engine's own tag allows and its parser misreads, whatever the backend."""

    what: str
    example: str  # With strict tools.
    # A pattern or a test for the turns that it may spoil. If None, any arguments may be invalid.
    turns: str | Callable[[str], bool] | None
    tool_choice: str = "auto"

    def may_spoil(self, text):
        if isinstance(self.turns, str):
            return bool(re.search(self.turns, text, re.DOTALL))
        return self.turns is not None and self.turns(text)


class Walker:
    """Writes random turns as a model might: words in free text, and markers as their tokens."""

    def __init__(self, family, vocabulary):
        self.family, self.vocabulary = family, vocabulary
        self.spellings = [
            vocabulary.token_name(token).encode() or vocabulary.token_bytes(token)
            for token in range(vocabulary.size)
        ]
        self.ids = {text: token for token, text in enumerate(self.spellings) if text}
        longest_first = sorted(self.ids, key=len, reverse=True)
        self.pieces = re.compile(b"|".join(map(re.escape, longest_first)))
        self.stop = vocabulary.eos_token_ids[0]
        self.letters = {self.ids[letter.encode()] for letter in string.ascii_letters + "!?#"}
        self.mask = np.zeros(vocabulary.mask_words, np.int32)

    def encode(self, text):
        return [self.ids[piece] for piece in self.pieces.findall(text.encode())]

    def decode(self, tokens):
        return b"".join(self.spellings[token] for token in tokens).decode()

    def takes(self, constraint, text):
        tokens = [*self.encode(text), self.stop]
        return guideway.Matcher(constraint).count_valid(tokens) == len(tokens)

    def walk(self, constraint, seed, words=WORDS):
        """The tokens of a whole output, without the stop token."""
        rng, tokens, words = random.Random(seed), [], [*words, *self.family.words]
        matcher = guideway.Matcher(constraint, max_tokens=900)
        while True:
            options = self._options(matcher)
            assert options, self.decode(tokens)
            if options == {self.stop} or (self.stop in options and rng.random() < len(tokens) / 99):
                return tokens
            options.discard(self.stop)
            step = self.letters <= options and self._phrase(matcher, options, words, rng)
            for token in step or self._go_on(matcher, self._token(options, tokens, rng), rng):
                assert matcher.accept(token)
                tokens.append(token)

    def _options(self, matcher):
        matcher.fill_mask(self.mask)
        return set(allowed(self.mask))

    def _phrase(self, matcher, options, words, rng):
        """In free text, a string or a key: what ends it, or else a word."""
        is_json = self.ids[b"\\"] in options and self.ids[b"\n"] not in options
        closers = ['"'] if is_json else ['"', self.family.opening, *self.family.closers]
        closers = closers if rng.random() < 0.4 else []
        for text in [*rng.sample(closers, len(closers)), *rng.sample(words, len(words))]:
            tokens, ahead = self.encode(text), matcher.fork()
            if not all(map(ahead.accept, tokens)):
                continue
            if text not in closers or options != self._options(ahead) - {self.stop}:
                return tokens
        return None

    def _go_on(self, matcher, token, rng):
        habits = [tokens for tokens in map(self.encode, self.family.habits) if tokens[0] == token]
        valid = [tokens for tokens in habits if matcher.count_valid(tokens) == len(tokens)]
        return rng.choice(valid or [[token]])

    def _token(self, options, tokens, rng):
        brace, zero = self.ids[b"{"], self.ids[b"0"]
        # Where a tag lets the arguments be any JSON, parsers still want an object.
        if {brace, zero} <= options and re.search(
            self.family.head + SPACE + r"\Z", self.decode(tokens)
        ):
            return brace
        kinds = {}
        for token in sorted(options):
            kinds.setdefault(_kind(self.spellings[token]), []).append(token)
        [group] = rng.choices(list(kinds.values()), [WEIGHTS.get(kind, 1) for kind in kinds])
        named = [token for token in group if self.vocabulary.token_name(token)]
        return rng.choice(named or group)


def _kind(text):
    first = text[:1]
    if first.isspace():
        return "space"
    if first.isalnum():
        return "digit" if first.isdigit() else "letter"
    return first if b" " < first <= b"~" else "other"


def is_json(text):
    try:
        json.loads(text)
    except ValueError:
        return False
    return True


def _same(written, read):
    """Python takes True for 1."""
    as_floats = [json.loads(json.dumps(value), parse_int=float) for value in (written, read)]
    return (
        len({json.dumps(value, sort_keys=True).replace("-0.0", "0.0") for value in as_floats}) == 1
    )


def misreading(server, request, tokens, is_valid):
    """How the parser's calls differ from those that were written, if they do."""
    written = server.walker.family.calls_in(server.walker.decode(tokens))
    try:
        calls = server.read(request, tokens)
    except AttributeError as error:  # The engine would log it, and send the turn as text.
        return repr(error)
    if [name for name, _ in written] != [name for name, _ in calls]:
        return f"the calls {[name for name, _ in written]} as {[name for name, _ in calls]}"
    for (name, readings), (_, arguments) in zip(written, calls, strict=True):
        read = json.loads(arguments or "null")
        if not isinstance(read, dict):
            return f"the arguments as {arguments!r}"
        if set(read) != set(readings):
            return f"the keys {set(readings) - set(read)} as {set(read) - set(readings)}"
        for key, value in read.items():
            if not any(_same(reading, value) for reading in readings[key]):
                return f"{key}: {readings[key]} as {value!r}"
        if is_valid and name in SCHEMAS:
            for error in jsonschema.Draft202012Validator(SCHEMAS[name]).iter_errors(read):
                return f"invalid: {error.message}"
    return None


def _takes_as_text(constraint, text):
    matcher = guideway.Matcher(constraint)
    return matcher.accept_text(text) and matcher.is_complete()


def check_walks(server, names, faults, record):
    walker, counts = server.walker, dict.fromkeys(["constraints", "walks", "excused", "calls"], 0)
    enforces_schemas = all(fault.turns for fault in faults)
    for strict in (True, False):
        for choice in ["auto", "required", *map(named, names)]:
            request, constraint = server.admit(tools=tools(strict, names), tool_choice=choice)
            if constraint is None:
                continue
            assert not constraint.unenforced
            counts["constraints"] += 1
            for seed in range(WALKS):
                tokens = walker.walk(constraint, f"{strict} {choice} {seed}")
                text = walker.decode(tokens)
                if any(fault.may_spoil(text) for fault in faults):
                    counts["excused"] += 1
                    continue
                is_valid = strict and enforces_schemas
                fault = misreading(server, request, tokens, is_valid)
                assert fault is None, f"{fault} in {text!r}"
                counts["walks"] += 1
                counts["calls"] += len(walker.family.calls_in(text))
    for name, count in counts.items():
        record(name, count)
    assert counts["calls"] >= WALKS


def check_fault(server, names, fault):
    request, constraint = server.admit(tools=tools(True, names), tool_choice=fault.tool_choice)
    assert _takes_as_text(constraint, fault.example)
    assert fault.turns is None or fault.may_spoil(fault.example)
    assert misreading(server, request, server.walker.encode(fault.example), True)


def check_markers_in_strings(server, faults):
    """A bare string that holds any tag of its own turn is masked, or else is read back."""
    walker = server.walker
    request, constraint = server.admit(tools=tools(True, ["search"]), tool_choice=named("search"))
    turns = (walker.decode(walker.walk(constraint, seed, ["@"])) for seed in range(WALKS))
    turns = (turn for turn in turns if not any(fault.may_spoil(turn) for fault in faults))
    turn = next(turn for turn in turns if "@" in str(walker.family.calls_in(turn)))
    before, _, after = turn.rpartition("@")
    texts = [f"{before}@{tag}@{after}" for tag in ["<b>", *re.findall("<[^<>]*>", turn)]]
    texts = [text for text in texts if _takes_as_text(constraint, text)]
    assert texts
    for text in texts:
        assert misreading(server, request, walker.encode(text), False) is None, repr(text)
