"""A thousand short requests from four clients. A tenth of them are hard or malformed."""

import collections
import json
import random
import re
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import jsonschema
import openai
import pytest
from cases import ADA, BEYOND_GBNF, FAILS_LATE, PERSON, TOOLS, WEATHER, pigeonholes, response_format

REQUESTS = 1000
ROUNDS = 10


def resident_mib(server):
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(re.search(r"VmRSS:\s*(\d+)", status)[1]) // 1024


def send_bad(server, number):
    extra = [
        {"grammar": f'root ::= "{number}" ('},
        {"grammar": FAILS_LATE},
        {"json_schema": {"type": f"type {number}"}},
        {"json_schema": {"type": "string", "pattern": rf"({number})\1"}},
        {"json_schema": {"title": str(number), **pigeonholes(14)}},
    ][number // 10 % 5]
    with pytest.raises(openai.BadRequestError, match="Guideway: "):
        server.chat(ADA, extra, seed=number)
    return "refused"


def send_good(server, number):
    """Each has a constraint of its own, so that none comes from the cache."""
    rng = random.Random(number)
    kind = rng.choices(
        ["schema", "budget", "grammar", "stream", "left", "tool"], [8, 3, 4, 3, 1, 1]
    )[0]
    options = {"temperature": 1, "seed": number, "max_tokens": 24}
    schema = {"title": str(number), **rng.choice([PERSON, *BEYOND_GBNF.values()])}
    if kind == "tool":
        tool = {"name": f"f{number}", "parameters": WEATHER}
        options |= {"tools": [TOOLS[0] | {"function": tool}], "tool_choice": "required"}
        options |= {"parallel_tool_calls": False, "max_tokens": 48}
        (choice,) = server.chat(ADA, {"guideway_finish_in_time": True}, **options).choices
        (call,) = choice.message.tool_calls
        jsonschema.validate(json.loads(call.function.arguments), WEATHER)
        return "valid"
    if kind == "grammar":
        reply = server.chat(ADA, {"grammar": f'root ::= [a-z]{{4}} "{number}"'}, n=2, **options)
        assert all(re.fullmatch(f"[a-z]{{4}}{number}", c.message.content) for c in reply.choices)
        return "valid"
    options["response_format"] = response_format(schema)
    if kind == "left":
        with server.chat(ADA, stream=True, **options) as stream:
            next(stream)
        return "left"
    if kind == "stream":
        choices = [chunk.choices[0] for chunk in server.chat(ADA, stream=True, **options)]
        text, finish = "".join(c.delta.content or "" for c in choices), choices[-1].finish_reason
    else:
        (choice,) = server.chat(
            ADA, {"guideway_finish_in_time": kind == "budget"}, **options
        ).choices
        text, finish = choice.message.content, choice.finish_reason
    if finish == "length" and kind != "budget":
        return "cut off"
    jsonschema.validate(json.loads(text), schema)
    return "valid"


@pytest.mark.soak
def test_mixed_requests(drafting_server):
    def send(number):
        return (send_bad if number % 10 == 0 else send_good)(drafting_server, number)

    start = time.monotonic()
    outcomes = collections.Counter()
    memory = []
    with ThreadPoolExecutor(4) as pool:
        for first in range(0, REQUESTS, REQUESTS // ROUNDS):
            outcomes.update(pool.map(send, range(first, first + REQUESTS // ROUNDS)))
            memory.append(resident_mib(drafting_server))
            print(f"{time.monotonic() - start:.0f} s, {memory[-1]} MiB, {dict(outcomes)}")
    assert outcomes["refused"] == REQUESTS // 10
    assert outcomes["valid"] > REQUESTS // 2
    # It grows until the cache has its budget of 256 MiB, and an eviction then gives some back.
    assert max(memory) < memory[0] + 300
    assert memory[-1] < max(memory)
