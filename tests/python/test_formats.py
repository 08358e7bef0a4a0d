"""Random turns in every format: each is read back, whole and in pieces, as valid calls."""

import functools
import json
import os
import random
import re

import jsonschema
import numpy as np
import pytest
from random_schemas import random_schema

import guideway
from guideway import ToolFormat

ROUNDS = int(os.environ.get("GUIDEWAY_ROUNDS", "1"))  # For a longer search.
SCHEMAS = {
    "get": {
        "properties": {
            "a": {"type": "string", "maxLength": 3, "minLength": 1},
            "ab": {"type": ["integer", "null"], "minimum": 0, "maximum": 99},
            "b": {"enum": ["1", 2, "null", True, "it's", '\n"']},
            "c&d": {"type": "array", "items": {"enum": ["x", "y", 3]}, "uniqueItems": True},
        },
        "required": ["a"],
    },
    "get_all": {
        "$defs": {"tag": {"type": "string", "pattern": "^[ab1\n']{1,2}$"}},
        "properties": {
            "a": {"type": "array", "items": {"$ref": "#/$defs/tag"}, "minItems": 1},
            "b": {"anyOf": [{"$ref": "#/$defs/tag"}, {"type": "boolean"}]},
        },
        "additionalProperties": {"type": ["string", "boolean"]},
        "dependentRequired": {"a": ["b"]},
        "maxProperties": 3,
    },
    "tree.walk": {
        "properties": {
            "any": {},
            "below": {"type": "array", "items": {"$ref": "#"}},
            "map": {"type": "object", "additionalProperties": {"type": "number"}},
        }
    },
    "put": {"additionalProperties": False},
}
TOOLS = [{"name": name, "parameters": schema, "strict": True} for name, schema in SCHEMAS.items()]
MARKER = re.compile(r"\]<\]minimax\[>\[|｜DSML｜|<\|\"\|>|<[^<>${} =]+>|\[/?[A-Z_]+\]")


class Walker:
    """A vocabulary for one format. Its markers are control tokens, added ones or no tokens."""

    def __init__(self, name, markers):
        self.format = ToolFormat.named(name)
        texts = self._fixed_texts()
        self.markers = sorted({found for text in texts for found in MARKER.findall(text)})
        rng = random.Random(name)
        joined = "".join(rng.choices(texts, k=60)).encode()
        cuts = {
            joined[start : start + rng.randint(2, 9)]
            for start in rng.sample(range(len(joined)), 60)
        }
        words = {
            *(text.encode() for text in texts if len(text) > 1),
            *cuts,
            b"true",
            b"None",
            b"12",
        }
        words -= {marker.encode() for marker in self.markers}
        self.tokens = [bytes([byte]) for byte in range(256)] + sorted(words)
        first = len(self.tokens)
        self.tokens += [marker.encode() for marker in self.markers if markers != "none"] + [
            b"<eos>"
        ]
        self.stop = len(self.tokens) - 1
        named = {f"{markers}_token_ids": list(range(first, self.stop))} if markers != "none" else {}
        vocabulary = guideway.Vocabulary.from_tokens(
            self.tokens, eos_token_ids=[self.stop], **named
        )
        self.compiler = guideway.Compiler(vocabulary)
        self.weights = np.full(len(self.tokens), 0.02)
        self.weights[list(b"abcgpt_1 \n\"'\\{}[]()<>,:/")] = 1
        self.weights[256:] = 1.5

    def _fixed_texts(self):
        fields = [
            self.format.values.values(),
            [
                [value] if isinstance(value, str) else value
                for value in vars(self.format).values()
                if isinstance(value, str | list)
            ],
        ]
        templates = [template for lists in fields for entry in lists for template in entry]
        return sorted(
            {text for template in templates for text in re.split(r"\$\{[^}]*\}", template)} - {""}
        )

    def walk(self, constraint, rng, max_tokens):
        matcher = guideway.Matcher(constraint, max_tokens=max_tokens, leave_room=False)
        mask = np.zeros(constraint.vocabulary.mask_words, np.int32)
        tokens = []
        while not matcher.is_finished():
            matcher.fill_mask(mask)
            allowed = np.unpackbits(mask.view(np.uint8), bitorder="little")[: len(self.tokens)]
            probe = rng.randrange(256, len(self.tokens))
            assert matcher.allows(probe) == allowed[probe]
            totals = np.cumsum(allowed * self.weights)
            tokens.append(int(np.searchsorted(totals, rng.random() * totals[-1], side="right")))
            assert matcher.accept(tokens[-1])
        return tokens

    def turns(self, tools, count, seed, max_tokens=220, **options):
        """The reply of each of some random outputs, which must not depend on how it is cut."""
        constraint = self.compiler.tools(tools, self.format, **options)
        rng = random.Random(seed)
        for _ in range(count * ROUNDS):
            tokens = self.walk(constraint, rng, max_tokens)
            text = b"".join(self.tokens[token] for token in tokens)
            try:
                reply = self.compiler.read_reply(tokens, tools, self.format, **options)
                reader = self.compiler.reply_reader(tools, self.format, **options)
                deltas = [delta for byte in text for delta in reader.read_text(bytes([byte]))]
                assert put_together(deltas + reader.finish()) == reader.reply == reply
                yield reply
            except BaseException as error:
                error.add_note(f"{text!r}\n{json.dumps(tools)}")
                raise


walker_for = functools.cache(Walker)


def put_together(deltas):
    def text(kind, call=0):
        return "".join(delta.text for delta in deltas if (delta.kind, delta.call) == (kind, call))

    calls = range(sum(delta.kind == "name" for delta in deltas))
    return guideway.Reply(
        text("reasoning"),
        text("content"),
        [
            guideway.ToolCall(*(text(kind, call) for kind in ["name", "arguments", "id"]))
            for call in calls
        ],
    )


def distinct(pairs):
    assert len(dict(pairs)) == len(pairs)
    return dict(pairs)


def check_arguments(call, schema):
    arguments = json.loads(call.arguments, object_pairs_hook=distinct)
    assert jsonschema.Draft202012Validator(schema).is_valid(arguments), (call, schema)


@pytest.mark.parametrize("name", ToolFormat.names())
@pytest.mark.parametrize("markers", ["control", "added", "none"])
def test_random_turns_read_back_as_valid_calls(name, markers):
    walker, called = walker_for(name, markers), set()
    for choice, thinking in [("auto", "optional"), ("required", "off")]:
        for reply in walker.turns(TOOLS, 10, name, tool_choice=choice, thinking=thinking):
            assert reply.calls or choice == "auto"
            assert not [trigger for trigger in walker.format.triggers if trigger in reply.content]
            for call in reply.calls:
                check_arguments(call, SCHEMAS[call.name])
                called.add(call.name)
    assert len(called) >= 2


STYLED = [
    "qwen3_coder",
    "pythonic",
    "deepseek_v4",
    "glm",
    "minimax_m3",
    "kimi_k3",
    "gemma4",
    "cohere",
]


@pytest.mark.parametrize("name", STYLED)
def test_random_schemas_hold_in_each_style(name):
    rng, checked = random.Random(name), 0
    for seed in range(25 * ROUNDS):
        schema = random_schema(rng, 2, "object")
        tools = [{"name": "f", "parameters": schema}]
        walker = walker_for(name, rng.choice(["added", "none"]))
        options = {"tool_choice": "required", "parallel": False, "thinking": "off"}
        notes = walker.compiler.tools(tools, walker.format, **options).unenforced
        if not all(note.reason.endswith("cannot be written in this format") for note in notes):
            continue
        for reply, _ in zip(walker.turns(tools, 3, seed, 400, **options), range(3), strict=False):
            check_arguments(reply.calls[0], schema)
            checked += 1
    assert checked >= 20


@pytest.mark.parametrize("name", ["hermes", "harmony", *STYLED])
@pytest.mark.parametrize(
    ("syntax", "definition"),
    [
        ("regex", r"(\n[a\"\\']{1,3})+\n"),
        ("lark", 'start: ("\\n" MARK~1..3)+ "\\n"\nMARK: "a" | "\\"" | "\\\\" | "\'"'),
        ("lark", 'start: line+ "\\n"\nline: "\\n" mark mark? mark?\nmark: "a" | /["\\\\\']/'),
    ],
)
def test_a_custom_tools_input_follows_its_grammar(name, syntax, definition):
    grammar = {"type": "grammar", "grammar": {"syntax": syntax, "definition": definition}}
    tools = [{"type": "custom", "custom": {"name": "patch", "format": grammar}}]
    walker, seen = walker_for(name, "added"), ""
    assert walker.compiler.tools(tools, name).unenforced == []
    for reply in walker.turns(
        tools, 8, name, tool_choice="required", parallel=False, thinking="off"
    ):
        ((key, text),) = json.loads(reply.calls[0].arguments).items()
        assert key == "input"
        assert re.fullmatch(r"(\n[a\"\\']{1,3})+\n", text)
        seen += text
    assert len(set(seen)) >= 4
