"""A server with SmolLM2, as a client sees it."""

import json
import os
import re

import pytest

pytest.importorskip("openai")

import checkpoints
import served
from server import IS_VLLM, serve

WEATHER = {
    "name": "get_weather",
    "strict": True,
    "parameters": {
        "type": "object",
        "properties": {"city": {"type": "string"}, "unit": {"enum": ["celsius", "fahrenheit"]}},
        "required": ["city", "unit"],
        "additionalProperties": False,
    },
}
TOOLS = [{"type": "function", "function": WEATHER}]
STORY = {"type": "object", "properties": {"story": {"type": "string"}}, "required": ["story"]}
ITEMS = int(os.environ.get("GUIDEWAY_LIVE_ITEMS", 2))
TELL = "Tell a very long story, as JSON."


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    flags = ["--reasoning-parser=qwen3", '--default-chat-template-kwargs={"enable_thinking":false}']
    if IS_VLLM:
        flags += ["--enable-auto-tool-choice", "--tool-call-parser=hermes"]
        flags += ['--speculative-config={"method":"guideway"}']
    else:
        flags += ["--tool-call-parser=qwen", "--enable-strict-thinking"]
    with serve(checkpoints.write_smollm(tmp_path_factory.mktemp("smollm")), {}, *flags) as server:
        yield server


def as_format(schema):
    return {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}}


@pytest.mark.parametrize(
    ("options", "is_valid"),
    [
        ({"response_format": as_format(served.SCHEMA)}, served.fits_schema),
        ({"response_format": served.TAG}, served.fits_tag),
        ({"constraint": {"regex": served.DATE}}, served.is_date),
        ({"constraint": {"grammar": served.GBNF}}, served.is_date),
        ({"constraint": {"grammar": served.LARK}}, served.is_date),
    ],
)
def test_each_kind_of_constraint(server, options, is_valid):
    [choice] = server.chat("Extract the person as JSON: Ada is 36 years old.", **options).choices
    assert choice.finish_reason == "stop"
    assert is_valid(choice.message.content)


def test_json_mode(server):
    reply = server.chat(response_format={"type": "json_object"}, in_time=True, max_tokens=20)
    assert isinstance(json.loads(reply.choices[0].message.content), dict)


def test_several_samples_in_a_stream(server):
    texts, reasons = ["", "", ""], set()
    options = {"n": 3, "temperature": 1, "stream": True, "max_tokens": 200}
    for chunk in server.chat(response_format=as_format(served.SCHEMA), **options):
        for choice in chunk.choices:
            texts[choice.index] += choice.delta.content or ""
            reasons.add(choice.finish_reason)
    assert reasons == {None, "stop"}
    assert all(map(served.fits_schema, texts))


@pytest.mark.parametrize(
    "choice", ["auto", "required", {"type": "function", "function": {"name": "get_weather"}}]
)
def test_a_tool_call(server, choice):
    options = {"tools": TOOLS, "tool_choice": choice, "parallel_tool_calls": False}
    call = server.chat("Weather in Paris?", **options).choices[0].message.tool_calls[0].function
    assert call.name == "get_weather"
    assert json.loads(call.arguments) == {"city": "Paris", "unit": "celsius"}


def test_without_a_budget_an_output_is_cut_off(server):
    [choice] = server.chat(TELL, response_format=as_format(STORY), max_tokens=12).choices
    assert choice.finish_reason == "length"
    with pytest.raises(json.JSONDecodeError):
        json.loads(choice.message.content)


def test_a_budget_ends_an_output_in_time_and_says_so(server):
    options = {"max_tokens": 12, "in_time": True, "extra": {"skip_special_tokens": False}}
    [choice] = server.chat(TELL, response_format=as_format(STORY), logprobs=True, **options).choices
    assert choice.finish_reason == "length"
    assert json.loads(choice.message.content)["story"]


def test_a_budget_that_changes_nothing_is_not_reported(server):
    [choice] = server.chat(constraint={"regex": served.DATE}, in_time=True).choices
    assert choice.finish_reason == "stop"


@pytest.mark.parametrize("stream", [False, True])
def test_a_shortened_tool_call_does_not_look_whole(server, stream):
    city = "Llanfairpwllgwyngyllgogerychwyrndrobwllllantysiliogogogoch"
    options = {"tools": TOOLS, "tool_choice": "required", "in_time": True, "max_tokens": 44}
    reply = server.chat(f"Weather in {city}?", stream=stream, **options)
    choices = [choice for chunk in (reply if stream else [reply]) for choice in chunk.choices]
    calls = [
        c for each in choices for c in (each.delta if stream else each.message).tool_calls or ()
    ]
    arguments = json.loads("".join(call.function.arguments or "" for call in calls))
    assert choices[-1].finish_reason == "length"
    assert arguments.keys() == {"city", "unit"}


@pytest.mark.parametrize("in_time", [False, True])
def test_an_answer_after_reasoning(server, in_time):
    extra = {"chat_template_kwargs": {"enable_thinking": True}, "skip_special_tokens": False}
    extra |= {"thinking_token_budget": 6} if IS_VLLM else {"custom_params": {"thinking_budget": 6}}
    schema, room = (STORY, 20) if in_time else (served.SCHEMA, 60)
    options = {"extra": extra, "in_time": in_time, "max_tokens": room}
    [choice] = server.chat(TELL, response_format=as_format(schema), **options).choices
    assert choice.message.model_extra["reasoning" if IS_VLLM else "reasoning_content"]
    assert json.loads(choice.message.content).keys() == schema["properties"].keys()
    assert choice.finish_reason == ("length" if in_time else "stop")


def hermes_tag(tools):
    """What vLLM makes of a required call, with the task's own prompt in place of its template's."""
    from vllm.entrypoints.openai.chat_completion.protocol import ChatCompletionToolsParam
    from vllm.tool_parsers.structural_tag_registry import get_model_structural_tag

    strict = [ChatCompletionToolsParam(function=t["function"] | {"strict": True}) for t in tools]
    return get_model_structural_tag("hermes", strict, "required", False).model_dump()


@pytest.mark.skipif(not IS_VLLM, reason="SGLang cannot check drafts on a CPU")
def test_drafts_at_least_halve_the_steps(server):
    from bench.answers.prompts import messages
    from bench.answers.tasks import generate

    def steps():
        text = server.client.get(f"{server.url}/metrics", cast_to=str)
        return float(re.search(r"^vllm:iteration_tokens_total_count\S* (.*)", text, re.M)[1])

    for task in ("extraction", "tools"):
        before, tokens = steps(), 0
        for i, item in enumerate(generate(task, 3, ITEMS)):
            form = hermes_tag(item.tools) if item.tools else as_format(item.schema)
            options = {"response_format": form, "max_tokens": item.max_tokens, "in_time": True}
            tokens += server.chat(messages(item, i % 2 == 0), **options).usage.completion_tokens
        print(f"{task}: {tokens} tokens in {steps() - before} steps")
        assert 0 < steps() - before <= tokens / 2
