"""Each model's own chat template renders a turn, which its format must accept and read back.

The templates are llama.cpp's copies, in the folder `templates` of the outside test data.
"""

import json
import os
import re
from pathlib import Path

import jinja2
import pytest
from test_formats import walker_for

import guideway

FOLDER = Path(os.environ.get("GUIDEWAY_TEST_DATA", ""), "templates")
pytestmark = pytest.mark.skipif(not FOLDER.is_dir(), reason="the chat templates are missing")

# A template's name, its format, and the stop token with which it ends a turn.
MODELS = """
Qwen-Qwen3-0.6B hermes <|im_end|>
Qwen-Qwen2.5-7B-Instruct hermes <|im_end|>
Qwen-QwQ-32B hermes <|im_end|>
NousResearch-Hermes-2-Pro-Llama-3-8B-tool_use hermes <|im_end|>
NousResearch-Hermes-3-Llama-3.1-8B-tool_use hermes <|im_end|>
Bielik-11B-v3.0-Instruct hermes <|im_end|>
MiMo-VL hermes <|im_end|>
ibm-granite-granite-4.1 hermes <|end_of_text|>
Qwen3-Coder qwen3_coder <|im_end|>
Qwen3.5-4B qwen3_coder <|im_end|>
NVIDIA-Nemotron-3-Nano-30B-A3B-BF16 qwen3_coder <|im_end|>
StepFun3.5-Flash qwen3_coder <|im_end|>
LFM3 qwen3_coder <|im_end|>
meta-llama-Llama-3.1-8B-Instruct llama3 <|eot_id|>
meta-llama-Llama-3.2-3B-Instruct llama3 <|eot_id|>
meta-llama-Llama-3.3-70B-Instruct llama3 <|eot_id|>
LFM2.5-8B-A1B lfm2 <|im_end|>
mistralai-Mistral-Nemo-Instruct-2407 mistral <eos>
Mistral-Small-3.2-24B-Instruct-2506 mistral_v11 <eos>
mistralai-Ministral-3-14B-Reasoning-2512 mistral_v11 <eos>
unsloth-mistral-Devstral-Small-2507 mistral_v11 <eos>
deepseek-ai-DeepSeek-R1-Distill-Qwen-32B deepseek_v3 <｜end▁of▁sentence｜>
deepseek-ai-DeepSeek-V3.1 deepseek_v3_1 <｜end▁of▁sentence｜>
deepseek-ai-DeepSeek-V3.2 deepseek_v3_2 <｜end▁of▁sentence｜>
deepseek-ai-DeepSeek-V4 deepseek_v4 <｜end▁of▁sentence｜>
deepseek-ai-DeepSeek-V4-Flash-0731 deepseek_v4 <｜end▁of▁sentence｜>
openai-gpt-oss-120b harmony <eos>
GLM-4.6 glm <eos>
GLM-4.7-Flash glm <eos>
inclusionai-ling-3.0-flash glm <|role_end|>
poolside-Laguna-S-2.1 glm </assistant>
MiniMax-M2 minimax_m2 [e~[
MiniMax-M3 minimax_m3 [e~[
Kimi-K2-Instruct kimi_k2 <|im_end|>
Kimi-K2-Thinking kimi_k2 <|im_end|>
moonshotai-Kimi-K2 kimi_k2 <|im_end|>
Kimi-K3 kimi_k3 <|end_of_msg|>
google-gemma-4-31B-it gemma4 <turn|>
CohereForAI-c4ai-command-r7b-12-2024-tool_use command_a <|END_OF_TURN_TOKEN|>
Cohere2MoE command_a <|END_OF_TURN_TOKEN|>
"""


def typed(kind, **more):
    return {"type": kind, "description": "A value.", **more}


PROPERTIES = {
    "code": typed("string"),
    "zip": typed("string"),
    "blank": typed("string"),
    "unit": typed("string", enum=["°C", "°F"]),
    "price": typed("number"),
    "deep": typed("boolean"),
    "limit": {"anyOf": [typed("string"), typed("null")], "description": "A value."},
    "stops": typed(
        "array", items=typed("object", properties={"at": typed("integer"), "ok": typed("boolean")})
    ),
    "names": typed("object", additionalProperties=typed("string")),
    "none": typed("array", items=typed("string")),
}
ARGUMENTS = {
    "code": 'if (a < b) {\n  puts("it\'s São Paulo\\n");\n}',
    "zip": "10115",
    "blank": "",
    "unit": "°C",
    "price": -1.5,
    "deep": True,
    "limit": None,
    "stops": [{"at": 1, "ok": False}, {"at": 2}],
    "names": {"en": "7"},
    "none": [],
}
TOOLS = [
    {"type": "function", "function": {"name": name, "description": "A tool.", "parameters": schema}}
    for name, schema in {
        "plan": typed("object", properties=PROPERTIES, required=["zip"]),
        "plan_more": typed("object", properties={}, required=[]),
    }.items()
]


def refuse(message):
    raise jinja2.TemplateError(message)


def load(name):
    """As Transformers sets Jinja up."""
    environment = jinja2.Environment(
        trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
    )
    environment.filters["tojson"] = lambda value, **options: json.dumps(
        value, **{"ensure_ascii": False, **options}
    )
    environment.globals |= {"raise_exception": refuse, "strftime_now": lambda _: "today"}
    source = (FOLDER / f"{name}.jinja").read_text("utf-8")
    return environment.from_string(re.sub(r"{%-? *(end)?generation *-?%}", "", source))


def render(template, tool_format, stop, message):
    """What the model writes after the prompt, and whether that prompt has opened its thinking."""
    user = {"role": "user", "content": "QUESTION"}
    settings = {"tools": TOOLS, "bos_token": "", "eos_token": "<eos>", "enable_thinking": True}
    prompt, whole = (
        template.render(
            messages=messages, add_generation_prompt=len(messages) == 1, **settings
        ).split("QUESTION")[-1]
        for messages in ([user], [user, {"role": "assistant", **message}])
    )
    # A template may render a past turn with less thinking than its prompt opens.
    shared = len(os.path.commonprefix([prompt, whole]))
    opening = tool_format.reasoning.removeprefix("${newline}").split("${")[0].rstrip()
    start = prompt.rfind(opening) if opening else -1
    if start < 0 or shared >= start + len(opening):
        assert shared >= len(prompt.rstrip()) or start >= 0
        turn = whole[shared if start < 0 else start + len(opening) :]
        return turn.split(stop)[0], start >= 0
    turn = whole[start:].split(stop)[0]
    return turn, turn.startswith(tool_format.reasoning.split("${text}")[1].split("${")[0])


def encode(walker, text):
    """Each marker is its token, and all else is bytes."""
    pattern = "|".join(map(re.escape, sorted(walker.markers, key=len, reverse=True)))
    pieces = re.split(f"({pattern})", text)
    return [
        token
        for index, piece in enumerate(pieces)
        for token in ([walker.tokens.index(piece.encode())] if index % 2 else piece.encode())
    ]


def check(name, format_name, stop, message, calls):
    walker = walker_for(format_name, "added")
    text, has_started = render(load(name), walker.format, stop, message)
    options = {"thinking": "started" if has_started else "optional"}
    tokens = [*encode(walker, text), walker.stop]
    matcher = guideway.Matcher(walker.compiler.tools(TOOLS, format_name, **options))
    count = matcher.count_valid(tokens)
    assert count == len(tokens), b"".join(walker.tokens[token] for token in tokens[: count + 1])
    reply = walker.compiler.read_reply(tokens, TOOLS, format_name, **options)
    assert [(call.name, json.loads(call.arguments)) for call in reply.calls] == calls
    assert reply.content.strip() == ("ANSWER" if "ANSWER" in text else "")
    assert reply.reasoning.strip() == ("THOUGHT" if "THOUGHT" in text else "")


@pytest.mark.parametrize(
    ("name", "format_name", "stop"), [line.split() for line in MODELS.strip().split("\n")]
)
def test_a_rendered_turn_is_accepted_and_read_back(name, format_name, stop):
    thought = dict.fromkeys(["reasoning_content", "reasoning", "thinking"], "THOUGHT")
    check(name, format_name, stop, {"content": "ANSWER", **thought}, [])

    # MiniMax M3's template leaves out a null.
    arguments = {
        key: value
        for key, value in ARGUMENTS.items()
        if value is not None or format_name != "minimax_m3"
    }
    if format_name == "lfm2":  # Its template escapes nothing, so a quote would have two meanings.
        arguments["code"] = 'if (a < b) {\n\tputs("São Paulo");\n}'
    calls = [("plan", arguments), ("plan_more", {})][
        : 1 if format_name in ("llama3", "harmony") else 2
    ]
    listed = [
        {
            "id": f"abc12345{index}",
            "type": "function",
            "function": {"name": call[0], "arguments": call[1]},
        }
        for index, call in enumerate(calls)
    ]
    check(name, format_name, stop, {"content": "", "tool_calls": listed, **thought}, calls)
    if format_name != "harmony":  # Its template takes a preamble for thinking.
        check(
            name, format_name, stop, {"content": "ANSWER", "tool_calls": listed, **thought}, calls
        )
