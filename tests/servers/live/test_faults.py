"""A server with a quick, random model, under bad input and under load."""

import json
import os
import random
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

openai = pytest.importorskip("openai")

import checkpoints
import jsonschema
import served
from server import IS_VLLM, serve

REQUESTS = int(os.environ.get("GUIDEWAY_LIVE_REQUESTS", 50))
SETTINGS = {"finish_in_time": True, "whitespace": "compact", "cache_bytes": 32 << 20}
HARD_TO_STEP = "go (" + "|".join(f".*{letter}.{{20}}" for letter in "etaoinshr") + ")x{99}"
HARD_TO_COMPILE = "(?=.*a.{30}$)(?=.*b.{30}$).*"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = checkpoints.write_random_model(tmp_path_factory.mktemp("random"))
    with serve(folder, SETTINGS, *["--async-scheduling"] * IS_VLLM) as server:
        yield server
        assert text_of(server.chat(constraint={"regex": "up"})) == "up"


def as_format(schema):
    return {"type": "json_schema", "json_schema": {"name": "answer", "schema": schema}}


def text_of(reply):
    return reply.choices[0].message.content


def refusal(server, **options):
    """The message of a request that must fail. In a stream it may come after the status."""
    with pytest.raises(openai.APIError) as caught:
        list(server.chat(**options))
    assert options.get("stream") or caught.value.status_code == 400
    return caught.value.message


def test_no_space_comes_before_a_choice(server):
    constraint = {"choice": ["yes", "no"]} if IS_VLLM else {"regex": "yes|no"}
    reply = server.chat(constraint=constraint, n=24, temperature=1)
    assert {choice.message.content for choice in reply.choices} == {"yes", "no"}


def test_the_operator_s_settings_hold(server):
    schema = {"type": "array", "items": {"type": "boolean"}, "minItems": 2}
    reply = server.chat(response_format=as_format(schema), n=8, temperature=1, max_tokens=12)
    for choice in reply.choices:
        assert re.fullmatch(r"\[(true|false)(,(true|false))+\]", choice.message.content)


def test_a_request_may_turn_the_budget_off(server):
    [choice] = server.chat(constraint={"regex": "[a-z]{400}"}, max_tokens=4, in_time=False).choices
    assert choice.finish_reason == "length"


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"response_format": as_format({"$ref": "#/absent"})}, "absent"),
        ({"constraint": {"regex": "a("}}, "column"),
        ({"constraint": {"grammar": "root ::= absent"}}, "absent"),
        ({"constraint": {"regex": "[a-z]{400}"}, "max_tokens": 4}, "max_tokens"),
        ({"constraint": {"regex": "a"}, "in_time": "soon"}, "true or false"),
    ],
)
def test_a_bad_request_gets_the_reason(server, options, message, stream):
    assert message in refusal(server, stream=stream, **options)


@pytest.mark.parametrize("stream", [False, True])
def test_a_stop_token_that_the_constraint_needs_fails_one_request(server, stream):
    from transformers import AutoTokenizer

    dots = AutoTokenizer.from_pretrained(server.log.parent).convert_tokens_to_ids([".", "<0x2E>"])
    options = {"extra": {"stop_token_ids": dots}, "in_time": False, "stream": stream}
    assert "stop token" in refusal(server, constraint={"regex": r"a\.b\.c"}, **options)


@pytest.mark.parametrize("extra", [{"ignore_eos": True}, {"min_tokens": 2}])
def test_options_that_keep_an_output_going(server, extra):
    assert text_of(server.chat(constraint={"regex": "a b c"}, extra=extra)) == "a b c"


def test_what_is_unenforced_is_logged(server):
    schema = {"$schema": "http://json-schema.org/draft-07/schema#", "const": 1, "nullable": True}
    assert text_of(server.chat(response_format=as_format(schema))) == "1"
    assert re.search("unenforced.*/nullable", server.log.read_text())


def test_a_client_may_go_away(server):
    for _ in range(5):
        with server.chat(constraint={"regex": "[a-z ]{900,}"}, max_tokens=1500, stream=True) as s:
            next(iter(s))
    assert served.is_date(text_of(server.chat(constraint={"regex": served.DATE})))


@pytest.mark.parametrize(
    ("regex", "limit"), [(HARD_TO_STEP, "step_work"), (HARD_TO_COMPILE, "compile_work")]
)
def test_a_hard_request_fails_alone_and_another_goes_on(server, regex, limit):
    arrivals, is_over = [], threading.Event()

    def listen():
        with server.chat(constraint={"regex": "[a-z ]{9000}"}, max_tokens=1900, stream=True,
                         in_time=False) as stream:  # fmt: skip
            for _ in stream:
                arrivals.append(time.monotonic())
                if is_over.is_set():
                    return True

    with ThreadPoolExecutor() as pool:
        listener = pool.submit(listen)
        while len(arrivals) < 5 and not listener.done():
            time.sleep(0.01)
        message = refusal(server, constraint={"regex": regex}, n=8, temperature=1, in_time=False)
        is_over.set()
        assert listener.result()
    assert limit in message
    gaps = sorted(b - a for a, b in zip(arrivals[4:], arrivals[5:], strict=False))
    print(f"gaps in the other stream: median {gaps[len(gaps) // 2]:.3f} s, most {gaps[-1]:.3f} s")


def mixed_request(seed):
    """A request's options, and the check of its output. With no check, it must be refused."""
    pick = random.Random(seed)
    word = "".join(pick.choices("abcdefgh", k=6))
    if seed % 10 == 9:
        regex = pick.choice([HARD_TO_STEP, HARD_TO_COMPILE, "(", "[z-a]"])
        return {"constraint": {"regex": f"{regex}{word}"}, "in_time": False}, None
    if seed % 3 == 0:
        regex = f"{word}-[0-9]{{{pick.randint(1, 4)}}}( [A-Z][a-z]+)*"
        return {"constraint": {"regex": regex}}, lambda text: re.fullmatch(regex, text)
    if seed % 9 == 1:
        grammar = f'root ::= "(" root ")" | "{word}"'
        return {"constraint": {"grammar": grammar}}, lambda text: text == nested(word, text)
    value = pick.choice(
        [
            {"type": "string", "maxLength": pick.randint(1, 99)},
            {"type": "integer", "minimum": pick.randint(-99, 99)},
            {"type": "array", "items": {"enum": [1, 2, word]}, "uniqueItems": True},
        ]
    )
    schema = {"type": "object", "properties": {word: value}, "required": [word]}
    validator = jsonschema.Draft202012Validator(schema)
    return {"response_format": as_format(schema)}, lambda text: validator.is_valid(json.loads(text))


def nested(word, text):
    return "(" * text.count("(") + word + ")" * text.count("(")


def test_mixed_requests_leave_valid_outputs_and_flat_memory(server):
    def send(seed):
        options, is_valid = mixed_request(seed)
        options |= {"temperature": 1, "max_tokens": 20}
        if is_valid is None:
            return refusal(server, **options)
        assert is_valid(text := text_of(server.chat(**options))), (options, text)

    sizes = []
    with ThreadPoolExecutor(24) as pool:
        for fifth in range(5):
            list(pool.map(send, range(fifth * REQUESTS // 5, (fifth + 1) * REQUESTS // 5)))
            sizes.append(server.resident_mib())
    print(f"resident MiB after each fifth of {REQUESTS} requests: {sizes}")
    assert sizes[-1] - sizes[1] < 300
