"""The patched llama-server, as OpenAI's client sees it."""

import itertools
import json
import re
import time
from concurrent.futures import ThreadPoolExecutor

import jsonschema
import openai
import pytest
from cases import (
    ADA,
    BEYOND_GBNF,
    FAILS_LATE,
    PERSON,
    TOOLS,
    WEATHER,
    pigeonholes,
    response_format,
    weather_chat,
)

IN_TIME = {"guideway_finish_in_time": True}
STORY = {
    "type": "object",
    "properties": {"story": {"type": "string", "minLength": 1}, "stars": {"type": "integer"}},
    "required": ["story", "stars"],
}
WORD, PATTERN, WHOLE_PATTERN = 1, 2, 3  # llama.cpp's types of trigger.


def valid(text, schema):
    value = json.loads(text)
    jsonschema.validate(value, schema)
    return value


def content(reply, finish_reason="stop"):
    (choice,) = reply.choices
    assert choice.finish_reason == finish_reason
    return choice.message.content


def weather_arguments(reply):
    (choice,) = reply.choices
    assert choice.finish_reason == "tool_calls"
    (call,) = choice.message.tool_calls
    assert call.function.name == "get_weather"
    return valid(call.function.arguments, WEATHER)


def deltas(stream):
    return [chunk.choices[0] for chunk in stream if chunk.choices]


def refused(reason):
    return pytest.raises(openai.BadRequestError, match=reason)


def test_a_schema_gives_the_models_answer(server):
    reply = server.chat(ADA, response_format=response_format(PERSON))
    assert valid(content(reply), PERSON) == {"name": "Ada", "age": 36}


@pytest.mark.parametrize("schema", BEYOND_GBNF.values(), ids=BEYOND_GBNF)
def test_a_schema_arrives_as_a_schema(server, schema):
    valid(content(server.chat(ADA, response_format=response_format(schema))), schema)
    valid(server.complete(ADA, {"json_schema": schema}).choices[0].text, schema)


def test_json_object(server):
    reply = server.chat(ADA, IN_TIME, response_format={"type": "json_object"}, max_tokens=20)
    valid(reply.choices[0].message.content, {"type": "object"})


def test_the_responses_api(server):
    schema = BEYOND_GBNF["multipleOf"]
    text = {"format": {"type": "json_schema", "name": "answer", "schema": schema}}
    reply = server.client.responses.create(model="model", input=ADA, text=text, temperature=0)
    valid(reply.output_text, schema)


def test_a_null_grammar_does_not_hide_a_schema(server):
    reply = server.complete(ADA, {"json_schema": {"const": 5}, "grammar": None})
    assert reply.choices[0].text == "5"


@pytest.mark.parametrize(
    ("grammar", "pattern"),
    [
        ('root ::= "yes" | "no"', "yes|no"),
        ('root ::= sum "="\nsum ::= sum "+" [0-9] | [0-9]', r"\d(\+\d)*="),  # Left recursion.
        (r'root ::= Regex("[A-Z]{3}-\\d{2}")', r"[A-Z]{3}-\d\d"),
        ('start: "age " INT\nINT: /[0-9]{1,3}/', r"age \d{1,3}"),
    ],
)
def test_grammars(server, grammar, pattern):
    assert re.fullmatch(pattern, content(server.chat(ADA, {"grammar": grammar})))


def test_no_space_leads_on_a_sentencepiece_vocabulary(sentencepiece_server):
    server = sentencepiece_server
    (space_yes,) = server.tokens("yes")
    options = {"logit_bias": {str(space_yes): 100}}
    assert server.complete("Well?", max_tokens=1, **options).choices[0].text == " yes"
    reply = server.complete("Well?", {"grammar": 'root ::= "yes"'}, **options)
    assert reply.choices[0].text == "yes"


@pytest.mark.parametrize("choice", ["auto", "required"])
def test_tools(server, choice):
    options = {"tools": TOOLS, "tool_choice": choice, "parallel_tool_calls": False}
    assert weather_arguments(server.chat(weather_chat("Paris"), **options))["city"] == "Paris"


def test_a_tool_need_not_be_called(server):
    grammar_is_lazy = server.chat("Say hello.", tools=TOOLS, max_tokens=4)
    assert grammar_is_lazy.choices[0].message.content
    assert not grammar_is_lazy.choices[0].message.tool_calls


def test_a_streamed_tool_call(server):
    stream = server.chat(weather_chat("Paris"), tools=TOOLS, parallel_tool_calls=False, stream=True)
    choices = deltas(stream)
    calls = [call for choice in choices for call in choice.delta.tool_calls or []]
    assert len(calls) > 1
    assert choices[-1].finish_reason == "tool_calls"
    valid("".join(call.function.arguments or "" for call in calls), WEATHER)


def test_arguments_in_xml_keep_their_schemas_and_references(thinking_server):
    extra = {"chat_template_kwargs": {"enable_thinking": False}}
    options = {"tools": TOOLS, "tool_choice": "required", "parallel_tool_calls": False}
    reply = thinking_server.chat(weather_chat("Paris"), extra, **options)
    assert weather_arguments(reply)["city"] == "Paris"


@pytest.mark.parametrize(
    ("kind", "value"), [(WORD, " 3, "), (PATTERN, r"2,( 3, )"), (WHOLE_PATTERN, r".*( 3, )4?")]
)
def test_a_clients_trigger(server, kind, value):
    extra = {"grammar": 'root ::= " 3, " "4"? "stop"', "grammar_lazy": True}
    extra["grammar_triggers"] = [{"type": kind, "value": value}]
    reply = server.complete("Count to ten: 1,", extra, max_tokens=20)
    assert re.fullmatch(" 2, 3, 4?stop", reply.choices[0].text)


def test_reasoning_comes_before_the_schema(thinking_server):
    extra = {"reasoning_budget_tokens": 12}
    reply = thinking_server.chat(ADA, extra, response_format=response_format(PERSON))
    assert reply.choices[0].message.reasoning_content
    valid(content(reply), PERSON)


def test_a_stream(server):
    choices = deltas(server.chat(ADA, response_format=response_format(PERSON), stream=True))
    assert len(choices) > 5
    assert choices[-1].finish_reason == "stop"
    valid("".join(choice.delta.content or "" for choice in choices), PERSON)


def test_each_of_n_choices_has_its_own_position(server):
    extra = {"grammar": 'root ::= [a-z]{6} "-" [0-9]{3}'}
    reply = server.chat("Make up a code.", extra, n=3, temperature=1.5, seed=1)
    texts = {choice.message.content for choice in reply.choices}
    assert len(texts) == 3
    assert all(re.fullmatch(r"[a-z]{6}-\d{3}", text) for text in texts)


@pytest.mark.parametrize("temperature", [0, 1])
def test_drafts_are_taken_only_where_they_fit(drafting_server, temperature):
    options = {"tools": TOOLS, "parallel_tool_calls": False, "temperature": temperature, "seed": 1}
    reply = drafting_server.chat(weather_chat("Paris"), tool_choice="required", **options)
    weather_arguments(reply)
    assert 0 < reply.timings["draft_n_accepted"] < reply.timings["draft_n"]


def test_a_draft_may_cross_a_trigger(drafting_server):
    reply = drafting_server.chat(weather_chat("Paris"), tools=TOOLS, parallel_tool_calls=False)
    weather_arguments(reply)
    assert reply.timings["draft_n_accepted"] > 0


def test_a_client_that_leaves_frees_its_slot(server):
    extra = {"grammar": 'root ::= "la "{5000}'}
    with server.chat("Sing.", extra, max_tokens=900, stream=True) as stream:
        assert len(list(itertools.islice(stream, 4))) == 4
    server.wait_until_idle(5)
    assert content(server.chat(ADA, {"grammar": 'root ::= "next"'})) == "next"


def test_the_budget_is_off_unless_asked_for(server):
    reply = server.chat("Tell a long story.", response_format=response_format(STORY), max_tokens=16)
    with pytest.raises(json.JSONDecodeError):
        json.loads(content(reply, "length"))


@pytest.mark.parametrize("name", ["server", "drafting_server"])
def test_a_shortened_output_is_whole_and_says_so(request, name):
    options = {"response_format": response_format(STORY), "max_tokens": 16}
    reply = request.getfixturevalue(name).chat("Tell a long story.", IN_TIME, **options)
    valid(content(reply, "length"), STORY)
    assert reply.usage.completion_tokens <= 16


def test_an_ample_budget_changes_nothing(server):
    options = {"response_format": response_format(PERSON), "max_tokens": openai.omit}
    assert json.loads(content(server.chat(ADA, IN_TIME, **options))) == {"name": "Ada", "age": 36}


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    ("extra", "reason"),
    [
        ({"grammar": 'root ::= "a" ('}, r"Guideway: .*line 1"),
        ({"grammar": "root ::= missing"}, "Guideway: .*missing"),
        ({"grammar": 5}, "grammar"),
        ({"response_format": response_format({"type": "prose"})}, "Guideway: .*/type"),
        ({"response_format": response_format({"pattern": r"(a)\1"})}, "Guideway: .*/pattern"),
        ({"response_format": response_format({"enum": []})}, "Guideway: "),
        ({"response_format": response_format("a person")}, "must be an object"),
        (
            {
                "tools": [
                    {"type": "function", "function": {"name": "f", "parameters": {"$ref": "#/x"}}}
                ]
            },
            "Guideway: .*#/x",
        ),
        ({"json_schema": STORY, "max_tokens": 2, **IN_TIME}, "Guideway: .*max_tokens"),
        ({"json_schema": STORY, "guideway_finish_in_time": "yes"}, "boolean"),
    ],
)
def test_bad_input_is_the_clients_error(server, extra, reason, stream):
    with refused(reason):
        server.chat(ADA, extra, stream=stream)


@pytest.mark.parametrize(
    ("triggers", "reason"),
    [
        ([{"type": PATTERN, "value": "("}], "malformed"),
        ([{"type": 0, "value": "", "token": 10**6}], "not in the vocabulary"),
        ([{"type": 9, "value": "a"}], "type 9"),
        ([{"type": WORD, "value": " 3, "}], "does not fit the constraint:  3, "),
        ([{"type": PATTERN, "value": "(.|.|.|.)*!"}], "too much work"),
    ],
)
def test_a_bad_trigger_is_the_clients_error(server, triggers, reason):
    extra = {"grammar": 'root ::= "other"', "grammar_lazy": True, "grammar_triggers": triggers}
    with refused(reason):
        server.complete("Count to ten: 1,", extra)


@pytest.mark.parametrize("name", ["server", "drafting_server"])
def test_a_failure_in_mid_output_ends_only_its_request(request, name):
    server = request.getfixturevalue(name)
    with ThreadPoolExecutor() as pool:
        other = pool.submit(server.chat, ADA, response_format=response_format(PERSON))
        with refused("Guideway: .*step_work"):
            server.chat(ADA, {"grammar": FAILS_LATE}, n=2)
        valid(content(other.result()), PERSON)


def test_a_failure_in_mid_stream_is_an_error_event(server):
    stream = server.chat(ADA, {"grammar": FAILS_LATE}, stream=True)
    choices = []
    with pytest.raises(openai.APIError, match="Guideway: .*step_work"):
        choices.extend(chunk.choices[0] for chunk in stream)
    assert "".join(choice.delta.content or "" for choice in choices).startswith("So far so good")
    assert not any(choice.finish_reason for choice in choices)


def test_a_hard_compile_holds_up_no_stream(sentencepiece_server):
    server = sentencepiece_server

    def hard():
        start = time.monotonic()
        with refused("compile_work"):
            server.complete("Well?", {"json_schema": pigeonholes(14)})
        return time.monotonic() - start

    server.complete("Well?", {"grammar": 'root ::= "warm"'})
    with ThreadPoolExecutor() as pool:
        compiling = pool.submit(hard)
        times = [time.monotonic()]
        while not compiling.done():
            stream = server.complete("Well?", {"grammar": "root ::= [a-z]{200}"}, stream=True)
            times.extend(time.monotonic() for _ in stream)
    assert max(b - a for a, b in itertools.pairwise(times)) < compiling.result() / 2
