"""Real calls, as each model's own template and tokenizer write them."""

import functools
import json
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pytest
from test_field_cases import follow

import guideway

DATA = os.environ.get("GUIDEWAY_TEST_DATA")
pytestmark = pytest.mark.skipif(not DATA, reason="GUIDEWAY_TEST_DATA is not set")

SCHEMA = {
    "type": "object",
    "properties": {"city": {"type": "string"}, "days": {"type": "integer"}},
    "required": ["city"],
}
TOOLS = [{"type": "function", "function": {"name": "get_weather", "parameters": SCHEMA}}]
GOOD = ("get_weather", {"days": 3, "city": "São Paulo"})
BAD = [("get_wealth", GOOD[1]), ("get_weather", {"days": 3})]


@dataclass
class Model:
    compiler: guideway.Compiler
    encode: Callable[[str], list[int]]
    render: Callable[[dict], str] | None = None

    def spelled(self, tokens):
        """The same output, with every added or control token but the last in ordinary ones."""
        result = []
        for token in tokens[:-1]:
            name = self.compiler.vocabulary.token_name(token)
            name = {128008: "<|eom_id|>", 128010: "<|python_tag|>"}.get(token, name) if name else ""
            result += [part for letter in name for part in self.encode(letter)] or [token]
        return result + tokens[-1:]


def to_json(value):
    return json.dumps(value, ensure_ascii=False)


@functools.cache
def hugging_face(folder, *stops):
    path = Path(DATA, "tokenizers", folder)
    tokenizer = pytest.importorskip("tokenizers").Tokenizer.from_file(str(path / "tokenizer.json"))
    vocabulary = guideway.Vocabulary.from_file(path, eos_token_ids=stops or None)

    def render(message):
        environment = pytest.importorskip("jinja2").Environment()
        environment.filters["tojson"] = to_json
        config = json.loads((path / "tokenizer_config.json").read_text(encoding="utf-8"))
        template = environment.from_string(config["chat_template"])
        user = {"role": "user", "content": "Weather?"}
        prompt = template.render(messages=[user], add_generation_prompt=True)
        whole = template.render(messages=[user, {"role": "assistant", **message}])
        assert whole.startswith(prompt)
        return whole.removeprefix(prompt).removesuffix("\n")

    return Model(
        guideway.Compiler(vocabulary),
        lambda text: tokenizer.encode(text, add_special_tokens=False).ids,
        render,
    )


def hermes(name, arguments):
    model = hugging_face("qwen3")
    calls = [{"name": GOOD[0], "arguments": GOOD[1]}, {"name": name, "arguments": arguments}]
    message = {"content": "Let me see.", "reasoning_content": "Look it up.", "tool_calls": calls}
    return model, model.encode(model.render(message))


def qwen3_coder(name, arguments):
    model = hugging_face("qwen3")
    members = "".join(f"<parameter={k}>\n{v}\n</parameter>\n" for k, v in arguments.items())
    text = f"Let me see.\n\n<tool_call>\n<function={name}>\n{members}</function>\n</tool_call>"
    return model, model.encode(text + "<|im_end|>")


def llama3(name, arguments):
    model = hugging_face("llama3", 128008, 128009)
    return model, [128010, *model.encode(to_json({"name": name, "parameters": arguments})), 128008]


def deepseek_v3(name, arguments):
    model = hugging_face("deepseek_v3")
    # Its template closes the section only after a second call.
    calls = [
        {"type": "function", "function": {"name": call[0], "arguments": to_json(call[1])}}
        for call in (GOOD, (name, arguments))
    ]
    return model, model.encode(model.render({"content": None, "tool_calls": calls}))


def deepseek_v3_1(name, arguments):
    model = hugging_face("deepseek_v3")
    call = f"<｜tool▁call▁begin｜>{name}<｜tool▁sep｜>{to_json(arguments)}<｜tool▁call▁end｜>"
    return model, [*model.encode(f"<｜tool▁calls▁begin｜>{call}<｜tool▁calls▁end｜>"), 1]


def harmony(name, arguments):
    model = hugging_face("gptoss", 200002, 200012)
    return model, model.encode(
        "<|channel|>analysis<|message|>Look it up.<|end|><|start|>assistant<|channel|>commentary "
        f"to=functions.{name} <|constrain|>json<|message|>{to_json(arguments)}<|call|>"
    )


@functools.cache
def tekken():
    module = pytest.importorskip("mistral_common.tokens.tokenizers.mistral")
    instruct = module.MistralTokenizer.v3(is_tekken=True).instruct_tokenizer
    tokenizer = instruct.tokenizer
    controls = range(tokenizer.num_special_tokens)
    tokens = [tokenizer.id_to_piece(token) for token in controls]
    tokens += map(tokenizer.id_to_byte_piece, range(len(controls), tokenizer.n_words))
    vocabulary = guideway.Vocabulary.from_tokens(
        tokens, eos_token_ids=[tokenizer.eos_id], control_token_ids=list(controls)
    )
    encode = functools.partial(tokenizer.encode, bos=False, eos=False)
    return Model(guideway.Compiler(vocabulary), encode), instruct


def mistral(name, arguments):
    model, instruct = tekken()
    messages = pytest.importorskip("mistral_common.protocol.instruct.messages")
    call = {"id": "abc123XYZ", "function": {"name": name, "arguments": to_json(arguments)}}
    message = messages.AssistantMessage(tool_calls=[call])
    return model, instruct.encode_assistant_message(message, is_before_last_user_message=False)


def finishes(constraint, tokens):
    end = follow(constraint, tokens)
    return end is not None and end.is_finished()


@pytest.mark.parametrize(
    "write", [hermes, qwen3_coder, llama3, deepseek_v3, deepseek_v3_1, harmony, mistral]
)
def test_accepts_only_a_valid_call(write):
    model, tokens = write(*GOOD)
    constraint = model.compiler.tools(TOOLS, write.__name__)
    assert finishes(constraint, tokens)
    assert model.spelled(tokens) != tokens
    for output in (tokens, model.spelled(tokens)):
        call = model.compiler.read_reply(output, TOOLS, write.__name__).calls[-1]
        assert (call.name, json.loads(call.arguments)) == GOOD
    for bad in BAD:
        tokens = write(*bad)[1]
        assert not finishes(constraint, tokens)
        assert not finishes(constraint, model.spelled(tokens))
